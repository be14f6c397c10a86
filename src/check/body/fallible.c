// `?`, `!` and `??`, which take the payload out of an optional or a result.
#include "check/body/checker.h"

static Expr *check_fallible(Checker *c, const AstExpr *ast, const Type *hint, const char *op) {
    if (hint && !has_error(hint)) hint = type_result(c->program, hint, primitive(c, TYPE_UNKNOWN));
    Expr *value = check_expr(c, ast, hint), *fallible = value;
    while (fallible && !is_fallible(fallible->type)) fallible = read_through(c, fallible);
    if (fallible) return fallible;
    if (!is_error(value))
        check_error(c, DIAG_BAD_TRY_OPERAND, value->span, "`%s` needs an optional or a result, but this is `%s`", op,
                    show_type(c, value->type));
    return expr_error(c, ast->span);
}

static Expr *expr_payload(Checker *c, ExprKind kind, const AstExpr *ast, Expr *operand) {
    Expr *expr = expr_wrap(c, kind, operand, operand->type->args.at[0]);
    expr->span = ast->span;
    expr->point = ast->operand->span.end;
    return expr;
}

Expr *check_unwrap(Checker *c, const AstExpr *ast, const Type *hint) {
    Expr *operand = check_fallible(c, ast->operand, hint, "!");
    return is_error(operand) ? operand : expr_payload(c, EXPR_UNWRAP, ast, operand);
}

static void check_error_conversion(Checker *c, Expr *attempt, Span mark) {
    const Type *from = attempt->attempt.operand->type->args.at[1], *to = c->frame->result->args.at[1];
    if (from == to) return;
    if (select_lang(c, to, LANG_FROM, from).kind == SELECTED_NONE) {
        Diag *diag = check_error(c, DIAG_TRY_DOES_NOT_FIT, mark, "`?` cannot turn the error `%s` into `%s`",
                                 show_type(c, from), show_type(c, to));
        diag_note(diag, "write `impl From<%s> for %s`, or convert it with `mapErr`", show_type(c, from),
                  show_type(c, to));
        return;
    }
    ItemRef convert = lang_method(c, LANG_FROM, to, (TypeList){&from, 1});
    attempt->attempt.convert = arena_copy(c->arena, &convert, sizeof convert);
}

Expr *check_try(Checker *c, const AstExpr *ast, const Type *hint) {
    Expr *operand = check_fallible(c, ast->operand, hint, "?");
    if (is_error(operand)) return operand;
    Expr *expr = expr_payload(c, EXPR_TRY, ast, operand);
    Span mark = {expr->point, expr->point + 1};
    Frame *frame = c->frame;
    if (has_holes(frame->result) && is_complete(frame->result_hint)) frame->result = frame->result_hint;
    const Type *result = frame->result;
    const char *kind = is_optional(operand->type) ? "an optional" : "a result";
    if (frame->in_defer) {
        check_error(c, DIAG_BAD_DEFER, mark, "`?` cannot leave a `defer`");
    } else if (has_holes(result)) {
        diag_note(check_error(c, DIAG_TRY_DOES_NOT_FIT, mark, "`?` needs to know what this closure returns"),
                  "write its result, as in `(x: i32) -> i32? => …`");
    } else if (c->scope.decl->kind != DECL_FUNCTION && frame->level == 0) {
        check_error(c, DIAG_TRY_DOES_NOT_FIT, mark, "`?` has no function to return from here");
    } else if (has_error(result)) {
        c->failed = true;
    } else if (!type_is_lang(result, operand->type->decl->lang)) {
        Diag *diag = check_error(c, DIAG_TRY_DOES_NOT_FIT, mark,
                                 "`?` on %s needs a function that returns %s, but this one returns `%s`", kind, kind,
                                 show_type(c, result));
        diag_note(diag, is_optional(result)                 ? "`.ok()` makes it an optional"
                        : type_is_lang(result, LANG_RESULT) ? "`.okOr(error)` makes it a result"
                                                            : "handle it here with `match`, `?\?` or `!`");
    } else if (!is_optional(result)) {
        check_error_conversion(c, expr, mark);
    }
    return expr;
}

// The two sides meet in another type than the payload's, as `borrow i32` and `0` do.
static Expr *coalesce_by_match(Checker *c, Span span, Expr *left, Expr *right, const Type *hint) {
    Expr *payload = NULL;
    Pattern *present = pattern_of_variant(c, left->type, payload_variant(left->type), left->span, &payload);
    Arm arms[] = {{present, NULL, payload}, {pattern_new(c, PATTERN_ANY, right->span, left->type), NULL, right}};
    const Type *type = join_arms(c, arms, 2, hint);
    return expr_choice(c, span, type, left, arms, 2);
}

static Expr *coalesce(Checker *c, Expr *left, Expr *right, Span at, const Type *hint) {
    if (is_error(left) || is_error(right)) return expr_error(c, at);
    const Type *payload = left->type->args.at[0];
    Expr *converted = coerce_try(c, right, payload, COERCE_VALUE);
    if (!converted) return coalesce_by_match(c, span_join(left->span, right->span), left, right, hint);
    Expr *expr = expr_operation(c, 0, left, converted, payload, at);
    expr->kind = EXPR_COALESCE;
    return expr;
}

Expr *check_coalesce(Checker *c, const AstExpr *ast, const Type *hint) {
    const AstOperation *rest = ast->binary.rest.at;
    uint32_t count = ast->binary.rest.len;
    Expr **lefts = ARENA_ARRAY(c->arena, Expr *, count);
    const Type *payload = hint;
    for (uint32_t i = 0; i < count; i++) {
        lefts[i] = check_fallible(c, i ? rest[i - 1].operand : ast->binary.first, payload, "?\?");
        payload = is_error(lefts[i]) ? lefts[i]->type : lefts[i]->type->args.at[0];
    }
    const AstExpr *last = rest[count - 1].operand;
    Expr *result = check_expr(
        c, last, last->kind == AST_EXPR_NULL && !is_optional(payload) ? type_optional(c->program, payload) : payload);
    for (uint32_t i = count; i-- > 0;) result = coalesce(c, lefts[i], result, rest[i].op_span, hint);
    return result;
}
