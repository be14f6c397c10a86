// Prefix and binary operators, by precedence climbing.
#include "syntax/parse_state.h"

typedef enum {
    LEVEL_NONE,
    LEVEL_COALESCE,
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_COMPARE,
    LEVEL_BIT_OR,
    LEVEL_BIT_XOR,
    LEVEL_BIT_AND,
    LEVEL_SHIFT,
    LEVEL_SUM,
    LEVEL_PRODUCT,
} Level;

typedef struct {
    Level level;
    AstBinaryOp op;
} Operator;

static const Operator operators[TOKEN_SHIFT_RIGHT_ASSIGN + 1] = {
    [TOKEN_PIPE_PIPE] = {LEVEL_OR, AST_OP_OR},
    [TOKEN_AND_AND] = {LEVEL_AND, AST_OP_AND},
    [TOKEN_EQUAL_EQUAL] = {LEVEL_COMPARE, AST_OP_EQUAL},
    [TOKEN_BANG_EQUAL] = {LEVEL_COMPARE, AST_OP_NOT_EQUAL},
    [TOKEN_LESS] = {LEVEL_COMPARE, AST_OP_LESS},
    [TOKEN_LESS_EQUAL] = {LEVEL_COMPARE, AST_OP_LESS_EQUAL},
    [TOKEN_GREATER] = {LEVEL_COMPARE, AST_OP_GREATER},
    [TOKEN_GREATER_EQUAL] = {LEVEL_COMPARE, AST_OP_GREATER_EQUAL},
    [TOKEN_PIPE] = {LEVEL_BIT_OR, AST_OP_BIT_OR},
    [TOKEN_CARET] = {LEVEL_BIT_XOR, AST_OP_BIT_XOR},
    [TOKEN_AMPERSAND] = {LEVEL_BIT_AND, AST_OP_BIT_AND},
    [TOKEN_SHIFT_LEFT] = {LEVEL_SHIFT, AST_OP_SHIFT_LEFT},
    [TOKEN_SHIFT_RIGHT] = {LEVEL_SHIFT, AST_OP_SHIFT_RIGHT},
    [TOKEN_PLUS] = {LEVEL_SUM, AST_OP_ADD},
    [TOKEN_MINUS] = {LEVEL_SUM, AST_OP_SUBTRACT},
    [TOKEN_STAR] = {LEVEL_PRODUCT, AST_OP_MULTIPLY},
    [TOKEN_SLASH] = {LEVEL_PRODUCT, AST_OP_DIVIDE},
    [TOKEN_PERCENT] = {LEVEL_PRODUCT, AST_OP_REMAINDER},
};

AstExpr *parser_new_expr(Parser *p, AstExprKind kind, Span span) {
    AstExpr *expr = ARENA_NEW(p->arena, AstExpr);
    expr->kind = kind;
    expr->span = span;
    return expr;
}

bool token_starts_operand(TokenKind kind) {
    if (kind >= TOKEN_NAME && kind <= TOKEN_INTERPOLATED) return true;
    static const TokenKind others[] = {
        TOKEN_OPEN_PAREN, TOKEN_OPEN_BRACKET, TOKEN_OPEN_BRACE, TOKEN_MINUS, TOKEN_BANG,  TOKEN_TILDE,
        TOKEN_STAR,       TOKEN_BORROW,       TOKEN_MOVE,       TOKEN_IF,    TOKEN_MATCH, TOKEN_UNSAFE,
        TOKEN_TRUE,       TOKEN_FALSE,        TOKEN_NULL,       TOKEN_THIS,  TOKEN_SELF,
    };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (kind == others[i]) return true;
    return false;
}

bool parser_at_coalesce(const Parser *p) {
    if (!at(p, TOKEN_QUESTION) || p->text.at[p->token.end] != '?') return false;
    Token next = parser_token_after(p, peek(p));
    if (token_is_word(p, next, "is")) return parser_token_after(p, next).kind != TOKEN_NAME;
    return token_starts_operand(next.kind) || next.kind == TOKEN_RETURN || next.kind == TOKEN_BREAK ||
           next.kind == TOKEN_CONTINUE;
}

// `is` has the level of a comparison, and no AstBinaryOp.
static Operator current_operator(const Parser *p) {
    if (at(p, TOKEN_QUESTION) && parser_at_coalesce(p)) return (Operator){LEVEL_COALESCE, AST_OP_COALESCE};
    if (at_word(p, "is")) return (Operator){.level = LEVEL_COMPARE};
    return operators[p->token.kind];
}

bool parser_at_infix(const Parser *p) {
    if (at(p, TOKEN_DOT) || at(p, TOKEN_QUESTION) || at(p, TOKEN_AS)) return true;
    if (at(p, TOKEN_BANG) || at(p, TOKEN_STAR) || at(p, TOKEN_MINUS) ||
        at(p, TOKEN_NAME)) // on the same line, and not a prefix
        return !parser_at_line_start(p) &&
               (at(p, TOKEN_BANG) ? p->token.start == p->previous_end
                                  : current_operator(p).level != LEVEL_NONE && p->text.at[p->token.end] == ' ');
    return current_operator(p).level != LEVEL_NONE;
}

// The token for `op=` comes right after the one for `op`.
bool parser_at_compound_assignment(const Parser *p, AstBinaryOp *op) {
    if (p->token.kind < TOKEN_PLUS || operators[p->token.kind].level != LEVEL_NONE) return false;
    *op = operators[p->token.kind - 1].op;
    return true;
}

// Fails on C's `++` and `--`. `target` is the operand before them, if any.
static bool reject_increment(Parser *p, const AstExpr *target) {
    char sign = p->text.at[p->token.start];
    if (!(at(p, TOKEN_PLUS) || at(p, TOKEN_MINUS)) || p->text.at[p->token.end] != sign) return false;
    Token second = peek(p);
    TokenKind next = parser_token_after(p, second).kind;
    if (sign == '-' && token_starts_operand(next)) return false;
    Span span = span_join(here(p), token_span(p, second));
    Diag *diag = parser_fail(p, DIAG_EXPECTED_EXPRESSION, span, "Nova has no `%c%c`", sign, sign);
    if (target && next == TOKEN_SEMICOLON && target->span.start == p->statement_start)
        diag_fix(diag, (Span){target->span.end, span.end}, sign == '+' ? " += 1" : " -= 1", "use an assignment");
    else
        diag_note(diag, "write `x %c= 1;` as a statement of its own", sign);
    return true;
}

// `nodrop` is an operator only where it could not be a variable.
static bool at_nodrop(const Parser *p) {
    if (!at_word(p, "nodrop")) return false;
    Token next = peek(p);
    if (next.kind == TOKEN_STAR || next.kind == TOKEN_MINUS || next.kind == TOKEN_BANG ||
        next.kind == TOKEN_OPEN_BRACKET)
        return next.start > p->token.end && (next.kind == TOKEN_OPEN_BRACKET || p->text.at[next.end] != ' ');
    return token_starts_operand(next.kind) && !token_is_word(p, next, "is");
}

// Consumes a prefix operator and gives the kind of its expression, or AST_EXPR_ERROR if there is none.
static AstExprKind accept_prefix(Parser *p) {
    AstExprKind kind;
    Span first = here(p);
    switch (p->token.kind) {
    case TOKEN_MINUS: kind = AST_EXPR_NEGATE; break;
    case TOKEN_BANG: kind = AST_EXPR_NOT; break;
    case TOKEN_TILDE: kind = AST_EXPR_COMPLEMENT; break;
    case TOKEN_STAR: kind = AST_EXPR_DEREF; break;
    case TOKEN_MOVE: kind = parser_at_closure(p) ? AST_EXPR_ERROR : AST_EXPR_MOVE; break;
    case TOKEN_NAME: kind = at_nodrop(p) ? AST_EXPR_NODROP : AST_EXPR_ERROR; break;
    case TOKEN_PLUS: reject_increment(p, NULL); return AST_EXPR_ERROR;
    case TOKEN_BORROW: advance(p); return accept(p, TOKEN_MUT) ? AST_EXPR_BORROW_MUT : AST_EXPR_BORROW;
    case TOKEN_AMPERSAND:
        advance(p);
        kind = accept(p, TOKEN_MUT) ? AST_EXPR_BORROW_MUT : AST_EXPR_BORROW;
        parser_respell(p, DIAG_EXPECTED_EXPRESSION, span_until_here(p, first),
                       kind == AST_EXPR_BORROW ? "borrow " : "borrow mut ");
        return kind;
    default: return AST_EXPR_ERROR;
    }
    if (kind != AST_EXPR_ERROR) advance(p);
    return kind;
}

static AstExpr *parse_prefixed(Parser *p) {
    Span first = here(p);
    AstExprKind kind = p->pending_operand ? AST_EXPR_ERROR : accept_prefix(p);
    if (kind == AST_EXPR_ERROR) return parse_operand(p);
    note_role(p, first, ROLE_PREFIX);
    parser_nest(p);
    AstExpr *operand = parse_prefixed(p);
    p->depth--;
    if (kind == AST_EXPR_NEGATE && parser_negate_literal(operand, first)) return operand;
    AstExpr *expr = parser_new_expr(p, kind, span_from(p, first));
    expr->operand = operand;
    return expr;
}

static AstExpr *parse_cast(Parser *p) {
    uint32_t outer_deepest = p->deepest;
    if (!p->pending_operand) p->deepest = p->depth;
    AstExpr *expr = parse_prefixed(p);
    while (accept(p, TOKEN_AS)) {
        parser_wrap(p);
        AstExpr *cast = parser_new_expr(p, AST_EXPR_CAST, expr->span);
        cast->cast.operand = expr;
        cast->cast.type = parse_cast_type(p);
        cast->span = span_from(p, expr->span);
        expr = cast;
    }
    if (outer_deepest > p->deepest) p->deepest = outer_deepest;
    return expr;
}

static AstExpr *parse_binary(Parser *p, Level loosest);

static AstExpr *parse_is(Parser *p, AstExpr *operand) {
    note_role(p, here(p), ROLE_BINARY + LEVEL_COMPARE - LEVEL_COALESCE);
    advance(p);
    AstExpr *expr = parser_new_expr(p, AST_EXPR_IS, operand->span);
    expr->is.operand = operand;
    expr->is.pattern = parse_pattern(p);
    return expr;
}

static AstExpr *parse_chain(Parser *p, AstExpr *first, Operator infix) {
    AstExpr *expr = parser_new_expr(p, AST_EXPR_BINARY, first->span);
    expr->binary.first = first;
    Level level = infix.level;
    do {
        if (reject_increment(p, expr->binary.rest.len ? NULL : first)) break;
        note_role(p, here(p), ROLE_BINARY + level - LEVEL_COALESCE);
        Span op_span = advance(p);
        if (level == LEVEL_COALESCE) op_span = span_join(op_span, advance(p));
        if (level == LEVEL_COMPARE && at(p, TOKEN_ASSIGN) && p->token.start == p->previous_end)
            parser_respell(p, DIAG_EXPECTED_EXPRESSION, span_join(op_span, advance(p)),
                           ast_binary_op_spelling(infix.op));
        LIST_PUSH(p, &expr->binary.rest, (AstOperation){infix.op, op_span, parse_binary(p, level + 1)});
        infix = current_operator(p);
    } while (infix.level == level && level != LEVEL_COMPARE);
    return expr->binary.rest.len ? expr : parser_new_expr(p, AST_EXPR_ERROR, first->span);
}

static AstExpr *parse_binary(Parser *p, Level loosest) {
    AstExpr *expr = parse_cast(p);
    for (Operator infix; (infix = current_operator(p)).level >= loosest;) {
        expr = at(p, TOKEN_NAME) ? parse_is(p, expr) : parse_chain(p, expr, infix);
        expr->span = span_from(p, expr->span);
        Level next = current_operator(p).level;
        if (infix.level == LEVEL_COMPARE && next == LEVEL_COMPARE)
            diag_note(parser_fail(p, DIAG_CHAINED_COMPARISON, here(p), "comparisons cannot be chained"),
                      "join them with `&&`, as in `a < b && b < c`, or add parentheses");
        if (next > infix.level) parser_expected(p, DIAG_EXPECTED_TOKEN, "the end of the pattern");
    }
    return expr;
}

AstExpr *parse_arithmetic(Parser *p) { return parse_binary(p, LEVEL_SUM); }
AstExpr *parse_range_bound(Parser *p) {
    parser_nest(p);
    AstExpr *expr = parse_binary(p, LEVEL_COALESCE);
    p->depth--;
    return expr;
}

AstExpr *parse_expr(Parser *p) {
    AstExpr *low = parse_range_bound(p);
    if (!at(p, TOKEN_DOT_DOT) && !at(p, TOKEN_DOT_DOT_EQUAL)) return low;
    if (at(p, TOKEN_DOT_DOT) && peek(p).kind == TOKEN_CLOSE_BRACKET) return low; // `a[if (c) 1 else 0..]`
    AstExpr *range = parser_new_expr(p, AST_EXPR_RANGE, low->span);
    range->range.is_inclusive = at(p, TOKEN_DOT_DOT_EQUAL);
    advance(p);
    range->range.low = low;
    range->range.high = parse_range_bound(p);
    range->span = span_from(p, low->span);
    return range;
}

AstExpr *parse_argument(Parser *p) {
    Span first = here(p);
    if (at(p, TOKEN_AMPERSAND) && peek(p).kind == TOKEN_MUT) {
        advance(p);
        parser_respell(p, DIAG_EXPECTED_EXPRESSION, span_join(first, here(p)), "mut");
    }
    if (at(p, TOKEN_NAME) && peek(p).kind == TOKEN_FAT_ARROW) {
        Diag *diag = parser_fail(p, DIAG_EXPECTED_TOKEN, first, "a closure's parameters need parentheses");
        diag_fix(diag, span_start(first), "(", "add them");
        diag_fix_edit(diag, span_end(first), ")");
    }
    if (!accept(p, TOKEN_MUT)) return parse_expr(p);
    AstExpr *expr = parser_new_expr(p, AST_EXPR_MUT, first);
    expr->operand = parse_expr(p);
    expr->span = span_from(p, first);
    return expr;
}
