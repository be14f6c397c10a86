// Expressions: the dispatch on their kind, and the operators.
#include "lower/state.h"

Operand take_temporary(Lowerer *l, PlaceId temporary) {
    return is_copy(l, type_at(l, temporary)) ? nir_copy(&l->b, temporary) : nir_move(&l->b, temporary);
}

PlaceId lower_temporary(Lowerer *l, const Expr *expr) {
    l->b.span = expr->span;
    PlaceId temporary = nir_temporary(&l->b, expr->type);
    lower_into(l, expr, temporary);
    locate(l, expr);
    return temporary;
}

// The place, if it is all that a reference made for this expression refers to, and the reference has type `type`.
static PlaceId own_reference(const Lowerer *l, PlaceId place, const Type *type) {
    const Place *at = place_at(l, place);
    if (at->kind != PLACE_DEREF || type_at(l, at->parent) != type || at->parent != at->root) return 0;
    const Local *local = root_local(l, place);
    return local && local->kind == LOCAL_TEMPORARY ? at->parent : 0;
}

static Operand lower_borrow(Lowerer *l, const Expr *expr) {
    PlaceId place = lower_place(l, expr->operand, type_is_mut(expr->type), GLANCE_NOTHING);
    locate(l, expr);
    PlaceId reference = own_reference(l, place, expr->type);
    return reference ? take_temporary(l, reference) : borrow_as(l, expr->type, place, 0);
}

Operand lower_operand(Lowerer *l, const Expr *expr) {
    if (expr->type->kind <= TYPE_NEVER) {
        lower_into(l, expr, 0);
        return zero_literal(l, expr->type);
    }
    if (expr_is_place(expr)) {
        bool is_constant = expr->kind == EXPR_CONST;
        PlaceId place = is_constant ? nir_global(&l->b, PLACE_CONST, *expr->item, expr->type)
                                    : lower_place(l, expr, is_mutable_reference(expr->type), GLANCE_NOTHING);
        locate(l, expr);
        return read_place(l, place);
    }
    switch (expr->kind) {
    case EXPR_LITERAL: l->b.span = expr->span; return nir_literal(&l->b, *expr->literal);
    case EXPR_BORROW: return lower_borrow(l, expr);
    case EXPR_MOVE: {
        if (!expr_is_place(expr->operand)) return lower_operand(l, expr->operand);
        PlaceId place = lower_place(l, expr->operand, false, GLANCE_NOTHING);
        locate(l, expr);
        bool is_constant = place_at(l, place_at(l, place)->root)->kind == PLACE_CONST;
        return is_constant ? nir_copy(&l->b, place) : nir_move(&l->b, place);
    }
    default: return take_temporary(l, lower_temporary(l, expr));
    }
}

bool retarget(Lowerer *l, Operand value, PlaceId dest) {
    Body *body = l->b.body;
    if (value.kind == OPERAND_LITERAL || !body->insts.len || VEC_LAST(&body->insts).dest != value.index) return false;
    if (place_at(l, value.index)->kind != PLACE_LOCAL || root_local(l, value.index)->kind != LOCAL_TEMPORARY)
        return false;
    VEC_LAST(&body->insts).dest = dest;
    return true;
}

static void lower_use(Lowerer *l, const Expr *expr, PlaceId dest) {
    uint32_t first = l->b.body->insts.len;
    Operand value = lower_operand(l, expr);
    bool is_reference_just_made = expr->type->kind == TYPE_REF && l->b.body->insts.len > first;
    if (!is_reference_just_made || !retarget(l, value, dest)) nir_emit1(&l->b, OP_USE, dest, value);
}

static void lower_binary(Lowerer *l, const Expr *expr, PlaceId dest) {
    uint32_t first = l->spine.len;
    for (; expr->kind == EXPR_BINARY; expr = expr->binary.left) VEC_PUSH(l->arena, &l->spine, expr);
    Operand left = lower_operand(l, expr);
    while (l->spine.len > first) {
        expr = VEC_POP(&l->spine);
        if (!is_settled(l, left)) left = hold(l, left, glance_at(l, expr->binary.right));
        Operand right = lower_operand(l, expr->binary.right);
        locate(l, expr);
        PlaceId result = l->spine.len == first ? dest : nir_temporary(&l->b, expr->type);
        nir_emit2(&l->b, OP_BINARY, result, left, right)->kind = expr->binary.op;
        left = nir_copy(&l->b, result);
    }
}

static void lower_unary(Lowerer *l, const Expr *expr, Op op, uint8_t kind, const Expr *operand, PlaceId dest) {
    Operand value = lower_operand(l, operand);
    locate(l, expr);
    nir_emit1(&l->b, op, dest, value)->kind = kind;
}

static void lower_return(Lowerer *l, const Expr *expr) {
    uint32_t scope = l->cleanups.len;
    PlaceId result = result_place(l);
    if (expr->operand) lower_into(l, expr->operand, type_at(l, result)->kind == TYPE_VOID ? 0 : result);
    emit_return(l, expr->span);
    l->cleanups.len = scope;
}

// `dest` is 0 if the type is `void` or `never`, and for a call whose result is dropped on the floor.
static void dispatch(Lowerer *l, const Expr *expr, PlaceId dest) {
    switch (expr->kind) {
    case EXPR_UNARY: lower_unary(l, expr, OP_UNARY, expr->unary.op, expr->unary.operand, dest); return;
    case EXPR_CAST: lower_unary(l, expr, OP_CAST, expr->cast.kind, expr->cast.operand, dest); return;
    case EXPR_REPEAT: lower_unary(l, expr, OP_REPEAT, 0, expr->operand, dest); return;
    case EXPR_BINARY: lower_binary(l, expr, dest); return;
    case EXPR_AND:
    case EXPR_OR:
    case EXPR_IS: lower_logic(l, expr, dest); return;
    case EXPR_CALL:
    case EXPR_CALL_VALUE: lower_call(l, expr, dest); return;
    case EXPR_AGGREGATE: lower_aggregate(l, expr, dest); return;
    case EXPR_TRY:
    case EXPR_UNWRAP: lower_unwrap(l, expr, dest); return;
    case EXPR_COALESCE: lower_coalesce(l, expr, dest); return;
    case EXPR_IF: lower_if(l, expr, dest); return;
    case EXPR_MATCH: lower_match(l, expr, dest); return;
    case EXPR_BLOCK: lower_block(l, expr, dest); return;
    case EXPR_LET: lower_let(l, expr); return;
    case EXPR_ASSIGN: lower_assign(l, expr); return;
    case EXPR_COMPOUND: lower_compound(l, expr); return;
    case EXPR_WHILE:
    case EXPR_FOR_RANGE:
    case EXPR_FOR_ELEMENTS:
    case EXPR_FOR_ITERATOR: lower_loop(l, expr); return;
    case EXPR_BREAK:
    case EXPR_CONTINUE: lower_jump(l, expr); return;
    case EXPR_RETURN: lower_return(l, expr); return;
    case EXPR_DEFER: cleanup_add_deferred(l, expr->operand); return;
    default:
        if (dest)
            lower_use(l, expr, dest);
        else if (expr->kind != EXPR_LITERAL)
            lower_place(l, expr_is_place(expr) ? expr : expr->operand, false, GLANCE_NOTHING);
    }
}

void lower_into(Lowerer *l, const Expr *expr, PlaceId dest) {
    const Type *type = expr->type;
    if (type->kind <= TYPE_NEVER) {
        dispatch(l, expr, 0);
        l->b.span = expr->span;
        if (type->kind == TYPE_NEVER)
            emit_unreachable(l);
        else if (dest)
            nir_emit1(&l->b, OP_USE, dest, zero_literal(l, type));
    } else if (dest || (expr->kind == EXPR_CALL && is_copy(l, type))) {
        dispatch(l, expr, dest);
    } else {
        cleanup_add(l, lower_temporary(l, expr), false);
    }
}
