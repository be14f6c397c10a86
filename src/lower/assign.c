// Assignments: the target is found, the new value computed, the target found again if need be, and then written.
#include "lower/state.h"

// Whether the last instruction may write `target` although it has not been proved apart from what that reads.
static bool may_write_directly(Lowerer *l, PlaceId target, Glance value) {
    Op op = l->b.body->insts.len ? VEC_LAST(&l->b.body->insts).op : OP_NOP;
    if (op == OP_UNARY || op == OP_BINARY || op == OP_LENGTH) return true;
    if (op != OP_CALL && op != OP_AGGREGATE && op != OP_CAST && op != OP_REPEAT) return false;
    if (place_at(l, target)->kind != PLACE_LOCAL || type_at(l, target)->region_count) return false;
    if (value.named & root_bit(l, target)) return false;
    return is_private(l, target);
}

static void store(Lowerer *l, const Expr *expr, const PendingPlace *pending, Operand value, Glance glance) {
    bool drops = needs_drop(l, expr->assign.target->type);
    if (drops || pending->walk_again) value = snapshot(l, value);
    PlaceId target = pending_finish(l, pending);
    locate(l, expr);
    if (drops) {
        emit_drop(l, target, INST_OVERWRITE);
    } else if (!pending->walk_again && may_write_directly(l, target, glance) && retarget(l, value, target)) {
        VEC_LAST(&l->b.body->insts).span = expr->span;
        return;
    }
    nir_emit1(&l->b, OP_USE, target, value);
}

void lower_assign(Lowerer *l, const Expr *expr) {
    Glance glance = glance_at(l, expr->assign.value);
    PendingPlace pending = pending_begin(l, expr->assign.target, glance, PENDING_ASSIGN);
    store(l, expr, &pending, lower_operand(l, expr->assign.value), glance);
}

void lower_compound(Lowerer *l, const Expr *expr) {
    const Expr *target = expr->assign.target;
    Glance glance = glance_at(l, expr->assign.value);
    PendingPlace pending = pending_begin(l, target, glance, PENDING_UPDATE);
    locate(l, target);
    Operand operands[2];
    operands[0] = hold(l, read_place(l, pending.place), glance);
    operands[1] = lower_operand(l, expr->assign.value);
    locate(l, expr);
    bool is_direct = !expr->assign.overload && !pending.walk_again;
    PlaceId result = is_direct ? pending.place : nir_temporary(&l->b, target->type);
    if (expr->assign.overload)
        emit_call(l, *expr->assign.overload, result, operands, 2);
    else
        nir_emit(&l->b, OP_BINARY, result, operands, 2)->kind = expr->assign.op;
    if (!is_direct) store(l, expr, &pending, take_temporary(l, result), GLANCE_ANYTHING);
}
