// The pipeline, as a library: sources in, diagnostics and C out. It does no I/O.
#ifndef NOVAC_COMPILE_COMPILE_H
#define NOVAC_COMPILE_COMPILE_H
#include "base/thread.h"
#include "cgen/cgen.h"
#include "compile/store.h"

// One thread's state, kept apart from the next one's cache lines.
typedef struct {
    Worker worker;
    Arena keep, scratch;
    Diags diags;
    char padding[64];
} Seat;

typedef struct {
    const char *name;
    uint64_t nanoseconds;
} PhaseTime;

typedef struct OnDemand OnDemand;
typedef struct Reuse Reuse;
typedef struct Units Units;

typedef struct {
    Program program;
    Symbols symbols;
    Sources sources;
    Arena arena;
    uint32_t jobs;
    Seat *seats; // one for each job
    OnDemand *on_demand;
    Reuse *reuse;  // NULL unless the compilation is incremental
    bool is_vague; // errors were found through bodies that were not checked; compile again without a store to word them
    InstanceGraph *graph;
    Units *units; // of split output
    VEC(PhaseTime) times;
    Diags diags; // merged and sorted once `compilation_check` returns
} Compilation;

// Starts with the library's package, which is empty.
Compilation *compilation_create(const Options *options, uint32_t jobs);
void compilation_free(Compilation *compilation);

// Add each package after its dependencies; the last is the root.
Package *compilation_add_package(Compilation *compilation, const char *name);
void compilation_add_dependency(Compilation *compilation, Package *package, const char *name, Package *dependency);
// `text` is followed by a zero byte and outlives the compilation. NULL if the sources together are too large.
File *compilation_add_file(Compilation *compilation, Package *package, const char *path, Str text);

// Lets the compilation skip work that an earlier one with the same store has done.
void compilation_use_store(Compilation *compilation, Store store);

// Everything that decides whether the program is valid. True if it is.
bool compilation_check(Compilation *compilation);

// The rest need a valid program.
typedef struct {
    Str (*runtime_file)(void *context, const char *path); // see `CgenSetup`
    void *context;
    bool is_split;   // as it must be if the compilation has a store
    CgenSetup setup; // its callbacks are filled in
} GenerateRequest;

CgenOutput compilation_generate(Compilation *compilation, const GenerateRequest *request);
// With a store, a unit that is as it was may be abridged. This writes out those of the output that are needed after
// all.
void compilation_complete(Compilation *compilation, const CFile *const *files, uint32_t count);
// The elaborated NIR of the root package.
void compilation_dump_nir(Compilation *compilation, Text *out);

typedef void WorkerTask(Worker *worker, void *context, uint32_t index);
// Runs `task` for each index below `count` in parallel, and rewinds the worker's scratch after each.
void compilation_run(Compilation *compilation, uint32_t count, WorkerTask *task, void *context);

#endif
