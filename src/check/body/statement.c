// Blocks and statements, and how a function gives its result.
#include "check/body/checker.h"

static Expr *check_statement(Checker *c, const AstStmt *ast);

static bool is_call(const AstExpr *ast) {
    if (ast->kind == AST_EXPR_TRY || ast->kind == AST_EXPR_UNWRAP) return is_call(ast->operand);
    if (ast->kind == AST_EXPR_BINARY) return ast->binary.rest.at[0].op == AST_OP_COALESCE && is_call(ast->binary.first);
    return ast->kind == AST_EXPR_CALL;
}

static void warn_if_result(Checker *c, const Expr *expr) {
    if (!type_is_lang(expr->type, LANG_RESULT)) return;
    Diag *diag =
        check_warning(c, DIAG_UNUSED_RESULT, expr->span, "this `Result` is not used, so an error would be lost");
    diag_note(diag, "handle it with `?`, `!` or `match`, or discard it with `let _ =`");
}

Expr *check_discarded(Checker *c, const AstExpr *ast) {
    if (ast->kind == AST_EXPR_IF) return check_if(c, ast, NULL, true);
    if (ast->kind == AST_EXPR_MATCH) return check_match(c, ast, NULL, true);
    Expr *expr = check_expr(c, ast, NULL);
    bool is_fallible = ast->kind == AST_EXPR_TRY || ast->kind == AST_EXPR_UNWRAP;
    if (ast->kind != AST_EXPR_BLOCK && !is_call(ast) && !is_error(expr) &&
        !(is_fallible && expr->type->kind == TYPE_VOID)) {
        Diag *diag =
            check_error(c, DIAG_NOT_A_STATEMENT, ast->span, "this is not a call, so it cannot stand as a statement");
        if (ast->kind == AST_EXPR_BINARY && ast->binary.rest.at[0].op == AST_OP_EQUAL)
            diag_note(diag, "an assignment is written with one `=`");
        return expr_error(c, ast->span);
    }
    warn_if_result(c, expr);
    return expr;
}

static Expr *check_assignment(Checker *c, const AstStmt *ast) {
    Expr *target = check_expr(c, ast->assign.target, NULL);
    if (!is_error(target) && !expr_is_place(target) && !is_reference(target->type)) {
        check_error(c, DIAG_BAD_ASSIGNMENT_TARGET, target->span,
                    "this is a value, not a place, so it cannot be assigned");
        target = expr_error(c, target->span);
    }
    if (ast->assign.is_compound) return check_compound(c, ast, target);
    bool writes_referent = is_fixed_reference(target) || (!expr_is_place(target) && is_reference(target->type));
    if (writes_referent) target = read_through(c, target);
    Expr *value = check_expr(c, ast->assign.value, target->type);
    while (writes_referent && is_reference(target->type) && !coerce_try(c, value, target->type, COERCE_VALUE))
        target = read_through(c, target);
    Expr *expr = expr_new(c, EXPR_ASSIGN, ast->span, primitive(c, TYPE_VOID));
    expr->assign.target = target;
    expr->assign.value = coerce(c, value, target->type, COERCE_VALUE);
    return expr;
}

// The first value that a closure returns settles what its expected type left open.
static Expr *check_returned(Checker *c, const AstExpr *ast) {
    Frame *frame = c->frame;
    if (!has_holes(frame->result)) return check_expr_as(c, ast, frame->result);
    const Type *hint = frame->result_hint ? frame->result_hint : frame->result;
    Expr *value = check_expr(c, ast, hint);
    if (!has_holes(frame->result)) return coerce(c, value, frame->result, COERCE_VALUE);
    if (diverges(value)) return value;
    Expr *converted = is_complete(hint) && !is_optional(hint) && !type_is_view(hint)
                          ? coerce_harmlessly(c, value, hint, COERCE_VALUE)
                          : NULL;
    if (converted) value = converted;
    if (is_optional(frame->result) && !is_optional(value->type))
        value = coerce(c, value, type_optional(c->program, value->type), COERCE_VALUE);
    if (!type_match(frame->result, value->type, NULL, NULL, false)) value = report_mismatch(c, value, frame->result);
    frame->result = value->type;
    return value;
}

static Expr *check_return(Checker *c, const AstStmt *ast) {
    Frame *frame = c->frame;
    Expr *expr = expr_new(c, EXPR_RETURN, ast->span, primitive(c, TYPE_NEVER));
    if (!ast->expr && frame->result->kind == TYPE_UNKNOWN) frame->result = primitive(c, TYPE_VOID);
    if (frame->in_defer) {
        check_error(c, DIAG_BAD_DEFER, ast->span, "`return` cannot leave a `defer`");
        expr->type = primitive(c, TYPE_VOID);
    } else if (c->scope.decl->kind != DECL_FUNCTION && frame->level == 0) {
        check_error(c, DIAG_BAD_RETURN, ast->span, "there is no function to return from here");
    } else if (ast->expr && frame->result->kind == TYPE_VOID) {
        expr->operand = check_expr(c, ast->expr, NULL);
        if (expr->operand->type->kind != TYPE_VOID && !diverges(expr->operand) && !is_error(expr->operand))
            check_error(c, DIAG_BAD_RETURN, ast->expr->span,
                        "this function returns nothing, but `return` is given `%s`", show_type(c, expr->operand->type));
    } else if (ast->expr) {
        expr->operand = check_returned(c, ast->expr);
    } else if (frame->result->kind != TYPE_VOID && !has_error(frame->result)) {
        Diag *diag = check_error(c, DIAG_BAD_RETURN, ast->span, "this function returns `%s`, so `return` needs a value",
                                 show_type(c, frame->result));
        if (type_is_lang(frame->result, LANG_RESULT) && frame->result->args.at[0]->kind == TYPE_VOID)
            diag_fix(diag, ast->span, "return Ok();", "return `Ok()`");
    }
    return expr;
}

static Expr *check_defer(Checker *c, const AstStmt *ast) {
    Span word = {ast->span.start, ast->span.start + (uint32_t)strlen("defer")};
    refuse_if_denied(c, DENY_DEFER, word, "defer");
    bool was_in_defer = c->frame->in_defer;
    if (was_in_defer) check_error(c, DIAG_BAD_DEFER, word, "a `defer` cannot contain another");
    uint32_t mark = c->visible.len;
    c->frame->in_defer = true;
    Expr *deferred = check_statement(c, ast->deferred);
    c->frame->in_defer = was_in_defer;
    bindings_leave(c, mark);
    Expr *expr = expr_wrap(
        c, EXPR_DEFER, deferred->kind == EXPR_BLOCK && !deferred->block.value ? deferred : expr_block_of(c, deferred),
        primitive(c, TYPE_VOID));
    expr->span = ast->span;
    return expr;
}

static Expr *check_statement(Checker *c, const AstStmt *ast) {
    switch (ast->kind) {
    case AST_STMT_ERROR: return expr_error(c, ast->span);
    case AST_STMT_LET: return check_let(c, ast);
    case AST_STMT_ASSIGN: return check_assignment(c, ast);
    case AST_STMT_EXPR: return check_discarded(c, ast->expr);
    case AST_STMT_WHILE:
    case AST_STMT_LOOP:
    case AST_STMT_FOR: return check_loop(c, ast);
    case AST_STMT_BREAK:
    case AST_STMT_CONTINUE: return check_jump(c, ast);
    case AST_STMT_RETURN: return check_return(c, ast);
    case AST_STMT_DEFER: return check_defer(c, ast);
    }
    UNREACHABLE();
}

static void enter_unsafe(Checker *c, Span block) {
    Span word = {block.start, block.start + (uint32_t)strlen("unsafe")};
    refuse_if_denied(c, DENY_UNSAFE, word, "unsafe");
    if (!c->first_unsafe.start) c->first_unsafe = word;
    c->in_unsafe = true;
}

Expr *check_block(Checker *c, const AstExpr *ast, const Type *hint) {
    AstStmts stmts = ast->block.stmts;
    uint32_t mark = c->visible.len, end = stmts.len;
    bool was_unsafe = c->in_unsafe, is_unsure = false;
    if (ast->block.is_unsafe) enter_unsafe(c, ast->span);
    Expr *block = expr_new(c, EXPR_BLOCK, ast->span, primitive(c, TYPE_VOID));
    block->block.statements = (ExprList){ARENA_ARRAY(c->arena, Expr *, stmts.len), stmts.len};
    for (uint32_t i = 0; i < stmts.len; i++) {
        if (i == end + 1)
            diag_label(check_warning(c, DIAG_UNREACHABLE_CODE, stmts.at[i]->span, "this can never run"),
                       stmts.at[end]->span, "because this does not finish");
        Expr *statement = block->block.statements.at[i] = check_statement(c, stmts.at[i]);
        if (diverges(statement) && end == stmts.len) end = i;
        is_unsure = is_error(statement);
    }
    if (ast->block.tail) block->block.value = check_expr(c, ast->block.tail, hint);
    // A last statement with an error might not have finished.
    block->type = end < stmts.len   ? primitive(c, TYPE_NEVER)
                  : ast->block.tail ? block->block.value->type
                                    : primitive(c, is_unsure ? TYPE_ERROR : TYPE_VOID);
    c->in_unsafe = was_unsafe;
    bindings_leave(c, mark);
    return block;
}

// A `match` that ends a body, with an arm that is only a value, was meant to be the result.
static void offer_return_of_match(Diag *diag, AstStmts stmts) {
    const AstStmt *last = stmts.len ? VEC_LAST(&stmts) : NULL;
    if (!last || last->kind != AST_STMT_EXPR || last->expr->kind != AST_EXPR_MATCH) return;
    for (const AstArm *arm = last->expr->match.arms.at; arm < LIST_END(last->expr->match.arms); arm++) {
        AstExprKind kind = arm->body->kind;
        if (is_call(arm->body) || kind == AST_EXPR_BLOCK || kind == AST_EXPR_IF || kind == AST_EXPR_MATCH ||
            kind == AST_EXPR_TRY || kind == AST_EXPR_UNWRAP)
            continue;
        diag_fix(diag, span_start(last->span), "return ", "return the value of the `match`");
        if (last->span.end == last->expr->span.end) diag_fix_edit(diag, span_end(last->span), ";");
        return;
    }
}

Expr *check_result(Checker *c, const AstExpr *ast) {
    Frame *frame = c->frame;
    Expr *root;
    if (ast->kind == AST_EXPR_BLOCK && !ast->block.tail) {
        root = check_block(c, ast, NULL);
        if (frame->result->kind == TYPE_UNKNOWN) frame->result = primitive(c, TYPE_VOID);
        if (root->type->kind == TYPE_VOID && frame->result->kind != TYPE_VOID && !has_error(frame->result)) {
            Diag *diag = check_error(c, DIAG_MISSING_RETURN, (Span){ast->span.end - 1, ast->span.end},
                                     frame->result->kind == TYPE_NEVER ? "this %s can end, but its result is `%s`"
                                                                       : "this %s can end without returning `%s`",
                                     frame->level ? "closure" : "function", show_type(c, frame->result));
            if (frame->level == 0) diag_label(diag, c->scope.decl->span, "it is declared here");
            offer_return_of_match(diag, ast->block.stmts);
        }
    } else if (frame->result->kind == TYPE_VOID && frame->level > 0 && is_call(ast)) {
        root = expr_block_of(c, check_discarded(c, ast));
    } else {
        root = check_returned(c, ast);
    }
    if (frame->result->kind == TYPE_UNKNOWN)
        frame->result = is_complete(frame->result_hint) ? frame->result_hint : primitive(c, TYPE_VOID);
    if (!has_holes(frame->result)) return root;
    if (!c->failed) check_error(c, DIAG_CLOSURE_NEEDS_TYPES, ast->span, "nothing here says what this closure returns");
    frame->result = primitive(c, TYPE_ERROR);
    return root;
}
