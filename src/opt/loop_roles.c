// What a loop's instructions depend on, and which of its checks one test before it can make.
#include "opt/loop.h"

enum { LEAST_ROUND_BITS = 12, LINEAR_STEP_BITS = 32 };

static Role worse(Role a, Role b) { return a == ROLE_VARYING || b == ROLE_VARYING ? ROLE_VARYING : a > b ? a : b; }
static bool is_fixed(Role role) { return role == ROLE_INVARIANT || role == ROLE_GUARDED; }

static bool is_written(const Loop *loop, PlaceId place) {
    for (uint32_t i = 0; i < loop->writes.len; i++)
        if (may_change(loop->o, loop->writes.at[i], place)) return true;
    return false;
}

static Role local_role(const Loop *loop, PlaceId place, uint32_t at) {
    const Counter *counter = &loop->counter;
    if (place == counter->place)
        return at > counter->test && (at > counter->bump) == counter->bumps_first ? ROLE_LINEAR : ROLE_VARYING;
    uint32_t writer = writer_in(loop, place);
    if (writer != FLOW_NONE) return writer < at ? step_at(loop, writer)->role : ROLE_VARYING;
    return is_constant_local(loop->o, place) || !is_written(loop, place) ? ROLE_INVARIANT : ROLE_VARYING;
}

static Role address_role(const Loop *loop, PlaceId place, uint32_t at) {
    const Optimiser *o = loop->o;
    Role role = ROLE_INVARIANT;
    for (const Place *step = place_of(o, place); step->parent; step = place_of(o, step->parent)) {
        if (step->kind == PLACE_FIELD) continue;
        if (step->kind == PLACE_PAYLOAD) return ROLE_VARYING;
        if (step->kind == PLACE_INDEX)
            role = worse(worse(role, ROLE_GUARDED), local_role(loop, o->body->locals.at[step->index].place, at));
        else if (place_of(o, step->parent)->kind == PLACE_LOCAL)
            role = worse(role, local_role(loop, step->parent, at));
        else if (is_written(loop, step->parent))
            return ROLE_VARYING;
    }
    return role == ROLE_LINEAR ? ROLE_VARYING : role;
}

Role operand_role(const Loop *loop, Operand operand, uint32_t at) {
    Optimiser *o = loop->o;
    if (operand.kind == OPERAND_LITERAL) return ROLE_INVARIANT;
    const Place *place = place_of(o, operand.index);
    if (place->kind == PLACE_LOCAL && operand.kind != OPERAND_PLACE) return local_role(loop, operand.index, at);
    if (!is_trackable(o, operand.index)) return ROLE_VARYING;
    Role role = address_role(loop, operand.index, at);
    if (writer_in(loop, place->root) != FLOW_NONE) role = worse(role, local_role(loop, place->root, at));
    if (role == ROLE_VARYING || operand.kind == OPERAND_PLACE) return role;
    return is_written(loop, operand.index) ? ROLE_VARYING : role;
}

bool is_tried(const Loop *loop, const Inst *inst) {
    return inst->op == OP_BINARY && inst->kind <= BINARY_MULTIPLY && !loop->o->options->no_oce &&
           type_is_integer(place_of(loop->o, inst->dest)->type);
}

// An operation whose check has been removed may rely on a branch of the loop, so it is tried like a checked one.
static Role arithmetic_role(const Loop *loop, const Inst *inst, Role left, Role right) {
    Role role = worse(left, right);
    bool is_integer = type_is_integer(place_of(loop->o, inst->dest)->type);
    if (!is_integer || inst->kind > BINARY_SHIFT_RIGHT) return role == ROLE_LINEAR ? ROLE_VARYING : role;
    if (!is_tried(loop, inst) || (inst->kind == BINARY_MULTIPLY && left == ROLE_LINEAR && right == ROLE_LINEAR))
        return ROLE_VARYING;
    return worse(role, ROLE_GUARDED);
}

static bool is_small_type(const Type *type) { return type->kind > TYPE_NEVER && type->kind <= TYPE_POINTER; }

static bool can_leave_loop(const Optimiser *o, const Inst *inst) {
    if (!is_constant_local(o, inst->dest) || !is_small_type(place_of(o, inst->dest)->type)) return false;
    if (place_of(o, inst->dest)->index == 0 || inst->operand_count == 0 || inst->operand_count > 2) return false;
    if (inst->op == OP_BORROW) return !holder_of(o->body, operand_of(o, inst, 0).index);
    if (inst->op != OP_CALL)
        return inst->op == OP_USE || inst->op == OP_BINARY || inst->op == OP_CAST || inst->op == OP_LENGTH;
    Intrinsic which = intrinsic_of(o->body, inst);
    // A user's raw pointer may be valid only behind some test in the loop.
    if (which == INTRINSIC_VIEW_FROM_RAW) return inst->flags & INST_LIBRARY;
    return which == INTRINSIC_DATA || (which == INTRINSIC_TRUNCATE && is_pure_call(o->body, inst));
}

static Role find_role(const Loop *loop, uint32_t at) {
    Optimiser *o = loop->o;
    const Inst *inst = loop_inst(loop, at);
    if (!can_leave_loop(o, inst)) return ROLE_VARYING;
    Role first = operand_role(loop, operand_of(o, inst, 0), at);
    if (first == ROLE_VARYING) return first;
    Role second = inst->operand_count > 1 ? operand_role(loop, operand_of(o, inst, 1), at) : ROLE_INVARIANT;
    if (inst->op == OP_BINARY) return arithmetic_role(loop, inst, first, second);
    bool converts =
        (inst->op == OP_CAST && inst->kind == CAST_NUMBER) || intrinsic_of(o->body, inst) == INTRINSIC_TRUNCATE;
    bool keeps_value = inst->op == OP_USE || (converts && type_is_integer(place_of(o, inst->dest)->type));
    Role role = worse(first, second);
    return role == ROLE_LINEAR && !keeps_value ? ROLE_VARYING : role;
}

static bool is_natural(const Optimiser *o, Operand operand) {
    if (!type_is_signed(operand_type(o->body, operand))) return true;
    return operand.kind == OPERAND_LITERAL && (int64_t)o->body->literals.at[operand.index].bits >= 0;
}

// The only write to the counter, if it moves it the right way by a fixed step; else 0.
static uint32_t find_bump(const Loop *loop, const Counter *counter) {
    const Optimiser *o = loop->o;
    uint32_t bump = 0;
    for (uint32_t at = loop->start; at < loop->end; at++) {
        const Inst *inst = loop_inst(loop, at);
        if (inst->dest != counter->place) continue;
        if (bump || at < counter->test || inst->op != OP_BINARY) return 0;
        if (inst->kind != (counter->falls ? BINARY_SUBTRACT : BINARY_ADD)) return 0;
        Operand step = operand_of(o, inst, 1);
        if (!is_place(operand_of(o, inst, 0), counter->place) || !is_natural(o, step)) return 0;
        if (!is_fixed(operand_role(loop, step, counter->test))) return 0;
        bump = at;
    }
    return bump;
}

uint32_t loop_find_label(const Loop *loop, uint32_t label) {
    for (uint32_t at = loop->start; at < loop->end; at++)
        if (loop_inst(loop, at)->op == OP_LABEL && loop_inst(loop, at)->detail == label) return at;
    return 0;
}

// Whether the instruction at `at` orders two values, and the loop is left if they are not in that order.
static bool is_exit_test(const Loop *loop, uint32_t at) {
    const Inst *test = loop_inst(loop, at), *branch = test + 1;
    if (test->op != OP_BINARY || test->kind < BINARY_LESS || branch->op != OP_IF) return false;
    if (!(branch->flags & INST_NEGATED) || !is_place(operand_of(loop->o, branch, 0), test->dest)) return false;
    bool leaves = branch[1].op == OP_RETURN || (branch[1].op == OP_GOTO && !loop_find_label(loop, branch[1].detail));
    return leaves && branch[2].op == OP_END;
}

static void try_counter(Loop *loop, uint32_t at) {
    Optimiser *o = loop->o;
    const Inst *test = loop_inst(loop, at);
    if (!is_exit_test(loop, at) || !is_fixed(operand_role(loop, operand_of(o, test, 1), at))) return;
    Counter counter = {.test = at, .falls = test->kind >= BINARY_GREATER};
    Operand left = operand_of(o, test, 0);
    uint32_t writer = left.kind == OPERAND_LITERAL ? FLOW_NONE : writer_in(loop, left.index);
    if (writer < at && is_tried(loop, loop_inst(loop, writer)) && loop_inst(loop, writer)->kind == BINARY_ADD &&
        operand_of(o, loop_inst(loop, writer), 1).kind == OPERAND_LITERAL) {
        counter.lead = writer;
        left = operand_of(o, loop_inst(loop, writer), 0);
    }
    if (left.kind == OPERAND_LITERAL || !usage_of(o, left.index) || is_in_memory(o, left.index)) return;
    if (!type_is_integer(operand_type(o->body, left))) return;
    counter.place = left.index;
    counter.bump = find_bump(loop, &counter);
    counter.bumps_first = counter.bump == at + 4;
    if (counter.bump) loop->counter = counter;
}

void loop_classify(Loop *loop) {
    bool has_branched = false;
    for (uint32_t at = loop->start + 1; at < loop->end; at++) {
        if (!has_branched) try_counter(loop, at);
        has_branched |= loop_inst(loop, at)->op >= OP_BLOCK;
        step_at(loop, at)->role = find_role(loop, at);
    }
}

void need_operand(Loop *loop, Operand operand) {
    const Optimiser *o = loop->o;
    if (operand.kind == OPERAND_LITERAL) return;
    const Place *step = place_of(o, operand.index);
    for (; step->parent; step = place_of(o, step->parent))
        if (step->kind == PLACE_INDEX) need(loop, writer_in(loop, o->body->locals.at[step->index].place));
    need(loop, writer_in(loop, step->root));
}

void need(Loop *loop, uint32_t at) {
    if (at == FLOW_NONE || step_at(loop, at)->is_needed) return;
    step_at(loop, at)->is_needed = true;
    const Inst *inst = loop_inst(loop, at);
    for (uint32_t k = 0; k < inst->operand_count; k++) need_operand(loop, operand_of(loop->o, inst, k));
}

uint32_t sum_step_bits(const Inst *sum) { return sum->detail ? sum->detail - 1 : LINEAR_STEP_BITS; }

// Whether it is `total += step`, where the step is small or the guard can find out that it is.
static bool adds_small_step(const Loop *loop, uint32_t at) {
    const Optimiser *o = loop->o;
    const Inst *inst = loop_inst(loop, at);
    if (!is_tried(loop, inst) || inst->kind == BINARY_MULTIPLY || !is_place(operand_of(o, inst, 0), inst->dest))
        return false;
    const Type *type = place_of(o, inst->dest)->type;
    if (inst->kind == BINARY_SUBTRACT && !type_is_signed(type)) return false;
    if (!inst->detail && operand_role(loop, operand_of(o, inst, 1), at) == ROLE_VARYING) return false;
    return sum_step_bits(inst) + LEAST_ROUND_BITS + 2 <= type_bit_width(o->worker->program, type);
}

static bool is_sum(const Loop *loop, uint32_t at) {
    const Optimiser *o = loop->o;
    PlaceId total = loop_inst(loop, at)->dest;
    if (!may_panic(o->body, loop_inst(loop, at)) || !adds_small_step(loop, at)) return false;
    if (total == loop->counter.place || !usage_of(o, total) || is_in_memory(o, total)) return false;
    for (uint32_t other = loop->start; other < loop->end; other++) {
        const Inst *inst = loop_inst(loop, other);
        if (inst->dest != total) continue;
        if (other < loop->counter.test || !may_panic(o->body, inst) || !adds_small_step(loop, other)) return false;
    }
    return true;
}

// Says whether the check would otherwise be made anew in each round.
static bool settle_step(Loop *loop, uint32_t at, bool counts_rounds) {
    Optimiser *o = loop->o;
    const Inst *inst = loop_inst(loop, at);
    Step *step = step_at(loop, at);
    if (inst->op == OP_CHECK_INDEX && !o->options->no_bce) {
        Role index = operand_role(loop, operand_of(o, inst, 0), at);
        step->is_settled = index != ROLE_VARYING && is_fixed(operand_role(loop, operand_of(o, inst, 1), at));
        return step->is_settled && index == ROLE_LINEAR;
    }
    step->is_sum = counts_rounds && is_sum(loop, at);
    loop->sum_count += step->is_sum;
    step->is_settled =
        step->is_sum || (inst->op == OP_BINARY && may_panic(o->body, inst) && step->role != ROLE_VARYING);
    return step->is_sum;
}

bool loop_always_advances(const Loop *loop) {
    const Optimiser *o = loop->o;
    uint32_t bump = loop->counter.bump;
    Operand step = operand_of(o, loop_inst(loop, bump), 1);
    if (step.kind != OPERAND_LITERAL || !o->body->literals.at[step.index].bits) return false;
    for (uint32_t at = bump; at < loop->end && !loop->counter.bumps_first; at++)
        if (loop_inst(loop, at)->op >= OP_BLOCK) return false;
    return true;
}

bool loop_settle(Loop *loop) {
    Optimiser *o = loop->o;
    const Counter *counter = &loop->counter;
    if (!counter->place) return false;
    bool is_worth_it = false, counts_rounds = !loop->has_opaque_call && loop_always_advances(loop);
    for (uint32_t at = counter->test; at < loop->end; at++) is_worth_it |= settle_step(loop, at, counts_rounds);
    step_at(loop, counter->bump)->is_settled = !o->options->no_oce;
    loop_choose_deferred(loop);
    if (!is_worth_it && !loop->deferred) {
        for (uint32_t at = loop->start; at < loop->end; at++) step_at(loop, at)->is_settled = false;
        return false;
    }
    for (uint32_t at = loop->start + 1; at < loop->end; at++) {
        const Step *step = step_at(loop, at);
        if (step->is_sum && !loop_inst(loop, at)->detail) need_operand(loop, operand_of(o, loop_inst(loop, at), 1));
        if (step->is_settled && !step->is_sum && at != counter->bump) need(loop, at);
    }
    need_operand(loop, operand_of(o, loop_inst(loop, counter->test), 1));
    need_operand(loop, operand_of(o, loop_inst(loop, counter->bump), 1));
    return true;
}
