// C generation: from the instances that a program reaches to the files that a C compiler needs.
#ifndef NOVAC_CGEN_CGEN_H
#define NOVAC_CGEN_CGEN_H
#include "instance/instance.h"

typedef struct {
    const char *path; // relative to the output folder
    Str text;
} CFile;

typedef struct {
    // Runs `task` for every index below `count`, in parallel, each with the worker of its thread.
    void (*run_parallel)(void *pool, uint32_t count, void (*task)(Worker *worker, void *context, uint32_t index),
                         void *context);
    // The text of a file under runtime/, such as `nova/rt.h` or `parts/heap.c`; `at` is NULL if there is none.
    // The kernel's port is `parts/port.h`.
    Str (*runtime_file)(void *pool, const char *path);
    void *pool;
    const char *exports_header; // its path; written only if the program exports something or names it
    bool names_exports_header;
    bool has_line_directives; // a debugger should see Nova's lines
} CgenSetup;

typedef struct {
    VEC(CFile) files; // `main.c` first, then the runtime and headers; in the worker's `keep`
} CgenOutput;

// The roots are `main`, or the tests of a test build, and every export. The program has no errors.
CgenOutput cgen_program(Worker *worker, const CgenSetup *setup);

#endif
