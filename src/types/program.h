// One compilation: its options, packages and shared tables, and the state that each thread has to itself.
#ifndef NOVAC_TYPES_PROGRAM_H
#define NOVAC_TYPES_PROGRAM_H
#include "base/bitset.h"
#include "diag/diag.h"
#include "types/value.h"

typedef struct Declarations Declarations;
typedef struct ImplIndex ImplIndex;
typedef struct InstanceTable InstanceTable;
typedef struct Observer Observer;
typedef struct Package Package;
typedef struct Remarks Remarks;
typedef struct TypeTable TypeTable;

// Every target is little-endian and aligns each primitive to its size.
typedef struct {
    const char *architecture, *system; // as `@when` names them
    uint32_t pointer_bits;
} Target;

enum { DENY_UNSAFE = 1, DENY_GC = 2, DENY_WILD = 4, DENY_DEFER = 8, DENY_ALLOC = 16 };

// A field that changes what is reported or generated must also go into the cache's keys, in compile/reuse.c.
typedef struct {
    Target target;
    bool freestanding, no_float, debug, testing, lint;
    bool check_library; // the library's declarations are validated like a user's
    bool only_checks;   // no body is needed once it is checked, unless it is generic or runs at compile time
    bool needs_main;    // a hosted executable is being built
    const char *kernel; // the port's name (`custom` for a path), or NULL
    bool no_bce, no_oce, no_placement, no_reserve, no_inline; // passes of the optimiser that are off
    Remarks *remarks;                                         // what the optimiser is asked to explain, or NULL
    VEC(const char *) defines;
} Options;

typedef struct {
    Symbol name;
    Package *package;
} Dependency;

struct Package {
    Symbol name;
    bool is_library, trusted;
    bool incomplete; // a syntax error may have hidden some of its items
    unsigned denied; // DENY_ bits
    VEC(File *) files;
    VEC(Dependency) dependencies;
    Map scope; // Symbol to Decl
};

struct File {
    Package *package;
    const SourceFile *source;
    const AstFile *ast;
    bool unavailable;              // a hosted file of the library in a freestanding build: naming its items is an error
    bool is_kernel;                // a file of the kernel library, whose names win over the hosted library's
    const File *origin;            // for the generated text of derived impls, the file that asked for them
    VEC(const Package *) imported; // whole packages
    Map imports;                   // Symbol to Decl
    VEC(Decl *) decls; // every declaration that `@when` keeps, members and derived impls included, in source order
};

// How an earlier phase asks for a later one. Results are immutable, and errors in them are already reported.
typedef struct {
    // Completes a declaration. Only runs while declarations are resolved, which is serial.
    void (*resolve)(Worker *worker, Decl *decl);
    // The NIR of a function, closure, constant or static, checked and elaborated; NULL if it has errors.
    const Body *(*body)(Worker *worker, const Decl *decl);
    // The value of a constant or static whose arguments are concrete; NULL if it has errors.
    const Value *(*value)(Worker *worker, ItemRef item, Span use);
    void *context;
} Requests;

struct Program {
    Options options;
    Symbols *symbols;
    Sources *sources;
    TypeTable *types;
    ImplIndex *impls;
    Declarations *declarations; // the checker's own tables
    InstanceTable *instances;
    VEC(Package *) packages; // each after its dependencies
    Package *library, *root;
    const Decl *lang[LANG_LIMIT]; // NULL where the profile lacks the item
    const Decl *main;
    bool hides_capacity; // the instances are known, and none of the users' reads a collection's `capacity`
    Requests requests;
    Observer *observer; // NULL unless a tool is watching; see types/observer.h
};

// What went into a unit of C besides declarations, which decides when it must be written again.
typedef struct {
    Bitset sources;          // by index: the files whose bodies or positions it holds
    VEC(uint64_t) instances; // the hash of each whose unit it asked for
    Arena arena;
} UnitInputs;

struct Worker {
    Program *program;
    Diags *diags;
    Arena *keep;        // lives as long as the program
    Arena *scratch;     // rewound by whoever took the mark; a request runs with another one
    UnitInputs *inputs; // NULL unless a unit is being written
};

static inline void worker_note_source(Worker *worker, const SourceFile *source) {
    if (worker->inputs) bitset_add(worker->inputs->sources, source->index);
}

TypeTable *type_table_create(Program *program, Arena *arena);
void type_table_free(TypeTable *table);

// Call before reading anything of a declaration but its kind, name, flags, parent and members.
static inline const Decl *decl_resolved(Worker *worker, const Decl *decl) {
    if (atomic_load_explicit(&decl->state, memory_order_acquire) != RESOLVE_DONE)
        worker->program->requests.resolve(worker, (Decl *)decl);
    return decl;
}

// Resolves a struct or enum and all that it holds by value. False, after reporting the cycle, when a constant in its
// own definition is asking.
bool adt_complete(Worker *worker, const Decl *adt);

static inline bool type_is_lang(const Type *type, LangItem item) {
    return type->kind == TYPE_ADT && type->decl->lang == item;
}

#endif
