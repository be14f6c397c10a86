// C generation: from the instances that a program reaches to the files that a C compiler needs.
#ifndef NOVAC_CGEN_CGEN_H
#define NOVAC_CGEN_CGEN_H
#include "base/digest.h"
#include "instance/instance.h"

typedef struct {
    const char *path; // relative to the output folder
    Str text;
    bool needs_system_cc; // TinyCC would refuse or miscompile it
    bool is_abridged;     // `text` has only the `#include` lines; see `compilation_complete`
    Digest full_digest;   // of the whole text of an abridged file
} CFile;

typedef struct {
    // Runs `task` for every index below `count`, in parallel, each with the worker of its thread.
    void (*run_parallel)(void *pool, uint32_t count, void (*task)(Worker *worker, void *context, uint32_t index),
                         void *context);
    // The text of a file under runtime/, such as `nova/rt.h` or `parts/heap.c`; `at` is NULL if there is none.
    // The kernel's port is `parts/port.h`.
    Str (*runtime_file)(void *pool, const char *path);
    // For split units: whether some unit's plan has this instance.
    bool (*is_shared)(void *pool, Worker *worker, const Instance *instance);
    void *pool;
    const char *program_name;   // begins the symbols that split units share; may be NULL
    const char *exports_header; // its path; written only if the program exports something or names it
    bool names_exports_header;
    bool has_line_directives; // a debugger should see Nova's lines
} CgenSetup;

typedef struct {
    VEC(CFile) files; // `main.c` first, then the runtime and headers; in the worker's `keep`
} CgenOutput;

// The roots are `main`, or the tests of a test build, and every export. The program has no errors.
CgenOutput cgen_program(Worker *worker, const CgenSetup *setup);

// Split output. A unit defines what its plan lists and declares what other plans list. Of anything else that it needs
// it gets a copy: a weak one for a static or a callback, whose address matters, and else a `static` one.

typedef struct Cgen Cgen;

typedef struct {
    VEC(const Instance *) instances; // functions, glue and statics
    bool has_entry; // for exactly one unit: `main` or the tests, if there are any, and the exports that no plan lists
} UnitPlan;

typedef VEC(const char *) PartNames;

typedef struct {
    Str text;
    PartNames parts; // of the runtime
    bool needs_system_cc;
} CgenUnit;

// Reads only declarations. `setup` must outlive the result, which is in the worker's `keep`, as are all results below.
const Cgen *cgen_begin(Worker *worker, const CgenSetup *setup);
// Runs on any thread. The unit depends only on its plan, on declarations, on the answers of `is_shared`, and on the
// bodies and values that this call requests.
CgenUnit cgen_unit(Worker *worker, const Cgen *cgen, const UnitPlan *plan);
// The runtime and the exports header. `parts` may repeat names.
CgenOutput cgen_support(Worker *worker, const Cgen *cgen, PartNames parts);

// Whether the C library's header of that name has only functions and constants that mean the same to TinyCC.
bool cgen_is_plain_header(Str name);

#endif
