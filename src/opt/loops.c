// Innermost loops: reads what does not change once, before the loop, and makes the loop's checks there too.
//
// A check on an expression that is linear in the loop's counter passes in every round if it passes in the first and the
// last. A guard tries those two without panicking, and chooses between a copy of the loop that lacks the checks and
// the loop as it was.
#include "opt/loop.h"

enum { LOOP_SIZE_LIMIT = 600 };

static bool reads_memory(const Loop *loop, const Inst *inst) {
    for (uint32_t k = 0; inst->op != OP_BORROW && k < inst->operand_count; k++) {
        Operand operand = operand_of(loop->o, inst, k);
        if (operand.kind == OPERAND_LITERAL) continue;
        const Place *place = place_of(loop->o, operand.index);
        if (is_in_memory(loop->o, type_is_sequence(place->type) ? place->parent : operand.index)) return true;
    }
    return false;
}

// Whether the instruction is part of an exit that only keeps the counter's step from overflowing.
static bool spares_step(const Loop *loop, uint32_t at) {
    uint32_t bump = loop->counter.bump;
    return at < bump && at + 3 >= bump && step_at(loop, bump)->is_settled &&
           loop_inst(loop, bump - 3)->flags & INST_SPARES_STEP;
}

static void remark_on_hoisting(const Optimiser *o, const Inst *inst) {
    bool is_bounds = inst->op == OP_CHECK_INDEX;
    remark(o, is_bounds ? TOPIC_BOUNDS : TOPIC_OVERFLOW, inst,
           is_bounds ? "bounds check hoisted" : "overflow check hoisted",
           "one test before the loop covers every round");
}

// The loop without what has been computed or checked before it. As one of two copies, it has labels of its own.
static void emit_fast_copy(Loop *loop, bool is_guarded) {
    Optimiser *o = loop->o;
    for (uint32_t at = loop->start; is_guarded && at < loop->end; at++)
        if (loop_inst(loop, at)->op == OP_LABEL) step_at(loop, at)->label = nir_new_label(&o->b);
    Deferral deferral = loop->deferred ? deferral_begin(loop) : (Deferral){0};
    for (uint32_t at = loop->start; at <= loop->end; at++) {
        Inst inst = *loop_inst(loop, at);
        const Step *step = step_at(loop, at);
        if (step->is_settled && may_panic(o->body, &inst)) {
            remark_on_hoisting(o, &inst);
            inst.flags |= INST_UNCHECKED;
        }
        if ((step->is_needed && step->role != ROLE_LINEAR) || spares_step(loop, at)) continue;
        uint32_t label =
            is_guarded && (inst.op == OP_LABEL || inst.op == OP_GOTO) ? loop_find_label(loop, inst.detail) : 0;
        if (label) inst.detail = step_at(loop, label)->label;
        if (loop->deferred)
            deferral_emit(loop, &deferral, at, inst);
        else
            nir_append(&o->b, inst);
    }
    if (loop->deferred) deferral_end(loop, &deferral);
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
    loop_classify(loop);
    bool is_guarded = loop_settle(loop);
    for (uint32_t at = loop->start; at < loop->end; at++) {
        const Inst *inst = loop_inst(loop, at);
        Role role = step_at(loop, at)->role;
        bool can_move = role == ROLE_INVARIANT || (is_guarded && role == ROLE_GUARDED);
        if (can_move && (intrinsic_of(o->body, inst) == INTRINSIC_VIEW_FROM_RAW || reads_memory(loop, inst)))
            need(loop, at);
    }
    o->b.span = loop_inst(loop, loop->start)->span;
    o->b.point = loop_inst(loop, loop->start)->point;
    if (is_guarded) loop->fallback = nir_new_label(&o->b);
    loop_emit_prologue(loop, is_guarded);
    emit_fast_copy(loop, is_guarded);
    if (is_guarded) emit_fallback(loop);
}

// Collects the loop's writes. False if anything jumps back to a label in it.
static bool survey(Loop *loop, const bool *jumped_back) {
    Optimiser *o = loop->o;
    for (uint32_t at = loop->start; at < loop->end; at++) {
        const Inst *inst = &loop->old.at[at];
        if (inst->op == OP_LABEL && jumped_back[inst->detail]) return false;
        bool is_opaque = is_opaque_call(o->body, inst);
        loop->has_opaque_call |= is_opaque;
        if (is_opaque || (inst->dest && !is_constant_local(o, inst->dest))) VEC_PUSH(o->arena, &loop->writes, inst);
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
