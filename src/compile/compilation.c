// A compilation's state: its tables, packages and workers.
#include "compile/compile.h"
#include "compile/on_demand.h"
#include "compile/reuse.h"
#include "types/impls.h"

Compilation *compilation_create(const Options *options, uint32_t jobs) {
    Compilation *compilation = heap_resize(NULL, sizeof *compilation);
    *compilation = (Compilation){.program.options = *options, .jobs = jobs};
    Arena *arena = &compilation->arena;
    Program *program = &compilation->program;
    symbols_init(&compilation->symbols);
    program->symbols = &compilation->symbols;
    program->sources = &compilation->sources;
    program->types = type_table_create(program, arena);
    program->instances = instance_table_create(program, arena);
    compilation->on_demand = on_demand_create(program, arena);
    compilation->seats = ARENA_ARRAY(arena, Seat, jobs);
    for (Seat *seat = compilation->seats; seat < compilation->seats + jobs; seat++)
        seat->worker =
            (Worker){.program = program, .diags = &seat->diags, .keep = &seat->keep, .scratch = &seat->scratch};
    program->library = compilation_add_package(compilation, "nova");
    program->library->is_library = program->library->trusted = true;
    return compilation;
}

void compilation_free(Compilation *compilation) {
    on_demand_free(compilation->on_demand);
    if (compilation->program.impls) impl_index_free(compilation->program.impls);
    instance_table_free(compilation->program.instances);
    type_table_free(compilation->program.types);
    for (Seat *seat = compilation->seats; seat < compilation->seats + compilation->jobs; seat++) {
        arena_free(&seat->keep);
        arena_free(&seat->scratch);
        diags_free(&seat->diags);
    }
    diags_free(&compilation->diags);
    sources_free(&compilation->sources);
    symbols_free(&compilation->symbols);
    arena_free(&compilation->arena);
    free(compilation);
}

Package *compilation_add_package(Compilation *compilation, const char *name) {
    Package *package = ARENA_NEW(&compilation->arena, Package);
    package->name = symbol_intern(&compilation->symbols, str_from(name));
    VEC_PUSH(&compilation->arena, &compilation->program.packages, package);
    compilation->program.root = package;
    return package;
}

void compilation_add_dependency(Compilation *compilation, Package *package, const char *name, Package *dependency) {
    VEC_PUSH(&compilation->arena, &package->dependencies,
             (Dependency){symbol_intern(&compilation->symbols, str_from(name)), dependency});
}

File *compilation_add_file(Compilation *compilation, Package *package, const char *path, Str text) {
    const SourceFile *source = sources_add(&compilation->sources, path, text);
    if (!source) return NULL;
    File *file = ARENA_NEW(&compilation->arena, File);
    *file = (File){.package = package, .source = source};
    VEC_PUSH(&compilation->arena, &package->files, file);
    return file;
}

void compilation_use_store(Compilation *compilation, Store store) {
    compilation->reuse = ARENA_NEW(&compilation->arena, Reuse);
    compilation->reuse->store = store;
}

typedef struct {
    Compilation *compilation;
    WorkerTask *task;
    void *context;
} Batch;

static void run_on_seat(void *context, uint32_t seat, uint32_t index) {
    const Batch *batch = context;
    Worker *worker = &batch->compilation->seats[seat].worker;
    ArenaMark mark = arena_mark(worker->scratch);
    batch->task(worker, batch->context, index);
    arena_rewind(worker->scratch, mark);
}

void compilation_run(Compilation *compilation, uint32_t count, WorkerTask *task, void *context) {
    parallel_for(compilation->jobs, count, run_on_seat, &(Batch){compilation, task, context});
}
