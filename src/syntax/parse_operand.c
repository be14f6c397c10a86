// Primary expressions and postfix operators.
#include "syntax/parse_state.h"

// Inside brackets a struct literal is allowed again. Returns what leave_brackets restores.
static bool enter_brackets(Parser *p) {
    bool was_forbidden = p->forbids_struct_literal;
    p->forbids_struct_literal = false;
    return was_forbidden;
}

static AstExpr *leave_brackets(Parser *p, bool was_forbidden, AstExpr *expr) {
    p->forbids_struct_literal = was_forbidden;
    expr->span = span_from(p, expr->span);
    return expr;
}

static AstExpr *new_name(Parser *p, AstName name) {
    AstExpr *expr = parser_new_expr(p, AST_EXPR_NAME, name.span);
    expr->name.symbol = name.symbol;
    expr->name.span = name.span;
    return expr;
}

static AstExpr *parse_name(Parser *p) {
    if (at(p, TOKEN_SELF)) return parser_new_expr(p, AST_EXPR_SELF_TYPE, advance(p));
    AstExpr *expr = new_name(p, parser_take_name(p));
    expr->name.args = parse_optional_type_args(p, expr->name.symbol);
    expr->span = span_from(p, expr->span);
    return expr;
}

// The lexer reads the `0.1` of `t.0.1` as one number, so the digits are taken from the text.
static AstExpr *parse_tuple_field(Parser *p, AstExpr *base) {
    AstExpr *expr = parser_new_expr(p, AST_EXPR_TUPLE_FIELD, base->span);
    expr->tuple_field.base = base;
    uint32_t end = p->token.start;
    for (; char_is_digit(p->text.at[end]) && end - p->token.start < 9; end++)
        expr->tuple_field.index = expr->tuple_field.index * 10 + (uint32_t)(p->text.at[end] - '0');
    if (end < p->token.end && p->text.at[end] != '.')
        parser_expected(p, DIAG_EXPECTED_TOKEN, "the name or number of a field");
    else
        parser_seek(p, end);
    expr->span = span_from(p, base->span);
    return expr;
}

static AstExpr *parse_member(Parser *p, AstExpr *base) {
    if (base->kind == AST_EXPR_INTEGER && !at(p, TOKEN_NAME) && !base->is_parenthesized) {
        Span end = after_previous(p);
        diag_fix(parser_fail(p, DIAG_EXPECTED_TOKEN, span_from(p, base->span), "a float needs a digit after its point"),
                 end, "0", "add one");
    }
    if (at(p, TOKEN_NUMBER)) return parse_tuple_field(p, base);
    AstExpr *expr = parser_new_expr(p, AST_EXPR_MEMBER, base->span);
    expr->member.base = base;
    expr->member.name = parser_expect_name(p, "the name of a field or a method");
    expr->member.args = parse_optional_type_args(p, expr->member.name.symbol);
    expr->span = span_from(p, base->span);
    return expr;
}

AstExpr *parse_path(Parser *p) {
    enum { LONGEST_PATH = 3 }; // package.Enum.Variant
    AstExpr *path = parse_name(p);
    for (int length = 1; length < LONGEST_PATH && parser_accept_dot(p); length++) path = parse_member(p, path);
    return path;
}

AstType *parser_path_as_type(Parser *p, const AstExpr *path) {
    if (path->is_parenthesized) return NULL;
    if (path->kind == AST_EXPR_SELF_TYPE) return parser_new_type(p, AST_TYPE_SELF, path->span);
    const AstExpr *first = path->kind == AST_EXPR_MEMBER ? path->member.base : path;
    if (first->kind != AST_EXPR_NAME || (first != path && first->name.args.len)) return NULL;
    AstType *type = parser_new_type(p, AST_TYPE_NAMED, path->span);
    AstName first_name = {first->name.symbol, first->name.span};
    if (first != path) type->named.qualifier = first_name;
    type->named.name = first != path ? path->member.name : first_name;
    type->named.args = first != path ? path->member.args : path->name.args;
    return type;
}

static AstFieldInit parse_field_init(Parser *p) {
    if (at(p, TOKEN_DOT_DOT))
        diag_note(parser_expected(p, DIAG_EXPECTED_TOKEN, "the name of a field"), "a literal gives every field");
    AstName name = parser_expect_name(p, "the name of a field");
    if (at(p, TOKEN_ASSIGN)) {
        Span sign = advance(p);
        diag_fix(parser_complain(p, DIAG_EXPECTED_TOKEN, sign, "expected `:`, found `=`"),
                 (Span){name.span.end, sign.end}, ":", "a field's value follows a colon");
    } else if (!accept(p, TOKEN_COLON)) {
        return (AstFieldInit){name, new_name(p, name)};
    }
    return (AstFieldInit){name, parse_expr(p)};
}

static AstExpr *parse_struct_literal(Parser *p, AstType *type) {
    AstExpr *expr = parser_new_expr(p, AST_EXPR_STRUCT, type->span);
    expr->structure.type = type;
    Span opener = advance(p);
    while (parser_list_continues(p, TOKEN_CLOSE_BRACE, opener, expr->structure.fields.len))
        LIST_PUSH(p, &expr->structure.fields, parse_field_init(p));
    expr->span = span_from(p, expr->span);
    return expr;
}

bool parser_at_closure(const Parser *p) {
    Token token = at(p, TOKEN_MOVE) ? peek(p) : p->token;
    if (token.kind != TOKEN_OPEN_PAREN) return false;
    do token = parser_token_after(p, token);
    while (token.kind == TOKEN_NAME || token.kind == TOKEN_COMMA);
    if (token.kind == TOKEN_COLON || token.kind == TOKEN_VAR) return true;
    if (token.kind != TOKEN_CLOSE_PAREN) return false;
    TokenKind next = parser_token_after(p, token).kind;
    return next == TOKEN_FAT_ARROW || next == TOKEN_ARROW;
}

static AstExpr *parse_closure(Parser *p) {
    AstExpr *expr = parser_new_expr(p, AST_EXPR_CLOSURE, here(p));
    expr->closure.is_move = accept(p, TOKEN_MOVE);
    Span opener = advance(p);
    while (parser_list_continues(p, TOKEN_CLOSE_PAREN, opener, expr->closure.params.len))
        LIST_PUSH(p, &expr->closure.params, parse_param(p, false));
    if (accept(p, TOKEN_ARROW)) expr->closure.result = parse_type(p);
    parser_expect(p, TOKEN_FAT_ARROW);
    expr->closure.body = at(p, TOKEN_OPEN_BRACE) ? parse_statement_block(p, true) : parse_expr(p);
    AstBinaryOp op;
    if (at(p, TOKEN_ASSIGN) || parser_at_compound_assignment(p, &op))
        diag_note(parser_fail(p, DIAG_EXPECTED_TOKEN, here(p), "an assignment is a statement, and needs a block here"),
                  "write `=> { x = 1; }`");
    expr->span = span_from(p, expr->span);
    return expr;
}

static AstExpr *parse_parenthesized(Parser *p) {
    bool outer = enter_brackets(p);
    Span opener = advance(p);
    AstExprs elements = {0};
    while (parser_list_continues(p, TOKEN_CLOSE_PAREN, opener, elements.len)) {
        AstExpr *element = parse_expr(p);
        if (elements.len == 0 && accept(p, TOKEN_CLOSE_PAREN)) {
            element->is_parenthesized = true;
            element->span = opener;
            return leave_brackets(p, outer, element);
        }
        LIST_PUSH(p, &elements, element);
    }
    AstExpr *tuple = parser_new_expr(p, AST_EXPR_TUPLE, opener);
    tuple->elements = elements;
    return leave_brackets(p, outer, tuple);
}

static AstExpr *parse_array(Parser *p) {
    bool outer = enter_brackets(p);
    Span opener = advance(p);
    AstExpr *expr = parser_new_expr(p, AST_EXPR_ARRAY, opener);
    while (parser_list_continues(p, TOKEN_CLOSE_BRACKET, opener, expr->elements.len)) {
        AstExpr *element = parse_expr(p);
        if (expr->elements.len == 0 && accept(p, TOKEN_SEMICOLON)) {
            expr->kind = AST_EXPR_REPEAT;
            expr->repeat.value = element;
            expr->repeat.count = parse_expr(p);
            parser_expect_closer(p, TOKEN_CLOSE_BRACKET, opener);
            break;
        }
        LIST_PUSH(p, &expr->elements, element);
    }
    return leave_brackets(p, outer, expr);
}

static AstExpr *report_missing_operand(Parser *p) {
    Span span = here(p);
    TokenKind kind = p->token.kind;
    bool is_fraction = kind == TOKEN_DOT && char_is_digit(p->text.at[p->token.end]);
    Diag *diag = parser_expected(p, DIAG_EXPECTED_EXPRESSION, "an expression");
    if (is_fraction) diag_fix(diag, span_start(span), "0", "a float needs a digit before its point");
    if (kind == TOKEN_PIPE || kind == TOKEN_PIPE_PIPE || kind == TOKEN_FN)
        diag_note(diag, "a closure is written `(x) => x + 1`");
    if (kind == TOKEN_MUT) diag_note(diag, "`mut x` marks an argument; elsewhere write `borrow mut x`");
    if (kind == TOKEN_RETURN || kind == TOKEN_BREAK || kind == TOKEN_CONTINUE)
        diag_note(diag, "`%s` is a statement; put it in a block: `{ %s%s; }`", token_spelling(kind),
                  token_spelling(kind), kind == TOKEN_RETURN ? " …" : "");
    if (kind == TOKEN_LOOP || kind == TOKEN_WHILE || kind == TOKEN_FOR)
        diag_note(diag, "a loop is a statement and has no value");
    return parser_new_expr(p, AST_EXPR_ERROR, span);
}

// Fails on a name that begins an expression of another language: `new T`, `println!(…)`, `b'a'`.
static void reject_foreign_name(Parser *p) {
    const char *after = p->text.at + p->token.end;
    if (after[0] == '!' && after[1] == '(' &&
        token_is_one_of(p, p->token, " println print eprintln format panic assert assert_eq ")) {
        Diag *diag =
            parser_fail(p, DIAG_EXPECTED_EXPRESSION, (Span){here(p).start, here(p).end + 1}, "Nova has no macros");
        diag_note(diag, "print with `Console.writeLine($\"x = {x}\")`; `panic` and `assert` are plain functions");
    } else if (after[0] == '\'' && at_word(p, "b")) {
        Span prefix = here(p);
        diag_fix(parser_fail(p, DIAG_BAD_CHARACTER_LITERAL, prefix, "a character literal takes no prefix"), prefix, "",
                 "it becomes a `u8` where one is expected");
    } else if (at_word(p, "new") && peek(p).kind == TOKEN_NAME && !token_is_word(p, peek(p), "is")) {
        Diag *diag = parser_fail(p, DIAG_EXPECTED_EXPRESSION, here(p), "Nova has no `new`");
        diag_note(diag, "write a literal, `Point { x: 1, y: 2 }`, or call a function, `Vector<i32>.create()`");
    }
}

static AstExpr *parse_primary(Parser *p) {
    if (at(p, TOKEN_NAME)) reject_foreign_name(p);
    if (at(p, TOKEN_NAME) || at(p, TOKEN_SELF)) return parse_name(p);
    if (p->token.kind >= TOKEN_NUMBER && p->token.kind <= TOKEN_INTERPOLATED) return parse_literal(p);
    if (at(p, TOKEN_THIS)) return parser_new_expr(p, AST_EXPR_THIS, advance(p));
    if (at(p, TOKEN_NULL)) return parser_new_expr(p, AST_EXPR_NULL, advance(p));
    if (at(p, TOKEN_TRUE) || at(p, TOKEN_FALSE)) {
        AstExpr *expr = parser_new_expr(p, AST_EXPR_BOOL, here(p));
        expr->boolean = at(p, TOKEN_TRUE);
        advance(p);
        return expr;
    }
    if (parser_at_closure(p)) return parse_closure(p);
    if (at(p, TOKEN_OPEN_PAREN)) return parse_parenthesized(p);
    if (at(p, TOKEN_OPEN_BRACKET)) return parse_array(p);
    return parser_at_control(p) ? parse_control(p) : report_missing_operand(p);
}

static AstExpr *parse_call(Parser *p, AstExpr *callee) {
    bool outer = enter_brackets(p);
    AstExpr *expr = parser_new_expr(p, AST_EXPR_CALL, callee->span);
    expr->call.callee = callee;
    note_role(p, here(p), ROLE_APPLY);
    Span opener = advance(p);
    while (parser_list_continues(p, TOKEN_CLOSE_PAREN, opener, expr->call.args.len))
        LIST_PUSH(p, &expr->call.args, parse_argument(p));
    return leave_brackets(p, outer, expr);
}

static bool at_range_operator(const Parser *p) { return at(p, TOKEN_DOT_DOT) || at(p, TOKEN_DOT_DOT_EQUAL); }

static AstExpr *parse_index(Parser *p, AstExpr *base) {
    note_role(p, here(p), ROLE_APPLY);
    bool outer = enter_brackets(p);
    Span opener = advance(p);
    AstExpr *first = at_range_operator(p) ? NULL : parse_range_bound(p);
    AstExpr *expr = parser_new_expr(p, at_range_operator(p) ? AST_EXPR_SLICE : AST_EXPR_INDEX, base->span);
    if (expr->kind == AST_EXPR_INDEX) {
        expr->index.base = base;
        expr->index.index = first;
    } else {
        expr->slice.base = base;
        expr->slice.low = first;
        expr->slice.is_inclusive = at(p, TOKEN_DOT_DOT_EQUAL);
        advance(p);
        if (expr->slice.is_inclusive || !at(p, TOKEN_CLOSE_BRACKET)) expr->slice.high = parse_range_bound(p);
    }
    parser_expect_closer(p, TOKEN_CLOSE_BRACKET, opener);
    return leave_brackets(p, outer, expr);
}

// A `?` with space before it and a name or a literal after it can only be C's conditional operator.
static bool at_conditional_operator(const Parser *p) {
    Token next = peek(p);
    bool is_operand = (next.kind >= TOKEN_NAME && next.kind <= TOKEN_INTERPOLATED) || next.kind == TOKEN_TRUE ||
                      next.kind == TOKEN_FALSE || next.kind == TOKEN_THIS;
    return p->token.start > p->previous_end && is_operand && !token_is_word(p, next, "is");
}

static AstExpr *parse_unwrap(Parser *p, AstExpr *operand) {
    if (at(p, TOKEN_QUESTION) && at_conditional_operator(p))
        diag_note(parser_fail(p, DIAG_EXPECTED_TOKEN, here(p), "Nova has no `? :` operator"),
                  "write `if (condition) a else b`");
    AstExpr *expr = parser_new_expr(p, at(p, TOKEN_BANG) ? AST_EXPR_UNWRAP : AST_EXPR_TRY, operand->span);
    expr->operand = operand;
    advance(p);
    expr->span = span_from(p, operand->span);
    return expr;
}

// Applies one postfix operator, or gives NULL if none follows. A method call is one level of nesting, not two.
static AstExpr *parse_postfix(Parser *p, AstExpr *expr) {
    switch (p->token.kind) {
    case TOKEN_ARROW:
        parser_respell(p, DIAG_EXPECTED_TOKEN, advance(p), ".");
        parser_wrap(p);
        return parse_member(p, expr);
    case TOKEN_DOT:
    case TOKEN_COLON_COLON:
        parser_wrap(p);
        parser_accept_dot(p);
        return parse_member(p, expr);
    case TOKEN_OPEN_PAREN:
        if (expr->kind != AST_EXPR_MEMBER && expr->kind != AST_EXPR_NAME) parser_wrap(p);
        return parse_call(p, expr);
    case TOKEN_OPEN_BRACKET: parser_wrap(p); return parse_index(p, expr);
    case TOKEN_QUESTION:
    case TOKEN_BANG:
        if (parser_at_coalesce(p)) return NULL;
        parser_wrap(p);
        return parse_unwrap(p, expr);
    case TOKEN_OPEN_BRACE: {
        AstType *type = p->forbids_struct_literal ? NULL : parser_path_as_type(p, expr);
        return type ? parse_struct_literal(p, type) : NULL;
    }
    default: return NULL;
    }
}

AstExpr *parse_operand(Parser *p) {
    AstExpr *expr = p->pending_operand;
    p->pending_operand = NULL;
    if (!expr) expr = parse_primary(p);
    for (AstExpr *outer; (outer = parse_postfix(p, expr));) expr = outer;
    return expr;
}
