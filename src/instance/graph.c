// Collects the instance graph. Threads find the sites of most nodes. Then one walk orders the nodes, depth first, so
// that an endless instantiation is found before it spreads.
#include "instance/graph.h"
#include "instance/limits.h"
#include "instance/sites.h"

enum { ROOTS_PER_TASK = 256, LOOK_AHEAD_BUDGET = 256, LOOK_AHEAD_TYPE_DEPTH = 8 };

typedef struct {
    Worker *worker;
    InstanceGraph *graph;
    VEC(Node *) pending;
    bool too_deep;
} Collector;

Node *node_create(Worker *worker, const Instance *instance) {
    const Decl *decl = instance->item.decl;
    Node *node = ARENA_NEW(worker->keep, Node);
    node->instance = instance;
    node->origin_span = decl ? decl->span : SPAN_NONE;
    node->is_user_code = decl && !decl->file->package->is_library && !DECL_IS(decl, DERIVED) &&
                         !(decl->parent && DECL_IS(decl->parent, DERIVED));
    return node;
}

Node *node_of(const InstanceGraph *graph, const Instance *instance) {
    Node *node = atomic_load_explicit(&instance->node, memory_order_relaxed);
    return node && node->graph == graph ? node : NULL;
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
    node->graph = graph;
    node->index = graph->nodes.len;
    atomic_store_explicit(&((Instance *)node->instance)->node, node, memory_order_relaxed);
    VEC_PUSH(keep, &graph->nodes, node);
    VEC_PUSH(keep, &collector->pending, node);
    return node;
}

static Node *reach(Collector *collector, const Instance *instance, const Node *origin, Span span) {
    Node *node = atomic_load_explicit(&instance->node, memory_order_relaxed);
    if (node && node->graph == collector->graph) return node;
    if (!node || node->graph) node = node_create(collector->worker, instance);
    node->origin = origin;
    node->origin_span = span;
    node->type_depth = instance_type_depth(instance);
    if (origin) {
        node->growth = origin->growth + (node->type_depth > origin->type_depth);
        if (node->type_depth < origin->type_depth) node->type_depth = origin->type_depth;
    }
    if (node->growth > INSTANTIATION_LIMIT && !collector->too_deep) report_too_deep(collector, node);
    return enter(collector, node);
}

static void visit(Collector *collector, Node *node) {
    if (!node->has_sites) sites_find(collector->worker, node);
    for (Site *site = node->sites.at, *end = LIST_END(node->sites); site < end; site++)
        if (site->target && !site->callee) site->callee = reach(collector, site->target, node, site->span);
}

// Links the node to the roots that it reaches, and finds the sites of its other callees, and of theirs. The budget and
// the limit on depth leave an endless instantiation to the serial walk.
static void look_ahead(Worker *worker, Node *node, uint32_t *budget) {
    for (Site *site = node->sites.at, *end = LIST_END(node->sites); site < end; site++) {
        Instance *target = (Instance *)site->target;
        Node *known = target ? atomic_load_explicit(&target->node, memory_order_acquire) : NULL;
        if (known && known->graph) site->callee = known;
        if (!target || known || !*budget || instance_type_depth(target) > LOOK_AHEAD_TYPE_DEPTH) continue;
        Node *callee = node_create(worker, target);
        if (!atomic_compare_exchange_strong(&target->node, &known, callee)) continue;
        --*budget;
        if (sites_find_early(worker, callee)) look_ahead(worker, callee, budget);
    }
}

static void prepare_task(Worker *worker, void *context, uint32_t index) {
    const InstanceGraph *graph = context;
    for (uint32_t i = index * ROOTS_PER_TASK; i < graph->nodes.len && i < (index + 1) * ROOTS_PER_TASK; i++) {
        Node *root = graph->nodes.at[i];
        if (!root->has_sites) sites_find(worker, root);
        look_ahead(worker, root, &(uint32_t){LOOK_AHEAD_BUDGET});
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

InstanceGraph *instance_graph_collect(Worker *worker, RunParallel *run_parallel, void *pool) {
    const Program *program = worker->program;
    Collector collector = {.worker = worker, .graph = ARENA_NEW(worker->keep, InstanceGraph)};
    for (uint32_t i = 0; i < program->packages.len; i++)
        if (!program->packages.at[i]->is_library) reach_roots(&collector, program->packages.at[i]);
    run_parallel(pool, (collector.graph->nodes.len + ROOTS_PER_TASK - 1) / ROOTS_PER_TASK, prepare_task,
                 collector.graph);
    reach_main_error(&collector);
    return follow_roots(&collector);
}

InstanceGraph *instance_graph_of(Worker *worker, const Instance *const *roots, uint32_t count) {
    Collector collector = {.worker = worker, .graph = ARENA_NEW(worker->keep, InstanceGraph)};
    for (uint32_t i = 0; i < count; i++) reach(&collector, roots[i], NULL, SPAN_NONE);
    return follow_roots(&collector);
}
