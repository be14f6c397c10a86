// The lexer. Each scan_ function takes a pointer to the start of a token and returns one to its end. The zero byte
// after the text ends every loop; only comments and strings, which may hold such a byte, compare with the end.
#include "syntax/lexer.h"
#include "syntax/ast.h"

#define AS_SPELLING(name, spelling) [TOKEN_##name] = (spelling),
static const char *const spellings[] = {KEYWORDS(AS_SPELLING) PUNCTUATION(AS_SPELLING)};

const char *token_spelling(TokenKind kind) { return spellings[kind]; }

// A character for each byte below 128, 32 to a row: `w` may be part of a word, and `_` is white space.
static const char classes[256] = "........._____.................."
                                 "_...............wwwwwwwwww......"
                                 ".wwwwwwwwwwwwwwwwwwwwwwwwww....w"
                                 ".wwwwwwwwwwwwwwwwwwwwwwwwww.....";

// The punctuation that no longer token begins with; else TOKEN_END.
static const uint8_t simple_tokens[256] = {
    ['('] = TOKEN_OPEN_PAREN, [')'] = TOKEN_CLOSE_PAREN, ['['] = TOKEN_OPEN_BRACKET, [']'] = TOKEN_CLOSE_BRACKET,
    ['{'] = TOKEN_OPEN_BRACE, ['}'] = TOKEN_CLOSE_BRACE, [','] = TOKEN_COMMA,        [';'] = TOKEN_SEMICOLON,
    ['@'] = TOKEN_AT,         ['?'] = TOKEN_QUESTION,    ['~'] = TOKEN_TILDE,
};

static bool is_word(char c) { return classes[(unsigned char)c] == 'w'; }
static bool is_space(char c) { return classes[(unsigned char)c] == '_'; }
static bool is_line_end(const char *at, const char *end) { return at == end || char_is_newline(*at); }

static const char *scan_word(const char *at) {
    while (is_word(*at)) at++;
    return at;
}

static inline TokenKind word_kind(const char *word, size_t length) {
#define AS_TEST(name, spelling) \
    if (length == sizeof(spelling) - 1 && memcmp(word, spelling, sizeof(spelling) - 1) == 0) return TOKEN_##name;
    KEYWORDS(AS_TEST)
    return TOKEN_NAME;
}

static const char *scan_number(const char *at) {
    bool is_decimal = !(at[0] == '0' && (at[1] == 'x' || at[1] == 'o' || at[1] == 'b'));
    at = scan_word(at);
    if (!is_decimal) return at;
    if (at[0] == '.' && char_is_digit(at[1])) at = scan_word(at + 1);
    bool has_signed_exponent =
        (at[-1] | 0x20) == 'e' && char_is_digit(at[-2]) && (at[0] == '+' || at[0] == '-') && char_is_digit(at[1]);
    return has_signed_exponent ? scan_word(at + 1) : at;
}

// A bad literal ends at a quote that comes soon, or else after one word, as a Rust lifetime does.
static const char *scan_character(const char *start, const char *end) {
    enum { LONGEST = 40 };
    const char *at = start + 1;
    if (at[0] == '\'') return at + (at[1] == '\'' ? 2 : 1);
    if (at[0] == '\\') at++;
    if (is_line_end(at, end)) return at;
    bool in_escape_braces = at[0] == 'u' && at[1] == '{';
    for (at++; !is_line_end(at, end) && at - start < LONGEST; at++) {
        if (*at == '\'') return at + 1;
        if (strchr(in_escape_braces ? ";)" : ";,>){}", *at)) break;
    }
    return scan_word(start + 1);
}

static const char *scan_line(const char *at, const char *end) {
    for (at += strcspn(at, "\r\n"); !is_line_end(at, end);) at += 1 + strcspn(at + 1, "\r\n");
    return at;
}

// These four return NULL when the token is never closed.

static const char *scan_block_comment(const char *at, const char *end) {
    for (at += 2; at < end; at++)
        if (at[0] == '*' && at[1] == '/') return at + 2;
    return NULL;
}

static const char *scan_string(const char *at, const char *end) {
    for (at++; !is_line_end(at, end); at++) {
        if (*at == '"') return at + 1;
        if (*at == '\\' && !is_line_end(at + 1, end)) at++;
    }
    return NULL;
}

static const char *scan_raw_string(const char *at, const char *end) {
    size_t quotes = strspn(at, "\"");
    for (at += quotes; at < end; at++) {
        if (*at != '"') continue;
        size_t run = strspn(at, "\"");
        if (run >= quotes) return at + run;
        at += run - 1;
    }
    return NULL;
}

static const char *scan_interpolated(const char *at, const char *end, uint32_t nesting) {
    uint32_t braces = 0;
    for (at += 2; at && !is_line_end(at, end);) {
        if (braces == 0) {
            if (*at == '"') return at + 1;
            if (at[0] == '\\' && at[1] == 'u' && at[2] == '{')
                at += 3;
            else if ((at[0] == '\\' && !is_line_end(at + 1, end)) || (at[0] == '{' && at[1] == '{'))
                at += 2;
            else
                braces += *at++ == '{';
        } else if (at[0] == '$' && at[1] == '"') {
            at = nesting < AST_NESTING_LIMIT ? scan_interpolated(at, end, nesting + 1) : NULL;
        } else if (*at == '"') {
            at = scan_string(at, end);
        } else if (*at == '\'') {
            at = scan_character(at, end);
        } else {
            braces += (uint32_t)((*at == '{') - (*at == '}'));
            at++;
        }
    }
    return NULL;
}

typedef struct {
    TokenKind kind;
    const char *end;
} Scanned;

static Scanned scan_quoted(TokenKind kind, const char *quote, const char *end) {
    if (kind == TOKEN_STRING && quote[1] == '"' && quote[2] == '"') {
        const char *after = scan_raw_string(quote, end);
        return after ? (Scanned){TOKEN_RAW_STRING, after} : (Scanned){TOKEN_OPEN_STRING, end};
    }
    const char *after = kind == TOKEN_INTERPOLATED ? scan_interpolated(quote - 1, end, 0) : scan_string(quote, end);
    if (after) return (Scanned){kind, after};
    const char *line_end = scan_line(quote, end);
    if (kind == TOKEN_INTERPOLATED) // with a later quote on the line, it is a hole that is open, and not the string
        for (after = line_end; after > quote + 1; after--)
            if (after[-1] == '"' && after[-2] != '\\') return (Scanned){kind, after};
    return (Scanned){TOKEN_OPEN_STRING, line_end};
}

// An operator, whose form with `=` after it is the next kind.
static Scanned scan_operator(TokenKind kind, const char *after) {
    return *after == '=' ? (Scanned){kind + 1, after + 1} : (Scanned){kind, after};
}

static Scanned scan_slash(const char *at, const char *end) {
    if (at[1] == '/')
        return (Scanned){at[2] == '/' && at[3] != '/' ? TOKEN_DOC_COMMENT : TOKEN_COMMENT, scan_line(at, end)};
    if (at[1] != '*') return scan_operator(TOKEN_SLASH, at + 1);
    const char *after = scan_block_comment(at, end);
    return after ? (Scanned){TOKEN_COMMENT, after} : (Scanned){TOKEN_OPEN_COMMENT, end};
}

static Scanned scan_dots(const char *at) {
    if (at[1] != '.') return (Scanned){TOKEN_DOT, at + 1};
    return at[2] == '.' ? (Scanned){TOKEN_ELLIPSIS, at + 3} : scan_operator(TOKEN_DOT_DOT, at + 2);
}

static Scanned scan_stray(const char *at, const char *end) {
    if (at == end) return (Scanned){TOKEN_END, at};
    do at++;
    while (*at & 0x80);
    return (Scanned){TOKEN_STRAY, at};
}

// Any token but a word or simple punctuation.
static Scanned scan_symbol(const char *at, const char *end) {
    const char *next = at + 1;

    switch (*at) {
    case 'c': return scan_quoted(TOKEN_C_STRING, next, end);
    case 'b': return scan_quoted(TOKEN_BYTE_STRING, next, end);
    case ':': return *next == ':' ? (Scanned){TOKEN_COLON_COLON, next + 1} : (Scanned){TOKEN_COLON, next};
    case '.': return scan_dots(at);
    case '/': return scan_slash(at, end);
    case '!': return scan_operator(TOKEN_BANG, next);
    case '+': return scan_operator(TOKEN_PLUS, next);
    case '*': return scan_operator(TOKEN_STAR, next);
    case '%': return scan_operator(TOKEN_PERCENT, next);
    case '^': return scan_operator(TOKEN_CARET, next);
    case '=': return *next == '>' ? (Scanned){TOKEN_FAT_ARROW, next + 1} : scan_operator(TOKEN_ASSIGN, next);
    case '-': return *next == '>' ? (Scanned){TOKEN_ARROW, next + 1} : scan_operator(TOKEN_MINUS, next);
    case '&': return *next == '&' ? (Scanned){TOKEN_AND_AND, next + 1} : scan_operator(TOKEN_AMPERSAND, next);
    case '|': return *next == '|' ? (Scanned){TOKEN_PIPE_PIPE, next + 1} : scan_operator(TOKEN_PIPE, next);
    case '<': return *next == '<' ? scan_operator(TOKEN_SHIFT_LEFT, next + 1) : scan_operator(TOKEN_LESS, next);
    case '>': return *next == '>' ? scan_operator(TOKEN_SHIFT_RIGHT, next + 1) : scan_operator(TOKEN_GREATER, next);
    case '\'': return (Scanned){TOKEN_CHARACTER, scan_character(at, end)};
    case '"': return scan_quoted(TOKEN_STRING, at, end);
    case '$': return *next == '"' ? scan_quoted(TOKEN_INTERPOLATED, next, end) : scan_stray(at, end);
    default: return scan_stray(at, end);
    }
}

static inline Scanned scan_token(const char *at, const char *end) {
    if (simple_tokens[(unsigned char)*at]) return (Scanned){simple_tokens[(unsigned char)*at], at + 1};
    if (!is_word(*at) || (at[1] == '"' && (*at == 'c' || *at == 'b'))) return scan_symbol(at, end);
    if (char_is_digit(*at)) return (Scanned){TOKEN_NUMBER, scan_number(at)};
    const char *after = scan_word(at + 1);
    return (Scanned){word_kind(at, (size_t)(after - at)), after};
}

static inline Token next_token(Str text, uint32_t offset, bool keeps_comments) {
    const char *at = text.at + offset;
    if (offset == 0 && at[0] == '\xef' && at[1] == '\xbb' && at[2] == '\xbf') at += 3;
    for (;;) {
        while (is_space(*at)) at++;
        Scanned scanned = scan_token(at, LIST_END(text));
        if (keeps_comments || (scanned.kind != TOKEN_COMMENT && scanned.kind != TOKEN_DOC_COMMENT))
            return (Token){scanned.kind, (uint32_t)(at - text.at), (uint32_t)(scanned.end - text.at)};
        at = scanned.end;
    }
}

Token lexer_next(Str text, uint32_t offset) { return next_token(text, offset, false); }
Token lexer_next_with_comments(Str text, uint32_t offset) { return next_token(text, offset, true); }

uint32_t lexer_skip_braces(Str text, uint32_t offset) {
    static const bool matters[256] = {
        [0] = true, ['{'] = true, ['}'] = true, ['"'] = true, ['\''] = true, ['/'] = true, ['$'] = true};
    const char *at = text.at + offset, *end = LIST_END(text);
    for (uint32_t depth = 0;;) {
        while (!matters[(unsigned char)*at]) at++;
        if (at == end) return 0;
        if (*at == '{')
            depth++, at++;
        else if (*at != '}')
            at = scan_symbol(at, end).end;
        else if (at++, --depth == 0)
            return (uint32_t)(at - text.at);
    }
}
