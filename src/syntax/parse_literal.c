// Decoding numbers, characters and strings. Positions here are offsets into the file.
#include "syntax/parse_state.h"

#include "base/text.h"

#include <math.h>

static Span span_between(const Parser *p, uint32_t start, uint32_t end) {
    return (Span){p->base + start, p->base + end};
}

static uint32_t digit_value(char c) {
    if (char_is_digit(c)) return (uint32_t)(c - '0');
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (uint32_t)((c | 0x20) - 'a' + 10) : 16;
}

// Numbers.

static uint32_t skip_digits(const Parser *p, uint32_t i, uint32_t radix) {
    while (p->text.at[i] == '_' || digit_value(p->text.at[i]) < (radix == 16 ? 16 : 10)) i++;
    return i;
}

static uint32_t skip_fraction_and_exponent(const Parser *p, uint32_t i) {
    const char *text = p->text.at;
    if (i < p->token.end && text[i] == '.') i = skip_digits(p, i + 1, 10);
    if (i == p->token.end || (text[i] | 0x20) != 'e') return i;
    uint32_t first_digit = i + 1 + (text[i + 1] == '+' || text[i + 1] == '-');
    return first_digit < p->token.end && char_is_digit(text[first_digit]) ? skip_digits(p, first_digit, 10) : i;
}

static bool check_digits(Parser *p, uint32_t start, uint32_t end, uint32_t radix) {
    const char *text = p->text.at;
    if (start == end) {
        parser_complain(p, DIAG_BAD_DIGIT, here(p), "expected digits after `%.2s`", text + p->token.start);
        return false;
    }
    uint32_t digit_limit = radix == 16 ? 16 : 10;
    for (uint32_t i = start; i < end; i++) {
        if (text[i] == '_' && (i == start || i + 1 == end || digit_value(text[i - 1]) >= digit_limit ||
                               digit_value(text[i + 1]) >= digit_limit)) {
            Diag *diag =
                parser_complain(p, DIAG_BAD_UNDERSCORE, span_between(p, i, i + 1), "`_` must stand between two digits");
            diag_fix(diag, span_between(p, i, i + 1), "", "remove it");
            return false;
        }
        if (char_is_digit(text[i]) && digit_value(text[i]) >= radix) {
            parser_complain(p, DIAG_BAD_DIGIT, span_between(p, i, i + 1), "`%c` is not a digit in base %u", text[i],
                            radix);
            return false;
        }
    }
    return true;
}

static bool decode_suffix(Parser *p, uint32_t start, uint32_t radix, bool is_float, AstSuffix *suffix) {
    static const char *const names[] = {
        [AST_SUFFIX_NONE] = "",   [AST_SUFFIX_I8] = "i8",       [AST_SUFFIX_I16] = "i16",     [AST_SUFFIX_I32] = "i32",
        [AST_SUFFIX_I64] = "i64", [AST_SUFFIX_ISIZE] = "isize", [AST_SUFFIX_U8] = "u8",       [AST_SUFFIX_U16] = "u16",
        [AST_SUFFIX_U32] = "u32", [AST_SUFFIX_U64] = "u64",     [AST_SUFFIX_USIZE] = "usize", [AST_SUFFIX_F32] = "f32",
        [AST_SUFFIX_F64] = "f64",
    };
    Str text = str_slice(p->text, start, p->token.end);
    for (*suffix = AST_SUFFIX_NONE; *suffix <= AST_SUFFIX_F64; ++*suffix) {
        bool fits = *suffix >= AST_SUFFIX_F32 ? radix == 10 : *suffix == AST_SUFFIX_NONE || !is_float;
        if (fits && str_is(text, names[*suffix])) return true;
    }
    if (radix != 10 && (text.at[0] | 0x20) != 'u' && text.at[0] != 'i') {
        parser_complain(p, DIAG_BAD_DIGIT, span_between(p, start, start + 1), "`%c` is not a digit in base %u",
                        text.at[0], radix);
        return false;
    }
    Diag *diag = parser_complain(p, DIAG_BAD_SUFFIX, span_between(p, start, p->token.end),
                                 "`%.*s` is not a suffix for %s", STR_ARG(text), is_float ? "a float" : "an integer");
    diag_note(diag, "a suffix is the name of a type, as in `7u8` or `2.5f32`");
    return false;
}

static void decode_float(Parser *p, AstExpr *expr, uint32_t end) {
    char *digits = arena_alloc(p->arena, end - p->token.start + 1, 1), *next = digits;
    for (uint32_t i = p->token.start; i < end; i++)
        if (p->text.at[i] != '_') *next++ = p->text.at[i];
    expr->kind = AST_EXPR_FLOAT;
    expr->floating.value = strtod(digits, NULL);
    expr->floating.value_f32 = strtof(digits, NULL);
}

static void decode_integer(Parser *p, AstExpr *expr, uint32_t start, uint32_t end, uint32_t radix) {
    uint64_t value = 0;
    for (uint32_t i = start; i < end; i++) {
        if (p->text.at[i] == '_') continue;
        uint32_t digit = digit_value(p->text.at[i]);
        if (value > UINT32_MAX && value > (UINT64_MAX - digit) / radix) {
            parser_complain(p, DIAG_INTEGER_TOO_LARGE, here(p), "this integer does not fit in 64 bits");
            return;
        }
        value = value * radix + digit;
    }
    expr->kind = AST_EXPR_INTEGER;
    expr->integer.magnitude = value;
}

// Most numbers are a few decimal digits, which cannot be wrong.
static bool decode_plain_integer(const Parser *p, AstExpr *expr) {
    enum { DIGITS_THAT_FIT = 19 };
    uint64_t value = 0;
    uint32_t i = p->token.start;
    for (; char_is_digit(p->text.at[i]); i++) value = value * 10 + (uint64_t)(p->text.at[i] - '0');
    if (i != p->token.end || i - p->token.start > DIGITS_THAT_FIT) return false;
    expr->kind = AST_EXPR_INTEGER;
    expr->integer.magnitude = value;
    return true;
}

static void decode_number(Parser *p, AstExpr *expr) {
    if (decode_plain_integer(p, expr)) return;
    const char *text = p->text.at + p->token.start;
    uint32_t radix = text[0] != '0' ? 10 : text[1] == 'x' ? 16 : text[1] == 'o' ? 8 : text[1] == 'b' ? 2 : 10;
    uint32_t start = p->token.start + (radix == 10 ? 0 : 2), whole_end = skip_digits(p, start, radix);
    uint32_t end = radix == 10 ? skip_fraction_and_exponent(p, whole_end) : whole_end;
    AstSuffix suffix = AST_SUFFIX_NONE;
    if (!check_digits(p, start, end, radix)) return;
    if (end < p->token.end && !decode_suffix(p, end, radix, end > whole_end, &suffix)) return;
    if (end > whole_end || suffix >= AST_SUFFIX_F32) {
        decode_float(p, expr, end);
        expr->floating.suffix = suffix;
    } else {
        decode_integer(p, expr, start, end, radix);
        expr->integer.suffix = suffix;
    }
}

bool parser_negate_literal(AstExpr *operand, Span minus) {
    bool is_integer = operand->kind == AST_EXPR_INTEGER && !operand->integer.is_negative;
    bool is_float = operand->kind == AST_EXPR_FLOAT && !signbit(operand->floating.value);
    if (operand->is_parenthesized || !(is_integer || is_float)) return false;
    if (is_integer) {
        operand->integer.is_negative = true;
    } else {
        operand->floating.value = -operand->floating.value;
        operand->floating.value_f32 = -operand->floating.value_f32;
    }
    operand->span.start = minus.start;
    return true;
}

// Escapes. Each function moves `*i` from the backslash to the end of the escape.

static uint32_t decode_unicode_escape(Parser *p, uint32_t *i) {
    const char *text = p->text.at;
    uint32_t start = *i, value = 0, digits = 0;
    bool is_open = text[start + 2] == '{';
    for (*i += 2 + is_open; digit_value(text[*i]) < 16; ++*i, digits++) value = value * 16 + digit_value(text[*i]);
    bool is_closed = is_open && text[*i] == '}';
    *i += is_closed;
    Span span = span_between(p, start, *i);
    if (!is_closed || digits == 0 || digits > 6)
        parser_complain(p, DIAG_BAD_ESCAPE, span,
                        "`\\u` takes one to six hexadecimal digits in braces, as in `\\u{1F600}`");
    else if (value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
        parser_complain(p, DIAG_BAD_ESCAPE, span, "U+%04X is not a Unicode character", (unsigned)value);
    else
        return value;
    return '?';
}

static uint32_t decode_byte_escape(Parser *p, uint32_t *i, bool is_allowed) {
    uint32_t start = *i, value = 0;
    for (*i += 2; *i < start + 4 && digit_value(p->text.at[*i]) < 16; ++*i)
        value = value * 16 + digit_value(p->text.at[*i]);
    Span span = span_between(p, start, *i);
    if (*i < start + 4) {
        parser_complain(p, DIAG_BAD_ESCAPE, span, "`\\x` takes two hexadecimal digits");
    } else if (!is_allowed) {
        Diag *diag = parser_complain(p, DIAG_BAD_ESCAPE, span, "`\\x` is allowed only in a byte string, `b\"…\"`");
        if (value < 0x80)
            diag_fix(diag, span, arena_printf(p->arena, "\\u{%x}", (unsigned)value), "name the character");
    }
    return value;
}

static uint32_t decode_escape(Parser *p, uint32_t *i, bool allows_bytes) {
    static const char letters[] = "nrt\\\"'0", values[] = "\n\r\t\\\"'\0";
    uint32_t start = *i, c = 0;
    size_t length = utf8_decode(str_slice(p->text, start + 1, p->text.len), &c);
    if (c == 'u') return decode_unicode_escape(p, i);
    if (c == 'x') return decode_byte_escape(p, i, allows_bytes);
    *i += 1 + (uint32_t)length;
    const char *letter = c && c < 0x80 ? strchr(letters, (int)c) : NULL;
    if (letter) return (uint32_t)values[letter - letters];
    Diag *diag = parser_complain(p, DIAG_BAD_ESCAPE, span_between(p, start, *i), "unknown escape `\\%.*s`", (int)length,
                                 p->text.at + start + 1);
    diag_note(diag, "the escapes are `\\n`, `\\r`, `\\t`, `\\\\`, `\\\"`, `\\'`, `\\0` and `\\u{…}`");
    return '?';
}

static void decode_character(Parser *p, AstExpr *expr) {
    Str text = token_text(p, p->token);
    if (text.len < 2 || text.at[text.len - 1] != '\'') {
        Diag *diag = parser_fail(p, DIAG_BAD_CHARACTER_LITERAL, here(p), "this character literal is never closed");
        if (text.len > 1) diag_note(diag, "a region or a label is a plain name, with no quote before it");
        return;
    }
    uint32_t i = p->token.start + 1, value = 0, errors = p->error_count;
    if (text.at[1] == '\\')
        value = decode_escape(p, &i, false);
    else if (text.at[1] != '\'')
        i += (uint32_t)utf8_decode(str_slice(text, 1, text.len), &value);
    if (errors != p->error_count || p->is_stopped) return;
    if (text.at[1] == '\'' || i != p->token.end - 1) {
        Diag *diag =
            parser_complain(p, DIAG_BAD_CHARACTER_LITERAL, here(p), "a character literal holds exactly one character");
        if (str_is(text, "'''"))
            diag_fix(diag, expr->span, "'\\''", "escape the quote");
        else
            diag_note(diag, "a string is written in double quotes");
        return;
    }
    expr->kind = AST_EXPR_CHARACTER;
    expr->integer.magnitude = value;
}

// Strings.

// Decodes from `*i` up to `end`, or in an interpolated string up to the next hole.
static Str decode_text(Parser *p, uint32_t *i, uint32_t end, TokenKind kind) {
    const char *text = p->text.at;
    Text out = {0};
    while (*i < end) {
        char c = text[*i];
        if (c == '\\') {
            bool is_byte = text[*i + 1] == 'x';
            uint32_t value = decode_escape(p, i, kind == TOKEN_BYTE_STRING);
            char bytes[4] = {(char)value};
            text_append(&out, (Str){bytes, is_byte ? 1 : utf8_encode(value, bytes)});
            continue;
        }
        if (kind == TOKEN_INTERPOLATED && (c == '{' || c == '}')) {
            Span brace = span_between(p, *i, *i + 1);
            if (text[*i + 1] == c)
                ++*i;
            else if (c == '{')
                break;
            else
                diag_fix(parser_complain(p, DIAG_BAD_FORMAT_SPEC, brace, "this `}` closes no hole"), brace, "}}",
                         "to print a brace, double it");
        }
        text_char(&out, c);
        ++*i;
    }
    return text_finish(&out, p->arena);
}

static uint32_t line_end(const Parser *p, uint32_t i, uint32_t end) {
    while (i < end && !char_is_newline(p->text.at[i])) i++;
    return i;
}

static uint32_t next_line(const Parser *p, uint32_t newline) {
    return newline + (p->text.at[newline] == '\r' && p->text.at[newline + 1] == '\n' ? 2 : 1);
}

// The lines from `start` up to the closing line, each without that line's indentation.
static Str decode_raw_lines(Parser *p, uint32_t start, uint32_t closing_line, Str indent) {
    Text out = {0};
    for (uint32_t i = start, end; i < closing_line; i = next_line(p, end)) {
        end = line_end(p, i, closing_line);
        Str line = str_slice(p->text, i, end);
        if (i > start) text_char(&out, '\n');
        if (str_starts_with(line, indent)) {
            text_append(&out, str_slice(line, indent.len, line.len));
        } else if (str_trim(line).len) {
            Diag *diag = parser_complain(p, DIAG_BAD_RAW_STRING, span_between(p, i, end),
                                         "this line does not begin with the indentation of the closing quotes");
            diag_label(diag, span_between(p, closing_line, closing_line + (uint32_t)indent.len),
                       "every line loses this much");
            break;
        }
    }
    return text_finish(&out, p->arena);
}

static Str decode_raw_string(Parser *p) {
    const char *text = p->text.at;
    uint32_t quotes = (uint32_t)strspn(text + p->token.start, "\"");
    uint32_t start = p->token.start + quotes, end = p->token.end - quotes, first_end = line_end(p, start, end);
    if (first_end == end) return str_copy(p->arena, str_slice(p->text, start, end));
    uint32_t closing_line = end;
    while (char_is_blank(text[closing_line - 1])) closing_line--;
    if (str_trim(str_slice(p->text, start, first_end)).len)
        parser_complain(p, DIAG_BAD_RAW_STRING, span_between(p, start, first_end),
                        "the text of a multi-line string begins on the line after its opening quotes");
    else if (!char_is_newline(text[closing_line - 1]))
        parser_complain(p, DIAG_BAD_RAW_STRING, span_between(p, end, p->token.end),
                        "the closing quotes of a multi-line string need a line of their own");
    else
        return decode_raw_lines(p, next_line(p, first_end), closing_line, str_slice(p->text, closing_line, end));
    return STR("");
}

// Interpolation.

// Gives more than UINT16_MAX for any number that is.
static uint64_t decode_spec_number(const char *text, uint32_t *i) {
    uint64_t value = 0;
    for (; char_is_digit(text[*i]); ++*i)
        if (value <= UINT16_MAX) value = value * 10 + digit_value(text[*i]);
    return value;
}

// Reads from after the colon to the closing brace.
static uint64_t decode_spec(Parser *p, uint32_t *i) {
    static const char styles[] = "xXboc";
    const char *text = p->text.at;
    uint32_t start = *i;
    uint64_t spec = 0, precision = 0;
    if (text[*i] == '<' || text[*i] == '>') spec |= (uint64_t)(text[(*i)++] == '<' ? 1 : 2) << AST_SPEC_ALIGN_SHIFT;
    if (text[*i] == '0') spec |= (uint64_t)1 << AST_SPEC_ZERO_SHIFT;
    uint64_t width = decode_spec_number(text, i);
    if (text[*i] == '.' && char_is_digit(text[*i + 1])) {
        ++*i;
        precision = decode_spec_number(text, i) + 1;
    }
    const char *style = text[*i] ? strchr(styles, text[*i]) : NULL;
    if (style) {
        spec |= (uint64_t)(style - styles + 1) << AST_SPEC_STYLE_SHIFT;
        ++*i;
    }
    if (text[*i] != '}') {
        while (*i < p->limit && text[*i] != '}') ++*i;
        Diag *diag = parser_fail(p, DIAG_BAD_FORMAT_SPEC, span_between(p, start, *i), "this is not a format");
        diag_note(diag, "a format is `[<|>][0][width][.precision][x|X|b|o|c]`, as in `{n:08x}`");
    } else if (width > UINT16_MAX || precision > UINT16_MAX) {
        parser_fail(p, DIAG_BAD_FORMAT_SPEC, span_between(p, start, *i), "a width or a precision must be less than %d",
                    UINT16_MAX);
    }
    return spec | width | precision << AST_SPEC_PRECISION_SHIFT;
}

// The lexer gives up on strings within strings at the nesting limit, and the outermost hole then seems to stay open.
static void fail_open_hole(Parser *p, Span opener) {
    uint32_t strings = 0;
    for (uint32_t i = opener.start - p->base; i + 1 < p->limit; i++)
        strings += p->text.at[i] == '$' && p->text.at[i + 1] == '"';
    if (strings >= AST_NESTING_LIMIT)
        parser_fail(p, DIAG_NESTING_TOO_DEEP, opener, "strings nest deeper than the limit of %d levels",
                    AST_NESTING_LIMIT);
    else
        diag_note(parser_fail(p, DIAG_BAD_FORMAT_SPEC, opener, "this hole is never closed"), "`{{` prints a brace");
}

// Moves `*i` from the opening brace to after the closing one.
static AstHole parse_hole(Parser *p, uint32_t *i, Str text) {
    Span opener = span_between(p, *i, *i + 1);
    parser_seek(p, *i + 1);
    if (at(p, TOKEN_CLOSE_BRACE) || at(p, TOKEN_COLON))
        diag_note(parser_fail(p, DIAG_EXPECTED_EXPRESSION, span_join(opener, here(p)), "this hole is empty"),
                  "the value goes in the hole, as in `{x}`; `{{` prints a brace");
    AstHole hole = {text, at(p, TOKEN_END) ? parser_new_expr(p, AST_EXPR_ERROR, opener) : parse_expr(p), 0};
    if (at(p, TOKEN_END) && !p->is_stopped) fail_open_hole(p, opener);
    *i = p->token.start;
    if (at(p, TOKEN_COLON)) {
        ++*i;
        hole.spec = decode_spec(p, i);
    } else {
        parser_expect_closer(p, TOKEN_CLOSE_BRACE, opener);
    }
    ++*i;
    return hole;
}

static void parse_interpolated(Parser *p, AstExpr *expr) {
    Token token = p->token;
    uint32_t outer_limit = p->limit, i = token.start + 2;
    p->limit = token.end - 1;
    expr->kind = AST_EXPR_INTERPOLATED;
    while (!p->is_stopped) {
        expr->interpolated.tail = decode_text(p, &i, p->limit, TOKEN_INTERPOLATED);
        if (i >= p->limit) break;
        LIST_PUSH(p, &expr->interpolated.holes, parse_hole(p, &i, expr->interpolated.tail));
    }
    p->limit = outer_limit;
    if (!p->is_stopped) p->token = token;
}

AstExpr *parse_literal(Parser *p) {
    AstExpr *expr = parser_new_expr(p, AST_EXPR_ERROR, here(p));
    Token token = p->token;
    if (token.kind == TOKEN_NUMBER) {
        decode_number(p, expr);
    } else if (token.kind == TOKEN_CHARACTER) {
        decode_character(p, expr);
    } else if (token.kind == TOKEN_INTERPOLATED) {
        parse_interpolated(p, expr);
    } else if (token.kind == TOKEN_RAW_STRING) {
        expr->kind = AST_EXPR_STRING;
        expr->string = decode_raw_string(p);
    } else {
        uint32_t i = token.start + (token.kind == TOKEN_STRING ? 1 : 2);
        expr->kind = token.kind == TOKEN_STRING     ? AST_EXPR_STRING
                     : token.kind == TOKEN_C_STRING ? AST_EXPR_C_STRING
                                                    : AST_EXPR_BYTE_STRING;
        expr->string = decode_text(p, &i, token.end - 1, token.kind);
    }
    advance(p);
    return expr;
}
