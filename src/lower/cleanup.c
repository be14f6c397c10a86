// Scopes and exits: what is destroyed, retired and deferred, and where.
//
// An exit with little to do runs its cleanups itself, which keeps drop flags rare. Any other joins the chain of an
// earlier exit to the same destination, which keeps the code linear in the source.
#include "lower/state.h"
#include "types/observer.h"

enum { OWN_CLEANUP_COUNT = 48, OWN_CLEANUP_WEIGHT = 4, INSTS_PER_WEIGHT = 8 };

void cleanup_add(Lowerer *l, PlaceId local, bool lasting) {
    Cleanup cleanup = {.place = local, .loop_depth = l->loop_depth, .lasting = lasting};
    cleanup.weight = needs_drop(l, type_at(l, local));
    VEC_PUSH(l->arena, &l->cleanups, cleanup);
}

void cleanup_add_deferred(Lowerer *l, const Expr *statement) {
    VEC_PUSH(l->arena, &l->cleanups, (Cleanup){.weight = 1, .lasting = true, .deferred = statement});
}

void emit_drop(Lowerer *l, PlaceId place, unsigned flags) {
    nir_emit_on(&l->b, OP_DROP, 0, place)->flags = (uint16_t)(flags | l->call_flags);
}

static bool has_work(const Lowerer *l, const Cleanup *cleanup) {
    return cleanup->weight || root_local(l, cleanup->place)->flags & LOCAL_BORROWED;
}

static void cleanup_run(Lowerer *l, Cleanup cleanup, Span span) {
    if (cleanup.deferred) {
        uint32_t scope = l->cleanups.len;
        lower_statement(l, cleanup.deferred);
        scope_close(l, scope, span);
        return;
    }
    l->b.span = span;
    l->b.point = span.start;
    const Local *local = root_local(l, cleanup.place);
    if (cleanup.weight)
        emit_drop(l, cleanup.place,
                  local->kind == LOCAL_TEMPORARY || local->flags & LOCAL_IN_PLACE ? INST_UNPLACED : 0);
    nir_emit_on(&l->b, OP_RETIRE, 0, cleanup.place);
}

void scope_close(Lowerer *l, uint32_t scope, Span span) {
    while (l->cleanups.len > scope) {
        Cleanup cleanup = VEC_POP(&l->cleanups);
        if (has_work(l, &cleanup)) cleanup_run(l, cleanup, span);
    }
}

void statement_close(Lowerer *l, uint32_t scope, Span span) {
    for (uint32_t i = l->cleanups.len; i-- > scope;)
        if (!l->cleanups.at[i].lasting && has_work(l, &l->cleanups.at[i])) cleanup_run(l, l->cleanups.at[i], span);
    uint32_t kept = scope;
    for (uint32_t i = scope; i < l->cleanups.len; i++) {
        if (!l->cleanups.at[i].lasting) continue;
        l->cleanups.at[kept] = l->cleanups.at[i];
        l->cleanups.at[kept++].chains = NULL;
    }
    l->cleanups.len = kept;
}

CleanupList scope_detach(Lowerer *l, uint32_t scope) {
    CleanupList list = {0};
    for (uint32_t i = scope; i < l->cleanups.len; i++) {
        if (!has_work(l, &l->cleanups.at[i])) continue;
        if (!list.at) list.at = ARENA_ARRAY(l->arena, Cleanup, l->cleanups.len - i);
        list.at[list.len++] = l->cleanups.at[i];
    }
    l->cleanups.len = scope;
    return list;
}

void cleanups_run(Lowerer *l, CleanupList list, Span span) {
    for (uint32_t i = list.len; i-- > 0;) cleanup_run(l, list.at[i], span);
}

static bool is_short_way(const Lowerer *l, uint32_t scope) {
    const Observer *observer = l->b.worker->program->observer;
    if (observer && observer->separates_exits) return true;
    if (l->cleanups.len - scope > OWN_CLEANUP_COUNT) return false;
    uint32_t weight = 0;
    for (uint32_t i = scope; i < l->cleanups.len; i++) weight += l->cleanups.at[i].weight;
    return weight <= OWN_CLEANUP_WEIGHT;
}

// Jumps to the chain that starts at this cleanup and gives true, or starts one here.
static bool join_chain(Lowerer *l, Cleanup *cleanup, uint32_t destination) {
    for (const Chain *chain = cleanup->chains; chain; chain = chain->next) {
        if (chain->destination != destination) continue;
        nir_goto(&l->b, chain->label);
        return true;
    }
    Chain *chain = ARENA_NEW(l->arena, Chain);
    *chain = (Chain){destination, nir_new_label(&l->b), cleanup->chains};
    cleanup->chains = chain;
    nir_label(&l->b, chain->label);
    return false;
}

// False if it ended by joining a chain.
static bool run_on_the_way(Lowerer *l, Destination destination, Span span) {
    bool shared = !is_short_way(l, destination.scope);
    for (uint32_t i = l->cleanups.len; i-- > destination.scope;) {
        l->b.span = span;
        if (shared && join_chain(l, &l->cleanups.at[i], destination.label)) return false;
        Cleanup cleanup = l->cleanups.at[i];
        // A borrow further down can reach this exit through a chain, or around a loop.
        if (!shared && !has_work(l, &cleanup) && cleanup.loop_depth == l->loop_depth) continue;
        uint32_t first = l->b.body->insts.len;
        cleanup_run(l, cleanup, span);
        if (cleanup.deferred) l->cleanups.at[i].weight = 1 + (l->b.body->insts.len - first) / INSTS_PER_WEIGHT;
    }
    return true;
}

void emit_exit(Lowerer *l, Destination destination, Span span) {
    uint16_t call_flags = l->call_flags;
    l->call_flags = 0;
    if (run_on_the_way(l, destination, span)) {
        l->b.span = span;
        if (destination.label == NO_LABEL)
            nir_emit0(&l->b, OP_RETURN);
        else
            nir_goto(&l->b, destination.label);
    }
    l->call_flags = call_flags;
}
