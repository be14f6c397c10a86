// The parser's position, its errors and its nesting.
#include "syntax/parse_state.h"

// A body's own block and the outermost expression of a statement are not nesting.
enum { DEPTH_LIMIT = AST_NESTING_LIMIT + 2, ERROR_LIMIT = 1000, LONGEST_QUOTE = 40 };

void *parser_list_with_room(Parser *p, void *items, uint32_t len, size_t item_size) {
    if (len == 0) return arena_alloc_raw(p->arena, 2 * item_size, _Alignof(uint64_t));
    if (len == 1 || (len & (len - 1))) return items;
    return vec_grow(p->arena, items, &len, (size_t)len + 1, item_size);
}

Parser parser_new(Arena *arena, Symbols *symbols, Diags *diags, const SourceFile *source) {
    return (Parser){arena, symbols, diags, source->text, source->base, .limit = (uint32_t)source->text.len};
}

static Token token_from(const Parser *p, uint32_t offset) {
    if (p->is_stopped) return (Token){TOKEN_END, p->stopped_at, p->stopped_at};
    Token token = lexer_next(p->text, offset);
    return token.start < p->limit && token.end <= p->limit ? token : (Token){TOKEN_END, p->limit, p->limit};
}

Token parser_token_after(const Parser *p, Token token) { return token_from(p, token.end); }

void parser_seek(Parser *p, uint32_t offset) {
    p->previous_end = offset;
    p->token = token_from(p, offset);
}

bool token_is_one_of(const Parser *p, Token token, const char *words) {
    Str word = token_text(p, token);
    if (token.kind != TOKEN_NAME) return false;
    for (; words[1]; words = strchr(words + 1, ' '))
        if (strncmp(words + 1, word.at, word.len) == 0 && words[word.len + 1] == ' ') return true;
    return false;
}

bool parser_at_line_start(const Parser *p) {
    for (uint32_t i = p->previous_end; i < p->token.start; i++)
        if (char_is_newline(p->text.at[i])) return true;
    return false;
}

AstName parser_take_name(Parser *p) {
    Symbol symbol = symbol_intern(p->symbols, token_text(p, p->token));
    return (AstName){symbol, advance(p)};
}

static void stop(Parser *p) {
    if (p->is_stopped) return;
    p->is_stopped = true;
    p->stopped_at = p->token.start;
    p->token = token_from(p, 0);
}

static Diag *report(Parser *p, DiagKind kind, Span span, const char *format, va_list args) PRINTF_LIKE(4, 0);

static Diag *report(Parser *p, DiagKind kind, Span span, const char *format, va_list args) {
    if (p->is_guessing) stop(p);
    if (p->is_stopped) return NULL;
    if (++p->error_count >= ERROR_LIMIT) {
        p->is_abandoned = true;
        stop(p);
    }
    return diag_vreport(p->diags, kind, span, format, args);
}

Diag *parser_complain(Parser *p, DiagKind kind, Span span, const char *format, ...) {
    va_list args;
    va_start(args, format);
    Diag *diag = report(p, kind, span, format, args);
    va_end(args);
    return diag;
}

Diag *parser_fail(Parser *p, DiagKind kind, Span span, const char *format, ...) {
    va_list args;
    va_start(args, format);
    Diag *diag = report(p, kind, span, format, args);
    va_end(args);
    stop(p);
    return diag;
}

static void report_stray(Parser *p, Token token) {
    uint32_t c = 0;
    Span span = token_span(p, token);
    Str first = {p->text.at + token.start, utf8_decode(token_text(p, token), &c)};
    bool is_visible = c > ' ' && !(c >= 0x7f && c <= 0xa0) && c != 0xfeff;
    Diag *diag = is_visible ? parser_fail(p, DIAG_STRAY_CHARACTER, span, "stray character `%.*s`", STR_ARG(first))
                            : parser_fail(p, DIAG_STRAY_CHARACTER, span, "stray character U+%04X", (unsigned)c);
    if (c == '#' && p->text.at[token.end] == '[')
        diag_note(diag, "an attribute is written `@name(arguments)`");
    else if (c == '#')
        diag_note(diag, "there is no preprocessor, and a comment begins with `//`");
    else if (c >= 0x2018 && c <= 0x201f)
        diag_note(diag, "this is a typographic quote; use `\"` or `'`");
    else if (c >= 0x80)
        diag_note(diag, "outside strings and comments, Nova source is ASCII");
}

// Reports a token that is wrong wherever it stands.
static bool report_bad_token(Parser *p) {
    Span span = here(p);
    Str text = token_text(p, p->token);
    if (at(p, TOKEN_STRAY)) {
        report_stray(p, p->token);
    } else if (at(p, TOKEN_OPEN_COMMENT)) {
        diag_primary(
            parser_fail(p, DIAG_OPEN_COMMENT, (Span){span.start, span.start + 2}, "this comment is never closed"),
            "no `*/` follows");
    } else if (at(p, TOKEN_OPEN_STRING)) {
        Diag *diag = parser_fail(p, DIAG_OPEN_STRING, span, "this string is never closed");
        if (!str_starts_with(text, STR("\"\"\"")))
            diag_note(diag, "a string ends on its line; `\"\"\"` opens one of several lines");
    } else {
        return false;
    }
    return true;
}

Diag *parser_expected(Parser *p, DiagKind kind, const char *what) {
    if (p->is_stopped || report_bad_token(p)) return NULL;
    if (at(p, TOKEN_END))
        return parser_fail(p, kind, after_previous(p), "expected %s, found the end of the %s", what,
                           p->limit == p->text.len ? "file" : "enclosing text");
    Str text = token_text(p, p->token);
    if (p->token.kind >= TOKEN_STRING && p->token.kind <= TOKEN_INTERPOLATED)
        return parser_fail(p, kind, here(p), "expected %s, found a string", what);
    if (text.len > LONGEST_QUOTE) text.len = LONGEST_QUOTE;
    const char *category = !token_is_keyword(p->token.kind) ? ""
                           : p->token.kind >= TOKEN_CLASS   ? "the reserved word "
                                                            : "the keyword ";
    return parser_fail(p, kind, here(p), "expected %s, found %s`%.*s`", what, category, STR_ARG(text));
}

void parser_respell(Parser *p, DiagKind kind, Span span, const char *spelling) {
    if (p->is_stopped) return;
    Str written = str_trim(span_text(p, span)), wanted = str_trim(str_from(spelling));
    Diag *diag = parser_complain(p, kind, span, "`%.*s` is written `%.*s` in Nova", STR_ARG(written), STR_ARG(wanted));
    if (diag) diag_fix(diag, span, spelling, arena_printf(p->arena, "write `%.*s`", STR_ARG(wanted)));
}

bool parser_expect(Parser *p, TokenKind kind) {
    if (accept(p, kind)) return true;
    if (!p->is_stopped) parser_expected(p, DIAG_EXPECTED_TOKEN, arena_printf(p->arena, "`%s`", token_spelling(kind)));
    return false;
}

static void fail_unclosed(Parser *p, const char *what, Span opener) {
    if (p->is_stopped) return;
    bool is_assignment = at(p, TOKEN_ASSIGN);
    Diag *diag = parser_expected(p, DIAG_EXPECTED_TOKEN, what);
    diag_label(diag, opener, "to close this");
    if (is_assignment) diag_note(diag, "an assignment is a statement and has no value; `==` compares");
}

void parser_expect_closer(Parser *p, TokenKind closer, Span opener) {
    if (!accept(p, closer)) fail_unclosed(p, arena_printf(p->arena, "`%s`", token_spelling(closer)), opener);
}

void parser_expect_semicolon(Parser *p) {
    if (accept(p, TOKEN_SEMICOLON) || report_bad_token(p)) return;
    if (!at(p, TOKEN_CLOSE_BRACE) && !at(p, TOKEN_END) && !parser_at_line_start(p)) {
        parser_expected(p, DIAG_EXPECTED_TOKEN, "`;`");
        return;
    }
    Diag *diag = parser_complain(p, DIAG_EXPECTED_TOKEN, after_previous(p), "expected `;`");
    diag_fix(diag, after_previous(p), ";", "add it");
}

AstName parser_expect_name(Parser *p, const char *what) {
    if (at(p, TOKEN_NAME)) return parser_take_name(p);
    bool is_keyword = token_is_keyword(p->token.kind) && !parser_at_line_start(p);
    Diag *diag = parser_expected(p, DIAG_EXPECTED_TOKEN, what);
    if (is_keyword) diag_note(diag, "a keyword cannot be used as a name");
    return parser_take_name(p);
}

bool parser_accept_dot(Parser *p) {
    if (!at(p, TOKEN_COLON_COLON)) return accept(p, TOKEN_DOT);
    parser_respell(p, DIAG_EXPECTED_TOKEN, advance(p), ".");
    return true;
}

bool parser_list_continues(Parser *p, TokenKind closer, Span opener, uint32_t count) {
    if (count == 0 || accept(p, TOKEN_COMMA)) return !accept(p, closer) && !p->is_stopped;
    if (!accept(p, closer)) fail_unclosed(p, arena_printf(p->arena, "`,` or `%s`", token_spelling(closer)), opener);
    return false;
}

static void reach_depth(Parser *p, uint32_t depth) {
    if (depth > p->deepest) p->deepest = depth;
    if (depth <= DEPTH_LIMIT || p->is_stopped) return;
    parser_fail(p, DIAG_NESTING_TOO_DEEP, here(p), "nesting is deeper than the limit of %d levels", AST_NESTING_LIMIT);
    if (!p->is_guessing) p->is_abandoned = true;
}

void parser_nest(Parser *p) { reach_depth(p, ++p->depth); }
void parser_wrap(Parser *p) { reach_depth(p, p->deepest + 1); }
