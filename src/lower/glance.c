// Looking ahead: whether an operand must be read now, or can wait for the instruction that takes it.
#include "lower/state.h"

enum { NODE_BUDGET = 40 };

typedef struct {
    Lowerer *l;
    Glance seen;
    int budget;
} Look;

static void look_at(Look *look, const Expr *expr);

static bool is_library(const Decl *decl) { return decl->file->package->is_library; }

// A parameter that is never assigned holds only the caller's loans.
static bool may_hold_local_loan(const Lowerer *l, PlaceId place) {
    const Local *local = root_local(l, place);
    if (!local || !type_at(l, local->place)->region_count) return false;
    return local->kind != LOCAL_PARAM || !(l->constant_params & root_bit(l, place));
}

static void look_at_variable(Look *look, const Variable *variable, bool changes) {
    Lowerer *l = look->l;
    PlaceId place = l->variables[variable->index];
    uint64_t bit = root_bit(l, place);
    look->seen.named |= bit;
    if (changes) look->seen.changed |= bit;
    if (may_hold_local_loan(l, place)) look->seen.flags |= MAY_USE_LOAN;
}

// The expression that a step of a path starts from, after a look at the step's own operands.
static const Expr *look_at_step(Look *look, const Expr *step) {
    switch (step->kind) {
    case EXPR_FIELD: return step->field.base;
    case EXPR_INDEX:
        look->seen.flags |= MAY_PANIC;
        look_at(look, step->index.index);
        return step->index.base;
    case EXPR_SUBRANGE:
        look->seen.flags |= MAY_PANIC;
        look_at(look, step->subrange.low);
        look_at(look, step->subrange.high);
        return step->subrange.base;
    case EXPR_THROUGH:
        if (step->through.key || !is_library(step->through.accessors->shared.decl))
            look->seen.flags |= MAY_PANIC | MAY_WRITE;
        look_at(look, step->through.key);
        return step->through.base;
    default: return step->operand;
    }
}

static void look_at_place(Look *look, const Expr *expr, bool changes) {
    if (changes) look->seen.flags |= MAY_WRITE;
    while (expr_is_place(expr) && expr->kind > EXPR_CONST) expr = look_at_step(look, expr);
    if (expr->kind == EXPR_VARIABLE)
        look_at_variable(look, expr->variable, changes);
    else if (!expr_is_place(expr))
        look_at(look, expr);
}

static void look_at_all(Look *look, ExprList list) {
    for (uint32_t i = 0; i < list.len && look->budget >= 0; i++) look_at(look, list.at[i]);
}

// The library's lengths and counts only read.
static bool is_getter(const Expr *call) {
    const Decl *decl = call->call.callee->decl;
    return DECL_IS(decl, PROPERTY) && is_library(decl) && call->type->kind == TYPE_USIZE;
}

static void look_at(Look *look, const Expr *expr) {
    if (!expr || --look->budget < 0) return;
    if (expr_is_place(expr)) {
        look_at_place(look, expr, expr->kind != EXPR_CONST && !is_copy(look->l, expr->type));
        return;
    }
    switch (expr->kind) {
    case EXPR_LITERAL: return;
    case EXPR_MOVE: look_at_place(look, expr->operand, true); return;
    case EXPR_BORROW: look_at_place(look, expr->operand, type_is_mut(expr->type)); return;
    case EXPR_UNARY:
        if (expr->unary.op == UNARY_NEGATE) look->seen.flags |= MAY_PANIC;
        look_at(look, expr->unary.operand);
        return;
    case EXPR_BINARY:
    case EXPR_AND:
    case EXPR_OR:
        if (expr->kind == EXPR_BINARY && expr->binary.op < BINARY_BIT_AND) look->seen.flags |= MAY_PANIC;
        look_at(look, expr->binary.left);
        look_at(look, expr->binary.right);
        return;
    case EXPR_CAST: look_at(look, expr->cast.operand); return;
    case EXPR_CALL:
    case EXPR_CALL_VALUE:
        if (expr->kind == EXPR_CALL_VALUE || !is_getter(expr)) look->seen.flags |= MAY_PANIC | MAY_WRITE;
        look_at_all(look, expr->call.args);
        return;
    case EXPR_AGGREGATE: look_at_all(look, expr->aggregate.items); return;
    case EXPR_REPEAT: look_at(look, expr->operand); return;
    case EXPR_UNWRAP:
        look->seen.flags |= MAY_PANIC;
        look_at(look, expr->operand);
        return;
    case EXPR_TRY:
        look->seen.flags |= MAY_EXIT | MAY_PANIC;
        look_at(look, expr->attempt.operand);
        return;
    default: look->budget = -1;
    }
}

Glance glance_at(Lowerer *l, const Expr *expr) {
    Look look = {l, GLANCE_NOTHING, NODE_BUDGET};
    look_at(&look, expr);
    return look.budget < 0 ? GLANCE_ANYTHING : look.seen;
}

Glance glance_at_change(Lowerer *l, const Expr *place) {
    Look look = {l, GLANCE_NOTHING, NODE_BUDGET};
    look_at_place(&look, place, true);
    return look.budget < 0 ? GLANCE_ANYTHING : look.seen;
}

bool is_beyond_reach(Lowerer *l, PlaceId place, Glance rest) {
    return root_local(l, place) && !(rest.named & root_bit(l, place)) && !(rest.flags & MAY_USE_LOAN);
}

static bool is_whole_temporary(const Lowerer *l, Operand operand) {
    return place_at(l, operand.index)->kind == PLACE_LOCAL && root_local(l, operand.index)->kind == LOCAL_TEMPORARY;
}

bool is_settled(const Lowerer *l, Operand operand) {
    if (operand.kind == OPERAND_LITERAL || place_at(l, operand.index)->kind == PLACE_CONST) return true;
    return is_whole_temporary(l, operand) && !needs_drop(l, type_at(l, operand.index));
}

Operand snapshot(Lowerer *l, Operand operand) {
    if (operand.kind == OPERAND_LITERAL || is_whole_temporary(l, operand)) return operand;
    l->b.span = operand.span;
    PlaceId copy = nir_temporary(&l->b, type_at(l, operand.index));
    nir_emit1(&l->b, OP_USE, copy, operand);
    return take_temporary(l, copy);
}

static bool lies_in_its_local(const Lowerer *l, PlaceId place) {
    const Place *at = place_at(l, place);
    while (at->kind == PLACE_FIELD || at->kind == PLACE_PAYLOAD) at = place_at(l, at->parent);
    return at->kind == PLACE_LOCAL;
}

bool is_private(Lowerer *l, PlaceId place) {
    if (l->careful || root_local(l, place)->flags & LOCAL_BORROWED) return false;
    if (l->loop_depth) l->assumed |= root_bit(l, place);
    return true;
}

static bool copy_can_wait(Lowerer *l, PlaceId place, Glance rest) {
    if (rest.named && may_hold_local_loan(l, place)) return false; // its loans would last longer
    if (!(rest.flags & MAY_WRITE) || place_at(l, place)->kind == PLACE_CONST) return true;
    return lies_in_its_local(l, place) && !(rest.changed & root_bit(l, place)) && is_private(l, place);
}

static bool move_can_wait(Lowerer *l, PlaceId place, Glance rest) {
    return !(rest.flags & MAY_EXIT) && lies_in_its_local(l, place) && is_beyond_reach(l, place, rest);
}

Operand hold(Lowerer *l, Operand operand, Glance rest) {
    if (operand.kind == OPERAND_LITERAL) return operand;
    if (operand.kind == OPERAND_COPY && is_whole_temporary(l, operand)) return operand;
    if (operand.kind == OPERAND_COPY ? copy_can_wait(l, operand.index, rest) : move_can_wait(l, operand.index, rest))
        return operand;
    operand = snapshot(l, operand);
    if (rest.flags & MAY_EXIT && needs_drop(l, type_at(l, operand.index))) cleanup_add(l, operand.index, false);
    return operand;
}
