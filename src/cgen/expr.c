// C expressions as text, with as few parentheses as read well.
#include "cgen/generator.h"

static size_t digits_of(unsigned number, char digits[10]) {
    size_t count = 0;
    do digits[9 - count++] = (char)('0' + number % 10);
    while (number /= 10);
    return count;
}

// Appends to the writer's text. The C library's printf would take most of the generator's time.
static void put_arguments(Text *text, const char *pattern, va_list args) {
    for (const char *at = pattern; *at; at++) {
        if (*at != '%' || *++at == '%') {
            text_char(text, *at);
        } else if (*at == 's') {
            text_puts(text, va_arg(args, const char *));
        } else {
            char digits[10];
            size_t count = digits_of(va_arg(args, unsigned), digits);
            text_append(text, (Str){digits + 10 - count, count});
        }
    }
}

void put(Writer *w, const char *pattern, ...) {
    va_list args;
    va_start(args, pattern);
    put_arguments(&w->text, pattern, args);
    va_end(args);
}

const char *format(Writer *w, const char *pattern, ...) {
    size_t start = w->text.len;
    va_list args;
    va_start(args, pattern);
    put_arguments(&w->text, pattern, args);
    va_end(args);
    text_char(&w->text, '\0');
    size_t size = w->text.len - start;
    w->text.len = start;
    return memcpy(arena_alloc_raw(w->worker->scratch, size, 1), w->text.at + start, size);
}

void list_add(Text *list, const char *item) {
    if (list->len) text_append(list, STR(", "));
    text_puts(list, item);
}

const char *list_finish(Writer *w, Text *list) { return text_finish(list, w->worker->scratch).at; }

const char *at_level(Writer *w, CExpr expr, Level level) {
    return expr.level > level ? format(w, "(%s)", expr.text) : expr.text;
}

// C compilers suspect `!a == b`.
static const char *side(Writer *w, CExpr expr) {
    return at_level(w, expr, expr.text[0] == '!' ? LEVEL_POSTFIX : LEVEL_UNARY);
}

CExpr expr_binary(Writer *w, CExpr left, const char *symbol, CExpr right) {
    return (CExpr){.text = format(w, "%s %s %s", side(w, left), symbol, side(w, right)), .level = LEVEL_BINARY};
}

CExpr expr_comparison(Writer *w, CExpr left, const char *symbol, CExpr right) {
    left = postfix(side(w, left));
    CExpr result = expr_binary(w, left, symbol, right);
    result.operator_at = (uint32_t)strlen(left.text) + 1;
    return result;
}

CExpr expr_not(Writer *w, CExpr condition) {
    if (!condition.operator_at) return unary(format(w, "!%s", at_level(w, condition, LEVEL_UNARY)));
    const char *symbol = condition.text + condition.operator_at;
    bool or_equal = symbol[1] == '=';
    const char *opposite = symbol[0] == '='   ? "!="
                           : symbol[0] == '!' ? "=="
                           : symbol[0] == '<' ? (or_equal ? ">" : ">=")
                                              : (or_equal ? "<" : "<=");
    Str left = str_copy(w->worker->scratch, (Str){condition.text, condition.operator_at});
    condition.text = format(w, "%s%s%s", left.at, opposite, symbol + 1 + or_equal);
    return condition;
}

CExpr expr_cast(Writer *w, const char *type, CExpr value) {
    return unary(format(w, "(%s)%s", type, at_level(w, value, LEVEL_UNARY)));
}

CExpr expr_unconst(Writer *w, const char *type, CExpr pointer) {
    return postfix(format(w, "NV_UNCONST(%s, %s)", type, pointer.text));
}

CExpr expr_member(Writer *w, CExpr whole, const char *member) {
    CExpr result = postfix(whole.pointer ? format(w, "%s->%s", whole.pointer, member)
                                         : format(w, "%s.%s", at_level(w, whole, LEVEL_POSTFIX), member));
    result.flags = whole.flags & EXPR_READ_ONLY;
    return result;
}

CExpr expr_deref(Writer *w, CExpr pointer) {
    if (pointer.level == LEVEL_UNARY && pointer.text[0] == '&') return postfix(pointer.text + 1);
    CExpr result = unary(format(w, "*%s", at_level(w, pointer, LEVEL_UNARY)));
    result.pointer = at_level(w, pointer, LEVEL_POSTFIX);
    return result;
}

CExpr expr_compound(Writer *w, const char *type, const char *braces) {
    return (CExpr){.text = format(w, "(%s)%s", type, braces), .flags = EXPR_COMPOUND};
}

const char *as_initialiser(Writer *w, CExpr value) {
    if (!(value.flags & EXPR_COMPOUND)) return value.text;
    return value.text[0] == '(' ? strchr(value.text, ')') + 1 : format(w, "NV_TEXT%s", value.text + strlen("NV_STR"));
}

// The preprocessor splits at the commas of a compound literal.
const char *macro_argument(Writer *w, CExpr value) {
    return strchr(value.text, '{') ? format(w, "(%s)", value.text) : value.text;
}

const char *declarator(Writer *w, const char *type, const char *name) {
    return format(w, type[strlen(type) - 1] == '*' ? "%s%s" : "%s %s", type, name);
}
