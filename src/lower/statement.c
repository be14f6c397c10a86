// Blocks, statements and `let`.
#include "lower/state.h"

void lower_statement(Lowerer *l, const Expr *expr) {
    uint32_t scope = l->cleanups.len;
    locate(l, expr);
    if (expr->kind == EXPR_BLOCK) nir_emit0(&l->b, OP_BLOCK);
    lower_into(l, expr, 0);
    if (l->cleanups.len > scope) statement_close(l, scope, closing_span(expr->span));
    if (expr->kind == EXPR_BLOCK) nir_emit0(&l->b, OP_END);
}

void lower_block(Lowerer *l, const Expr *expr, PlaceId dest) {
    uint32_t scope = l->cleanups.len;
    ExprList statements = expr->block.statements;
    for (uint32_t i = 0; i < statements.len; i++) lower_statement(l, statements.at[i]);
    if (expr->block.value) lower_into(l, expr->block.value, dest);
    if (expr->type->kind == TYPE_NEVER)
        l->cleanups.len = scope;
    else if (statements.len) // `unsafe { e }` is only `e`
        scope_close(l, scope, closing_span(expr->span));
}

static void initialise_on_stack(Lowerer *l, const Expr *value, PlaceId place) {
    uint16_t call_flags = l->call_flags;
    l->call_flags |= INST_NO_ALLOC;
    lower_into(l, value, place);
    l->call_flags = call_flags;
    locate(l, value);
    if (type_is_pinned(l->worker, type_at(l, place))) nir_emit_on(&l->b, OP_PLACED, 0, place);
}

void lower_let(Lowerer *l, const Expr *expr) {
    const Pattern *pattern = expr->let.pattern;
    const Expr *value = expr->let.value;
    if (value && pattern->kind == PATTERN_ANY) {
        lower_into(l, value, 0);
        return;
    }
    if (pattern->kind != PATTERN_BIND || pattern->bind.mode != BIND_VALUE) {
        if (value) lower_let_pattern(l, expr);
        return;
    }
    PlaceId place = variable_declare(l, pattern->bind.variable, LOCAL_VARIABLE);
    locate(l, expr);
    if (!value)
        nir_emit_on(&l->b, OP_DECLARE, 0, place);
    else if (pattern->bind.variable->kind >= BINDING_STACK_LET)
        initialise_on_stack(l, value, place);
    else
        lower_into(l, value, place);
    cleanup_add(l, place, true);
}
