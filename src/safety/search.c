// Follows one loan, or the loans of one universal region, forward through regions and points.
//
// A point has two moments: 2p, when its operands are used, and 2p + 1, when its edges have carried loans on and its
// destination is written.
#include "safety/borrows.h"

// Conflicts.

static uint32_t depth_of(const Place *places, PlaceId id) {
    uint32_t depth = 0;
    for (; places[id].parent; id = places[id].parent) depth++;
    return depth;
}

static bool is_union(const Type *type) {
    return type->kind == TYPE_ADT && DECL_IS(type->decl, EXTERN) && type->decl->c.name &&
           str_starts_with(symbol_str(type->decl->c.name), STR("union"));
}

// For two places of one depth and one root.
static bool may_be_same(const Place *places, PlaceId a, PlaceId b) {
    bool same = true;
    for (; a != b; a = places[a].parent, b = places[b].parent) {
        bool is_part = places[a].kind == PLACE_FIELD || places[a].kind == PLACE_PAYLOAD;
        if (!is_part || (places[a].index == places[b].index && places[a].variant == places[b].variant)) continue;
        same = places[a].variant != places[b].variant || is_union(places[places[a].parent].type);
    }
    return same;
}

bool use_conflicts(const Borrows *b, const Use *use, const Loan *loan) {
    if (use->kind == USE_NOTHING || (use->kind < USE_BORROW_MUT && loan->use->kind != USE_BORROW_MUT)) return false;
    const Place *places = b->body->places.at;
    PlaceId used = use->place, lent = loan->use->place;
    if (use->kind == USE_LENGTH) {
        if (places[used].kind != PLACE_DEREF) return false;
        used = places[used].parent;
    }
    uint32_t used_depth = depth_of(places, used), lent_depth = depth_of(places, lent);
    for (; used_depth > lent_depth; used_depth--) used = places[used].parent;
    // What lies behind a reference inside the used place is out of reach of a shallow use, and of a drop unless a
    // `drop` block gets the reference.
    bool is_behind = false, is_seen_by_drop = false;
    for (; lent_depth > used_depth; lent_depth--, lent = places[lent].parent) {
        const Type *holder = places[places[lent].parent].type;
        if (places[lent].kind == PLACE_DEREF) is_behind = true, is_seen_by_drop = false;
        is_seen_by_drop |= places[lent].kind == PLACE_FIELD && holder->kind == TYPE_ADT && holder->decl->adt.drop;
    }
    bool is_shallow = use->kind == USE_LENGTH || use->kind == USE_TAG || use->kind >= USE_DROP;
    if (is_behind && is_shallow && !(use->kind == USE_DROP && is_seen_by_drop)) return false;
    return may_be_same(places, used, lent);
}

// Whether the loan's path leads somewhere else after the use.
static bool use_kills(const Borrows *b, const Use *use, const Loan *loan) {
    if (use->kind < USE_RETIRE) return false;
    const Place *places = b->body->places.at;
    bool covers = false;
    for (PlaceId step = loan->use->place; step; step = places[step].parent) {
        covers |= step == use->place;
        if (covers && places[step].kind == PLACE_INDEX) return false;
    }
    return covers;
}

// The search.

typedef struct {
    Var var;
    uint32_t moment;
    Point entered; // where the loan came into the region
    const Trail *trail;
} Holding;

typedef struct {
    Borrows *b;
    const Loan *loan; // NULL when following `source`
    Var source;
    bool ignores_uses;
    VEC(Holding) pending, spreading;
    Finding finding;
    LoanExtent *extent; // if given, filled in place of looking for conflicts
} Search;

static void hold(Search *s, Holding holding) {
    Borrows *b = s->b;
    uint64_t key = (uint64_t)holding.moment << 32 | holding.var;
    if ((uintptr_t)map_get_u64(&b->visited, key) == b->searches) return;
    map_put_u64(b->regions.arena, &b->visited, key, (const void *)b->searches); // NOLINT(performance-no-int-to-ptr)
    VEC_PUSH(b->regions.arena, &s->pending, holding);
}

static void enter_universal(Search *s, Holding holding) {
    Borrows *b = s->b;
    bool escapes =
        s->loan ? s->loan->is_owned && !s->extent : !facts_imply(b->regions.arena, &b->facts, s->source, holding.var);
    if (escapes && (!s->finding.escapes || holding.entered < s->finding.point))
        s->finding = (Finding){NULL, true, holding.var, holding.entered, holding.trail};
    else if (!escapes && s->loan)
        hold(s, holding);
}

static void follow(Search *s, const Edge *edge, Point point, const Trail *before) {
    Borrows *b = s->b;
    if (b->reached_in[edge->to] == b->spreads) return;
    b->reached_in[edge->to] = b->spreads;
    Trail *trail = ARENA_NEW(b->regions.arena, Trail);
    *trail = (Trail){edge, before};
    VEC_PUSH(b->regions.arena, &s->spreading, (Holding){edge->to, 2 * point + 1, point, trail});
}

static void follow_edges(Search *s, Var var, Point point, bool all, const Trail *before) {
    const Borrows *b = s->b;
    const uint32_t *items = b->edges_from.items;
    const Edge *edges = b->regions.edges.at;
    uint32_t low = b->edges_from.starts[var], end = b->edges_from.starts[var + 1];
    for (uint32_t high = all ? low : end; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (edges[items[middle]].point < point)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < end && (all || edges[items[low]].point == point); low++) follow(s, &edges[items[low]], point, before);
}

// Carries the loan along every edge that holds at `point`, from the regions that it has just entered.
static void spread(Search *s, Point point) {
    Borrows *b = s->b;
    for (uint32_t i = 0; i < s->spreading.len; i++) {
        Holding holding = s->spreading.at[i];
        VarKind kind = b->regions.vars.at[holding.var].kind;
        if (kind == VAR_UNIVERSAL) {
            enter_universal(s, holding);
            continue;
        }
        if (kind != VAR_PASSING && region_is_live(b, holding.var, b->line->stretch_of[point], point + 1))
            hold(s, holding);
        follow_edges(s, holding.var, point, kind != VAR_LOCAL, holding.trail);
    }
    s->spreading.len = 0;
}

// Notes that the loan is live up to moment `last`, or until its path leads elsewhere. Says whether it lasts.
static bool extend(Search *s, Holding holding, uint32_t last) {
    const Borrows *b = s->b;
    LocalId holder = b->regions.vars.at[holding.var].local;
    if (holder == NO_INDEX || holder == 0)
        s->extent->outlasts_body = true;
    else
        bitset_add(s->extent->holders, holder);
    for (Point point = (holding.moment + 1) / 2; point <= last / 2; point++) {
        bitset_add(s->extent->points, point);
        for (uint32_t i = b->line->first_use[point]; i < b->line->first_use[point + 1]; i++)
            if (use_kills(b, &b->line->uses.at[i], s->loan) && !s->loan->is_owned) return false;
    }
    return true;
}

// Checks the uses of the loan's local up to moment `last`. Says whether the loan lasts beyond them.
static bool check_uses(Search *s, Holding holding, uint32_t last) {
    const Borrows *b = s->b;
    if (s->extent) return extend(s, holding, last);
    if (!s->loan || s->ignores_uses) return true;
    LocalId local = s->loan->use->local;
    const Groups *groups = s->loan->use->kind == USE_BORROW_MUT ? &b->uses_of : &b->changes;
    for (uint32_t i = first_use_from(b, groups, local, holding.moment / 2); i < groups->starts[local + 1]; i++) {
        const Use *use = &b->line->uses.at[groups->items[i]];
        uint32_t moment = 2 * use->point + (use->kind == USE_WRITE);
        if (moment > last) break;
        if (moment < holding.moment) continue;
        if (use_conflicts(b, use, s->loan)) {
            if (!s->finding.escapes && (!s->finding.conflict || use < s->finding.conflict))
                s->finding = (Finding){use, false, holding.var, holding.entered, holding.trail};
            return false;
        }
        if (use_kills(b, use, s->loan)) return false;
    }
    return true;
}

// Takes a holding through the instruction that next mentions its local, whose uses are the group's from `index`.
static void cross(Search *s, Holding holding, uint32_t index) {
    Borrows *b = s->b;
    const Use *uses = b->line->uses.at;
    const uint32_t *items = b->uses_of.items, end = b->uses_of.starts[uses[items[index]].local + 1];
    Point point = uses[items[index]].point;
    if (!check_uses(s, holding, 2 * point)) return;
    bool survives = true;
    for (; index < end && uses[items[index]].point == point; index++)
        survives &= !use_ends_value(b, &uses[items[index]]);
    b->spreads++;
    if (survives) {
        b->reached_in[holding.var] = b->spreads;
        holding.moment = 2 * point + 1;
        if (region_is_live(b, holding.var, b->line->stretch_of[point], point + 1)) hold(s, holding);
    }
    follow_edges(s, holding.var, point, false, holding.trail);
    spread(s, point);
}

// The holding's region is live.
static void advance(Search *s, Holding holding) {
    Borrows *b = s->b;
    const Stretch *stretch = &b->line->stretches[b->line->stretch_of[holding.moment / 2]];
    LocalId local = b->regions.vars.at[holding.var].local;
    if (local != NO_INDEX) {
        uint32_t index = first_use_from(b, &b->uses_of, local, (holding.moment + 1) / 2);
        if (index < b->uses_of.starts[local + 1] && b->line->uses.at[b->uses_of.items[index]].point <= stretch->last) {
            cross(s, holding, index);
            return;
        }
    }
    if (!check_uses(s, holding, 2 * stretch->last + 1)) return;
    for (uint32_t i = 0; i < stretch->successor_count; i++) {
        Point next = b->line->stretches[stretch->successors[i]].first;
        holding.moment = 2 * next;
        if (local == NO_INDEX || region_is_live(b, holding.var, stretch->successors[i], next)) hold(s, holding);
    }
}

static Finding finish(Search *s) {
    while (s->pending.len && !s->finding.escapes) advance(s, VEC_POP(&s->pending));
    return s->finding;
}

static Finding follow_loan(Borrows *b, const Loan *loan, bool ignores_uses, LoanExtent *extent) {
    Search s = {.b = b, .loan = loan, .ignores_uses = ignores_uses, .extent = extent};
    Point point = loan->use->point;
    b->reached_in[loan->region] = ++b->spreads;
    VEC_PUSH(b->regions.arena, &s.spreading, (Holding){loan->region, 2 * point + 1, point, NULL});
    spread(&s, point);
    return finish(&s);
}

Finding search_loan(Borrows *b, const Loan *loan, bool continues) {
    b->searches += !continues;
    Finding finding = follow_loan(b, loan, false, NULL);
    if (!finding.conflict || !loan->is_owned ||
        (finding.conflict->kind != USE_DROP && finding.conflict->kind != USE_RETIRE))
        return finding;
    // A local that dies on the way out, while the result borrows it, is better explained as escaping.
    bool overwrites = timeline_inst(b->line, finding.conflict->point)->flags & INST_OVERWRITE;
    b->searches++;
    Finding further =
        b->regions.vars.at[finding.holder].local == 0 && !overwrites ? follow_loan(b, loan, true, NULL) : finding;
    return further.escapes ? further : finding;
}

LoanExtent loan_extent(Borrows *b, const Loan *loan) {
    Arena *arena = b->regions.arena;
    LoanExtent extent = {bitset_new(arena, b->line->point_count), bitset_new(arena, b->body->locals.len), false};
    b->searches++;
    follow_loan(b, loan, false, &extent);
    return extent;
}

Finding search_universal(Borrows *b, Var source) {
    Search s = {.b = b, .source = source};
    b->searches++;
    for (uint32_t i = b->edges_from.starts[source]; i < b->edges_from.starts[source + 1]; i++) {
        const Edge *edge = &b->regions.edges.at[b->edges_from.items[i]];
        b->reached_in[source] = ++b->spreads;
        follow(&s, edge, edge->point, NULL);
        spread(&s, edge->point);
    }
    return finish(&s);
}
