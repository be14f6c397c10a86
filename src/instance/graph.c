// Collects the instance graph, depth first, so that an endless instantiation is found before it spreads.
#include "instance/graph.h"
#include "instance/limits.h"
#include "instance/sites.h"

enum { ROOTS_PER_TASK = 256 };

typedef struct {
    Worker *worker;
    InstanceGraph *graph;
    const Map *summaries;
    VEC(Node *) pending;
    uint32_t prepared; // the nodes below this index have their sites
    bool too_deep;
} Collector;

bool node_is_user_code(const Node *node) {
    const Decl *decl = node->instance->item.decl;
    return decl && !decl->file->package->is_library && !DECL_IS(decl, DERIVED) &&
           !(decl->parent && DECL_IS(decl->parent, DERIVED));
}

Span node_user_span(const Node *node, Span span) {
    for (; !node_is_user_code(node) && node->origin; node = node->origin) span = node->origin_span;
    return span;
}

void node_label_origin(Worker *worker, Diag *diag, const Node *node) {
    while (!node_is_user_code(node) && node->origin) node = node->origin;
    if (node->origin && node->instance->item.args.len)
        diag_label(diag, node_user_span(node->origin, node->origin_span), "`%s` gets its type arguments here",
                   decl_name(worker->scratch, node->instance->item.decl));
}

static uint32_t instance_type_depth(const Instance *instance) {
    uint32_t depth = instance->type ? instance->type->depth : 0;
    for (uint32_t i = 0; i < instance->item.args.len; i++)
        if (instance->item.args.at[i]->depth > depth) depth = instance->item.args.at[i]->depth;
    return depth;
}

static void report_too_deep(Collector *collector, const Node *node) {
    Diag *diag = diag_report(collector->worker->diags, DIAG_INSTANTIATION_TOO_DEEP,
                             node_user_span(node->origin, node->origin_span), "more than %d nested instantiations",
                             INSTANTIATION_LIMIT);
    diag_primary(diag, "each time this is reached, its type arguments are larger");
    while (node->origin->origin) node = node->origin;
    if (node->origin_span.start != diag->span.start) diag_label(diag, node->origin_span, "the chain begins here");
    collector->too_deep = true;
}

static Node *enter(Collector *collector, Node *node) {
    InstanceGraph *graph = collector->graph;
    Arena *keep = collector->worker->keep;
    node->index = graph->nodes.len;
    map_put(keep, &graph->node_of, node->instance, node);
    VEC_PUSH(keep, &graph->nodes, node);
    VEC_PUSH(keep, &collector->pending, node);
    return node;
}

static Node *reach(Collector *collector, const Instance *instance, const Node *origin, Span span) {
    InstanceGraph *graph = collector->graph;
    Arena *keep = collector->worker->keep;
    Node *node = map_get(&graph->node_of, instance);
    if (node) return node;
    node = ARENA_NEW(keep, Node);
    *node = (Node){.instance = instance, .origin = origin, .origin_span = span};
    node->type_depth = instance_type_depth(instance);
    if (origin) {
        node->growth = origin->growth + (node->type_depth > origin->type_depth);
        if (node->type_depth < origin->type_depth) node->type_depth = origin->type_depth;
    }
    if (node->growth > INSTANTIATION_LIMIT && !collector->too_deep) report_too_deep(collector, node);
    return enter(collector, node);
}

static void find_sites(const Collector *collector, Worker *worker, Node *node) {
    sites_find(worker, node, map_get(collector->summaries, node->instance->item.decl));
}

static void visit(Collector *collector, Node *node) {
    if (node->index >= collector->prepared) find_sites(collector, collector->worker, node);
    for (Site *site = node->sites.at, *end = LIST_END(node->sites); site < end; site++)
        if (site->target && !site->callee) site->callee = reach(collector, site->target, node, site->span);
}

// The roots are most of a program, and their sites need nothing of each other.
static void prepare_task(Worker *worker, void *context, uint32_t index) {
    const Collector *collector = context;
    for (uint32_t i = index * ROOTS_PER_TASK; i < collector->prepared && i < (index + 1) * ROOTS_PER_TASK; i++) {
        Node *node = collector->graph->nodes.at[i];
        if (node != node->instance->item.decl->node) find_sites(collector, worker, node);
        for (Site *site = node->sites.at, *end = LIST_END(node->sites); site < end; site++)
            if (site->target) site->callee = map_get(&collector->graph->node_of, site->target);
    }
}

static bool is_root(const Decl *decl) {
    bool has_body = decl->kind == DECL_FUNCTION ? DECL_IS(decl, HAS_BODY) : decl->initialiser != NULL;
    return has_body && decl->generics.params.len == 0 && !DECL_IS(decl, BROKEN);
}

static void reach_roots(Collector *collector, const Package *package) {
    for (uint32_t i = 0; i < package->files.len; i++)
        for (uint32_t k = 0; k < package->files.at[i]->decls.len; k++) {
            const Decl *decl = package->files.at[i]->decls.at[k];
            if (decl->node)
                enter(collector, decl->node);
            else if (is_root(decl))
                reach(collector, instance_of(collector->worker, (ItemRef){.decl = decl}), NULL, decl->span);
        }
}

// The entry point prints and destroys the error that `main` returns.
static void reach_main_error(Collector *collector) {
    Worker *worker = collector->worker;
    const Decl *main = worker->program->main, *failed = worker->program->lang[LANG_MAIN_FAILED];
    if (!main || !failed || DECL_IS(main, BROKEN) || !type_is_lang(main->function.result.type, LANG_RESULT)) return;
    const Node *origin = reach(collector, instance_of(worker, (ItemRef){.decl = main}), NULL, main->span);
    reach(collector, instance_of(worker, (ItemRef){failed, {main->function.result.type->args.at + 1, 1}}), origin,
          main->span);
}

static InstanceGraph *follow_roots(Collector *collector) {
    for (uint32_t i = 0, count = collector->pending.len; i < count; i++)
        collector->pending.at[i] = collector->graph->nodes.at[count - 1 - i];
    while (collector->pending.len && !collector->too_deep) visit(collector, VEC_POP(&collector->pending));
    if (collector->too_deep)
        collector->graph->nodes.len = 0;
    else
        limits_check(collector->worker, collector->graph);
    return collector->graph;
}

InstanceGraph *instance_graph_collect(Worker *worker, const Map *summaries, RunParallel *run_parallel, void *pool) {
    const Program *program = worker->program;
    Collector collector = {.worker = worker, .graph = ARENA_NEW(worker->keep, InstanceGraph), .summaries = summaries};
    for (uint32_t i = 0; i < program->packages.len; i++)
        if (!program->packages.at[i]->is_library) reach_roots(&collector, program->packages.at[i]);
    collector.prepared = collector.graph->nodes.len;
    run_parallel(pool, (collector.prepared + ROOTS_PER_TASK - 1) / ROOTS_PER_TASK, prepare_task, &collector);
    reach_main_error(&collector);
    return follow_roots(&collector);
}

InstanceGraph *instance_graph_of(Worker *worker, const Instance *const *roots, uint32_t count) {
    Collector collector = {.worker = worker, .graph = ARENA_NEW(worker->keep, InstanceGraph), .summaries = &(Map){0}};
    for (uint32_t i = 0; i < count; i++) reach(&collector, roots[i], NULL, SPAN_NONE);
    return follow_roots(&collector);
}
