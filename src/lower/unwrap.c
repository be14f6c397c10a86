// The operators that open an optional or a result: `?`, `!` and `??`.
#include "lower/state.h"

static bool is_optional(const Type *type) { return type_is_lang(type, LANG_OPTIONAL); }
static uint32_t success_variant(const Type *type) { return is_optional(type) ? VARIANT_SOME : VARIANT_OK; }
static bool is_reborrowed(const Type *type) { return is_optional(type) && is_mutable_reference(type->args.at[0]); }

static bool is_consumed(const Lowerer *l, PlaceId whole) {
    const Type *type = type_at(l, whole);
    return !is_copy(l, type) && !is_reborrowed(type) && place_at(l, place_at(l, whole)->root)->kind != PLACE_CONST;
}

void discard_empty(Lowerer *l, PlaceId whole) {
    if (is_consumed(l, whole)) nir_emit_on(&l->b, OP_FORGET, 0, whole);
}

void take_payload(Lowerer *l, PlaceId whole, uint32_t variant, PlaceId dest) {
    if (dest) {
        PlaceId payload = nir_payload(&l->b, whole, variant, 0);
        if (is_reborrowed(type_at(l, whole)))
            emit_borrow(l, dest, nir_deref(&l->b, payload), INST_IMPLICIT);
        else if (is_consumed(l, whole))
            nir_emit1(&l->b, OP_USE, dest, nir_move(&l->b, payload))->flags = INST_DESTRUCTURE;
        else
            nir_emit1(&l->b, OP_USE, dest, nir_copy(&l->b, payload));
    }
    discard_empty(l, whole);
}

// Opens an IF for the case that `operand` holds no payload. Every path consumes it at once, so it needs no cleanup.
static PlaceId open_failure(Lowerer *l, const Expr *operand) {
    PlaceId whole = expr_is_place(operand) ? lower_place(l, operand, is_reborrowed(operand->type), GLANCE_NOTHING)
                                           : lower_temporary(l, operand);
    locate(l, operand);
    nir_if(&l->b, emit_is_variant(l, whole, success_variant(operand->type)), true);
    return whole;
}

static PlaceId take_error(Lowerer *l, PlaceId whole) {
    PlaceId error = nir_temporary(&l->b, type_at(l, whole)->args.at[1]);
    take_payload(l, whole, VARIANT_ERR, error);
    return error;
}

static void return_failure(Lowerer *l, const Expr *expr, PlaceId whole) {
    if (is_optional(type_at(l, whole))) {
        discard_empty(l, whole);
        locate(l, expr);
        nir_emit(&l->b, OP_AGGREGATE, result_place(l), NULL, 0)->detail = VARIANT_NULL;
    } else {
        Operand error = is_copy(l, type_at(l, whole)) ? nir_copy(&l->b, nir_payload(&l->b, whole, VARIANT_ERR, 0))
                                                      : take_temporary(l, take_error(l, whole));
        locate(l, expr);
        if (expr->attempt.convert) {
            PlaceId converted = nir_temporary(&l->b, type_at(l, result_place(l))->args.at[1]);
            emit_call(l, *expr->attempt.convert, converted, &error, 1);
            error = take_temporary(l, converted);
        }
        nir_emit1(&l->b, OP_AGGREGATE, result_place(l), error)->detail = VARIANT_ERR;
    }
    emit_return(l, expr->span);
}

void lower_unwrap(Lowerer *l, const Expr *expr, PlaceId dest) {
    const Expr *operand = expr->kind == EXPR_TRY ? expr->attempt.operand : expr->operand;
    PlaceId whole = open_failure(l, operand);
    if (expr->kind == EXPR_TRY) {
        return_failure(l, expr, whole);
    } else {
        locate(l, expr);
        emit_panic(l, is_optional(operand->type) ? PANIC_UNWRAP_NULL : PANIC_UNWRAP);
    }
    nir_emit0(&l->b, OP_END);
    locate(l, operand);
    take_payload(l, whole, success_variant(operand->type), dest);
}

// An error that `??` passes over is a temporary of the statement.
static void discard_failure(Lowerer *l, PlaceId whole) {
    const Type *type = type_at(l, whole);
    if (!is_optional(type) && needs_drop(l, type->args.at[1]))
        cleanup_add(l, take_error(l, whole), false);
    else
        discard_empty(l, whole);
}

void lower_coalesce(Lowerer *l, const Expr *expr, PlaceId dest) {
    uint32_t end = NO_LABEL;
    for (bool is_last = false; !is_last; expr = expr->binary.right) {
        const Expr *left = expr->binary.left, *right = expr->binary.right;
        is_last = right->kind != EXPR_COALESCE;
        PlaceId whole = open_failure(l, left);
        uint32_t scope = l->cleanups.len;
        discard_failure(l, whole);
        if (is_last) lower_into(l, right, dest);
        if (is_last && right->type->kind == TYPE_NEVER) l->cleanups.len = scope;
        nir_emit0(&l->b, OP_ELSE);
        locate(l, left);
        take_payload(l, whole, success_variant(left->type), dest);
        if (!is_last && end == NO_LABEL) end = nir_new_label(&l->b);
        if (!is_last) nir_goto(&l->b, end);
        nir_emit0(&l->b, OP_END);
    }
    if (end != NO_LABEL) nir_label(&l->b, end);
}
