// The code before a loop: what has been moved out of it, and the guard, which panics at nothing.
#include "opt/loop.h"

static const Type *type_of(const Loop *loop, Operand operand) { return operand_type(loop->o->body, operand); }

// Without the hint, a C compiler takes each test to halve the chance of reaching the fast loop, and neglects that.
static void fall_back_if(Loop *loop, Operand condition) {
    Builder *b = &loop->o->b;
    nir_if(b, emit_unlikely(loop->o, condition), false);
    nir_goto(b, loop->fallback);
    nir_emit0(b, OP_END);
}

static void require_order(Loop *loop, BinaryOp op, Operand left, Operand right) {
    fall_back_if(loop, emit_binary(loop->o, opposite_comparison(op), left, right));
}

static void require_no_overflow(Loop *loop, BinaryOp op, Operand left, Operand right) {
    static const char *const tests[] = {"addOverflows", "subOverflows", "mulOverflows"};
    fall_back_if(loop, emit_intrinsic(loop->o, tests[op], left, right));
}

static Operand try_binary(Loop *loop, BinaryOp op, Operand left, Operand right) {
    require_no_overflow(loop, op, left, right);
    return emit_binary(loop->o, op, left, right);
}

// The value must lie within two to the power `bits` of zero, or not below it if `is_natural`.
static void require_small(Loop *loop, Operand value, uint32_t bits, bool is_natural) {
    Builder *b = &loop->o->b;
    const Type *type = type_of(loop, value);
    bool is_signed = type_is_signed(type), is_wider = type_bit_width(b->worker->program, type) - is_signed > bits;
    uint64_t bound = is_wider ? (uint64_t)1 << bits : 0;
    if (is_wider) require_order(loop, BINARY_LESS, value, nir_int(b, type, bound));
    if (is_signed && (is_natural || is_wider))
        require_order(loop, BINARY_GREATER_EQUAL, value, nir_int(b, type, is_natural ? 0 : -bound));
}

static void require_element(Loop *loop, PlaceId sequence, Operand index) {
    Optimiser *o = loop->o;
    PlaceId length = nir_temporary(&o->b, type_primitive(o->worker->program, TYPE_USIZE));
    nir_emit_on(&o->b, OP_LENGTH, length, sequence);
    require_order(loop, BINARY_LESS, index, nir_copy(&o->b, length));
}

// Before an invariant place is read or borrowed, from its root outwards.
static void require_in_bounds(Loop *loop, PlaceId place) {
    Optimiser *o = loop->o;
    Place step = *place_of(o, place);
    if (!step.parent) return;
    require_in_bounds(loop, step.parent);
    if (step.kind == PLACE_INDEX)
        require_element(loop, step.parent, nir_copy(&o->b, o->body->locals.at[step.index].place));
}

static bool is_linear(const Loop *loop, Operand operand) {
    if (operand.kind == OPERAND_LITERAL) return false;
    uint32_t writer = writer_in(loop, operand.index);
    return operand.index == loop->counter.place || (writer != FLOW_NONE && step_at(loop, writer)->role == ROLE_LINEAR);
}

static Operand value_in(Loop *loop, Operand operand, int round) {
    if (operand.kind == OPERAND_LITERAL) return operand;
    if (is_linear(loop, operand))
        return operand.index == loop->counter.place ? loop->counter.ends[round]
                                                    : step_at(loop, writer_in(loop, operand.index))->ends[round];
    if (round == FIRST) require_in_bounds(loop, operand.index);
    if (operand.kind == OPERAND_MOVE) operand.kind = OPERAND_COPY;
    return operand;
}

static void try_step(Loop *loop, uint32_t at) {
    Optimiser *o = loop->o;
    Inst inst = *loop_inst(loop, at);
    Step *step = step_at(loop, at);
    loop->has_moved = true;
    bool twice = is_linear(loop, operand_of(o, &inst, 0)) || step->role == ROLE_LINEAR;
    for (int round = FIRST; round <= (twice ? LAST : FIRST); round++) {
        Operand operands[2] = {{0}};
        for (uint32_t k = 0; k < inst.operand_count; k++) operands[k] = value_in(loop, operand_of(o, &inst, k), round);
        if (inst.op == OP_CHECK_INDEX) {
            require_order(loop, BINARY_LESS, operands[0], operands[1]);
            continue;
        }
        const Type *type = place_of(o, inst.dest)->type;
        if (is_tried(loop, &inst)) require_no_overflow(loop, inst.kind, operands[0], operands[1]);
        if (twice && inst.op == OP_CALL) // a `truncate` stays linear while it loses nothing
            require_small(loop, operands[0], type_bit_width(o->worker->program, type) - type_is_signed(type),
                          !type_is_signed(type));
        PlaceId dest = twice ? nir_temporary(&o->b, type) : inst.dest;
        Inst *made = nir_emit(&o->b, inst.op, dest, operands, inst.operand_count);
        made->kind = inst.kind;
        made->detail = inst.detail;
        made->flags = inst.flags | (is_tried(loop, &inst) ? INST_UNCHECKED : 0);
        step->ends[round] = nir_copy(&o->b, dest);
    }
}

// Finds the counter's first and last values, and how far apart they are if the sums or the tally need that.
static Operand find_ends(Loop *loop) {
    Optimiser *o = loop->o;
    Counter *counter = &loop->counter;
    const Inst *test = loop_inst(loop, counter->test);
    BinaryOp forwards = counter->falls ? BINARY_SUBTRACT : BINARY_ADD,
             back = counter->falls ? BINARY_ADD : BINARY_SUBTRACT;
    Operand first = nir_copy(&o->b, counter->place), last = value_in(loop, operand_of(o, test, 1), FIRST);
    Operand step = value_in(loop, operand_of(o, loop_inst(loop, counter->bump), 1), FIRST), distance = {0};
    if (counter->lead) last = try_binary(loop, BINARY_SUBTRACT, last, operand_of(o, loop_inst(loop, counter->lead), 1));
    require_order(loop, test->kind, first, last);
    if (test->kind == BINARY_LESS || test->kind == BINARY_GREATER)
        last = emit_binary(o, back, last, nir_int(&o->b, type_of(loop, first), 1));
    uint64_t stride = step.kind == OPERAND_LITERAL ? o->body->literals.at[step.index].bits : 0;
    if (stride > 1 || loop->sum_count || loop->tallies)
        distance = try_binary(loop, BINARY_SUBTRACT, counter->falls ? first : last, counter->falls ? last : first);
    if (stride > 1) last = emit_binary(o, back, last, emit_binary(o, BINARY_REMAINDER, distance, step));
    bool is_safe = stride == 1 && (test->kind == BINARY_LESS || test->kind == BINARY_GREATER);
    if (!is_safe) require_no_overflow(loop, forwards, last, step);
    counter->ends[FIRST] = counter->bumps_first ? emit_binary(o, forwards, first, step) : first;
    counter->ends[LAST] = counter->bumps_first ? emit_binary(o, forwards, last, step) : last;
    return distance;
}

// The total starts within a quarter of its type's range of zero, and all the sums of all rounds move it less than that.
static void try_sum(Loop *loop, const Inst *sum, Operand distance) {
    Optimiser *o = loop->o;
    uint32_t quarter = type_bit_width(o->worker->program, place_of(o, sum->dest)->type) - 2;
    uint32_t round_bits = quarter - sum_step_bits(sum);
    for (uint32_t shares = 1; shares < loop->sum_count; shares *= 2) round_bits--;
    require_small(loop, nir_copy(&o->b, sum->dest), quarter, false);
    require_small(loop, distance, round_bits, false);
    for (int round = FIRST; !sum->detail && round <= LAST; round++)
        require_small(loop, value_in(loop, operand_of(o, sum, 1), round), sum_step_bits(sum), false);
}

static void try_element(Loop *loop, uint32_t at, PlaceId sequence, PlaceId index, void *context) {
    (void)at, (void)context;
    for (int round = FIRST; round <= LAST; round++)
        require_element(loop, sequence, value_in(loop, nir_copy(&loop->o->b, index), round));
}

void loop_emit_prologue(Loop *loop, bool is_guarded) {
    Operand distance = {0};
    for (uint32_t at = loop->start; at < loop->end; at++) {
        if (is_guarded && at == loop->counter.test) distance = find_ends(loop);
        if (step_at(loop, at)->is_needed) try_step(loop, at);
        if (is_guarded && step_at(loop, at)->is_sum) try_sum(loop, loop_inst(loop, at), distance);
    }
    if (loop->tallies) require_small(loop, distance, TALLY_WIDTH - 1, false);
    for (uint32_t at = loop->start; loop->deferred && at < loop->end; at++)
        loop_each_element(loop, at, try_element, NULL);
}
