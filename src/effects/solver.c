// Effects flow from callees to callers along a worklist. A node gains at most three, so the work is linear.
#include "effects/solver.h"

typedef struct {
    const Node *caller;
    const Site *site;
} Edge;

Effects context_forbids(const Decl *decl) {
    if (!decl || decl->kind != DECL_FUNCTION) return 0;
    if (DECL_IS(decl, CONTEXT_IRQ)) return EFFECTS_ALL | EFFECT_NOT_IN_IRQ;
    return DECL_IS(decl, CONTEXT_ATOMIC) ? EFFECT_SLEEP : 0;
}

static Effects bound_of(const Decl *decl) {
    Effects bound = DECL_IS(decl, HAS_EFFECTS) ? decl->function.effects : EFFECTS_ALL;
    return (bound | EFFECT_NOT_IN_IRQ) & ~context_forbids(decl);
}

static Effects declared_effects(const Instance *instance) {
    if (instance->kind == INSTANCE_VIRTUAL) {
        if (instance->slot == SLOT_DROP) return EFFECTS_ALL;
        const Decl *interface = instance->type->decl;
        return interface ? bound_of(interface->members.at[instance->slot - SLOT_FIRST_METHOD]) & EFFECTS_ALL
                         : instance->type->args.at[0]->effects;
    }
    const Decl *decl = instance->item.decl;
    if (!decl || decl->kind != DECL_FUNCTION) return 0;
    Effects effects = DECL_IS(decl, FORBID_IRQ) ? EFFECT_NOT_IN_IRQ : 0;
    if (DECL_IS(decl, EXTERN) && DECL_IS(decl, CONSTANT)) return effects;
    // A bound that a method only inherits says nothing of what this one does.
    bool is_own =
        DECL_IS(decl, EXTERN) || (DECL_IS(decl, HAS_EFFECTS) && ast_find_attribute(decl->ast->attributes, "effects"));
    return is_own ? effects | (bound_of(decl) & EFFECTS_ALL) : effects;
}

// What a body can pass on to its callers. Anything more is an error in the body itself, or is part of a panic.
static Effects passed_on(const Instance *instance) {
    const Decl *decl = instance->item.decl;
    if (!decl || decl->kind == DECL_CLOSURE) return EFFECTS_ALL | EFFECT_NOT_IN_IRQ;
    if (decl->kind != DECL_FUNCTION) return 0;
    return decl->file->package->is_library && decl->function.result.type->kind == TYPE_NEVER ? 0 : bound_of(decl);
}

Effects site_effects(const Solution *solutions, const Site *site) {
    if (!site->callee) return site->effects;
    const Solution *callee = &solutions[site->callee->index];
    return callee->visible | (site->forwards ? 0 : callee->deferred);
}

// Says whether the caller gained anything.
static bool propagate(Solution *solutions, const Node *caller, const Site *site) {
    Solution *solution = &solutions[caller->index];
    Effects *own = site->is_deferred ? &solution->deferred : &solution->visible;
    Effects gained = site_effects(solutions, site) & ~*own;
    if (gained && !site->is_deferred) gained &= passed_on(caller->instance);
    for (unsigned kind = 0; kind < EFFECT_KINDS; kind++)
        if ((gained >> kind & 1) && !((solution->visible | solution->deferred) >> kind & 1))
            solution->causes[kind] = site;
    *own |= gained;
    return gained != 0;
}

// The calls of node `i` are `edges[starts[i]]` up to `edges[starts[i + 1]]`.
static Edge *reverse_edges(Arena *arena, const InstanceGraph *graph, uint32_t *starts) {
    uint32_t count = graph->nodes.len;
    for (uint32_t i = 0; i < count; i++)
        for (const Site *site = graph->nodes.at[i]->sites.at, *end = LIST_END(graph->nodes.at[i]->sites); site < end;
             site++)
            if (site->kind == SITE_CALL && site->callee) starts[site->callee->index]++;
    for (uint32_t i = 0; i < count; i++) starts[i + 1] += starts[i];
    Edge *edges = ARENA_ARRAY(arena, Edge, starts[count]);
    for (uint32_t i = count; i-- > 0;) {
        const Node *node = graph->nodes.at[i];
        for (uint32_t k = node->sites.len; k-- > 0;) {
            const Site *site = &node->sites.at[k];
            if (site->kind == SITE_CALL && site->callee) edges[--starts[site->callee->index]] = (Edge){node, site};
        }
    }
    return edges;
}

const Solution *effects_solve(Worker *worker, InstanceGraph *graph) {
    Arena *arena = worker->scratch;
    uint32_t count = graph->nodes.len, *starts = ARENA_ARRAY(arena, uint32_t, count + 1);
    const Edge *edges = reverse_edges(arena, graph, starts);
    Solution *solutions = ARENA_ARRAY(arena, Solution, count);
    VEC(uint32_t) changed = {0};
    for (uint32_t i = 0; i < count; i++) {
        const Node *node = graph->nodes.at[i];
        solutions[i].visible = declared_effects(node->instance);
        for (uint32_t k = 0; k < node->sites.len; k++)
            if (node->sites.at[k].kind == SITE_CALL && !node->sites.at[k].callee)
                propagate(solutions, node, &node->sites.at[k]);
        if (solutions[i].visible | solutions[i].deferred) VEC_PUSH(arena, &changed, i);
    }
    // First in, first out, so that each cause is on a shortest chain.
    for (uint32_t next = 0; next < changed.len; next++) {
        uint32_t callee = changed.at[next];
        for (uint32_t i = starts[callee]; i < starts[callee + 1]; i++)
            if (propagate(solutions, edges[i].caller, edges[i].site)) VEC_PUSH(arena, &changed, edges[i].caller->index);
    }
    for (uint32_t i = 0; i < count; i++) graph->nodes.at[i]->effects = solutions[i].visible & EFFECTS_ALL;
    return solutions;
}
