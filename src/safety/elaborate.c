// Drop elaboration: each DROP becomes nothing, itself, or drops of the parts that are left, under flags where needed.
#include "nir/build.h"
#include "safety/moves.h"
#include "types/properties.h"

// One instruction of what a DROP becomes.
typedef struct {
    uint32_t part;
    Op op;
    bool is_conditional;
} Step;

typedef struct {
    Moves *moves;
    Builder builder;
    PlaceId *flags;   // by part; a flag is true exactly while its part is initialised
    Point *last_test; // by part: of its flag
    VEC(Step) steps;
    uint32_t next_held;
} Elaborator;

static bool is_all_set(const uint8_t *states, uint32_t count) {
    while (count--)
        if (states[count] != MAY_BE_SET) return false;
    return true;
}

static void plan_part(Elaborator *e, uint32_t part, const uint8_t *states) {
    const Moves *m = e->moves;
    const Type *type = part_type(m, part);
    uint32_t end = m->parts.at[part].end;
    if (!type_needs_drop(e->builder.worker, type)) return;
    bool is_whole = part_is_leaf(m, part) || is_all_set(states, end - part);
    for (uint32_t inner = part + 1; !is_whole && inner < end; inner = m->parts.at[inner].end)
        plan_part(e, inner, states + (inner - part));
    if (states[0] & MAY_BE_SET && (is_whole || type_owned(e->builder.worker, type)))
        VEC_PUSH(m->arena, &e->steps, (Step){part, is_whole ? OP_DROP : OP_FREE, states[0] != MAY_BE_SET});
}

static void plan_drop(Elaborator *e, uint32_t use) {
    e->steps.len = 0;
    plan_part(e, e->moves->effects[use].changes.first, e->moves->dropped[use]);
}

// Removes the drop if it has nothing to do, and makes the flags that it needs. Says whether it must be rewritten.
static bool prepare_drop(Elaborator *e, uint32_t index) {
    Moves *m = e->moves;
    Use *use = &m->line->uses.at[index];
    plan_drop(e, index);
    if (e->steps.len == 0) {
        m->line->body->insts.at[m->line->inst_of[use->point]].op = OP_NOP;
        use->kind = USE_NOTHING;
        return false;
    }
    for (uint32_t i = 0; i < e->steps.len; i++) {
        Step step = e->steps.at[i];
        if (step.is_conditional) e->last_test[step.part] = use->point;
        if (!step.is_conditional || e->flags[step.part]) continue;
        const Type *type = type_primitive(e->builder.worker->program, TYPE_BOOL);
        e->flags[step.part] = nir_local(&e->builder, LOCAL_DROP_FLAG, type, NULL, use->span);
    }
    Step only = e->steps.at[0];
    return e->steps.len > 1 || only.is_conditional || only.op != OP_DROP || m->parts.at[only.part].place != use->place;
}

// Leaves alone the flags that nothing tests after `point`.
static void set_flags(Elaborator *e, PartRange range, Point point, bool value) {
    const Timeline *line = e->moves->line;
    for (uint32_t part = range.first; part < range.end; part++) {
        if (!e->flags[part] || timeline_horizon(line, (PointRange){0, e->last_test[part]}) <= point) continue;
        nir_emit1(&e->builder, OP_USE, e->flags[part], nir_bool(&e->builder, value));
    }
}

static void hold(Elaborator *e, PlaceId place) {
    Body *body = e->builder.body;
    VEC_PUSH(e->moves->arena, &body->held, (Held){body->insts.len - 1, place});
}

// Gives the instruction just emitted the guards that were held at the old instruction `inst`.
static void inherit_held(Elaborator *e, uint32_t inst) {
    const Moves *m = e->moves;
    while (e->next_held < m->held.len && m->held.at[e->next_held].inst < inst) e->next_held++;
    for (uint32_t i = e->next_held; i < m->held.len && m->held.at[i].inst == inst; i++) hold(e, m->held.at[i].place);
}

static void emit_drop(Elaborator *e, const Inst *drop, uint32_t inst, uint32_t use) {
    const Moves *m = e->moves;
    Builder *b = &e->builder;
    plan_drop(e, use);
    for (uint32_t i = 0; i < e->steps.len; i++) {
        Step step = e->steps.at[i];
        if (step.is_conditional) nir_if(b, nir_copy(b, e->flags[step.part]), false);
        nir_emit_on(b, step.op, 0, m->parts.at[step.part].place)->flags = drop->flags;
        inherit_held(e, inst);
        for (uint32_t later = i + 1; later < e->steps.len; later++) {
            Step next = e->steps.at[later];
            if (next.op == OP_DROP && type_may_own_guard(b->worker, part_type(m, next.part)))
                hold(e, m->parts.at[next.part].place);
        }
        if (step.is_conditional) nir_emit0(b, OP_END);
    }
}

static void rewrite_point(Elaborator *e, const Inst *inst, Point point) {
    const Moves *m = e->moves;
    const Timeline *line = m->line;
    uint32_t first = line->first_use[point], end = line->first_use[point + 1];
    e->builder.span = inst->span;
    e->builder.point = inst->point;
    if (inst->op == OP_DROP && end > first && m->dropped[end - 1]) {
        emit_drop(e, inst, line->inst_of[point], end - 1);
    } else if (point) {
        nir_append(&e->builder, *inst);
        inherit_held(e, line->inst_of[point]);
    }
    for (uint32_t i = first; i < end && inst->op != OP_RETURN; i++) {
        UseKind kind = line->uses.at[i].kind;
        bool is_refilled = kind == USE_DROP && inst->flags & INST_OVERWRITE;
        if (kind != USE_RETIRE && !is_refilled) set_flags(e, m->effects[i].changes, point, kind == USE_WRITE);
    }
}

static void rewrite(Elaborator *e) {
    const Timeline *line = e->moves->line;
    InstList old = nir_restart(&e->builder);
    Point *point_of = ARENA_ARRAY(e->moves->arena, Point, old.len);
    for (Point point = 1; point < line->point_count; point++) point_of[line->inst_of[point]] = point;
    set_flags(e, (PartRange){1, e->moves->parts.len}, 0, false);
    rewrite_point(e, timeline_inst(line, 0), 0);
    for (uint32_t i = 0; i < old.len; i++) {
        if (point_of[i])
            rewrite_point(e, &old.at[i], point_of[i]);
        else
            nir_append(&e->builder, old.at[i]);
    }
}

static int compare_held(const void *left, const void *right) {
    const Held *a = left, *b = right;
    return a->inst != b->inst ? (a->inst > b->inst) - (a->inst < b->inst)
                              : (a->place > b->place) - (a->place < b->place);
}

bool moves_elaborate(Moves *m) {
    Body *body = m->line->body;
    Elaborator e = {
        m, {.worker = m->line->worker, .body = body}, .flags = ARENA_ARRAY(m->arena, PlaceId, m->parts.len)};
    e.last_test = ARENA_ARRAY(m->arena, Point, m->parts.len);
    bool grows = false;
    for (uint32_t i = 0; i < m->line->uses.len; i++)
        if (m->dropped[i]) grows |= prepare_drop(&e, i);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < m->held.len; i++)
        if (body->insts.at[m->held.at[i].inst].op != OP_NOP) m->held.at[kept++] = m->held.at[i];
    m->held.len = kept;
    if (kept) qsort(m->held.at, kept, sizeof(Held), compare_held);
    if (grows) rewrite(&e);
    for (uint32_t i = 0; !grows && i < kept; i++) VEC_PUSH(m->arena, &body->held, m->held.at[i]);
    return grows;
}
