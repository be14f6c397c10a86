// The parts of a declaration: attributes, generics, parameters, and the skipping of bodies.
#include "syntax/parse_state.h"

AstAttribute parse_attribute(Parser *p) {
    AstAttribute attribute = {.span = advance(p)};
    attribute.name = parser_expect_name(p, "the name of an attribute");
    Span opener = here(p);
    attribute.has_parentheses = accept(p, TOKEN_OPEN_PAREN);
    while (attribute.has_parentheses && parser_list_continues(p, TOKEN_CLOSE_PAREN, opener, attribute.args.len))
        LIST_PUSH(p, &attribute.args, parse_expr(p));
    attribute.span = span_from(p, attribute.span);
    return attribute;
}

AstAttributes parse_attributes(Parser *p) {
    AstAttributes attributes = {0};
    while (at(p, TOKEN_AT)) LIST_PUSH(p, &attributes, parse_attribute(p));
    return attributes;
}

static AstGeneric parse_generic(Parser *p) {
    AstGeneric generic = {.kind = AST_GENERIC_TYPE};
    if (at(p, TOKEN_CHARACTER) && p->text.at[p->token.end - 1] != '\'') {
        Str lifetime = token_text(p, p->token);
        Span span = here(p);
        Diag *diag = parser_fail(p, DIAG_EXPECTED_TOKEN, span, "a region is declared with `region`");
        diag_fix(diag, span, arena_printf(p->arena, "region %.*s", (int)lifetime.len - 1, lifetime.at + 1),
                 "write it that way");
    }
    if (at_word(p, "region") && (peek(p).kind == TOKEN_NAME || token_is_keyword(peek(p).kind))) {
        advance(p);
        generic.kind = AST_GENERIC_REGION;
        generic.name = parser_expect_name(p, "the name of a region");
    } else if (accept(p, TOKEN_CONST)) {
        generic.kind = AST_GENERIC_CONST;
        generic.type = parse_name_and_type(p, &generic.name, "the name of a constant");
    } else {
        generic.name = parser_expect_name(p, "the name of a type parameter");
        if (accept(p, TOKEN_COLON)) generic.bounds = parse_bounds(p);
        if (accept(p, TOKEN_ASSIGN)) generic.type = parse_type(p);
    }
    return generic;
}

void parse_generics(Parser *p, AstItem *item) {
    Span opener = here(p);
    if (!accept(p, TOKEN_LESS)) return;
    note_role(p, opener, ROLE_OPEN_ANGLE);
    for (;;) {
        LIST_PUSH(p, &item->generics, parse_generic(p));
        bool has_comma = accept(p, TOKEN_COMMA);
        if (parser_accept_closing_angle(p)) return;
        if (has_comma) continue;
        diag_label(parser_expected(p, DIAG_EXPECTED_TOKEN, "`,` or `>`"), opener, "to close this");
        return;
    }
}

static bool at_body(const Parser *p) {
    return at(p, TOKEN_OPEN_BRACE) || at(p, TOKEN_FAT_ARROW) || at(p, TOKEN_SEMICOLON);
}

void parse_where_clause(Parser *p, AstItem *item) {
    if (!accept(p, TOKEN_WHERE)) return;
    do {
        AstType *subject = parse_type(p);
        parser_expect(p, TOKEN_COLON);
        LIST_PUSH(p, &item->wheres, (AstWhere){subject, parse_bounds(p)});
    } while (accept(p, TOKEN_COMMA) && !at_body(p));
}

AstType *parse_name_and_type(Parser *p, AstName *name, const char *what) {
    Span type;
    if (!parser_accept_leading_type(p, &type)) {
        *name = parser_expect_name(p, what);
        if (at(p, TOKEN_ASSIGN))
            diag_note(parser_expected(p, DIAG_EXPECTED_TOKEN, "`:` and a type"),
                      "only the type of a local variable is inferred");
        parser_expect(p, TOKEN_COLON);
        return parse_type(p);
    }
    *name = parser_take_name(p);
    Span both = span_join(type, name->span);
    if (at(p, TOKEN_OPEN_PAREN))
        diag_note(parser_fail(p, DIAG_EXPECTED_MEMBER, both, "a function is declared with `fn`"),
                  "write `fn %s(name: Type) -> Type { … }`", name->symbol->text);
    Diag *diag = parser_complain(p, DIAG_EXPECTED_TOKEN, both, "the type follows the name");
    diag_fix(diag, both,
             arena_printf(p->arena, "%s: %.*s", name->symbol->text, STR_ARG(parser_translate_type(p, type))),
             "write it that way");
    return parser_new_type(p, AST_TYPE_ERROR, type);
}

AstParam parse_param(Parser *p, bool needs_type) {
    AstParam param = {.span = here(p)};
    param.attributes = parse_attributes(p);
    if (at(p, TOKEN_MUT)) parser_respell(p, DIAG_EXPECTED_TOKEN, advance(p), "var");
    param.is_var = accept(p, TOKEN_VAR);
    if (needs_type) {
        param.type = parse_name_and_type(p, &param.name, "the name of a parameter");
        if (accept(p, TOKEN_ASSIGN)) param.default_value = parse_expr(p);
    } else {
        param.name = parser_expect_name(p, "the name of a parameter");
        if (accept(p, TOKEN_COLON)) param.type = parse_type(p);
    }
    param.span = span_from(p, param.span);
    return param;
}

// Rust's `self` counts as a receiver unless it is a parameter with a type.
static bool at_receiver(const Parser *p) {
    if (at(p, TOKEN_BORROW) && peek(p).kind == TOKEN_OPEN_PAREN) return true;
    Token token = p->token;
    if (token.kind == TOKEN_BORROW || token.kind == TOKEN_AMPERSAND || token.kind == TOKEN_VAR)
        token = parser_token_after(p, token);
    if (token.kind == TOKEN_MUT) token = parser_token_after(p, token);
    if (token.kind == TOKEN_OPEN_PAREN) return at(p, TOKEN_BORROW);
    return token.kind == TOKEN_THIS ||
           (token_is_word(p, token, "self") && parser_token_after(p, token).kind != TOKEN_COLON);
}

static void parse_receiver(Parser *p, AstItem *item) {
    static const char *const spellings[] = {[AST_RECEIVER_VALUE] = "this",
                                            [AST_RECEIVER_VAR] = "var this",
                                            [AST_RECEIVER_BORROW] = "borrow this",
                                            [AST_RECEIVER_BORROW_MUT] = "borrow mut this"};
    Span first = here(p);
    bool is_foreign = at(p, TOKEN_AMPERSAND) || at(p, TOKEN_MUT);
    AstReceiver receiver = AST_RECEIVER_VALUE;
    if (accept(p, TOKEN_BORROW) || accept(p, TOKEN_AMPERSAND)) {
        receiver = accept(p, TOKEN_MUT) ? AST_RECEIVER_BORROW_MUT : AST_RECEIVER_BORROW;
        AstNames regions = parse_regions(p);
        if (regions.len > 0) item->function.receiver_region = regions.at[0];
        if (regions.len > 1) parser_complain(p, DIAG_EXPECTED_TOKEN, regions.at[1].span, "a receiver has one region");
    } else if (accept(p, TOKEN_VAR)) {
        receiver = AST_RECEIVER_VAR;
    } else if (accept(p, TOKEN_MUT)) {
        receiver = at(p, TOKEN_THIS) ? AST_RECEIVER_BORROW_MUT : AST_RECEIVER_VAR;
    }
    is_foreign |= at_word(p, "self");
    if (at_word(p, "self"))
        advance(p);
    else
        parser_expect(p, TOKEN_THIS);
    item->function.receiver = receiver;
    item->function.receiver_span = span_from(p, first);
    if (is_foreign) parser_respell(p, DIAG_EXPECTED_TOKEN, item->function.receiver_span, spellings[receiver]);
}

static void parse_params(Parser *p, AstItem *item) {
    Span opener = here(p);
    parser_expect(p, TOKEN_OPEN_PAREN);
    for (uint32_t count = 0; parser_list_continues(p, TOKEN_CLOSE_PAREN, opener, count); count++) {
        if (item->function.is_variadic) parser_expected(p, DIAG_EXPECTED_TOKEN, "`)` after `...`");
        if (at_receiver(p)) {
            parse_receiver(p, item);
            if (count > 0)
                parser_complain(p, DIAG_MISPLACED_THIS, item->function.receiver_span,
                                "`this` must be the first parameter");
        } else if (accept(p, TOKEN_ELLIPSIS)) {
            item->function.is_variadic = true;
        } else {
            LIST_PUSH(p, &item->function.params, parse_param(p, true));
        }
    }
}

static void skip_braces(Parser *p) {
    uint32_t end = lexer_skip_braces(p->text, p->token.start);
    if (end)
        parser_seek(p, end);
    else
        parser_fail(p, DIAG_EXPECTED_TOKEN, here(p), "this `{` is never closed");
}

// Skips to the `;` of `=> e;`. Without one it stops where the next item begins, and parse_body reports the mistake.
static void skip_expression(Parser *p) {
    for (int brackets = 0; !at(p, TOKEN_END) && !at(p, TOKEN_CLOSE_BRACE);) {
        if (at(p, TOKEN_OPEN_BRACE)) {
            skip_braces(p);
            continue;
        }
        if (at(p, TOKEN_FN) && peek(p).kind == TOKEN_NAME) return;
        if (at(p, TOKEN_STRUCT) || at(p, TOKEN_ENUM) || at(p, TOKEN_IMPL) || at(p, TOKEN_PUBLIC) ||
            at(p, TOKEN_PRIVATE))
            return;
        brackets += at(p, TOKEN_OPEN_BRACKET) - at(p, TOKEN_CLOSE_BRACKET);
        bool is_last = at(p, TOKEN_SEMICOLON) && brackets <= 0;
        advance(p);
        if (is_last) return;
    }
}

AstBody parser_skip_body(Parser *p) {
    AstBody body = {.kind = AST_BODY_NONE, .span = here(p)};
    if (at(p, TOKEN_OPEN_BRACE)) {
        body.kind = AST_BODY_BLOCK;
        note_role(p, body.span, ROLE_ITEM_BODY);
        skip_braces(p);
    } else if (accept(p, TOKEN_FAT_ARROW)) {
        body.kind = AST_BODY_EXPR;
        body.span = after_previous(p);
        skip_expression(p);
    } else if (!accept(p, TOKEN_SEMICOLON)) {
        bool lacks_arrow = at(p, TOKEN_NAME) && !parser_at_line_start(p);
        Diag *diag = parser_expected(p, DIAG_EXPECTED_TOKEN, "a body or `;`");
        if (lacks_arrow) diag_fix(diag, span_start(body.span), "-> ", "a result follows an arrow");
    }
    if (p->is_stopped) body.kind = AST_BODY_NONE;
    body.span = span_from(p, body.span);
    return body;
}

void parse_function(Parser *p, AstItem *item) {
    item->kind = AST_ITEM_FUNCTION;
    bool is_drop = at(p, TOKEN_DROP);
    if (is_drop)
        diag_note(parser_expected(p, DIAG_EXPECTED_TOKEN, "the name of a function"),
                  "a destructor is a block in the struct: `drop { … }`");
    item->name = parser_expect_name(p, "the name of a function");
    parse_generics(p, item);
    parse_params(p, item);
    if (at(p, TOKEN_COLON)) {
        Span colon = advance(p);
        diag_fix(parser_complain(p, DIAG_EXPECTED_TOKEN, colon, "expected `->`, found `:`"), colon, " ->",
                 "a result follows an arrow");
        item->function.result = parse_type(p);
    } else if (accept(p, TOKEN_ARROW)) {
        item->function.result = parse_type(p);
    }
    parse_where_clause(p, item);
    item->function.body = parser_skip_body(p);
    item->function.body.has_result = item->function.result != NULL;
}
