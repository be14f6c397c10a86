// Types, bounds and type arguments.
#include "syntax/parse_state.h"

// After `as`, a `<` or a `??` may be an operator.
typedef enum { TYPE_ALONE, TYPE_IN_CAST } TypePlace;

static AstType *parse_type_in(Parser *p, TypePlace place);
static AstType *parse_unsuffixed_type(Parser *p, TypePlace place);

AstType *parser_new_type(Parser *p, AstTypeKind kind, Span span) {
    AstType *type = ARENA_NEW(p->arena, AstType);
    type->kind = kind;
    type->span = span;
    return type;
}

static bool is_primitive(Symbol name) {
    static const char *const names[] = {"i8",  "i16",   "i32", "i64", "isize", "u8",   "u16",  "u32",
                                        "u64", "usize", "f32", "f64", "bool",  "void", "never"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (name->text[0] == names[i][0] && symbol_is(name, names[i])) return true;
    return false;
}

static bool starts_type(TokenKind kind) {
    return kind == TOKEN_NAME || kind == TOKEN_SELF || kind == TOKEN_OPEN_PAREN || kind == TOKEN_OPEN_BRACKET ||
           kind == TOKEN_STAR || kind == TOKEN_BORROW || kind == TOKEN_FN || kind == TOKEN_EXTERN || kind == TOKEN_AT ||
           kind == TOKEN_OWN;
}

bool parser_accept_closing_angle(Parser *p) {
    if (at(p, TOKEN_END) || p->text.at[p->token.start] != '>') return false;
    note_role(p, here(p), ROLE_CLOSE_ANGLE);
    parser_seek(p, p->token.start + 1);
    return true;
}

static bool at_constant_argument(const Parser *p) {
    if (at(p, TOKEN_NUMBER) || at(p, TOKEN_CHARACTER) || at(p, TOKEN_TRUE) || at(p, TOKEN_FALSE)) return true;
    if (at(p, TOKEN_MINUS)) return peek(p).kind == TOKEN_NUMBER;
    if (p->is_guessing) return false;
    if (at(p, TOKEN_OPEN_BRACE)) return true;
    TokenKind next = at(p, TOKEN_NAME) ? peek(p).kind : TOKEN_END;
    return next == TOKEN_PLUS || next == TOKEN_MINUS || next == TOKEN_STAR || next == TOKEN_SLASH ||
           next == TOKEN_PERCENT;
}

static AstType *parse_type_argument(Parser *p) {
    if (at(p, TOKEN_STATIC)) return parser_new_type(p, AST_TYPE_STATIC, advance(p));
    if (!at_constant_argument(p)) return parse_type(p);
    AstType *type = parser_new_type(p, AST_TYPE_CONSTANT, here(p));
    parser_nest(p);
    type->constant = parse_arithmetic(p);
    p->depth--;
    type->span = type->constant->span;
    return type;
}

static AstTypes parse_type_args(Parser *p) {
    AstTypes args = {0};
    uint32_t offset = p->token.start;
    Span opener = advance(p);
    note_role(p, opener, ROLE_OPEN_ANGLE);
    for (;;) {
        LIST_PUSH(p, &args, parse_type_argument(p));
        bool has_comma = accept(p, TOKEN_COMMA);
        if (parser_accept_closing_angle(p)) return args;
        if (has_comma) continue;
        diag_label(parser_expected(p, DIAG_EXPECTED_TOKEN, "`,` or `>`"), opener, "to close this");
        if (p->is_guessing) map_put_u64(p->arena, &p->bad_guesses, offset, p);
        return args;
    }
}

// Starts a trial, and returns the state for end_guess to go back to.
static Parser begin_guess(Parser *p) {
    Parser before = *p;
    p->is_guessing = true;
    return before;
}

static bool end_guess(Parser *p, const Parser *before, bool is_right) {
    is_right = is_right && !p->is_stopped;
    Map bad_guesses = p->bad_guesses;
    for (uint32_t i = before->token.start; !is_right && p->roles && i < p->previous_end; i++)
        p->roles[i] &= ROLE_BEGINS_MASK;
    if (!is_right) *p = *before;
    p->bad_guesses = bad_guesses;
    p->is_guessing = before->is_guessing;
    return is_right;
}

static bool may_follow_type_args(const Parser *p, TypePlace place) {
    TokenKind kind = p->token.kind;
    if (kind == TOKEN_OPEN_PAREN || kind == TOKEN_DOT || kind == TOKEN_OPEN_BRACE || kind == TOKEN_CLOSE_PAREN ||
        kind == TOKEN_COMMA || kind == TOKEN_SEMICOLON || kind == TOKEN_CLOSE_BRACKET || kind == TOKEN_CLOSE_BRACE ||
        kind == TOKEN_COLON_COLON)
        return true;
    bool is_rest_of_operator = p->token.start == p->previous_end && strchr(">=", p->text.at[p->token.start]);
    return place == TYPE_IN_CAST && !token_starts_operand(kind) && !is_rest_of_operator;
}

// Most comparisons are told from type arguments by two tokens, without a trial.
static bool is_plainly_comparison(const Parser *p) {
    Token first = peek(p);
    if (first.kind != TOKEN_NAME && first.kind != TOKEN_NUMBER) return false;
    TokenKind second = parser_token_after(p, first).kind;
    return second == TOKEN_CLOSE_PAREN || second == TOKEN_AND_AND || second == TOKEN_PIPE_PIPE ||
           second == TOKEN_SEMICOLON;
}

static AstTypes guess_type_args(Parser *p, Symbol name, TypePlace place) {
    uint32_t offset = p->token.start;
    if (!at(p, TOKEN_LESS) || is_plainly_comparison(p) || is_primitive(name) || map_get_u64(&p->bad_guesses, offset))
        return (AstTypes){0};
    Parser before = begin_guess(p);
    AstTypes args = parse_type_args(p);
    if (end_guess(p, &before, may_follow_type_args(p, place))) return args;
    map_put_u64(p->arena, &p->bad_guesses, offset, p);
    return (AstTypes){0};
}

AstTypes parse_optional_type_args(Parser *p, Symbol name) {
    if (at(p, TOKEN_COLON_COLON) && peek(p).kind == TOKEN_LESS) {
        Span colons = advance(p);
        diag_fix(parser_complain(p, DIAG_EXPECTED_TOKEN, colons, "type arguments follow the name directly"), colons, "",
                 "remove the `::`");
    }
    return guess_type_args(p, name, TYPE_ALONE);
}

static void parse_named_type(Parser *p, AstType *type, TypePlace place) {
    type->kind = AST_TYPE_NAMED;
    type->named.name = parser_take_name(p);
    if (parser_accept_dot(p)) {
        type->named.qualifier = type->named.name;
        type->named.name = parser_expect_name(p, "the name of a type");
    }
    if (place == TYPE_IN_CAST)
        type->named.args = guess_type_args(p, type->named.name.symbol, place);
    else if (at(p, TOKEN_LESS))
        type->named.args = parse_type_args(p);
}

void parse_abi(Parser *p) {
    if (at(p, TOKEN_STRING) && str_is(token_text(p, p->token), "\"C\""))
        advance(p);
    else if (at(p, TOKEN_STRING))
        parser_complain(p, DIAG_EXPECTED_TOKEN, advance(p), "the only foreign language is `\"C\"`");
    else
        parser_expected(p, DIAG_EXPECTED_TOKEN, "`\"C\"`");
}

// `is_callable` admits `mut fn` and `move fn`.
static void parse_function_type(Parser *p, AstType *type, TypePlace place, bool is_callable) {
    type->kind = AST_TYPE_FUNCTION;
    type->function.attributes = parse_attributes(p);
    if (is_callable && accept(p, TOKEN_MUT)) {
        type->function.kind = AST_FN_MUT;
    } else if (is_callable && accept(p, TOKEN_MOVE)) {
        type->function.kind = AST_FN_MOVE;
    } else if (accept(p, TOKEN_EXTERN)) {
        type->function.kind = AST_FN_EXTERN;
        parse_abi(p);
    }
    if (type->function.attributes.len == 0) type->function.attributes = parse_attributes(p);
    parser_expect(p, TOKEN_FN);
    Span opener = here(p);
    parser_expect(p, TOKEN_OPEN_PAREN);
    for (uint32_t count = 0; parser_list_continues(p, TOKEN_CLOSE_PAREN, opener, count); count++) {
        if (type->function.is_variadic) parser_expected(p, DIAG_EXPECTED_TOKEN, "`)` after `...`");
        if (at(p, TOKEN_NAME) && peek(p).kind == TOKEN_COLON) {
            Span name = advance(p);
            advance(p);
            diag_fix(parser_complain(p, DIAG_EXPECTED_TYPE, name, "the parameters of a function type have no names"),
                     span_until_here(p, name), "", "remove the name");
        }
        if (accept(p, TOKEN_ELLIPSIS))
            type->function.is_variadic = true;
        else
            LIST_PUSH(p, &type->function.params, parse_type(p));
    }
    if (accept(p, TOKEN_ARROW)) type->function.result = parse_type_in(p, place);
}

static AstType *parse_bound(Parser *p) {
    if (at(p, TOKEN_STATIC)) return parser_new_type(p, AST_TYPE_STATIC, advance(p));
    AstType *type = parser_new_type(p, AST_TYPE_ERROR, here(p));
    parser_nest(p);
    if (accept(p, TOKEN_QUESTION)) {
        type->kind = AST_TYPE_RELAXED;
        note_role(p, type->span, ROLE_PREFIX);
        type->named.name = parser_expect_name(p, "`Drop` or `Move`");
    } else if (at(p, TOKEN_FN) || at(p, TOKEN_MUT) || at(p, TOKEN_MOVE) || at(p, TOKEN_AT)) {
        parse_function_type(p, type, TYPE_ALONE, true);
    } else if (at(p, TOKEN_NAME)) {
        bool is_rust_closure = token_is_one_of(p, p->token, " Fn FnMut FnOnce ") && peek(p).kind == TOKEN_OPEN_PAREN;
        if (is_rust_closure)
            parser_respell(p, DIAG_EXPECTED_TYPE, here(p),
                           at_word(p, "Fn")      ? "fn"
                           : at_word(p, "FnMut") ? "mut fn"
                                                 : "move fn");
        if (is_rust_closure && !p->is_stopped) {
            p->token.kind = TOKEN_FN;
            parse_function_type(p, type, TYPE_ALONE, true);
        } else {
            parse_named_type(p, type, TYPE_ALONE);
        }
    } else {
        parser_expected(p, DIAG_EXPECTED_TYPE, "an interface or another bound");
    }
    p->depth--;
    type->span = span_from(p, type->span);
    return type;
}

AstTypes parse_bounds(Parser *p) {
    AstTypes bounds = {0};
    do LIST_PUSH(p, &bounds, parse_bound(p));
    while (accept(p, TOKEN_PLUS));
    return bounds;
}

static bool names_region(TokenKind kind) { return kind == TOKEN_NAME || kind == TOKEN_STATIC || kind == TOKEN_THIS; }

// Parentheses after `borrow` hold regions only when a type, or `this`, follows them.
static bool at_regions(const Parser *p) {
    if (!at(p, TOKEN_OPEN_PAREN) || !names_region(peek(p).kind)) return false;
    Token token = peek(p);
    while (names_region(token.kind) || token.kind == TOKEN_COMMA) token = parser_token_after(p, token);
    TokenKind next = parser_token_after(p, token).kind;
    return token.kind == TOKEN_CLOSE_PAREN && (starts_type(next) || next == TOKEN_THIS || next == TOKEN_MUT);
}

AstNames parse_regions(Parser *p) {
    AstNames regions = {0};
    if (!at_regions(p)) return regions;
    note_role(p, here(p), ROLE_APPLY);
    Span opener = advance(p);
    while (parser_list_continues(p, TOKEN_CLOSE_PAREN, opener, regions.len))
        LIST_PUSH(p, &regions, names_region(p->token.kind) ? parser_take_name(p) : parser_expect_name(p, "a region"));
    if (at(p, TOKEN_MUT)) {
        Span list = span_from(p, opener), keyword = advance(p);
        Diag *diag = parser_complain(p, DIAG_EXPECTED_TYPE, keyword, "`mut` comes before the regions");
        diag_fix(diag, span_start(list), " mut", "move it");
        diag_fix_edit(diag, (Span){list.end, keyword.end}, "");
    }
    return regions;
}

static void parse_reference_type(Parser *p, AstType *type, TypePlace place) {
    type->kind = AST_TYPE_REFERENCE;
    type->reference.is_mut = accept(p, TOKEN_MUT);
    type->reference.regions = parse_regions(p);
    type->reference.target = parse_unsuffixed_type(p, place);
}

// Rust's `&T`, `&'a mut T`, `&str` and `&[T]`.
static void parse_ampersand_type(Parser *p, AstType *type, TypePlace place) {
    advance(p);
    Str region = at(p, TOKEN_CHARACTER) ? span_text(p, advance(p)) : STR("'");
    bool is_mut = accept(p, TOKEN_MUT);
    const char *regions = region.len > 1 ? arena_printf(p->arena, "(%.*s)", (int)region.len - 1, region.at + 1) : "";
    if (at_word(p, "str")) {
        parser_respell(p, DIAG_EXPECTED_TYPE, span_join(type->span, advance(p)), "StringView");
    } else if (at(p, TOKEN_OPEN_BRACKET) && parser_token_after(p, peek(p)).kind == TOKEN_CLOSE_BRACKET) {
        advance(p);
        Str element = span_text(p, advance(p));
        parser_respell(p, DIAG_EXPECTED_TYPE, span_join(type->span, advance(p)),
                       arena_printf(p->arena, "Slice%s<%.*s>", is_mut ? "Mut" : "", STR_ARG(element)));
    } else {
        parser_respell(p, DIAG_EXPECTED_TYPE, span_until_here(p, type->span),
                       arena_printf(p->arena, "borrow%s%s ", is_mut ? " mut" : "", regions));
        parse_unsuffixed_type(p, place);
    }
}

static void parse_pointer_type(Parser *p, AstType *type, TypePlace place) {
    type->kind = AST_TYPE_POINTER;
    if (accept(p, TOKEN_CONST)) parser_respell(p, DIAG_EXPECTED_TYPE, span_until_here(p, type->span), "*");
    type->pointer.is_mut = accept(p, TOKEN_MUT);
    type->pointer.target = parse_unsuffixed_type(p, place);
}

static void parse_array_type(Parser *p, AstType *type) {
    type->kind = AST_TYPE_ARRAY;
    type->array.element = parse_type(p);
    if (at(p, TOKEN_CLOSE_BRACKET))
        diag_note(parser_expected(p, DIAG_EXPECTED_TOKEN, "`;` and a length"),
                  "an array is `[T; N]`; a view of any length is `Slice<T>`");
    parser_expect(p, TOKEN_SEMICOLON);
    type->array.length = parse_expr(p);
    parser_expect_closer(p, TOKEN_CLOSE_BRACKET, type->span);
}

static void parse_parenthesized_type(Parser *p, AstType *type) {
    Span opener = type->span;
    type->kind = AST_TYPE_TUPLE;
    while (parser_list_continues(p, TOKEN_CLOSE_PAREN, opener, type->elements.len)) {
        AstType *element = parse_type(p);
        if (type->elements.len == 0 && accept(p, TOKEN_CLOSE_PAREN)) {
            *type = *element;
            type->span = opener;
            return;
        }
        LIST_PUSH(p, &type->elements, element);
    }
}

static bool at_dyn(const Parser *p) {
    if (!at_word(p, "dyn")) return false;
    TokenKind next = peek(p).kind;
    return next == TOKEN_NAME || next == TOKEN_FN || next == TOKEN_MUT || next == TOKEN_MOVE || next == TOKEN_AT;
}

static AstType *parse_unsuffixed_type(Parser *p, TypePlace place) {
    accept(p, TOKEN_OWN);
    AstType *type = parser_new_type(p, AST_TYPE_ERROR, here(p));
    parser_nest(p);
    if (at_dyn(p)) {
        advance(p);
        type->kind = AST_TYPE_DYN;
        type->elements = parse_bounds(p);
    } else if (at(p, TOKEN_NAME)) {
        parse_named_type(p, type, place);
    } else if (accept(p, TOKEN_SELF)) {
        type->kind = AST_TYPE_SELF;
    } else if (accept(p, TOKEN_BORROW)) {
        parse_reference_type(p, type, place);
    } else if (accept(p, TOKEN_STAR)) {
        parse_pointer_type(p, type, place);
    } else if (accept(p, TOKEN_OPEN_BRACKET)) {
        parse_array_type(p, type);
    } else if (accept(p, TOKEN_OPEN_PAREN)) {
        parse_parenthesized_type(p, type);
    } else if (at(p, TOKEN_FN) || at(p, TOKEN_EXTERN) || at(p, TOKEN_AT)) {
        parse_function_type(p, type, place, false);
    } else if (at(p, TOKEN_AMPERSAND)) {
        parse_ampersand_type(p, type, place);
    } else if (at(p, TOKEN_MUT)) {
        parser_respell(p, DIAG_EXPECTED_TYPE, advance(p), "borrow mut");
        parse_unsuffixed_type(p, place);
    } else {
        bool is_impl = at(p, TOKEN_IMPL), is_lifetime = at(p, TOKEN_CHARACTER);
        Diag *diag = parser_expected(p, DIAG_EXPECTED_TYPE, "a type");
        if (is_impl) diag_note(diag, "use a type parameter with a bound, as in `fn f<T: Shape>(x: T)`");
        if (is_lifetime) diag_note(diag, "a region is a plain name, with no quote before it");
    }
    p->depth--;
    type->span = span_from(p, type->span);
    return type;
}

static AstType *parse_type_in(Parser *p, TypePlace place) {
    uint32_t outer_deepest = p->deepest;
    p->deepest = p->depth;
    AstType *type = parse_unsuffixed_type(p, place);
    while (at(p, TOKEN_QUESTION) && !(place == TYPE_IN_CAST && parser_at_coalesce(p))) {
        AstType *optional = parser_new_type(p, AST_TYPE_OPTIONAL, span_join(type->span, advance(p)));
        optional->inner = type;
        type = optional;
        parser_wrap(p);
    }
    if (outer_deepest > p->deepest) p->deepest = outer_deepest;
    return type;
}

AstType *parse_type(Parser *p) {
    AstType *type = parse_type_in(p, TYPE_ALONE);
    if (p->is_guessing || parser_at_line_start(p)) return type;
    if (at(p, TOKEN_OPEN_BRACKET))
        diag_note(parser_fail(p, DIAG_EXPECTED_TYPE, here(p), "brackets go around the element type"),
                  "an array is `[T; N]`; a view of any length is `Slice<T>`");
    if (at(p, TOKEN_STAR))
        diag_note(parser_fail(p, DIAG_EXPECTED_TYPE, here(p), "the `*` of a pointer goes before the type"),
                  "a pointer is `*T` or `*mut T`; a reference is `borrow T`");
    return type;
}

AstType *parse_cast_type(Parser *p) { return parse_type_in(p, TYPE_IN_CAST); }

bool parser_accept_leading_type(Parser *p, Span *type) {
    if (!at(p, TOKEN_NAME)) return false;
    TokenKind next = peek(p).kind;
    if (next != TOKEN_NAME && next != TOKEN_LESS && next != TOKEN_QUESTION) return false;
    Parser before = begin_guess(p);
    *type = parse_type(p)->span;
    return end_guess(p, &before,
                     at(p, TOKEN_NAME) && !at_word(p, "is") && !parser_at_line_start(p) &&
                         !str_ends_with(span_text(p, *type), STR("?\?")) && !str_is(span_text(p, *type), "nodrop"));
}

Str parser_translate_type(const Parser *p, Span type) {
    static const char *const names[][2] = {
        {"int", "i32"},      {"uint", "u32"},     {"unsigned", "u32"},      {"long", "i64"},    {"ulong", "u64"},
        {"short", "i16"},    {"ushort", "u16"},   {"byte", "u8"},           {"char", "u8"},     {"float", "f32"},
        {"double", "f64"},   {"size_t", "usize"}, {"string", "StringView"}, {"uint8_t", "u8"},  {"uint16_t", "u16"},
        {"uint32_t", "u32"}, {"uint64_t", "u64"}, {"int32_t", "i32"},       {"int64_t", "i64"},
    };
    Str text = span_text(p, type);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (str_is(text, names[i][0])) return str_from(names[i][1]);
    return text;
}
