// The first pass of the borrow checker, which ignores where edges are and clears most loans and regions at once.
#include "safety/borrows.h"
#include "types/observer.h"

enum { ERROR_LIMIT = 100 }; // each explanation may cross the whole body
enum { FEW_USES = 1000 };   // up to here, skipping the reads of a local is cheaper than listing its other uses

// Groups the indexes below `count` by `keys`, leaving out those whose key is NO_INDEX.
static Groups group(Arena *arena, const uint32_t *keys, uint32_t count, uint32_t key_count) {
    Groups groups = {ARENA_ARRAY(arena, uint32_t, key_count + 2),
                     arena_alloc_raw(arena, count * sizeof(uint32_t), _Alignof(uint32_t))};
    for (uint32_t i = 0; i < count; i++)
        if (keys[i] != NO_INDEX) groups.starts[keys[i] + 2]++;
    for (uint32_t key = 0; key < key_count; key++) groups.starts[key + 2] += groups.starts[key + 1];
    for (uint32_t i = 0; i < count; i++)
        if (keys[i] != NO_INDEX) groups.items[groups.starts[keys[i] + 1]++] = i;
    return groups;
}

static uint32_t *keys_new(const Borrows *b, uint32_t count) {
    return arena_alloc_raw(b->regions.arena, count * sizeof(uint32_t), _Alignof(uint32_t));
}

static Groups group_edges(const Borrows *b, bool by_target) {
    const Regions *r = &b->regions;
    uint32_t *keys = keys_new(b, r->edges.len);
    for (uint32_t i = 0; i < r->edges.len; i++) keys[i] = by_target ? r->edges.at[i].to : r->edges.at[i].from;
    return group(r->arena, keys, r->edges.len, r->vars.len);
}

static Groups group_uses(const Borrows *b, UseKind least) {
    const Timeline *line = b->line;
    uint32_t *keys = keys_new(b, line->uses.len);
    for (uint32_t i = 0; i < line->uses.len; i++)
        keys[i] = line->uses.at[i].kind >= least ? line->uses.at[i].local : NO_INDEX;
    return group(b->regions.arena, keys, line->uses.len, b->body->locals.len);
}

// The last point at which the variable may be live; one past the end for a universal one, NO_INDEX if there is none.
static Point last_live(const Borrows *b, Var var) {
    if (var_is_universal(b, var)) return b->line->point_count;
    LocalId local = b->regions.vars.at[var].local;
    if (local == NO_INDEX) return NO_INDEX;
    for (uint32_t i = b->uses_of.starts[local + 1]; i-- > b->uses_of.starts[local];) {
        const Use *use = &b->line->uses.at[b->uses_of.items[i]];
        if (use_needs_region(b, use, var))
            return timeline_horizon(b->line, (PointRange){b->line->mentions[local].first, use->point});
    }
    return NO_INDEX;
}

// By variable: the last point at which any region that it flows into may be live, or 0.
static Point *compute_reach(const Borrows *b) {
    const Regions *r = &b->regions;
    Point *last = keys_new(b, r->vars.len), *reach = ARENA_ARRAY(r->arena, Point, r->vars.len);
    for (Var var = 0; var < r->vars.len; var++) last[var] = last_live(b, var);
    Groups by_last = group(r->arena, last, r->vars.len, b->line->point_count + 1), edges_to = group_edges(b, true);
    Var *pending = keys_new(b, r->vars.len);
    for (uint32_t i = by_last.starts[b->line->point_count + 1]; i-- > 0;) {
        Var root = by_last.items[i];
        if (reach[root] || !last[root]) continue;
        reach[root] = last[root];
        pending[0] = root;
        for (uint32_t count = 1; count;) {
            Var var = pending[--count];
            for (uint32_t k = edges_to.starts[var]; k < edges_to.starts[var + 1]; k++) {
                Var from = r->edges.at[edges_to.items[k]].from;
                if (!reach[from]) reach[pending[count++] = from] = last[root];
            }
        }
    }
    return reach;
}

// `clear` is a range in which loans of this kind on this place are known to meet no conflict.
static bool is_suspect(const Borrows *b, const Loan *loan, Point reach, PointRange *clear) {
    if (reach == b->line->point_count && loan->is_owned) return true;
    PointRange range = {timeline_earliest(b->line, (PointRange){loan->use->point, reach}), reach};
    if (range.first >= clear->first && range.first <= clear->last) {
        if (range.last <= clear->last) return false;
        range.first = clear->last;
    } else {
        *clear = (PointRange){range.first, 0};
    }
    LocalId local = loan->use->local;
    const Groups *groups = loan->use->kind == USE_BORROW_MUT ? &b->uses_of : &b->changes;
    bool repeats = range.first < loan->use->point;
    for (uint32_t i = first_use_from(b, groups, local, range.first); i < groups->starts[local + 1]; i++) {
        const Use *use = &b->line->uses.at[groups->items[i]];
        if (use->point > range.last) break;
        if ((use != loan->use || repeats) && use_conflicts(b, use, loan)) return true;
    }
    if (loan->use->kind != USE_BORROW_MUT) clear->last = range.last;
    return false;
}

// Loans of one kind on one place meet the same uses, so they are searched together: where one was safe, all are.
static void check_loans(Borrows *b) {
    const Point *reach = compute_reach(b);
    PointRange *clear = ARENA_ARRAY(b->regions.arena, PointRange, b->body->places.len);
    uint32_t *keys = keys_new(b, b->loans.len), suspects = 0;
    for (uint32_t i = 0; i < b->loans.len; i++) {
        const Loan *loan = &b->loans.at[i];
        bool is_mut = loan->use->kind == USE_BORROW_MUT;
        bool suspect = is_suspect(b, loan, reach[loan->region], is_mut ? &(PointRange){0} : &clear[loan->use->place]);
        keys[i] = suspect ? 2 * loan->use->place + is_mut : NO_INDEX;
        suspects += suspect;
    }
    if (suspects == 0) return;
    Groups alike = group(b->regions.arena, keys, b->loans.len, 2 * b->body->places.len);
    for (uint32_t i = 0, cleared = NO_INDEX; i < suspects && b->errors < ERROR_LIMIT; i++) {
        const Loan *loan = &b->loans.at[alike.items[i]];
        Finding finding = search_loan(b, loan, keys[alike.items[i]] == cleared);
        cleared = finding.conflict || finding.escapes ? NO_INDEX : keys[alike.items[i]];
        if (cleared == NO_INDEX) report_loan(b, loan, finding);
    }
}

typedef VEC(Edge) Edges;

// Appends an edge to each universal region that `source` flows into, with the gravest cause on the way.
static void list_targets(Borrows *b, Var source, Edges *targets) {
    Arena *arena = b->regions.arena;
    Edges pending = {0};
    b->reached_in[source] = ++b->spreads;
    for (Edge at = {source, source, 0, CAUSE_FLOW};; at = VEC_POP(&pending)) {
        for (uint32_t i = b->edges_from.starts[at.to]; i < b->edges_from.starts[at.to + 1]; i++) {
            Edge edge = b->regions.edges.at[b->edges_from.items[i]];
            if (b->reached_in[edge.to] == b->spreads) continue;
            b->reached_in[edge.to] = b->spreads;
            edge.from = source;
            VEC_PUSH(arena, var_is_universal(b, edge.to) ? targets : &pending, edge);
        }
        if (pending.len == 0) return;
    }
}

static void check_universal(Borrows *b, Var source) {
    Edges targets = {0};
    list_targets(b, source, &targets);
    for (uint32_t i = 0; i < targets.len; i++) {
        if (facts_imply(b->regions.arena, &b->facts, source, targets.at[i].to)) continue;
        Finding finding = search_universal(b, source);
        if (finding.escapes) report_universal(b, source, finding);
        return;
    }
}

// A closure proves nothing about its universal regions, but passes the task on to where it is used.
static void summarise_closure(Borrows *b) {
    Edges edges = {0};
    for (Var source = 1; source < b->universal_count; source++) {
        if (source == b->environment)
            check_universal(b, source);
        else
            list_targets(b, source, &edges);
    }
    ClosureNeeds *needs =
        arena_alloc(b->line->worker->keep, sizeof *needs + edges.len * sizeof(Edge), _Alignof(ClosureNeeds));
    for (uint32_t i = 0; i < edges.len; i++)
        if (!b->environment || edges.at[i].to != b->environment) needs->edges[needs->count++] = edges.at[i];
    b->line->body->needs = needs;
}

void borrows_check(Timeline *line) {
    const Decl *function = line->body->decl;
    while (function->kind == DECL_CLOSURE) function = function->parent;
    Borrows b = {line, line->body, .regions = regions_begin(line->worker, &function->generics, VAR_UNIVERSAL)};
    constraints_collect(&b);
    Observer *observer = line->worker->program->observer;
    if (b.regions.edges.len == 0 && b.loans.len == 0 && !observer) return;
    Arena *arena = b.regions.arena;
    b.edges_from = group_edges(&b, false);
    b.uses_of = group_uses(&b, USE_COPY);
    b.live_in = ARENA_ARRAY(arena, Bitset, b.regions.vars.len);
    b.reached_in = ARENA_ARRAY(arena, uint32_t, b.regions.vars.len);
    if (b.loans.len) {
        b.changes = line->uses.len > FEW_USES ? group_uses(&b, USE_BORROW_MUT) : b.uses_of;
        check_loans(&b);
    }
    if (observer) observer->ownership(observer, &b);
    if (line->body->decl->kind == DECL_CLOSURE)
        summarise_closure(&b);
    else
        for (Var source = 1; source < b.universal_count && b.errors < ERROR_LIMIT; source++)
            check_universal(&b, source);
}
