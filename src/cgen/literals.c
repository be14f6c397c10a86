// Numbers, strings and positions as C spells them.
#include "cgen/generator.h"

#include <math.h>
#include <stdio.h>

static CExpr number(const char *text) {
    return (CExpr){.text = text, .level = text[0] == '-' ? LEVEL_UNARY : LEVEL_POSTFIX, .flags = EXPR_LITERAL};
}

static const char *decimal(Writer *w, uint64_t value) {
    return value <= UINT32_MAX ? format(w, "%u", (unsigned)value)
                               : arena_printf(w->worker->scratch, "%llu", (unsigned long long)value);
}

CExpr literal_size(Writer *w, uint64_t size) {
    return number(size <= INT32_MAX ? decimal(w, size) : format(w, "%su", decimal(w, size)));
}

CExpr literal_integer(Writer *w, const Type *type, uint64_t bits) {
    if (type->kind == TYPE_BOOL) return postfix(bits ? "true" : "false");
    if (type->kind == TYPE_C_CHAR) return expr_cast(w, "char", literal_size(w, bits & 0xff));
    if (!type_is_signed(type)) return literal_size(w, bits);
    if ((int64_t)bits >= 0) return number(decimal(w, bits));
    // The magnitude of the least value does not fit its type.
    if ((int64_t)bits == INT64_MIN || (int64_t)bits == INT32_MIN)
        return number(format(w, "(-%s - 1)", decimal(w, ~bits)));
    return number(format(w, "-%s", decimal(w, 0 - bits)));
}

// Whole numbers and short binary fractions are exact in decimal; the rest are hexadecimal, which no compiler rounds.
CExpr literal_float(Writer *w, const Type *type, double value) {
    const char *name = type_use(w, type), *suffix = type->kind == TYPE_F32 ? "f" : "";
    if (!isfinite(value))
        return unary(format(w, "(%s)%s%s", name, signbit(value) ? "-" : "", isnan(value) ? "NV_NAN" : "NV_INFINITY"));
    char digits[48];
    bool is_short = fabs(value) < 1e15 && value * 64 == floor(value * 64);
    size_t length = (size_t)snprintf(digits, sizeof digits, is_short ? "%.6f" : "%a", value);
    while (is_short && digits[length - 1] == '0' && digits[length - 2] != '.') digits[--length] = '\0';
    CExpr result = number(format(w, "%s%s", digits, suffix));
    result.flags = 0;
    return result;
}

CExpr literal_tag(Writer *w, const Type *type, uint32_t variant) {
    const Variant *chosen = &type->decl->adt.variants.at[variant];
    CExpr tag = literal_integer(w, type->decl->adt.tag, (uint64_t)chosen->value);
    tag.text = format(w, "%s /* %s */", tag.text, chosen->name->text);
    return tag;
}

const char *literal_string(Writer *w, Str text) {
    Text out = {0};
    text_char(&out, '"');
    for (size_t i = 0; i < text.len; i++) {
        unsigned char c = (unsigned char)text.at[i];
        bool ends_trigraph_start = c == '?' && i > 0 && text.at[i - 1] == '?';
        if (c == '\n' || c == '\t') {
            text_puts(&out, c == '\n' ? "\\n" : "\\t");
        } else if (c < ' ' || c > '~') {
            char escape[] = {'\\', (char)('0' + (c >> 6)), (char)('0' + (c >> 3 & 7)), (char)('0' + (c & 7))};
            text_append(&out, (Str){escape, sizeof escape});
        } else {
            if (c == '"' || c == '\\' || ends_trigraph_start) text_char(&out, '\\');
            text_char(&out, (char)c);
        }
    }
    text_char(&out, '"');
    return list_finish(w, &out);
}

const char *literal_site(Writer *w, uint32_t position) {
    Location at = sources_locate(w->worker->program->sources, position);
    if (!at.file) return "\"\", 0";
    worker_note_source(w->worker, at.file);
    const char *file = use(w, ENTITY_PATH, at.file)->name;
    if (at.column >= 1000 || at.line >= INT32_MAX / 1000)
        return format(w, "%s, NV_FAR(%u, %u)", file, at.line, at.column);
    return format(w, "%s, %u", file, at.line * 1000 + at.column);
}
