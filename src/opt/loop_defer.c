// Defers a loop's last overflow check to its end, so that the C compiler can vectorise it.
//
// A panic ends the process, so nobody sees what the rounds after an overflow write. Those rounds only have to be
// harmless: the loop has no other effect or way to fail, and its guard checks every index whatever the ranges said.
#include "opt/loop.h"

static void each_element_of(Loop *loop, uint32_t at, PlaceId place, ElementVisitor *visit, void *context) {
    Place step = *place_of(loop->o, place);
    if (!step.parent) return;
    each_element_of(loop, at, step.parent, visit, context);
    if (step.kind == PLACE_INDEX) visit(loop, at, step.parent, loop->o->body->locals.at[step.index].place, context);
}

void loop_each_element(Loop *loop, uint32_t at, ElementVisitor *visit, void *context) {
    const Inst *inst = loop_inst(loop, at);
    if (inst->op == OP_NOP) return;
    each_element_of(loop, at, inst->dest, visit, context);
    for (uint32_t k = 0; k < inst->operand_count; k++)
        if (operand_of(loop->o, inst, k).kind != OPERAND_LITERAL)
            each_element_of(loop, at, operand_of(loop->o, inst, k).index, visit, context);
}

static void judge_element(Loop *loop, uint32_t at, PlaceId sequence, PlaceId index, void *is_harmless) {
    Builder *b = &loop->o->b;
    if (operand_role(loop, nir_place(b, sequence), at) == ROLE_VARYING ||
        operand_role(loop, nir_copy(b, index), at) == ROLE_VARYING)
        *(bool *)is_harmless = false;
}

static void need_element(Loop *loop, uint32_t at, PlaceId sequence, PlaceId index, void *context) {
    (void)at, (void)context;
    need_operand(loop, nir_place(&loop->o->b, sequence));
    need_operand(loop, nir_copy(&loop->o->b, index));
}

// Whether the instruction leaves the loop the way that the counter's test does.
static bool is_usual_exit(const Loop *loop, const Inst *inst) {
    const Inst *exit = loop_inst(loop, loop->counter.test + 2);
    return inst->op == exit->op && (inst->op == OP_RETURN || inst->detail == exit->detail);
}

static bool is_harmless(Loop *loop, uint32_t at) {
    Optimiser *o = loop->o;
    const Inst *inst = loop_inst(loop, at);
    bool harmless = !inst->dest || is_trackable(o, inst->dest);
    loop_each_element(loop, at, judge_element, &harmless);
    if (!harmless) return false;
    switch (inst->op) {
    case OP_CALL:
        return is_pure_call(o->body, inst) &&
               (inst->flags & INST_LIBRARY || !inst->dest || place_of(o, inst->dest)->type->kind != TYPE_REF);
    case OP_GOTO: return is_usual_exit(loop, inst) || loop_find_label(loop, inst->detail);
    case OP_RETURN: return is_usual_exit(loop, inst);
    case OP_UNARY: return inst->kind != UNARY_NEGATE || !type_is_integer(place_of(o, inst->dest)->type);
    case OP_BINARY: {
        Operand right = operand_of(o, inst, 1);
        if (inst->kind <= BINARY_MULTIPLY || inst->kind > BINARY_SHIFT_RIGHT ||
            !type_is_integer(operand_type(o->body, right)))
            return true;
        return right.kind == OPERAND_LITERAL && (int64_t)o->body->literals.at[right.index].bits > 0;
    }
    case OP_CALL_VALUE:
    case OP_SLICE:
    case OP_PANIC:
    case OP_UNREACHABLE: return false;
    default: return true;
    }
}

// Whether it takes a value from one round to the next, or stores only in some: either keeps the loop scalar anyway.
static bool hinders_vectors(const Loop *loop, uint32_t at, uint32_t depth) {
    const Optimiser *o = loop->o;
    const Inst *inst = loop_inst(loop, at);
    if (!inst->dest || inst->op == OP_NOP || at == loop->counter.bump || step_at(loop, at)->is_sum) return false;
    if (!usage_of(o, inst->dest)) return depth != 0;
    for (uint32_t earlier = loop->start; earlier <= at && !is_constant_local(o, inst->dest); earlier++)
        for (uint32_t k = 0; k < loop_inst(loop, earlier)->operand_count; k++)
            if (is_place(operand_of(o, loop_inst(loop, earlier), k), inst->dest)) return true;
    return false;
}

static bool is_fixed_term(const Loop *loop, uint32_t site, uint32_t index) {
    Role role = operand_role(loop, operand_of(loop->o, loop_inst(loop, site), index), site);
    return role == ROLE_INVARIANT || role == ROLE_GUARDED;
}

// A tally in narrower lanes would wrap, and plain x86-64 cannot compare wider ones.
static bool can_tally(const Loop *loop, uint32_t site) {
    const Inst *inst = loop_inst(loop, site);
    return type_bit_width(loop->o->worker->program, place_of(loop->o, inst->dest)->type) == TALLY_WIDTH &&
           (is_fixed_term(loop, site, 1) || (inst->kind == BINARY_ADD && is_fixed_term(loop, site, 0)));
}

void loop_choose_deferred(Loop *loop) {
    Optimiser *o = loop->o;
    if (o->options->no_oce || o->options->no_bce || o->options->freestanding || loop->has_opaque_call) return;
    if (!loop_always_advances(loop)) return;
    uint32_t site = 0, depth = 0;
    for (uint32_t at = loop->start + 1; at < loop->end; at++) {
        const Inst *inst = loop_inst(loop, at);
        if (!may_panic(o->body, inst) || step_at(loop, at)->is_settled) continue;
        if (site || inst->op != OP_BINARY || inst->kind > BINARY_SUBTRACT || at < loop->counter.test) return;
        site = at;
    }
    for (uint32_t at = loop->start + 1; site && at < loop->end; at++) {
        Op op = loop_inst(loop, at)->op;
        depth += (uint32_t)((op == OP_IF || op == OP_BLOCK) - (op == OP_END));
        if (!is_harmless(loop, at) || hinders_vectors(loop, at, depth)) return;
    }
    loop->deferred = site;
    loop->tallies = site && can_tally(loop, site);
    for (uint32_t at = loop->start + 1; site && at < loop->end; at++) loop_each_element(loop, at, need_element, NULL);
}

static PlaceId emit_zero(Builder *b, const Type *type) {
    PlaceId place = nir_temporary(b, type);
    nir_emit1(b, OP_USE, place, nir_int(b, type, 0));
    return place;
}

Deferral deferral_begin(Loop *loop) {
    Builder *b = &loop->o->b;
    const Type *type = place_of(loop->o, loop_inst(loop, loop->deferred)->dest)->type;
    Deferral deferral = {.report = nir_new_label(b)};
    if (loop->tallies) {
        deferral.tally = emit_zero(b, type);
        deferral.expected = emit_zero(b, type);
    } else {
        deferral.signs = emit_zero(b, type);
    }
    return deferral;
}

static void count_if(Optimiser *o, PlaceId count, Operand condition) {
    PlaceId step = nir_temporary(&o->b, place_of(o, count)->type);
    nir_emit1(&o->b, OP_CAST, step, condition)->kind = CAST_NUMBER;
    nir_emit1(&o->b, OP_USE, count, emit_intrinsic(o, "wrappingAdd", nir_copy(&o->b, count), nir_copy(&o->b, step)));
}

// `a + fixed` overflows when `a` is above the type's greatest value less `fixed`, and `a - fixed` when it is below the
// least plus `fixed`. If `fixed` is negative the bound wraps, and they overflow when `a` is not beyond it.
static void tally_round(Optimiser *o, const Deferral *deferral, BinaryOp op, Operand a, Operand fixed) {
    const Type *type = operand_type(o->body, a);
    bool is_signed = type_is_signed(type), adds = op == BINARY_ADD;
    int64_t greatest = is_signed ? INT32_MAX : (int64_t)UINT32_MAX, least = is_signed ? INT32_MIN : 0;
    Operand extreme = nir_int(&o->b, type, (uint64_t)(adds ? greatest : least));
    Operand bound = emit_intrinsic(o, adds ? "wrappingSub" : "wrappingAdd", extreme, fixed);
    count_if(o, deferral->tally, emit_binary(o, adds ? BINARY_GREATER : BINARY_LESS, a, bound));
    if (is_signed) count_if(o, deferral->expected, emit_binary(o, BINARY_LESS, fixed, nir_int(&o->b, type, 0)));
}

// A value whose top bit says whether `a op b` overflowed to give `result`.
static Operand overflow_sign(Optimiser *o, BinaryOp op, Operand a, Operand b, Operand result) {
    // A subtraction overflows exactly when adding `b` back does.
    Operand term = op == BINARY_ADD ? a : result, sum = op == BINARY_ADD ? result : a;
    Operand term_changes = emit_binary(o, BINARY_BIT_XOR, term, sum),
            b_changes = emit_binary(o, BINARY_BIT_XOR, b, sum);
    if (type_is_signed(operand_type(o->body, a))) return emit_binary(o, BINARY_BIT_AND, term_changes, b_changes);
    // The carry is that of both terms where they agree, and else the opposite of the sum's bit.
    Operand differ = emit_binary(o, BINARY_BIT_XOR, term, b);
    Operand carried = emit_binary(o, BINARY_BIT_XOR, differ, emit_binary(o, BINARY_BIT_AND, differ, sum));
    return emit_binary(o, BINARY_BIT_OR, carried, emit_binary(o, BINARY_BIT_AND, term, b));
}

void deferral_emit(Loop *loop, const Deferral *deferral, uint32_t at, Inst inst) {
    static const char *const wrapping[] = {"wrappingAdd", "wrappingSub", "wrappingMul"};
    Optimiser *o = loop->o;
    if (is_usual_exit(loop, &inst)) inst = (Inst){.op = OP_GOTO, .detail = deferral->report, .span = inst.span};
    // Ranges that the wrapped value breaks may have been what kept another operation from overflowing.
    if (!is_tried(loop, &inst) || step_at(loop, at)->is_needed || at == loop->counter.bump) {
        nir_append(&o->b, inst);
        return;
    }
    Operand a = operand_of(o, &inst, 0), b = operand_of(o, &inst, 1);
    Operand result = emit_intrinsic(o, wrapping[inst.kind], a, b);
    if (at == loop->deferred && loop->tallies) {
        bool is_right = is_fixed_term(loop, at, 1);
        tally_round(o, deferral, inst.kind, is_right ? a : b, is_right ? b : a);
    } else if (at == loop->deferred) {
        Operand sign = overflow_sign(o, inst.kind, a, b, result);
        nir_emit2(&o->b, OP_BINARY, deferral->signs, nir_copy(&o->b, deferral->signs), sign)->kind = BINARY_BIT_OR;
    }
    nir_emit1(&o->b, OP_USE, inst.dest, result);
}

static Operand has_overflowed(Loop *loop, const Deferral *deferral) {
    Optimiser *o = loop->o;
    if (loop->tallies)
        return emit_binary(o, BINARY_NOT_EQUAL, nir_copy(&o->b, deferral->tally), nir_copy(&o->b, deferral->expected));
    const Type *type = place_of(o, deferral->signs)->type;
    uint64_t greatest_clear = ((uint64_t)1 << (type_bit_width(o->worker->program, type) - 1)) - 1;
    bool is_signed = type_is_signed(type);
    Operand bound = nir_int(&o->b, type, is_signed ? 0 : greatest_clear);
    return emit_binary(o, is_signed ? BINARY_LESS : BINARY_GREATER, nir_copy(&o->b, deferral->signs), bound);
}

void deferral_end(Loop *loop, const Deferral *deferral) {
    Optimiser *o = loop->o;
    const Inst *site = loop_inst(loop, loop->deferred);
    nir_label(&o->b, deferral->report);
    nir_if(&o->b, has_overflowed(loop, deferral), false);
    Inst *panic = nir_emit0(&o->b, OP_PANIC);
    panic->kind = PANIC_OVERFLOW;
    panic->point = site->point;
    panic->flags = site->flags & INST_OWN_POINT;
    nir_emit0(&o->b, OP_END);
    nir_append(&o->b, *loop_inst(loop, loop->counter.test + 2));
    remark(o, TOPIC_OVERFLOW, site, "overflow check deferred",
           "it is the loop's only way to fail, and is reported after it");
}
