// Statements, blocks and bodies.
#include "syntax/parse_state.h"

AstStmt *parser_new_stmt(Parser *p, AstStmtKind kind, Span span) {
    AstStmt *stmt = ARENA_NEW(p->arena, AstStmt);
    stmt->kind = kind;
    stmt->span = span;
    return stmt;
}

static AstMode accept_mode(Parser *p) {
    static const char *const words[] = {
        [AST_MODE_STACK] = "stack", [AST_MODE_WILD] = "wild", [AST_MODE_WILDX] = "wildx", [AST_MODE_GC] = "gc"};
    for (AstMode mode = AST_MODE_STACK; mode <= AST_MODE_GC; mode++) {
        if (!at_word(p, words[mode])) continue;
        advance(p);
        return mode;
    }
    return AST_MODE_MANAGED;
}

static void parse_let(Parser *p, AstStmt *stmt, AstMode mode) {
    stmt->kind = AST_STMT_LET;
    stmt->let.mode = mode;
    stmt->let.binding = at(p, TOKEN_VAR) ? AST_BINDING_VAR : at(p, TOKEN_USING) ? AST_BINDING_USING : AST_BINDING_LET;
    stmt->let.keyword = advance(p);
    if (at(p, TOKEN_MUT) || at(p, TOKEN_VAR)) {
        bool is_using = stmt->let.binding == AST_BINDING_USING;
        parser_respell(p, DIAG_EXPECTED_PATTERN, span_join(stmt->let.keyword, advance(p)), is_using ? "using" : "var");
    }
    stmt->let.pattern = parse_pattern(p);
    if (accept(p, TOKEN_COLON)) stmt->let.type = parse_type(p);
    if (accept(p, TOKEN_ASSIGN)) stmt->let.value = parse_expr(p);
    if (stmt->let.value && accept(p, TOKEN_ELSE)) stmt->let.otherwise = parse_statement_block(p, false);
    parser_expect_semicolon(p);
}

// C's `int x = 1;`, after its type.
static void reject_c_declaration(Parser *p, Span type) {
    Span name = here(p), both = span_join(type, name);
    TokenKind next = peek(p).kind;
    Str type_text = parser_translate_type(p, type), name_text = span_text(p, name);
    if (next != TOKEN_ASSIGN && next != TOKEN_SEMICOLON) {
        parser_expected(p, DIAG_EXPECTED_TOKEN, "`;`");
        return;
    }
    Suggestion keyword = {.wanted = type_text};
    static const char *const keywords[] = {"return", "let", "var", "break", "continue", "using"};
    for (size_t i = 0; i < COUNT_OF(keywords); i++) suggestion_offer(&keyword, str_from(keywords[i]));
    if (str_is(type_text, "auto")) keyword.best = STR("var");
    if (keyword.best.at) {
        diag_suggest(parser_fail(p, DIAG_EXPECTED_TOKEN, type, "`%.*s` does not begin a statement", STR_ARG(type_text)),
                     type, &keyword);
        return;
    }
    Diag *diag = parser_fail(p, DIAG_EXPECTED_TOKEN, both,
                             "a variable is declared with `let` or `var`, and its type follows its name");
    diag_fix(diag, both, arena_printf(p->arena, "var %.*s: %.*s", STR_ARG(name_text), STR_ARG(type_text)),
             "write it that way");
}

static bool at_c_for_head(const Parser *p) {
    if (at(p, TOKEN_SEMICOLON) || at(p, TOKEN_LET)) return true;
    Token token = at(p, TOKEN_VAR) || peek(p).kind == TOKEN_NAME ? peek(p) : p->token;
    TokenKind next = parser_token_after(p, token).kind;
    return token.kind == TOKEN_NAME && (next == TOKEN_ASSIGN || next == TOKEN_COLON);
}

static void parse_for_head(Parser *p, AstStmt *stmt) {
    Span opener = here(p);
    bool has_parentheses = accept(p, TOKEN_OPEN_PAREN);
    if (at_c_for_head(p)) {
        Diag *diag = parser_fail(p, DIAG_EXPECTED_PATTERN, here(p), "the head of a `for` is `(name in sequence)`");
        diag_note(diag, "count with a range, `for (i in 0..n)`, or use `while`");
    }
    p->forbids_struct_literal = !has_parentheses;
    stmt->loop.pattern = parse_pattern(p);
    if (at(p, TOKEN_COMMA) || at(p, TOKEN_CLOSE_PAREN))
        diag_note(parser_expected(p, DIAG_EXPECTED_TOKEN, "`in`"),
                  "parentheses go around the whole head: `for ((a, b) in pairs)`");
    parser_expect(p, TOKEN_IN);
    stmt->loop.head = parse_argument(p);
    p->forbids_struct_literal = false;
    if (has_parentheses)
        parser_expect_closer(p, TOKEN_CLOSE_PAREN, opener);
    else
        parser_report_bare_head(p, span_from(p, opener), "for");
}

static bool starts_loop(TokenKind kind) { return kind == TOKEN_WHILE || kind == TOKEN_LOOP || kind == TOKEN_FOR; }

static void parse_loop(Parser *p, AstStmt *stmt) {
    stmt->kind = at(p, TOKEN_WHILE) ? AST_STMT_WHILE : at(p, TOKEN_LOOP) ? AST_STMT_LOOP : AST_STMT_FOR;
    advance(p);
    if (stmt->kind == AST_STMT_WHILE) stmt->loop.head = parse_condition(p, "while");
    if (stmt->kind == AST_STMT_FOR) parse_for_head(p, stmt);
    stmt->loop.body = parse_statement_block(p, false);
}

static bool is_assignable(const AstExpr *expr) {
    AstExprKind kind = expr->kind;
    return kind == AST_EXPR_NAME || kind == AST_EXPR_THIS || kind == AST_EXPR_MEMBER || kind == AST_EXPR_TUPLE_FIELD ||
           kind == AST_EXPR_INDEX || kind == AST_EXPR_DEREF || kind == AST_EXPR_ERROR;
}

// An assignment also writes through a reference that is not in a variable, as in `map.getMut(key)! += 1`.
static bool may_be_reference(const AstExpr *expr) {
    return expr->kind == AST_EXPR_CALL || expr->kind == AST_EXPR_UNWRAP || expr->kind == AST_EXPR_TRY;
}

static void parse_assignment(Parser *p, AstStmt *stmt, AstExpr *target) {
    if (!is_assignable(target) && !may_be_reference(target)) {
        Diag *diag = parser_complain(p, DIAG_BAD_ASSIGNMENT_TARGET, target->span, "this cannot be assigned to");
        diag_primary(diag, "not a variable, a field, an element or `*reference`");
        target = parser_new_expr(p, AST_EXPR_ERROR, target->span);
    }
    stmt->kind = AST_STMT_ASSIGN;
    stmt->assign.target = target;
    stmt->assign.op_span = advance(p);
    stmt->assign.value = parse_expr(p);
    if (at(p, TOKEN_ASSIGN))
        diag_note(parser_expected(p, DIAG_EXPECTED_TOKEN, "`;`"),
                  "an assignment has no value, so assignments cannot be chained");
    parser_expect_semicolon(p);
}

// Fails on `switch (x) {` and its like, which have been read as a call or a name up to the brace.
static void reject_foreign_statement(Parser *p, Token first) {
    static const char *const advice[][2] = {
        {"switch", "write `match (value) { pattern => { … } }`"},
        {"do", "write `loop { … if (!condition) { break; } }`"},
        {"try", "errors are values: pass one on with `?`, or `match` the `Result`"},
        {"throw", "errors are values: write `return Err(error);`"},
        {"goto", "leave a labelled loop with `break label;`, and clean up with `defer`"},
    };
    for (size_t i = 0; i < COUNT_OF(advice); i++)
        if (token_is_word(p, first, advice[i][0]))
            diag_note(parser_fail(p, DIAG_EXPECTED_TOKEN, token_span(p, first), "Nova has no `%s`", advice[i][0]), "%s",
                      advice[i][1]);
}

// If `tail` is given, an expression just before the closing brace goes there, and the statement is left as an error.
static void parse_expression_statement(Parser *p, AstStmt *stmt, AstExpr **tail) {
    Token first = p->token;
    bool begins_with_control = parser_at_control(p);
    AstExpr *expr = parse_leading_expr(p);
    bool is_control = begins_with_control && expr_is_control(expr);
    AstBinaryOp op = AST_OP_ADD;
    if (!is_control && (at(p, TOKEN_ASSIGN) || parser_at_compound_assignment(p, &op))) {
        stmt->assign.is_compound = !at(p, TOKEN_ASSIGN);
        stmt->assign.op = op;
        parse_assignment(p, stmt, expr);
    } else if (tail && at(p, TOKEN_CLOSE_BRACE) && control_has_value(expr)) {
        *tail = expr;
    } else {
        stmt->kind = AST_STMT_EXPR;
        stmt->expr = expr;
        if (expr_is_control(expr)) parser_discard_values(p, expr, false);
        if (at(p, TOKEN_OPEN_BRACE)) reject_foreign_statement(p, first);
        if (!is_control) parser_expect_semicolon(p);
    }
}

// What a statement that begins with a name may be, besides an expression.
static bool parse_named_statement(Parser *p, AstStmt *stmt) {
    Token next = peek(p);
    Span type;
    if (next.kind == TOKEN_LET || next.kind == TOKEN_VAR) {
        AstMode mode = accept_mode(p);
        if (mode != AST_MODE_MANAGED) parse_let(p, stmt, mode);
        return mode != AST_MODE_MANAGED;
    }
    if (next.kind == TOKEN_COLON) {
        AstName label = parser_take_name(p);
        advance(p);
        if (!starts_loop(p->token.kind)) {
            Diag *diag = parser_expected(p, DIAG_EXPECTED_TOKEN, "a loop after the label");
            diag_note(diag, "a variable is declared with `let` or `var`");
            return true;
        }
        stmt->loop.label = label;
        parse_loop(p, stmt);
        return true;
    }
    if (next.kind == TOKEN_OPEN_PAREN && at_word(p, "foreach")) {
        parser_respell(p, DIAG_EXPECTED_TOKEN, here(p), "for");
        parse_loop(p, stmt);
        return true;
    }
    bool is_foreign = next.kind == TOKEN_OPEN_BRACE || (next.kind == TOKEN_NAME && !token_is_word(p, next, "is"));
    if (is_foreign) reject_foreign_statement(p, p->token);
    if (at_word(p, "new") || !parser_accept_leading_type(p, &type)) return false;
    reject_c_declaration(p, type);
    return true;
}

static AstStmt *parse_statement(Parser *p, AstExpr **tail) {
    AstStmt *stmt = parser_new_stmt(p, AST_STMT_ERROR, here(p));
    p->statement_start = stmt->span.start;
    switch (p->token.kind) {
    case TOKEN_LET:
    case TOKEN_VAR:
    case TOKEN_USING: parse_let(p, stmt, AST_MODE_MANAGED); break;
    case TOKEN_WHILE:
    case TOKEN_LOOP:
    case TOKEN_FOR: parse_loop(p, stmt); break;
    case TOKEN_BREAK:
    case TOKEN_CONTINUE:
        stmt->kind = at(p, TOKEN_BREAK) ? AST_STMT_BREAK : AST_STMT_CONTINUE;
        advance(p);
        if (at(p, TOKEN_NAME) && !parser_at_line_start(p)) stmt->label = parser_take_name(p);
        parser_expect_semicolon(p);
        break;
    case TOKEN_RETURN:
        stmt->kind = AST_STMT_RETURN;
        advance(p);
        if (!at(p, TOKEN_SEMICOLON) && !at(p, TOKEN_CLOSE_BRACE)) stmt->expr = parse_expr(p);
        parser_expect_semicolon(p);
        break;
    case TOKEN_DEFER:
        stmt->kind = AST_STMT_DEFER;
        advance(p);
        parser_nest(p);
        stmt->deferred = parse_statement(p, NULL);
        p->depth--;
        break;
    case TOKEN_CONST:
    case TOKEN_STATIC:
    case TOKEN_FN:
    case TOKEN_STRUCT:
    case TOKEN_ENUM:
    case TOKEN_IMPL:
    case TOKEN_INTERFACE: {
        const char *advice = at(p, TOKEN_FN) ? ", or use a closure" : at(p, TOKEN_CONST) ? ", or use `let`" : "";
        diag_note(parser_expected(p, DIAG_EXPECTED_EXPRESSION, "a statement"),
                  "an item cannot be declared in a function: move it out%s", advice);
        break;
    }
    default:
        if (!at(p, TOKEN_NAME) || !parse_named_statement(p, stmt)) parse_expression_statement(p, stmt, tail);
    }
    stmt->span = span_from(p, stmt->span);
    return stmt;
}

AstExpr *parse_block(Parser *p) {
    Span opener = here(p);
    AstExpr *block = parser_new_expr(p, AST_EXPR_BLOCK, opener);
    bool was_forbidden = p->forbids_struct_literal;
    p->forbids_struct_literal = false;
    parser_nest(p);
    parser_expect(p, TOKEN_OPEN_BRACE);
    while (!at(p, TOKEN_CLOSE_BRACE) && !at(p, TOKEN_END)) {
        if (accept(p, TOKEN_SEMICOLON)) continue;
        Token first = p->token;
        note_role(p, here(p), ROLE_BEGINS_STATEMENT);
        AstStmt *stmt = parse_statement(p, &block->block.tail);
        if (parser_resume(p, first, RESUME_STATEMENT))
            stmt = parser_new_stmt(p, AST_STMT_ERROR, span_from(p, stmt->span));
        if (!block->block.tail) LIST_PUSH(p, &block->block.stmts, stmt);
    }
    parser_expect_closer(p, TOKEN_CLOSE_BRACE, opener);
    p->depth--;
    p->forbids_struct_literal = was_forbidden;
    block->span = span_from(p, opener);
    return block;
}

AstExpr *parse_statement_block(Parser *p, bool has_result) {
    AstExpr *block = parse_block(p);
    parser_discard_values(p, block, has_result);
    return block;
}

ParsedBody parser_read_body(const Parser *outer, AstBody body) {
    Parser p = {outer->arena, outer->symbols, outer->diags, outer->text, outer->base, .roles = outer->roles};
    p.limit = body.span.end - p.base;
    parser_seek(&p, body.span.start - p.base);
    AstExpr *expr = body.kind == AST_BODY_BLOCK ? parse_statement_block(&p, body.has_result) : parse_expr(&p);
    if (body.kind == AST_BODY_EXPR) parser_expect_semicolon(&p);
    return (ParsedBody){expr, p.error_count > 0};
}

ParsedBody parse_body(Arena *arena, Symbols *symbols, Diags *diags, const SourceFile *source, AstBody body) {
    Parser p = parser_new(arena, symbols, diags, source);
    return parser_read_body(&p, body);
}
