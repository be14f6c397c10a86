// The steps of a compilation, in order.
#include "base/clock.h"
#include "check/check.h"
#include "compile/on_demand.h"
#include "compile/reuse.h"
#include "compile/units.h"
#include "effects/effects.h"
#include "nir/build.h"
#include "nir/print.h"
#include "syntax/parser.h"
#include "types/observer.h"

// A task takes this many declarations, so that one huge file keeps every thread busy.
enum { DECLS_PER_TASK = 64 };

typedef VEC(File *) Files;
typedef VEC(const Decl *) Decls;

static bool is_checked_whole(const Program *program, const File *file) {
    return !file->package->is_library || (program->options.check_library && !file->unavailable);
}

static Files all_files(Compilation *compilation) {
    Files files = {0};
    for (uint32_t i = 0; i < compilation->program.packages.len; i++) {
        const Package *package = compilation->program.packages.at[i];
        for (uint32_t k = 0; k < package->files.len; k++) VEC_PUSH(&compilation->arena, &files, package->files.at[k]);
    }
    return files;
}

static Decls checked_decls(Compilation *compilation) {
    Files files = all_files(compilation);
    Decls decls = {0};
    for (uint32_t i = 0; i < files.len; i++)
        for (uint32_t k = 0; is_checked_whole(&compilation->program, files.at[i]) && k < files.at[i]->decls.len; k++)
            if (!files.at[i]->decls.at[k]->node) VEC_PUSH(&compilation->arena, &decls, files.at[i]->decls.at[k]);
    return decls;
}

static void parse_task(Worker *worker, void *context, uint32_t index) {
    File *file = ((const Files *)context)->at[index];
    file->ast = parse_file(worker->keep, worker->program->symbols, worker->diags, file->source);
}

static void parse_bodies(Worker *worker, const SourceFile *source, AstItems items) {
    for (uint32_t i = 0; i < items.len; i++) {
        const AstItem *item = items.at[i];
        if ((item->kind == AST_ITEM_FUNCTION || item->kind == AST_ITEM_DROP) &&
            item->function.body.kind != AST_BODY_NONE)
            parse_body(worker->scratch, worker->program->symbols, worker->diags, source, item->function.body);
        parse_bodies(worker, source, item->members);
    }
}

static void parse_bodies_task(Worker *worker, void *context, uint32_t index) {
    const File *file = ((const Files *)context)->at[index];
    if (worker->program->observer && !file->ast->has_errors) return;
    if (is_checked_whole(worker->program, file)) parse_bodies(worker, file->source, file->ast->items);
}

// With items missing, the checker would report the same mistakes again, so only syntax is judged.
static bool parse(Compilation *compilation) {
    Files files = all_files(compilation);
    compilation_run(compilation, files.len, parse_task, &files);
    bool is_whole = true;
    for (uint32_t i = 0; i < files.len; i++) is_whole &= !files.at[i]->ast->has_errors;
    if (observer_tolerates_errors(&compilation->program)) return true;
    if (!is_whole) compilation_run(compilation, files.len, parse_bodies_task, &files);
    return is_whole;
}

static void declarations_task(Worker *worker, void *context, uint32_t index) {
    (void)context, (void)index;
    check_declarations(worker);
}

static bool resolve_declarations(Compilation *compilation) {
    compilation_run(compilation, 1, declarations_task, NULL);
    return true;
}

static bool is_value(const Decl *decl) { return decl->kind == DECL_CONST || decl->kind == DECL_STATIC; }

static void compile_if_wanted(Worker *worker, const Decl *decl) {
    Observer *observer = worker->program->observer;
    if (!observer || observer->wants_body(observer, decl)) decl_compile(worker, decl);
}

static void constants_task(Worker *worker, void *context, uint32_t index) {
    (void)index;
    const Decls *decls = context;
    for (uint32_t i = 0; i < decls->len; i++)
        if (is_value(decls->at[i])) compile_if_wanted(worker, decls->at[i]);
}

// Serial, so that a cycle is always reported at the same constant.
static bool compute_constants(Compilation *compilation) {
    Decls decls = checked_decls(compilation);
    compilation_run(compilation, 1, constants_task, &decls);
    return true;
}

static uint32_t error_count(const Compilation *compilation) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < compilation->jobs; i++) count += compilation->seats[i].diags.error_count;
    return count;
}

static bool find_unchanged(Compilation *compilation) {
    if (error_count(compilation)) compilation->reuse = NULL;
    if (compilation->reuse) reuse_load(compilation);
    return true;
}

static void bodies_task(Worker *worker, void *context, uint32_t index) {
    const Decls *decls = context;
    for (uint32_t i = index * DECLS_PER_TASK; i < decls->len && i < (index + 1) * DECLS_PER_TASK; i++)
        if (!is_value(decls->at[i])) compile_if_wanted(worker, decls->at[i]);
}

static bool check_bodies(Compilation *compilation) {
    Decls decls = checked_decls(compilation);
    compilation_run(compilation, (decls.len + DECLS_PER_TASK - 1) / DECLS_PER_TASK, bodies_task, &decls);
    Observer *observer = compilation->program.observer;
    return !observer || observer->wants_instances(observer);
}

static void run_parallel(void *pool, uint32_t count, WorkerTask *task, void *context) {
    compilation_run(pool, count, task, context);
}

static bool is_library_node(const Node *node) {
    const Decl *decl = node->instance->item.decl;
    return decl && decl->file->package->is_library;
}

static bool reads_capacity(const InstanceGraph *graph) {
    for (uint32_t i = 0; i < graph->nodes.len; i++) {
        const Node *node = graph->nodes.at[i];
        for (uint32_t k = 0; !is_library_node(node) && k < node->sites.len; k++) {
            const Node *callee = node->sites.at[k].callee;
            Symbol name = callee && is_library_node(callee) ? callee->instance->item.decl->name : NULL;
            if (name && symbol_is(name, "capacity")) return true;
        }
    }
    return false;
}

static void instances_task(Worker *worker, void *context, uint32_t index) {
    (void)index;
    InstanceGraph *graph = instance_graph_collect(worker, run_parallel, context);
    ((Compilation *)context)->graph = graph;
    const Options *options = &worker->program->options;
    if (!options->debug && !options->only_checks) worker->program->hides_capacity = !reads_capacity(graph);
}

static bool run_over_graph(Compilation *compilation, WorkerTask *task, void *context) {
    uint32_t errors = error_count(compilation);
    compilation_run(compilation, 1, task, context);
    compilation->is_vague = compilation->reuse && compilation->reuse->reused_count && error_count(compilation) > errors;
    return !compilation->is_vague;
}

static bool collect_instances(Compilation *compilation) {
    return run_over_graph(compilation, instances_task, compilation);
}

static void effects_task(Worker *worker, void *context, uint32_t index) {
    (void)index;
    effects_check(worker, context);
}

static bool check_effects(Compilation *compilation) {
    return run_over_graph(compilation, effects_task, compilation->graph);
}

// A step says whether the next one can run.
static const struct {
    const char *name;
    bool (*run)(Compilation *compilation);
} steps[] = {
    {"parse", parse},
    {"declarations", resolve_declarations},
    {"constants", compute_constants},
    {"reuse", find_unchanged},
    {"bodies", check_bodies},
    {"instances", collect_instances},
    {"effects", check_effects},
};

static void record_time(Compilation *compilation, const char *name, uint64_t start) {
    VEC_PUSH(&compilation->arena, &compilation->times, (PhaseTime){name, clock_now_ns() - start});
}

static void gather_diagnostics(Compilation *compilation) {
    for (uint32_t i = 0; i < compilation->jobs; i++) diags_merge(&compilation->diags, &compilation->seats[i].diags);
    diags_sort(&compilation->diags);
}

bool compilation_check(Compilation *compilation) {
    bool goes_on = true;
    for (size_t i = 0; goes_on && i < COUNT_OF(steps); i++) {
        uint64_t start = clock_now_ns();
        goes_on = steps[i].run(compilation);
        record_time(compilation, steps[i].name, start);
    }
    gather_diagnostics(compilation);
    if (compilation->diags.error_count) return false;
    if (!compilation->reuse) return true;
    uint64_t start = clock_now_ns();
    reuse_save(compilation);
    record_time(compilation, "save", start);
    return true;
}

typedef struct {
    Compilation *compilation;
    const GenerateRequest *request;
    CgenOutput output;
} Generation;

static void generation_run_parallel(void *pool, uint32_t count, WorkerTask *task, void *context) {
    compilation_run(((Generation *)pool)->compilation, count, task, context);
}

static Str generation_runtime_file(void *pool, const char *path) {
    const GenerateRequest *request = ((Generation *)pool)->request;
    return request->runtime_file(request->context, path);
}

// This thread waits while the generator's parallel tasks run, so one of them may share its worker.
static void generate_task(Worker *worker, void *context, uint32_t index) {
    (void)index;
    Generation *generation = context;
    CgenSetup setup = generation->request->setup;
    setup.run_parallel = generation_run_parallel;
    setup.runtime_file = generation_runtime_file;
    setup.pool = generation;
    generation->output = generation->request->is_split
                             ? units_generate(generation->compilation, worker, generation->request)
                             : cgen_program(worker, &setup);
}

CgenOutput compilation_generate(Compilation *compilation, const GenerateRequest *request) {
    uint64_t start = clock_now_ns();
    Generation generation = {.compilation = compilation, .request = request};
    compilation_run(compilation, 1, generate_task, &generation);
    record_time(compilation, "generate", start);
    gather_diagnostics(compilation);
    return generation.output;
}

static void dump_body(Text *out, Worker *worker, const Body *body) {
    if (!body) return;
    body = body_copy(worker->scratch, body);
    nir_print(out, worker, body);
    text_char(out, '\n');
    for (uint32_t i = 0; i < body->insts.len; i++) {
        const Inst *inst = &body->insts.at[i];
        const Type *made = inst->op == OP_AGGREGATE ? place_type(body, inst->dest) : NULL;
        if (made && made->kind == TYPE_CLOSURE && made->decl->kind == DECL_CLOSURE)
            dump_body(out, worker, made->decl->body);
    }
}

static void dump_task(Worker *worker, void *context, uint32_t index) {
    (void)index;
    const Package *root = worker->program->root;
    for (uint32_t i = 0; i < root->files.len; i++)
        for (uint32_t k = 0; k < root->files.at[i]->decls.len; k++)
            dump_body(context, worker, root->files.at[i]->decls.at[k]->body);
}

void compilation_dump_nir(Compilation *compilation, Text *out) { compilation_run(compilation, 1, dump_task, out); }
