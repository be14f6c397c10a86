// Patterns.
#include "syntax/parse_state.h"

static AstPattern *new_pattern(Parser *p, AstPatternKind kind, Span span) {
    AstPattern *pattern = ARENA_NEW(p->arena, AstPattern);
    pattern->kind = kind;
    pattern->span = span;
    return pattern;
}

static void set_name(AstPattern *pattern, AstName name, bool is_var) {
    pattern->kind = symbol_is(name.symbol, "_") ? AST_PATTERN_WILDCARD : AST_PATTERN_NAME;
    pattern->name.symbol = name.symbol;
    pattern->name.span = name.span;
    pattern->name.is_var = is_var;
}

static bool accept_var(Parser *p) {
    if (!at(p, TOKEN_MUT)) return accept(p, TOKEN_VAR);
    parser_respell(p, DIAG_EXPECTED_PATTERN, advance(p), "var");
    return true;
}

// A literal or a path.
static AstExpr *parse_value(Parser *p) {
    if (at(p, TOKEN_NAME) || at(p, TOKEN_SELF)) return parse_path(p);
    if (at(p, TOKEN_MINUS) && peek(p).kind == TOKEN_NUMBER) {
        Span minus = advance(p);
        AstExpr *number = parse_literal(p);
        parser_negate_literal(number, minus);
        return number;
    }
    if (at(p, TOKEN_NUMBER) || at(p, TOKEN_CHARACTER) || at(p, TOKEN_STRING) || at(p, TOKEN_RAW_STRING) ||
        at(p, TOKEN_BYTE_STRING))
        return parse_literal(p);
    AstExpr *expr = parser_new_expr(p, at(p, TOKEN_NULL) ? AST_EXPR_NULL : AST_EXPR_BOOL, here(p));
    if (at(p, TOKEN_NULL) || at(p, TOKEN_TRUE) || at(p, TOKEN_FALSE)) {
        expr->boolean = at(p, TOKEN_TRUE);
        advance(p);
        return expr;
    }
    bool is_reference = at(p, TOKEN_AMPERSAND) || at(p, TOKEN_BORROW), is_array = at(p, TOKEN_OPEN_BRACKET);
    bool is_keyword = token_is_keyword(p->token.kind);
    Diag *diag = parser_expected(p, DIAG_EXPECTED_PATTERN, "a name or a pattern");
    if (is_reference)
        diag_note(diag, "a pattern reads through a reference by itself");
    else if (is_array)
        diag_note(diag, "there are no patterns for arrays or slices");
    else if (is_keyword)
        diag_note(diag, "a keyword cannot be used as a name");
    expr->kind = AST_EXPR_ERROR;
    return expr;
}

static AstFieldPattern parse_field_pattern(Parser *p) {
    Span first = here(p);
    bool is_var = accept_var(p);
    AstName name = parser_expect_name(p, "the name of a field");
    if (!is_var && accept(p, TOKEN_COLON)) return (AstFieldPattern){name, parse_pattern(p)};
    AstPattern *binding = new_pattern(p, AST_PATTERN_NAME, span_from(p, first));
    set_name(binding, name, is_var);
    return (AstFieldPattern){name, binding};
}

static void parse_struct_pattern(Parser *p, AstPattern *pattern, AstType *type) {
    pattern->kind = AST_PATTERN_STRUCT;
    pattern->structure.type = type;
    Span opener = advance(p);
    for (uint32_t count = 0; parser_list_continues(p, TOKEN_CLOSE_BRACE, opener, count); count++) {
        if (pattern->structure.has_rest) parser_expected(p, DIAG_EXPECTED_TOKEN, "`}` after `..`");
        if (accept(p, TOKEN_DOT_DOT))
            pattern->structure.has_rest = true;
        else
            LIST_PUSH(p, &pattern->structure.fields, parse_field_pattern(p));
    }
}

static void parse_range_pattern(Parser *p, AstPattern *pattern, AstExpr *low) {
    pattern->kind = AST_PATTERN_RANGE;
    pattern->range.is_inclusive = !at(p, TOKEN_DOT_DOT);
    if (at(p, TOKEN_ELLIPSIS)) parser_respell(p, DIAG_EXPECTED_PATTERN, here(p), "..=");
    advance(p);
    pattern->range.low = low;
    pattern->range.high = parse_value(p);
}

static void parse_value_pattern(Parser *p, AstPattern *pattern) {
    bool is_path = at(p, TOKEN_NAME) || at(p, TOKEN_SELF);
    AstExpr *value = parse_value(p);
    AstType *type = at(p, TOKEN_OPEN_BRACE) && !p->forbids_struct_literal ? parser_path_as_type(p, value) : NULL;
    if (type) {
        parse_struct_pattern(p, pattern, type);
    } else if (at(p, TOKEN_DOT_DOT_EQUAL) || at(p, TOKEN_DOT_DOT) || at(p, TOKEN_ELLIPSIS)) {
        parse_range_pattern(p, pattern, value);
    } else if (!is_path) {
        pattern->kind = value->kind == AST_EXPR_ERROR ? AST_PATTERN_ERROR : AST_PATTERN_VALUE;
        pattern->value = value;
    } else if (value->kind == AST_EXPR_NAME && value->name.args.len == 0 && !at(p, TOKEN_OPEN_PAREN)) {
        set_name(pattern, (AstName){value->name.symbol, value->span}, false);
    } else {
        pattern->kind = AST_PATTERN_PATH;
        pattern->path.path = value;
        Span opener = here(p);
        pattern->path.has_parentheses = accept(p, TOKEN_OPEN_PAREN);
        while (pattern->path.has_parentheses &&
               parser_list_continues(p, TOKEN_CLOSE_PAREN, opener, pattern->path.payloads.len))
            LIST_PUSH(p, &pattern->path.payloads, parse_pattern(p));
    }
}

static AstPattern *parse_alternative(Parser *p) {
    AstPattern *pattern = new_pattern(p, AST_PATTERN_ERROR, here(p));
    if (at_word(p, "ref") && (peek(p).kind == TOKEN_NAME || peek(p).kind == TOKEN_MUT))
        diag_note(parser_fail(p, DIAG_EXPECTED_PATTERN, here(p), "Nova has no `ref`"),
                  "to bind references, match a reference: `match (borrow mut e)`");
    if (accept_var(p)) {
        set_name(pattern, parser_expect_name(p, "a name"), true);
    } else if (accept(p, TOKEN_OPEN_PAREN)) {
        pattern->kind = AST_PATTERN_TUPLE;
        while (parser_list_continues(p, TOKEN_CLOSE_PAREN, pattern->span, pattern->elements.len)) {
            AstPattern *element = parse_pattern(p);
            if (pattern->elements.len == 0 && accept(p, TOKEN_CLOSE_PAREN)) return element;
            LIST_PUSH(p, &pattern->elements, element);
        }
    } else {
        parse_value_pattern(p, pattern);
    }
    pattern->span = span_from(p, pattern->span);
    return pattern;
}

AstPattern *parse_pattern(Parser *p) {
    parser_nest(p);
    AstPattern *pattern = parse_alternative(p);
    if (at(p, TOKEN_PIPE)) {
        AstPattern *first = pattern;
        pattern = new_pattern(p, AST_PATTERN_OR, first->span);
        LIST_PUSH(p, &pattern->elements, first);
        while (accept(p, TOKEN_PIPE)) LIST_PUSH(p, &pattern->elements, parse_alternative(p));
        pattern->span = span_from(p, first->span);
    }
    p->depth--;
    return pattern;
}
