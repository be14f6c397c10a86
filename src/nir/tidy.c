// Tidying in three sweeps: shorten jumps, find what is reachable, and close up the list.
#include "nir/tidy.h"

#include "nir/flow.h"

typedef struct {
    Arena *arena;
    Body *body;
    Nesting nesting;
    bool *reachable;
    uint32_t *uses; // by label, among the reachable jumps
    uint32_t kept;  // the length of the new list
} Tidier;

static void shorten_jumps(Tidier *t) {
    Inst *insts = t->body->insts.at;
    uint32_t count = t->body->insts.len;
    // For each instruction, the first one from there on that does something.
    uint32_t *landing = ARENA_ARRAY(t->arena, uint32_t, count + 1);
    landing[count] = count;
    for (uint32_t i = count; i-- > 0;) {
        Op op = insts[i].op;
        if (op == OP_GOTO) {
            uint32_t label = t->nesting.labels[insts[i].detail];
            if (label > i && landing[label] == landing[i + 1]) op = insts[i].op = OP_NOP;
        }
        bool idle = op == OP_NOP || op == OP_LABEL || op == OP_BLOCK ||
                    (op == OP_END && insts[t->nesting.match[i]].op != OP_LOOP);
        landing[i] = op == OP_ELSE ? landing[t->nesting.match[i]] : idle ? landing[i + 1] : i;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (insts[i].op != OP_GOTO) continue;
        uint32_t target = landing[t->nesting.labels[insts[i].detail]];
        if (target < count && insts[target].op == OP_RETURN) insts[i] = insts[target];
    }
}

static void find_reachable(Tidier *t) {
    const Body *body = t->body;
    VEC(uint32_t) waiting = {0};
    VEC_PUSH(t->arena, &waiting, 0);
    while (waiting.len) {
        for (uint32_t at = VEC_POP(&waiting); !t->reachable[at];) {
            t->reachable[at] = true;
            if (body->insts.at[at].op == OP_GOTO) t->uses[body->insts.at[at].detail]++;
            uint32_t next[2], count = inst_successors(body, &t->nesting, at, next);
            if (count == 2) VEC_PUSH(t->arena, &waiting, next[1]);
            if (count) at = next[0];
        }
    }
}

static Inst *last_kept(const Tidier *t, Op op) {
    return t->kept && t->body->insts.at[t->kept - 1].op == op ? &t->body->insts.at[t->kept - 1] : NULL;
}

// Testing a variable is a use of it, which the checks on lowered NIR must see.
static bool tests_variable(const Body *body, const Inst *inst) {
    Operand condition = inst_operands(body, inst)[0];
    if (condition.kind == OPERAND_LITERAL) return false;
    const Place *place = &body->places.at[condition.index];
    return place->kind != PLACE_LOCAL || body->locals.at[place->index].kind < LOCAL_TEMPORARY;
}

// Takes back the start of a construct that has turned out empty, and says whether its END is still needed.
static bool close_construct(Tidier *t, uint32_t end) {
    bool entered = t->reachable[t->nesting.match[end]];
    if (last_kept(t, OP_ELSE)) t->kept--;
    const Inst *test = last_kept(t, OP_IF);
    bool empty = last_kept(t, OP_BLOCK) || (last_kept(t, OP_LOOP) && !entered) ||
                 (test && !(entered && tests_variable(t->body, test)));
    t->kept -= empty;
    return !empty;
}

static bool keeps(Tidier *t, uint32_t at, const Inst *inst) {
    Op op = inst->op;
    if (op == OP_BLOCK || op == OP_IF || op == OP_LOOP) return true;
    if (op == OP_END) return close_construct(t, at);
    if (op == OP_ELSE) {
        Inst *test = last_kept(t, OP_IF);
        if (test) test->flags ^= INST_NEGATED;
        return !test;
    }
    if (op == OP_LABEL) {
        const Inst *jump = last_kept(t, OP_GOTO);
        if (jump && jump->detail == inst->detail) {
            t->kept--;
            t->uses[inst->detail]--;
        }
        return t->uses[inst->detail] != 0;
    }
    return op != OP_NOP && t->reachable[at];
}

void nir_tidy(Worker *worker, Body *body) {
    if (body->insts.len == 0) return;
    Arena *arena = worker->scratch;
    ArenaMark mark = arena_mark(arena);
    Tidier t = {.arena = arena, .body = body, .nesting = nesting_compute(arena, body)};
    t.reachable = ARENA_ARRAY(arena, bool, body->insts.len);
    t.uses = ARENA_ARRAY(arena, uint32_t, body->label_count);
    shorten_jumps(&t);
    find_reachable(&t);

    uint32_t next_held = 0, held_kept = 0;
    for (uint32_t i = 0; i < body->insts.len; i++) {
        Inst inst = body->insts.at[i];
        bool keep = keeps(&t, i, &inst);
        for (; next_held < body->held.len && body->held.at[next_held].inst == i; next_held++)
            if (keep) body->held.at[held_kept++] = (Held){t.kept, body->held.at[next_held].place};
        if (keep) body->insts.at[t.kept++] = inst;
    }
    body->insts.len = t.kept;
    body->held.len = held_kept;
    arena_rewind(arena, mark);
}
