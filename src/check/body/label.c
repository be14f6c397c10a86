// `@label` parameters: C text that the callee keeps for good, and that only names a thing in reports.
//
// Safe code can make any raw pointer, so one that is not known to be static text is replaced by one that is.
#include "check/body/checker.h"

bool is_static_text(Checker *c, const Expr *expr) {
    while (expr->kind == EXPR_CAST && expr->cast.kind == CAST_POINTER) expr = expr->cast.operand;
    if (expr->kind == EXPR_CALL && expr->call.callee->decl->function.intrinsic == INTRINSIC_DATA)
        expr = expr->call.args.at[0];
    if (expr->kind == EXPR_VARIABLE) return binding_of(expr)->is_static_text;
    for (uint32_t i = 0; expr->kind == EXPR_IF && i < expr->choice.count; i++)
        if (!is_static_text(c, expr->choice.arms[i].body)) return false;
    const Value *value = expr->kind == EXPR_LITERAL ? expr->literal : NULL;
    if (expr->kind == EXPR_CONST && expr->item->args.len == 0)
        value = c->program->requests.value(c->worker, *expr->item, expr->span);
    return expr->kind == EXPR_IF || (value && value->kind == VALUE_TEXT);
}

Expr *label_argument(Checker *c, Expr *argument) {
    if (diverges(argument) || c->in_unsafe || c->scope.decl->file->package->is_library || is_static_text(c, argument))
        return argument;
    Diag *diag = check_warning(c, DIAG_LABEL_NOT_STATIC, argument->span,
                               "this name is not known to be static text, so `unnamed` is used in its place");
    diag_note(diag, "pass a `c\"…\"` literal, a constant or a `@label` parameter, or vouch for it with `unsafe`");
    Expr *block = expr_block_of(c, argument);
    block->block.value =
        expr_literal(c, argument->span, (Value){.kind = VALUE_TEXT, .type = argument->type, .text = STR("unnamed")});
    block->type = argument->type;
    return block;
}
