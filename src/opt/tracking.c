#include "opt/tracking.h"

typedef struct {
    Optimiser *o;
    Tracking t;
    Slots in_memory;
    Slots *by_root; // by local
} Tracker;

static void consider(Tracker *k, PlaceId place) {
    Optimiser *o = k->o;
    if (place_of(o, place)->kind == PLACE_DEREF && type_is_sequence(place_of(o, place)->type))
        place = place_of(o, place)->parent;
    if (k->t.slot_of[place] || k->t.count == SLOT_LIMIT || !is_tracked_type(place_of(o, place)->type)) return;
    if (is_constant_local(o, place) || !is_trackable(o, place)) return;
    bool in_memory = is_in_memory(o, place);
    const Place *at = place_of(o, place);
    for (; at->parent; at = place_of(o, at->parent))
        if (at->kind == PLACE_INDEX) return;
    if (at->kind != PLACE_LOCAL) return;
    Slots bit = (Slots)1 << k->t.count;
    k->by_root[at->index] |= bit;
    if (in_memory) k->in_memory |= bit;
    k->t.places[k->t.count++] = place;
    k->t.slot_of[place] = (uint8_t)k->t.count;
}

static Slots changes_of(Tracker *k, const Inst *inst) {
    Optimiser *o = k->o;
    Slots changes = is_opaque_call(o->body, inst) ? k->in_memory : 0;
    if (!inst->dest) return changes;
    const Place *root = place_of(o, place_of(o, inst->dest)->root);
    Slots suspects = root->kind == PLACE_LOCAL ? k->by_root[root->index] : 0;
    if (k->in_memory && is_in_memory(o, inst->dest)) suspects |= k->in_memory;
    suspects &= ~changes;
    for (uint32_t slot = 0; suspects; slot++, suspects >>= 1)
        if (suspects & 1 && may_change(o, inst, k->t.places[slot])) changes |= (Slots)1 << slot;
    return changes;
}

static bool is_zero_or_one(const Optimiser *o, Operand step) {
    if (step.kind == OPERAND_LITERAL) return o->body->literals.at[step.index].bits <= 1;
    if (!is_constant_local(o, step.index) || usage_of(o, step.index)->writer == FLOW_NONE) return false;
    const Inst *writer = inst_at(o, usage_of(o, step.index)->writer);
    return writer->op == OP_CAST && operand_type(o->body, operand_of(o, writer, 0))->kind == TYPE_BOOL;
}

// The value of a literal or constant that is an integer from 0 to BOUND_LIMIT, or -1.
static int64_t natural_of(const Optimiser *o, Operand operand) {
    const Place *place = operand.kind == OPERAND_LITERAL ? NULL : place_of(o, operand.index);
    if (place && place->kind != PLACE_CONST) return -1;
    const Value *value =
        place ? o->worker->program->requests.value(o->worker, o->body->items.at[place->index].ref, SPAN_NONE)
              : &o->body->literals.at[operand.index];
    return value && value->kind == VALUE_INT && value->bits <= BOUND_LIMIT ? (int64_t)value->bits : -1;
}

// Whether the instruction gives a value within `*range`, or only moves its destination towards zero.
static bool is_confined(const Optimiser *o, const Inst *inst, Interval *range) {
    if (inst->op != OP_USE && inst->op != OP_BINARY) return false;
    int64_t constant = natural_of(o, operand_of(o, inst, inst->operand_count - 1));
    if (constant < 0) return false;
    *range = (Interval){0, constant};
    if (inst->op == OP_USE || inst->kind == BINARY_BIT_AND) return true;
    if (inst->kind == BINARY_REMAINDER) {
        range->high = greater(constant - 1, 0);
        range->low = type_is_signed(place_of(o, inst->dest)->type) ? -range->high : 0;
        return true;
    }
    range->high = 0;
    return (inst->kind == BINARY_DIVIDE || inst->kind == BINARY_SHIFT_RIGHT) &&
           is_place(operand_of(o, inst, 0), inst->dest);
}

static LoopEffect effect_of(Tracker *k, const Inst *inst, Slots changes) {
    const Optimiser *o = k->o;
    LoopEffect effect = {changes, changes, changes, changes, changes};
    uint32_t slot = k->t.slot_of[inst->dest];
    Interval range;
    if (slot && type_is_integer(place_of(o, inst->dest)->type) && is_confined(o, inst, &range)) {
        k->t.confines[slot - 1] = interval_join(k->t.confines[slot - 1], range);
        effect.may_escape &= ~((Slots)1 << (slot - 1));
    }
    bool steps =
        inst->op == OP_BINARY && inst->kind <= BINARY_SUBTRACT && slot && is_place(operand_of(o, inst, 0), inst->dest);
    if (!steps) return effect;
    Operand step = operand_of(o, inst, 1);
    bool is_small = is_zero_or_one(o, step);
    bool is_natural = is_small || !type_is_signed(operand_type(o->body, step)) ||
                      (step.kind == OPERAND_LITERAL && (int64_t)o->body->literals.at[step.index].bits >= 0);
    Slots others = ~((Slots)1 << (slot - 1));
    if (is_natural) *(inst->kind == BINARY_ADD ? &effect.may_fall : &effect.may_rise) &= others;
    if (is_small) effect.may_leap &= others;
    return effect;
}

static void effect_add(LoopEffect *into, LoopEffect effect) {
    into->written |= effect.written;
    into->may_rise |= effect.may_rise;
    into->may_fall |= effect.may_fall;
    into->may_leap |= effect.may_leap;
    into->may_escape |= effect.may_escape;
}

static void find_effects(Tracker *k) {
    Optimiser *o = k->o;
    VEC(LoopEffect) loops = {0};
    VEC(uint32_t) open = {0}; // for each open construct, the innermost loop at or around it, plus one
    VEC_PUSH(o->arena, &open, 0);
    for (uint32_t i = 0; i < o->body->insts.len; i++) {
        const Inst *inst = inst_at(o, i);
        uint32_t loop = VEC_LAST(&open);
        if (inst->op == OP_LOOP) VEC_PUSH(o->arena, &loops, (LoopEffect){0});
        if (inst->op == OP_LOOP || inst->op == OP_BLOCK || inst->op == OP_IF)
            VEC_PUSH(o->arena, &open, inst->op == OP_LOOP ? loops.len : loop);
        if (inst->op == OP_END && --open.len && VEC_LAST(&open))
            effect_add(&loops.at[VEC_LAST(&open) - 1], loops.at[loop - 1]);
        Slots changes = k->t.changes[i] = k->t.count ? changes_of(k, inst) : 0;
        if (changes && loop) effect_add(&loops.at[loop - 1], effect_of(k, inst, changes));
    }
    k->t.loops = loops.at;
}

Tracking tracking_compute(Optimiser *o) {
    Tracker k = {.o = o, .by_root = ARENA_ARRAY(o->arena, Slots, o->body->locals.len)};
    k.t.slot_of = ARENA_ARRAY(o->arena, uint8_t, o->body->places.len);
    k.t.changes = ARENA_ARRAY(o->arena, Slots, o->body->insts.len);
    k.t.jumped_back = labels_jumped_back(o);
    for (uint32_t i = 0; i < o->body->insts.len; i++) {
        const Inst *inst = inst_at(o, i);
        for (uint32_t n = 0; inst->op != OP_AGGREGATE && n < inst->operand_count; n++)
            if (operand_of(o, inst, n).kind != OPERAND_LITERAL) consider(&k, operand_of(o, inst, n).index);
    }
    find_effects(&k);
    return k.t;
}
