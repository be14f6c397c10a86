// Where a local's region is live. It is worked out for a region only when a search first asks.
#include "safety/borrows.h"

typedef enum { VERDICT_OPEN, VERDICT_LIVE, VERDICT_DEAD } Verdict;

uint32_t first_use_from(const Borrows *b, const Groups *groups, LocalId local, Point point) {
    uint32_t low = groups->starts[local], high = groups->starts[local + 1], wanted = b->line->first_use[point];
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (groups->items[middle] < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool use_ends_value(const Borrows *b, const Use *use) {
    if (use->kind < USE_MOVE || b->body->places.at[use->place].parent) return false;
    const Inst *inst = timeline_inst(b->line, use->point);
    return use->kind != USE_MOVE || inst->op == OP_FORGET || !(inst->flags & INST_DESTRUCTURE);
}

bool use_needs_region(const Borrows *b, const Use *use, Var var) {
    if (use->kind == USE_WRITE) return b->body->places.at[use->place].parent != 0;
    if (use->kind != USE_DROP) return use->kind != USE_NOTHING && use->kind != USE_RETIRE;
    const Vars *used = b->drop_uses[use->place];
    for (uint32_t i = 0; i < used->len; i++)
        if (used->at[i] == var) return true;
    return false;
}

// What the rest of a stretch says of the region. `*decider` is the use that makes it live.
static Verdict scan(const Borrows *b, Var var, uint32_t stretch, Point from, const Use **decider) {
    LocalId local = b->regions.vars.at[var].local;
    for (uint32_t i = first_use_from(b, &b->uses_of, local, from); i < b->uses_of.starts[local + 1]; i++) {
        const Use *use = *decider = &b->line->uses.at[b->uses_of.items[i]];
        if (use->point > b->line->stretches[stretch].last) break;
        if (use_needs_region(b, use, var)) return VERDICT_LIVE;
        if (use_ends_value(b, use)) return VERDICT_DEAD;
    }
    return VERDICT_OPEN;
}

static Bitset compute_live_in(const Borrows *b, Var var, uint32_t first) {
    const Timeline *line = b->line;
    Arena *arena = b->regions.arena;
    LocalId local = b->regions.vars.at[var].local;
    uint32_t count = line->stretch_of[timeline_horizon(line, line->mentions[local])] - first + 1;
    Bitset live = bitset_new(arena, count);
    ArenaMark mark = arena_mark(arena);
    Bitset settled = bitset_new(arena, count);
    VEC(uint32_t) pending = {0};
    for (uint32_t i = b->uses_of.starts[local]; i < b->uses_of.starts[local + 1]; i++) {
        const Use *use = &line->uses.at[b->uses_of.items[i]];
        uint32_t stretch = line->stretch_of[use->point];
        bool needs = use_needs_region(b, use, var);
        if (bitset_has(settled, stretch - first) || !(needs || use_ends_value(b, use))) continue;
        bitset_add(settled, stretch - first);
        if (needs) VEC_PUSH(arena, &pending, stretch);
    }
    while (pending.len) {
        uint32_t index = VEC_POP(&pending);
        bitset_add(live, index - first);
        for (uint32_t i = 0; i < line->stretches[index].predecessor_count; i++) {
            uint32_t from = line->stretches[index].predecessors[i];
            if (from - first >= count || bitset_has(settled, from - first)) continue;
            bitset_add(settled, from - first);
            VEC_PUSH(arena, &pending, from);
        }
    }
    arena_rewind(arena, mark);
    return live;
}

bool region_is_live(Borrows *b, Var var, uint32_t index, Point point) {
    const Timeline *line = b->line;
    PointRange mentions = line->mentions[b->regions.vars.at[var].local];
    if (mentions.first == NO_INDEX || point <= mentions.first) return false;
    const Use *decider;
    Verdict verdict = scan(b, var, index, point, &decider);
    if (verdict != VERDICT_OPEN) return verdict == VERDICT_LIVE;
    uint32_t first = line->stretch_of[mentions.first];
    if (!b->live_in[var].words) b->live_in[var] = compute_live_in(b, var, first);
    for (uint32_t i = 0; i < line->stretches[index].successor_count; i++) {
        uint32_t bit = line->stretches[index].successors[i] - first;
        if (bit / 64 < b->live_in[var].word_count && bitset_has(b->live_in[var], bit)) return true;
    }
    return false;
}

const Use *region_next_use(const Borrows *b, Var var, const Use *use) {
    const Timeline *line = b->line;
    Bitset seen = bitset_new(b->regions.arena, line->stretch_count);
    VEC(uint32_t) queue = {0};
    VEC_PUSH(b->regions.arena, &queue, line->stretch_of[use->point]);
    for (uint32_t next = 0; next < queue.len; next++) {
        const Stretch *stretch = &line->stretches[queue.at[next]];
        const Use *decider;
        Verdict verdict =
            scan(b, var, queue.at[next], next ? stretch->first : use->point + (use->kind == USE_WRITE), &decider);
        if (verdict == VERDICT_LIVE) return decider;
        for (uint32_t i = 0; verdict == VERDICT_OPEN && i < stretch->successor_count; i++) {
            if (!bitset_has(seen, stretch->successors[i])) VEC_PUSH(b->regions.arena, &queue, stretch->successors[i]);
            bitset_add(seen, stretch->successors[i]);
        }
    }
    return NULL;
}
