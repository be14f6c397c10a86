// Expressions: one case for each form.
#include "check/body/checker.h"

static Expr *check_logical(Checker *c, const AstExpr *ast, Expr *(*check_operand)(Checker *, const AstExpr *)) {
    Expr *left = check_operand(c, ast->binary.first);
    for (uint32_t i = 0; i < ast->binary.rest.len; i++) {
        const AstOperation *operation = &ast->binary.rest.at[i];
        Expr *right = check_operand(c, operation->operand);
        left = expr_operation(c, 0, left, right, primitive(c, TYPE_BOOL), operation->op_span);
        left->kind = operation->op == AST_OP_AND ? EXPR_AND : EXPR_OR;
    }
    return left;
}

static Expr *check_bool(Checker *c, const AstExpr *ast) { return check_expr_as(c, ast, primitive(c, TYPE_BOOL)); }

Expr *check_condition(Checker *c, const AstExpr *ast) {
    if (ast->kind == AST_EXPR_IS) return check_is(c, ast);
    bool is_chain = ast->kind == AST_EXPR_BINARY && ast->binary.rest.at[0].op == AST_OP_AND;
    return is_chain ? check_logical(c, ast, check_condition) : check_bool(c, ast);
}

static Expr *check_closed_condition(Checker *c, const AstExpr *ast) {
    uint32_t mark = c->visible.len;
    Expr *expr = check_condition(c, ast);
    bindings_leave(c, mark);
    return expr;
}

static Expr *check_binary(Checker *c, const AstExpr *ast, const Type *hint) {
    AstBinaryOp op = ast->binary.rest.at[0].op;
    if (op == AST_OP_COALESCE) return check_coalesce(c, ast, hint);
    if (op == AST_OP_OR) return check_logical(c, ast, check_bool);
    if (op == AST_OP_AND) return check_closed_condition(c, ast);
    return op <= AST_OP_GREATER_EQUAL ? check_comparison(c, ast) : check_arithmetic(c, ast, hint);
}

static Expr *check_this(Checker *c, const AstExpr *ast) {
    if (c->receiver) binding_observe(c, c->receiver, ast->span);
    if (c->receiver) return expr_variable(c, c->receiver, ast->span);
    Diag *diag = check_error(c, DIAG_MISPLACED_THIS, ast->span, "there is no `this` here");
    diag_note(diag, "a method begins its parameters with `this`, `borrow this` or `borrow mut this`");
    return expr_error(c, ast->span);
}

static Expr *check_move(Checker *c, const AstExpr *ast, const Type *hint) {
    Expr *place = check_expr(c, ast->operand, hint);
    if (is_error(place)) return place;
    if (!expr_is_place(place) || place->kind == EXPR_CONST) {
        check_error(c, DIAG_NOT_A_PLACE, ast->operand->span, "only a variable, or a part of one, can be moved");
        return expr_error(c, ast->span);
    }
    Expr *expr = expr_wrap(c, EXPR_MOVE, place, place->type);
    expr->span = ast->span;
    return expr;
}

static Expr *check_nodrop(Checker *c, const AstExpr *ast, const Type *hint) {
    refuse_if_denied(c, DENY_WILD, ast->span, "nodrop");
    hint = hint_core(hint);
    hint = hint && type_is_lang(hint, LANG_WILD) ? hint->args.at[0] : NULL;
    Expr *value = check_value(c, ast->operand, hint);
    Expr *converted = is_complete(hint) ? coerce_harmlessly(c, value, hint, COERCE_VALUE) : NULL;
    return wrap_wild(c, converted && !type_is_lang(value->type, LANG_WILD) ? converted : value, ast->span);
}

static Expr *check_stray_marker(Checker *c, const AstExpr *ast) {
    check_place(c, ast->operand, NULL);
    Diag *diag = check_error(c, DIAG_MUT_MARKER, ast->span, "`mut` marks only an argument for a mutable reference");
    diag_fix(diag, span_start(ast->span), "borrow ", "write `borrow mut`");
    return expr_error(c, ast->span);
}

static Expr *check_form(Checker *c, const AstExpr *ast, const Type *hint) {
    switch (ast->kind) {
    case AST_EXPR_ERROR: return expr_error(c, ast->span);
    case AST_EXPR_INTEGER:
    case AST_EXPR_CHARACTER:
    case AST_EXPR_FLOAT:
    case AST_EXPR_BOOL:
    case AST_EXPR_NULL:
    case AST_EXPR_STRING:
    case AST_EXPR_C_STRING:
    case AST_EXPR_BYTE_STRING: return check_literal(c, ast, hint);
    case AST_EXPR_INTERPOLATED: return check_interpolated(c, ast);
    case AST_EXPR_NAME:
    case AST_EXPR_SELF_TYPE:
    case AST_EXPR_MEMBER: return check_path_value(c, ast, hint);
    case AST_EXPR_THIS: return check_this(c, ast);
    case AST_EXPR_TUPLE_FIELD: return check_tuple_field(c, ast);
    case AST_EXPR_CALL: return check_call(c, ast, hint);
    case AST_EXPR_INDEX: return check_index(c, ast);
    case AST_EXPR_SLICE: return expr_borrow(c, check_place(c, ast, NULL), false);
    case AST_EXPR_TRY: return check_try(c, ast, hint);
    case AST_EXPR_UNWRAP: return check_unwrap(c, ast, hint);
    case AST_EXPR_NEGATE:
    case AST_EXPR_NOT:
    case AST_EXPR_COMPLEMENT: return check_unary(c, ast, hint);
    case AST_EXPR_DEREF: return check_deref(c, ast);
    case AST_EXPR_BORROW:
    case AST_EXPR_BORROW_MUT: return check_borrow(c, ast, hint);
    case AST_EXPR_MUT: return check_stray_marker(c, ast);
    case AST_EXPR_MOVE: return check_move(c, ast, hint);
    case AST_EXPR_NODROP: return check_nodrop(c, ast, hint);
    case AST_EXPR_CAST: return check_cast(c, ast);
    case AST_EXPR_BINARY: return check_binary(c, ast, hint);
    case AST_EXPR_IS: return check_closed_condition(c, ast);
    case AST_EXPR_RANGE: return check_range(c, ast, hint);
    case AST_EXPR_TUPLE: return check_tuple(c, ast, hint);
    case AST_EXPR_ARRAY: return check_array(c, ast, hint);
    case AST_EXPR_REPEAT: return check_repeat(c, ast, hint);
    case AST_EXPR_STRUCT: return check_struct(c, ast, hint);
    case AST_EXPR_CLOSURE: return decay_unless_hinted(c, check_closure(c, ast, hint, NULL), hint);
    case AST_EXPR_BLOCK: return check_block(c, ast, hint);
    case AST_EXPR_IF: return check_if(c, ast, hint, false);
    case AST_EXPR_MATCH: return check_match(c, ast, hint, false);
    }
    UNREACHABLE();
}

static void refuse_float(Checker *c, const Expr *expr, const Type *hint) {
    if (c->said_float || (hint && (hint->contains & (TYPE_HAS_ERROR | TYPE_HAS_FLOAT)))) return;
    if (expr->kind != EXPR_LITERAL || c->scope.decl->file->package->is_library) return;
    c->said_float = true;
    check_error(c, DIAG_FLOAT_FORBIDDEN, expr->span, "floats are not allowed under `--no-float`");
}

Expr *check_expr(Checker *c, const AstExpr *ast, const Type *hint) {
    Expr *expr = check_form(c, ast, hint);
    if (!expr->type->contains) return expr;
    if ((expr->type->contains & TYPE_HAS_FLOAT) && c->program->options.no_float) refuse_float(c, expr, hint);
    return is_error(expr) ? expr_error(c, ast->span) : expr;
}

Expr *check_expr_as(Checker *c, const AstExpr *ast, const Type *type) {
    return coerce(c, check_expr(c, ast, type), type, COERCE_VALUE);
}

Expr *check_value(Checker *c, const AstExpr *ast, const Type *hint) {
    Expr *expr = check_expr(c, ast, hint);
    if (expr->type->kind != TYPE_VOID || ast->kind == AST_EXPR_TUPLE || expr_is_place(expr)) return expr;
    const Type *core = hint_core(hint);
    if (core && (core->kind == TYPE_VOID || core->kind == TYPE_ERROR)) return expr;
    check_error(c, DIAG_VOID_VALUE, ast->span, "a value is needed here, but this gives none");
    return expr_error(c, ast->span);
}
