// Innermost loops: reads what does not change once, before the loop, and makes the loop's checks there too.
//
// A check on an expression that is linear in the loop's counter passes in every round if it passes in the first and the
// last. A guard tries those two without panicking, and chooses between a copy of the loop that lacks the checks and
// the loop as it was.
#include "opt/state.h"

enum { LOOP_SIZE_LIMIT = 600, FIRST = 0, LAST = 1 };

typedef enum {
    ROLE_VARYING,
    ROLE_INVARIANT,
    ROLE_GUARDED, // invariant, but safe to compute only behind a guard
    ROLE_LINEAR,
} Role;

typedef struct {
    uint8_t role;
    bool is_needed;  // by the guard
    bool is_settled; // the guard makes its check
    Operand ends[2]; // its values in the first and last rounds, if it is linear
} Step;

typedef struct {
    Optimiser *o;
    InstList old;
    uint32_t start, end;      // the LOOP and its END
    Step *steps;              // by instruction, from `start`
    VEC(const Inst *) writes; // those that may change something other than a local that is written once
    PlaceId counter;          // 0 if the loop is not counted
    uint32_t test, bump;      // where the counter is compared and raised
    Operand ends[2];
    uint32_t fallback; // the label of the loop as it was
    PlaceId *names;    // by local: what stands for it there
    bool has_moved;    // an instruction, to before the loop
} Loop;

static Step *step_at(const Loop *loop, uint32_t at) { return &loop->steps[at - loop->start]; }

// The instruction of the loop that writes a local which is written once, or FLOW_NONE.
static uint32_t writer_in(const Loop *loop, PlaceId place) {
    uint32_t writer = is_constant_local(loop->o, place) ? usage_of(loop->o, place)->writer : FLOW_NONE;
    return writer > loop->start && writer < loop->end ? writer : FLOW_NONE;
}

static Role worse(Role a, Role b) { return a == ROLE_VARYING || b == ROLE_VARYING ? ROLE_VARYING : a > b ? a : b; }

static bool is_written(const Loop *loop, PlaceId place) {
    for (uint32_t i = 0; i < loop->writes.len; i++)
        if (may_change(loop->o, loop->writes.at[i], place)) return true;
    return false;
}

static Role local_role(const Loop *loop, PlaceId place, uint32_t at) {
    if (place == loop->counter) return at > loop->test && at <= loop->bump ? ROLE_LINEAR : ROLE_VARYING;
    uint32_t writer = writer_in(loop, place);
    if (writer != FLOW_NONE) return writer < at ? step_at(loop, writer)->role : ROLE_VARYING;
    return is_constant_local(loop->o, place) || !is_written(loop, place) ? ROLE_INVARIANT : ROLE_VARYING;
}

// Of the place's address; `place` has a parent.
static Role address_role(const Loop *loop, PlaceId place, uint32_t at) {
    const Optimiser *o = loop->o;
    Role role = ROLE_INVARIANT;
    for (const Place *step = place_of(o, place); step->parent; step = place_of(o, step->parent)) {
        if (step->kind == PLACE_PAYLOAD) return ROLE_VARYING;
        if (step->kind == PLACE_INDEX)
            role = worse(worse(role, ROLE_GUARDED), local_role(loop, o->body->locals.at[step->index].place, at));
        else if (step->kind != PLACE_FIELD)
            role = worse(role, place_of(o, step->parent)->parent ? is_written(loop, step->parent) ? ROLE_VARYING : role
                                                                 : local_role(loop, step->parent, at));
    }
    return role == ROLE_LINEAR ? ROLE_VARYING : role;
}

static Role operand_role(const Loop *loop, Operand operand, uint32_t at) {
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

static bool is_small_type(const Type *type) { return type->kind > TYPE_NEVER && type->kind <= TYPE_POINTER; }

static bool can_be_tried(const Loop *loop, const Inst *inst) {
    return inst->op == OP_BINARY && inst->kind <= BINARY_MULTIPLY && !loop->o->options->no_oce;
}

// An operation whose check has been removed may rely on a branch of the loop, so it is tried like a checked one.
static Role arithmetic_role(const Loop *loop, const Inst *inst, Role left, Role right) {
    Role role = worse(left, right);
    bool is_integer = type_is_integer(place_of(loop->o, inst->dest)->type);
    if (!is_integer || inst->kind > BINARY_SHIFT_RIGHT) return role == ROLE_LINEAR ? ROLE_VARYING : role;
    if (!can_be_tried(loop, inst) || (inst->kind == BINARY_MULTIPLY && left == ROLE_LINEAR && right == ROLE_LINEAR))
        return ROLE_VARYING;
    return worse(role, ROLE_GUARDED);
}

static Role find_role(const Loop *loop, uint32_t at) {
    Optimiser *o = loop->o;
    const Inst *inst = &loop->old.at[at];
    if (!is_constant_local(o, inst->dest) || !is_small_type(place_of(o, inst->dest)->type)) return ROLE_VARYING;
    if (place_of(o, inst->dest)->index == 0 || inst->operand_count == 0 || inst->operand_count > 2) return ROLE_VARYING;
    Intrinsic which = intrinsic_of(o->body, inst);
    bool is_library_view = (which == INTRINSIC_VIEW_FROM_RAW && inst->flags & INST_LIBRARY) || which == INTRINSIC_DATA;
    if (inst->op == OP_CALL ? !is_library_view : inst->op > OP_LENGTH || inst->op == OP_UNARY) return ROLE_VARYING;
    Role first = operand_role(loop, operand_of(o, inst, 0), at);
    if (first == ROLE_VARYING) return first;
    Role second = inst->operand_count > 1 ? operand_role(loop, operand_of(o, inst, 1), at) : ROLE_INVARIANT;
    if (inst->op == OP_BINARY) return arithmetic_role(loop, inst, first, second);
    if (inst->op == OP_BORROW && holder_of(o->body, operand_of(o, inst, 0).index)) return ROLE_VARYING;
    bool keeps_value = inst->op == OP_USE || (inst->op == OP_CAST && inst->kind == CAST_NUMBER &&
                                              type_is_integer(place_of(o, inst->dest)->type));
    Role role = worse(first, second);
    return role == ROLE_LINEAR && !keeps_value ? ROLE_VARYING : role;
}

// Finds the only write to a local, if it adds a positive constant.
static uint32_t find_bump(const Loop *loop, PlaceId counter) {
    const Optimiser *o = loop->o;
    uint32_t bump = FLOW_NONE;
    for (uint32_t i = loop->start; i < loop->end; i++) {
        const Inst *inst = &loop->old.at[i];
        if (inst->dest != counter) continue;
        if (bump != FLOW_NONE || inst->op != OP_BINARY || inst->kind != BINARY_ADD) return FLOW_NONE;
        Operand step = operand_of(o, inst, 1);
        if (!is_place(operand_of(o, inst, 0), counter) || step.kind != OPERAND_LITERAL) return FLOW_NONE;
        if ((int64_t)o->body->literals.at[step.index].bits <= 0) return FLOW_NONE;
        bump = i;
    }
    return bump;
}

// Whether the instruction at `at`, which every round starts with, is `counter < limit` or `<=`, and leaves if not.
static void try_counter(Loop *loop, uint32_t at) {
    Optimiser *o = loop->o;
    const Inst *test = &loop->old.at[at], *branch = test + 1;
    if (test->op != OP_BINARY || (test->kind != BINARY_LESS && test->kind != BINARY_LESS_EQUAL)) return;
    if (branch->op != OP_IF || !(branch->flags & INST_NEGATED) || !is_place(operand_of(o, branch, 0), test->dest))
        return;
    if (branch[1].op != OP_GOTO && branch[1].op != OP_RETURN) return;
    for (uint32_t i = at; branch[1].op == OP_GOTO && i < loop->end; i++)
        if (loop->old.at[i].op == OP_LABEL && loop->old.at[i].detail == branch[1].detail) return;
    Operand counter = operand_of(o, test, 0);
    if (counter.kind == OPERAND_LITERAL || !usage_of(o, counter.index) || is_in_memory(o, counter.index)) return;
    Role limit = operand_role(loop, operand_of(o, test, 1), at);
    if (!type_is_integer(operand_type(o->body, counter)) || limit == ROLE_VARYING) return;
    loop->bump = find_bump(loop, counter.index);
    if (loop->bump == FLOW_NONE || loop->bump < at) return;
    loop->counter = counter.index;
    loop->test = at;
}

static void need(Loop *loop, uint32_t at);

static void need_operand(Loop *loop, Operand operand) {
    const Optimiser *o = loop->o;
    if (operand.kind == OPERAND_LITERAL) return;
    const Place *step = place_of(o, operand.index);
    for (; step->parent; step = place_of(o, step->parent))
        if (step->kind == PLACE_INDEX) need(loop, writer_in(loop, o->body->locals.at[step->index].place));
    need(loop, writer_in(loop, step->root));
}

static void need(Loop *loop, uint32_t at) {
    if (at == FLOW_NONE || step_at(loop, at)->is_needed) return;
    step_at(loop, at)->is_needed = true;
    const Inst *inst = &loop->old.at[at];
    for (uint32_t k = 0; k < inst->operand_count; k++) need_operand(loop, operand_of(loop->o, inst, k));
}

// Gives each instruction its role, and says whether a guard would take a check out of every round.
static bool classify(Loop *loop) {
    Optimiser *o = loop->o;
    bool is_worth_it = false, has_branched = false;
    for (uint32_t at = loop->start + 1; at < loop->end; at++) {
        const Inst *inst = &loop->old.at[at];
        Step *step = step_at(loop, at);
        if (!has_branched) try_counter(loop, at);
        has_branched |= inst->op >= OP_BLOCK;
        step->role = find_role(loop, at);
        if (inst->op == OP_CHECK_INDEX && !o->options->no_bce) {
            Role index = operand_role(loop, operand_of(o, inst, 0), at);
            Role length = operand_role(loop, operand_of(o, inst, 1), at);
            step->is_settled = index != ROLE_VARYING && length != ROLE_VARYING && length != ROLE_LINEAR;
            is_worth_it |= step->is_settled && index == ROLE_LINEAR;
        }
        if (step->is_settled) need(loop, at);
    }
    if (is_worth_it) need_operand(loop, operand_of(o, &loop->old.at[loop->test], 1));
    return is_worth_it;
}

static void require(Loop *loop, Operand condition, bool wanted) {
    Builder *b = &loop->o->b;
    nir_if(b, condition, wanted);
    nir_goto(b, loop->fallback);
    nir_emit0(b, OP_END);
}

static PlaceId new_flag(Optimiser *o) { return nir_temporary(&o->b, type_primitive(o->worker->program, TYPE_BOOL)); }

static void require_order(Loop *loop, BinaryOp op, Operand left, Operand right) {
    Optimiser *o = loop->o;
    PlaceId holds = new_flag(o);
    nir_emit2(&o->b, OP_BINARY, holds, left, right)->kind = op;
    require(loop, nir_copy(&o->b, holds), true);
}

static void require_no_overflow(Loop *loop, BinaryOp op, const Operand *operands) {
    static const char *const tests[] = {"addOverflows", "subOverflows", "mulOverflows"};
    Optimiser *o = loop->o;
    Program *program = o->worker->program;
    const Type *type = operand_type(o->body, operands[0]);
    const Decl *decl = map_get(&program->library->scope, symbol_intern(program->symbols, str_from(tests[op])));
    const Instance *test = instance_of(o->worker, (ItemRef){decl, {&type, 1}});
    uint32_t item = nir_item(&o->b, test->item, test);
    PlaceId overflows = new_flag(o);
    nir_emit(&o->b, OP_CALL, overflows, operands, 2)->detail = item;
    require(loop, nir_copy(&o->b, overflows), false);
}

// Before an invariant place is read or borrowed, from its root outwards.
static void require_in_bounds(Loop *loop, PlaceId place) {
    Optimiser *o = loop->o;
    Place step = *place_of(o, place);
    if (!step.parent) return;
    require_in_bounds(loop, step.parent);
    if (step.kind != PLACE_INDEX) return;
    PlaceId length = nir_temporary(&o->b, type_primitive(o->worker->program, TYPE_USIZE));
    nir_emit_on(&o->b, OP_LENGTH, length, step.parent);
    require_order(loop, BINARY_LESS, nir_copy(&o->b, o->body->locals.at[step.index].place), nir_copy(&o->b, length));
}

static bool is_linear(const Loop *loop, Operand operand) {
    if (operand.kind == OPERAND_LITERAL) return false;
    uint32_t writer = writer_in(loop, operand.index);
    return operand.index == loop->counter || (writer != FLOW_NONE && step_at(loop, writer)->role == ROLE_LINEAR);
}

static Operand value_in(Loop *loop, Operand operand, int round) {
    if (operand.kind == OPERAND_LITERAL) return operand;
    if (is_linear(loop, operand))
        return operand.index == loop->counter ? loop->ends[round]
                                              : step_at(loop, writer_in(loop, operand.index))->ends[round];
    if (round == FIRST) require_in_bounds(loop, operand.index);
    if (operand.kind == OPERAND_MOVE) operand.kind = OPERAND_COPY;
    return operand;
}

static void try_step(Loop *loop, uint32_t at) {
    Optimiser *o = loop->o;
    Inst inst = loop->old.at[at];
    Step *step = step_at(loop, at);
    loop->has_moved = true;
    bool twice = is_linear(loop, operand_of(o, &inst, 0)) || step->role == ROLE_LINEAR;
    for (int round = FIRST; round <= (twice ? LAST : FIRST); round++) {
        Operand operands[2];
        for (uint32_t k = 0; k < inst.operand_count; k++) operands[k] = value_in(loop, operand_of(o, &inst, k), round);
        if (inst.op == OP_CHECK_INDEX) {
            require_order(loop, BINARY_LESS, operands[0], operands[1]);
            continue;
        }
        bool is_tried = can_be_tried(loop, &inst) && type_is_integer(place_of(o, inst.dest)->type);
        if (is_tried) require_no_overflow(loop, inst.kind, operands);
        step->is_settled = is_tried;
        PlaceId dest = twice ? nir_temporary(&o->b, place_of(o, inst.dest)->type) : inst.dest;
        Inst *made = nir_emit(&o->b, inst.op, dest, operands, inst.operand_count);
        made->kind = inst.kind;
        made->detail = inst.detail;
        made->flags = inst.flags | (is_tried ? INST_UNCHECKED : 0);
        step->ends[round] = nir_copy(&o->b, dest);
    }
}

static void find_ends(Loop *loop) {
    Optimiser *o = loop->o;
    const Inst *test = &loop->old.at[loop->test];
    const Type *type = place_of(o, loop->counter)->type;
    Operand limit = value_in(loop, operand_of(o, test, 1), FIRST);
    loop->ends[FIRST] = nir_copy(&o->b, loop->counter);
    loop->ends[LAST] = limit;
    require_order(loop, test->kind, loop->ends[FIRST], limit);
    if (test->kind == BINARY_LESS_EQUAL) return;
    PlaceId last = nir_temporary(&o->b, type);
    Inst *before = nir_emit2(&o->b, OP_BINARY, last, limit, nir_int(&o->b, type, 1));
    before->kind = BINARY_SUBTRACT;
    before->flags = INST_UNCHECKED;
    loop->ends[LAST] = nir_copy(&o->b, last);
}

static bool reads_memory(const Loop *loop, const Inst *inst) {
    for (uint32_t k = 0; k < inst->operand_count; k++) {
        Operand operand = operand_of(loop->o, inst, k);
        if (operand.kind == OPERAND_LITERAL) continue;
        const Place *place = place_of(loop->o, operand.index);
        if (is_in_memory(loop->o, type_is_sequence(place->type) ? place->parent : operand.index)) return true;
    }
    return false;
}

// The loop without what has been computed or checked before it, and with labels of its own.
static void emit_copy(Loop *loop, bool is_second) {
    Optimiser *o = loop->o;
    Map labels = {0};
    uint32_t shift = o->body->label_count;
    for (uint32_t at = loop->start; is_second && at <= loop->end; at++)
        if (loop->old.at[at].op == OP_LABEL) {
            map_put_u64(o->arena, &labels, loop->old.at[at].detail + 1, &loop->old.at[at]);
            step_at(loop, at)->ends[FIRST].index = shift++;
        }
    o->body->label_count = shift;
    for (uint32_t at = loop->start; at <= loop->end; at++) {
        Inst inst = loop->old.at[at];
        const Step *step = step_at(loop, at);
        if (step->is_settled && may_panic(o->body, &inst)) {
            bool is_bounds = inst.op == OP_CHECK_INDEX;
            remark(o, is_bounds ? TOPIC_BOUNDS : TOPIC_OVERFLOW, &inst,
                   is_bounds ? "bounds check hoisted" : "overflow check hoisted",
                   "one test before the loop covers every round");
            inst.flags |= INST_UNCHECKED;
        }
        if (step->is_needed && step->role != ROLE_LINEAR) continue;
        const Inst *label = inst.op == OP_LABEL || inst.op == OP_GOTO ? map_get_u64(&labels, inst.detail + 1) : NULL;
        if (label) inst.detail = step_at(loop, (uint32_t)(label - loop->old.at))->ends[FIRST].index;
        nir_append(&o->b, inst);
    }
}

// The loop as it was. What never leaves it gets new locals, so that each is still written once.
static void emit_fallback(Loop *loop) {
    Optimiser *o = loop->o;
    const Inst *first = &loop->old.at[loop->start], *end = &loop->old.at[loop->end] + 1;
    for (const Inst *inst = first; inst < end; inst++) usage_adjust(o, inst, -1);
    for (const Inst *inst = first; inst < end; inst++) {
        if (!is_constant_local(o, inst->dest) || usage_of(o, inst->dest)->reads) continue;
        Place place = *place_of(o, inst->dest);
        Local local = o->body->locals.at[place.index];
        loop->names[place.index] = nir_local(&o->b, local.kind, place.type, local.name, local.span);
    }
    nir_label(&o->b, loop->fallback);
    for (const Inst *inst = first; inst < end; inst++) {
        usage_adjust(o, inst, 1);
        nir_append(&o->b, rename_in(o, *inst, loop->names, o->usage_len))->flags |= INST_FALLBACK;
    }
    o->changed = true;
}

static void rewrite(Loop *loop) {
    Optimiser *o = loop->o;
    bool is_guarded = classify(loop);
    for (uint32_t at = loop->start; at < loop->end && !is_guarded; at++)
        step_at(loop, at)->is_needed = step_at(loop, at)->is_settled = false;
    for (uint32_t at = loop->start; at < loop->end; at++) {
        const Inst *inst = &loop->old.at[at];
        Role role = step_at(loop, at)->role;
        bool can_move = role == ROLE_INVARIANT || (is_guarded && role == ROLE_GUARDED);
        if (can_move && (inst->op == OP_CALL || reads_memory(loop, inst))) need(loop, at);
        if (is_guarded && role == ROLE_LINEAR && may_panic(o->body, inst)) need(loop, at);
    }
    o->b.span = loop->old.at[loop->start].span;
    o->b.point = loop->old.at[loop->start].point;
    if (is_guarded) loop->fallback = nir_new_label(&o->b);
    for (uint32_t at = loop->start; at < loop->end; at++) {
        if (is_guarded && at == loop->test) find_ends(loop);
        if (step_at(loop, at)->is_needed) try_step(loop, at);
    }
    emit_copy(loop, is_guarded);
    if (is_guarded) emit_fallback(loop);
}

// Collects the loop's writes. False if anything jumps back to a label in it.
static bool survey(Loop *loop, const bool *jumped_back) {
    Optimiser *o = loop->o;
    for (uint32_t at = loop->start; at < loop->end; at++) {
        const Inst *inst = &loop->old.at[at];
        if (inst->op == OP_LABEL && jumped_back[inst->detail]) return false;
        if (is_opaque_call(o->body, inst) || (inst->dest && !is_constant_local(o, inst->dest)))
            VEC_PUSH(o->arena, &loop->writes, inst);
    }
    loop->steps = ARENA_ARRAY(o->arena, Step, loop->end - loop->start + 1);
    return true;
}

// The END of the loop at `start` if it is small and holds no other, else 0.
static uint32_t innermost_end(InstList insts, uint32_t start) {
    uint32_t depth = 0;
    for (uint32_t at = start + 1; at < insts.len && at < start + LOOP_SIZE_LIMIT && insts.at[at].op != OP_LOOP; at++) {
        if (insts.at[at].op == OP_BLOCK || insts.at[at].op == OP_IF) depth++;
        if (insts.at[at].op == OP_END && depth-- == 0) return at;
    }
    return 0;
}

void optimise_loops(Optimiser *o) {
    uint32_t first = 0;
    while (first < o->body->insts.len && inst_at(o, first)->op != OP_LOOP) first++;
    if (first == o->body->insts.len) return;
    const bool *jumped_back = labels_jumped_back(o);
    InstList old = nir_restart(&o->b);
    PlaceId *names = ARENA_ARRAY(o->arena, PlaceId, o->usage_len);
    bool has_moved = false;
    for (uint32_t at = 0; at < old.len; at++) {
        Loop loop = {.o = o,
                     .old = old,
                     .names = names,
                     .start = at,
                     .end = old.at[at].op == OP_LOOP ? innermost_end(old, at) : 0};
        if (loop.end && survey(&loop, jumped_back)) {
            rewrite(&loop);
            has_moved |= loop.has_moved;
            at = loop.end;
        } else {
            nir_append(&o->b, old.at[at]);
        }
    }
    if (has_moved) usage_count(o);
}
