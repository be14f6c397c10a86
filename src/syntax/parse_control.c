// `if`, `match` and blocks, which may be values or statements.
//
// Which of the two is known only after the closing brace. So each is parsed as a value, and parser_discard_values
// then makes a statement of it.
#include "syntax/parse_state.h"

bool parser_at_control(const Parser *p) {
    return at(p, TOKEN_IF) || at(p, TOKEN_MATCH) || at(p, TOKEN_OPEN_BRACE) || at(p, TOKEN_UNSAFE);
}

bool expr_is_control(const AstExpr *expr) {
    return expr->kind == AST_EXPR_IF || expr->kind == AST_EXPR_MATCH || expr->kind == AST_EXPR_BLOCK;
}

void parser_report_bare_head(Parser *p, Span head, const char *keyword) {
    Diag *diag = parser_complain(p, DIAG_EXPECTED_TOKEN, head, "expected parentheses after `%s`", keyword);
    diag_fix(diag, span_start(head), "(", "add them");
    diag_fix_edit(diag, span_end(head), ")");
}

// Rust's `if let P = e`.
static AstExpr *parse_let_condition(Parser *p, bool has_parentheses) {
    Span first = advance(p), pattern = parse_pattern(p)->span;
    parser_expect(p, TOKEN_ASSIGN);
    AstExpr *operand = parse_expr(p);
    Span whole = span_from(p, first);
    Diag *diag = parser_complain(p, DIAG_EXPECTED_EXPRESSION, whole, "a condition tests a pattern with `is`");
    if (diag)
        diag_fix(diag, whole,
                 arena_printf(p->arena, has_parentheses ? "%.*s is %.*s" : "(%.*s is %.*s)",
                              STR_ARG(span_text(p, operand->span)), STR_ARG(span_text(p, pattern))),
                 "write it that way");
    return parser_new_expr(p, AST_EXPR_ERROR, whole);
}

AstExpr *parse_condition(Parser *p, const char *keyword) {
    Span opener = here(p);
    bool was_forbidden = p->forbids_struct_literal, has_parentheses = accept(p, TOKEN_OPEN_PAREN),
         is_let = at(p, TOKEN_LET);
    if (!has_parentheses && at(p, TOKEN_OPEN_BRACE)) parser_expect(p, TOKEN_OPEN_PAREN);
    p->forbids_struct_literal = !has_parentheses;
    AstExpr *condition = is_let ? parse_let_condition(p, has_parentheses) : parse_expr(p);
    p->forbids_struct_literal = was_forbidden;
    if (has_parentheses)
        parser_expect_closer(p, TOKEN_CLOSE_PAREN, opener);
    else if (!is_let)
        parser_report_bare_head(p, condition->span, keyword);
    if (has_parentheses && parser_at_infix(p) && !token_starts_operand(p->token.kind))
        diag_label(parser_fail(p, DIAG_EXPECTED_TOKEN, here(p),
                               "the parentheses after `%s` must go around the whole condition", keyword),
                   span_from(p, opener), "they end here");
    return condition;
}

static Diag *fail_without_braces(Parser *p, Span span) {
    return parser_fail(p, DIAG_EXPECTED_TOKEN, span, "expected `{`: the branches of an `if` statement need braces");
}

static AstExpr *parse_branch(Parser *p) {
    if (at(p, TOKEN_OPEN_BRACE)) return parse_block(p);
    if (at(p, TOKEN_RETURN) || at(p, TOKEN_BREAK) || at(p, TOKEN_CONTINUE) || at(p, TOKEN_SEMICOLON))
        fail_without_braces(p, here(p));
    return parse_expr(p);
}

static AstExpr *parse_if(Parser *p) {
    AstExpr *expr = parser_new_expr(p, AST_EXPR_IF, here(p));
    for (bool has_more = true; has_more;) {
        advance(p);
        AstExpr *condition = parse_condition(p, "if");
        LIST_PUSH(p, &expr->conditional.branches, (AstBranch){condition, parse_branch(p)});
        if (token_is_one_of(p, p->token, " elif elsif elseif ") && !parser_at_line_start(p)) {
            parser_respell(p, DIAG_EXPECTED_TOKEN, here(p), "else if");
            continue;
        }
        if (!accept(p, TOKEN_ELSE)) break;
        has_more = at(p, TOKEN_IF);
        if (!has_more) expr->conditional.otherwise = parse_branch(p);
    }
    expr->span = span_from(p, expr->span);
    return expr;
}

// An arm whose body is a statement: reports it, with braces as the fix when it ends plainly.
static void fail_statement_arm(Parser *p, Span first) {
    Token last = p->token, next = peek(p);
    while (next.kind != TOKEN_END && next.kind != TOKEN_COMMA && next.kind != TOKEN_SEMICOLON &&
           next.kind != TOKEN_OPEN_PAREN && next.kind != TOKEN_OPEN_BRACKET && next.kind != TOKEN_OPEN_BRACE &&
           next.kind != TOKEN_CLOSE_BRACE && next.kind != TOKEN_LESS && next.kind != TOKEN_FAT_ARROW) {
        last = next;
        next = parser_token_after(p, next);
    }
    Diag *diag = parser_fail(p, DIAG_EXPECTED_EXPRESSION, span_join(first, here(p)),
                             "a statement in a `match` arm needs braces");
    if (next.kind != TOKEN_COMMA) return;
    diag_fix(diag, span_start(first), "{ ", "add them");
    diag_fix_edit(diag, (Span){token_span(p, last).end, token_span(p, next).end}, "; }");
}

static AstArm parse_arm(Parser *p) {
    if (at_word(p, "case") && peek(p).kind != TOKEN_FAT_ARROW && peek(p).kind != TOKEN_IF)
        diag_note(parser_fail(p, DIAG_EXPECTED_PATTERN, here(p), "Nova has no `case`"), "an arm is `pattern => { … }`");
    AstArm arm = {.pattern = parse_pattern(p)};
    if (accept(p, TOKEN_IF)) arm.guard = parse_condition(p, "if");
    parser_expect(p, TOKEN_FAT_ARROW);
    Span first = here(p);
    if (at(p, TOKEN_RETURN) || at(p, TOKEN_BREAK) || at(p, TOKEN_CONTINUE)) fail_statement_arm(p, first);
    arm.body = at(p, TOKEN_OPEN_BRACE) ? parse_block(p) : parse_leading_expr(p);
    AstBinaryOp op;
    if (at(p, TOKEN_ASSIGN) || parser_at_compound_assignment(p, &op)) fail_statement_arm(p, first);
    bool ends_with_block = expr_is_control(arm.body) && !p->is_stopped && p->text.at[p->previous_end - 1] == '}';
    if (at(p, TOKEN_SEMICOLON)) {
        Span semicolon = advance(p);
        diag_fix(parser_complain(p, DIAG_EXPECTED_TOKEN, semicolon, "expected `,`, found `;`"), semicolon, ",",
                 "a comma separates arms");
    } else if (!accept(p, TOKEN_COMMA) && !ends_with_block && !at(p, TOKEN_CLOSE_BRACE)) {
        if (parser_at_line_start(p))
            diag_fix(parser_complain(p, DIAG_EXPECTED_TOKEN, after_previous(p), "expected `,` after this arm"),
                     after_previous(p), ",", "add it");
        else
            parser_expect(p, TOKEN_COMMA);
    }
    return arm;
}

static AstExpr *parse_match(Parser *p) {
    AstExpr *expr = parser_new_expr(p, AST_EXPR_MATCH, advance(p));
    expr->match.scrutinee = parse_condition(p, "match");
    Span opener = here(p);
    bool was_forbidden = p->forbids_struct_literal;
    p->forbids_struct_literal = false;
    parser_expect(p, TOKEN_OPEN_BRACE);
    while (!at(p, TOKEN_CLOSE_BRACE) && !at(p, TOKEN_END)) {
        Token first = p->token;
        note_role(p, here(p), ROLE_BEGINS_ENTRY);
        AstArm arm = parse_arm(p);
        if (!parser_resume(p, first, RESUME_ARM)) LIST_PUSH(p, &expr->match.arms, arm);
    }
    p->forbids_struct_literal = was_forbidden;
    parser_expect_closer(p, TOKEN_CLOSE_BRACE, opener);
    expr->span = span_from(p, expr->span);
    return expr;
}

AstExpr *parse_control(Parser *p) {
    if (at(p, TOKEN_IF)) return parse_if(p);
    if (at(p, TOKEN_MATCH)) return parse_match(p);
    Span first = here(p);
    bool is_unsafe = accept(p, TOKEN_UNSAFE);
    AstExpr *block = parse_block(p);
    block->block.is_unsafe = is_unsafe;
    block->span.start = first.start;
    return block;
}

AstExpr *parse_leading_expr(Parser *p) {
    if (!parser_at_control(p)) return parse_expr(p);
    // The blocks of a statement count its nesting; an arm that is a `match` or an `if` has none of its own.
    bool is_arm = here(p).start != p->statement_start;
    uint32_t outer_deepest = p->deepest;
    p->deepest = p->depth;
    if (is_arm) parser_nest(p);
    AstExpr *expr = parse_control(p);
    if (is_arm) p->depth--;
    if (parser_at_infix(p)) {
        p->pending_operand = expr;
        expr = parse_expr(p);
    }
    if (outer_deepest > p->deepest) p->deepest = outer_deepest;
    return expr;
}

// The branches of an `if`, or the arms of a `match`, by number. NULL after the last.
static AstExpr **branch_slot(AstExpr *expr, uint32_t i) {
    if (expr->kind == AST_EXPR_MATCH) return i < expr->match.arms.len ? &expr->match.arms.at[i].body : NULL;
    if (i < expr->conditional.branches.len) return &expr->conditional.branches.at[i].body;
    return i == expr->conditional.branches.len && expr->conditional.otherwise ? &expr->conditional.otherwise : NULL;
}

bool control_has_value(AstExpr *expr) {
    if (!expr_is_control(expr)) return true;
    if (expr->kind == AST_EXPR_BLOCK) return expr->block.tail != NULL;
    AstExpr **branch;
    for (uint32_t i = 0; (branch = branch_slot(expr, i)); i++)
        if (control_has_value(*branch)) return true;
    return false;
}

// The first value that may not be discarded.
typedef struct {
    const AstExpr *expr;
    bool lacks_braces; // else it lacks a `;`
} StrayValue;

static void append_statement(Parser *p, AstExpr *block, AstExpr *expr) {
    AstStmt *stmt = parser_new_stmt(p, AST_STMT_EXPR, expr->span);
    stmt->expr = expr;
    LIST_PUSH(p, &block->block.stmts, stmt);
}

// An arm may be any expression, so an `if` that is one needs no braces; and `unsafe { f() }` is a call.
static void discard(Parser *p, AstExpr *expr, bool is_arm, StrayValue *stray) {
    if (expr->kind == AST_EXPR_BLOCK) {
        AstExpr *tail = expr->block.tail;
        if (!tail) return;
        if (expr_is_control(tail))
            discard(p, tail, false, stray);
        else if (!expr->block.is_unsafe && !stray->expr)
            *stray = (StrayValue){tail, false};
        expr->block.tail = NULL;
        append_statement(p, expr, tail);
        return;
    }
    AstExpr **slot;
    for (uint32_t i = 0; (slot = branch_slot(expr, i)); i++) {
        AstExpr *branch = *slot;
        bool needs_block = expr->kind == AST_EXPR_IF && branch->kind != AST_EXPR_BLOCK;
        if (needs_block && !is_arm && !stray->expr) *stray = (StrayValue){branch, true};
        if (expr_is_control(branch)) discard(p, branch, is_arm || expr->kind == AST_EXPR_MATCH, stray);
        if (!needs_block) continue;
        *slot = parser_new_expr(p, AST_EXPR_BLOCK, branch->span);
        append_statement(p, *slot, branch);
    }
}

void parser_discard_values(Parser *p, AstExpr *expr, bool has_result) {
    const AstExpr *last = expr->kind == AST_EXPR_BLOCK ? expr->block.tail : NULL;
    StrayValue stray = {0};
    discard(p, expr, false, &stray);
    if (!stray.expr) return;
    Span span = stray.expr->span;
    if (has_result && last) {
        Diag *diag = parser_complain(p, DIAG_EXPECTED_TOKEN, stray.lacks_braces ? span : span_end(span),
                                     "expected `;`: a body gives its result with `return`");
        diag_fix(diag, span_start(last->span), "return ", "return the value");
        diag_fix_edit(diag, span_end(last->span), ";");
    } else if (!stray.lacks_braces) {
        diag_fix(parser_complain(p, DIAG_EXPECTED_TOKEN, span_end(span), "expected `;`"), span_end(span), ";",
                 "add it");
    } else {
        bool is_whole_statement = at(p, TOKEN_SEMICOLON) && span.end == after_previous(p).end;
        Span semicolon = here(p);
        Diag *diag = fail_without_braces(p, span);
        if (!is_whole_statement) return;
        diag_fix(diag, span_start(span), "{ ", "add them");
        diag_fix_edit(diag, span_end(semicolon), " }");
    }
}
