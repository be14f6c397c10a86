// Follows a formatter down the calls that it can be passed to. A function is visited once, so the work is linear.
#include "effects/formatting.h"
#include "types/properties.h"

typedef struct {
    Worker *worker;
    const InstanceGraph *graph;
    bool *is_visited; // by node
    bool has_visited_values;
    VEC(const Node *) pending;
    GuardedWrites found;
} Trail;

static bool may_be_given_formatter(Worker *worker, const Node *node) {
    TypeList params = node->instance->params;
    for (uint32_t i = 0; i < params.len; i++)
        if (type_may_reach_formatter(worker, params.at[i])) return true;
    return false;
}

static void visit(Trail *trail, const Node *node) {
    if (trail->is_visited[node->index]) return;
    trail->is_visited[node->index] = true;
    if (may_be_given_formatter(trail->worker, node)) VEC_PUSH(trail->worker->scratch, &trail->pending, node);
}

// A call through a pointer may run any function that became a value.
static void visit_values(Trail *trail) {
    if (trail->has_visited_values) return;
    trail->has_visited_values = true;
    for (uint32_t i = 0; i < trail->graph->nodes.len; i++) {
        const Node *node = trail->graph->nodes.at[i];
        for (uint32_t k = 0; k < node->sites.len; k++)
            if (node->sites.at[k].kind == SITE_CONVERSION) visit(trail, node->sites.at[k].callee);
    }
}

// A call through `dyn` may run that slot of any table for the interface.
static void visit_slots(Trail *trail, const Instance *call) {
    for (uint32_t i = 0; i < trail->graph->nodes.len; i++) {
        const Node *node = trail->graph->nodes.at[i];
        const Instance *table = node->instance;
        if (table->kind != INSTANCE_TABLE || table->erased->decl != call->type->decl) continue;
        for (uint32_t k = 0; k < node->sites.len; k++)
            if (node->sites.at[k].target == table->slots.at[call->slot]) visit(trail, node->sites.at[k].callee);
    }
}

static void follow_calls(Trail *trail, const Node *node, const Node *start) {
    if (node->instance->kind == INSTANCE_VIRTUAL) visit_slots(trail, node->instance);
    // The formatter's own methods call its sink through a pointer, which is where the trail ends.
    const Decl *decl = node->instance->item.decl;
    bool calls_sink = decl && decl->parent && decl->parent->lang == LANG_FORMATTER;
    for (uint32_t i = 0; i < node->sites.len; i++) {
        const Site *site = &node->sites.at[i];
        if (site->kind != SITE_CALL) continue;
        if (site->guard && (!site->callee || may_be_given_formatter(trail->worker, site->callee)))
            VEC_PUSH(trail->worker->scratch, &trail->found, (GuardedWrite){node, site, start});
        else if (site->callee)
            visit(trail, site->callee);
        else if (!calls_sink)
            visit_values(trail);
    }
}

// The sink is the one function that a caller of `formatThrough` turns into a value.
static bool has_sleeping_sink(const Node *node) {
    for (uint32_t i = 0; i < node->sites.len; i++)
        if (node->sites.at[i].kind == SITE_CONVERSION && (node->sites.at[i].callee->effects & EFFECT_SLEEP))
            return true;
    return false;
}

GuardedWrites formatting_guarded_writes(Worker *worker, const InstanceGraph *graph) {
    Trail trail = {.worker = worker, .graph = graph};
    trail.is_visited = ARENA_ARRAY(worker->scratch, bool, graph->nodes.len);
    for (uint32_t i = 0; i < graph->nodes.len; i++) {
        const Node *start = graph->nodes.at[i];
        if (!(start->effects & EFFECT_SLEEP) || !has_sleeping_sink(start)) continue;
        for (uint32_t k = 0; k < start->sites.len; k++) {
            const Node *callee = start->sites.at[k].callee;
            const Decl *decl = callee ? callee->instance->item.decl : NULL;
            if (decl && decl->lang == LANG_FORMAT_THROUGH) VEC_PUSH(worker->scratch, &trail.pending, callee);
        }
        while (trail.pending.len) follow_calls(&trail, VEC_POP(&trail.pending), start);
    }
    return trail.found;
}
