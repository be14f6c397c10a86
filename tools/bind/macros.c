// Macros that are constants. The header is parsed again with variables that they initialise, which clang evaluates.
#include "bind.h"

#include <math.h>

typedef struct {
    const char *name;
    CXCursor value, address; // the variables; `address` holds a pointer as an integer
} Macro;

typedef struct {
    Binder *binder;
    VEC(Macro) macros;
} Macros;

// A macro with a brace or an open parenthesis would derail the parse of those after it.
static bool may_be_expression(Binder *b, const CXToken *tokens, unsigned count) {
    int depth = 0;
    for (unsigned i = 1; i < count && depth >= 0; i++) {
        if (clang_getTokenKind(tokens[i]) != CXToken_Punctuation) continue;
        char mark = take_string(b, clang_getTokenSpelling(b->unit, tokens[i]))[0];
        if (mark == '{' || mark == '}' || mark == ';' || mark == '#') return false;
        depth += (mark == '(' || mark == '[') - (mark == ')' || mark == ']');
    }
    return depth == 0;
}

// The names of `a.b.c`; none for anything else.
static StringVec member_path(Binder *b, const CXToken *tokens, unsigned count) {
    StringVec path = {0};
    for (unsigned i = 1; i < count; i++) {
        const char *word = take_string(b, clang_getTokenSpelling(b->unit, tokens[i]));
        if (i % 2 ? clang_getTokenKind(tokens[i]) != CXToken_Identifier : strcmp(word, ".") != 0) return (StringVec){0};
        if (i % 2) VEC_PUSH(&b->arena, &path, word);
    }
    return path;
}

static enum CXChildVisitResult note_macro(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    Macros *all = data;
    Binder *b = all->binder;
    if (cursor.kind != CXCursor_MacroDefinition || !is_own(b, cursor)) return CXChildVisit_Continue;
    const char *name = cursor_name(b, cursor);
    CXToken *tokens;
    unsigned count;
    clang_tokenize(b->unit, clang_getCursorExtent(cursor), &tokens, &count);
    if (count > 1 && claim_name(b, nova_identifier(b, name))) {
        StringVec path = member_path(b, tokens, count);
        if (path.len > 1)
            VEC_PUSH(&b->arena, &b->shortcuts, (Shortcut){name, path, false});
        else if (clang_Cursor_isMacroFunctionLike(cursor))
            skip(b, name, "a macro with parameters, whose types only you know; declare it as a `@declared fn`");
        else if (may_be_expression(b, tokens, count))
            VEC_PUSH(&b->arena, &all->macros, (Macro){name, clang_getNullCursor(), clang_getNullCursor()});
        else
            skip(b, name, "a macro that is not an expression");
    }
    clang_disposeTokens(b->unit, tokens, count);
    return CXChildVisit_Continue;
}

static enum CXChildVisitResult note_probe(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    Macros *all = data;
    if (cursor.kind != CXCursor_VarDecl || clang_isInvalidDeclaration(cursor)) return CXChildVisit_Continue;
    Str name = str_from(cursor_name(all->binder, cursor)), prefix = STR("novac_probe_");
    if (!str_starts_with(name, prefix)) return CXChildVisit_Continue;
    unsigned long index = strtoul(name.at + prefix.len + 1, NULL, 10);
    if (index < all->macros.len)
        *(name.at[prefix.len] == 'v' ? &all->macros.at[index].value : &all->macros.at[index].address) = cursor;
    return CXChildVisit_Continue;
}

static bool write_text(Binder *b, const char *name, const char *text) {
    Str bytes = str_from(text);
    if (utf8_valid_prefix(bytes) < bytes.len) return false;
    text_printf(&b->constants, "const %s: *CChar = c\"", name);
    for (; *text; text++) {
        if (*text == '"' || *text == '\\') text_char(&b->constants, '\\');
        text_printf(&b->constants, (unsigned char)*text < ' ' ? "\\u{%x}" : "%c", (unsigned char)*text);
    }
    text_puts(&b->constants, "\";\n");
    return true;
}

static bool write_float(Binder *b, const char *name, const char *type, double value) {
    if (!isfinite(value)) return false;
    const char *digits = NULL;
    for (int precision = 15; !digits || strtod(digits, NULL) != value; precision++)
        digits = arena_printf(&b->arena, "%.*g", precision, value);
    text_printf(&b->constants, "const %s: %s = %s%s;\n", name, type, digits, strpbrk(digits, ".e") ? "" : ".0");
    return true;
}

static bool write_address(Binder *b, const char *name, const char *type, CXCursor address) {
    CXEvalResult result = clang_Cursor_isNull(address) ? NULL : clang_Cursor_Evaluate(address);
    bool is_number = result && clang_EvalResult_getKind(result) == CXEval_Int;
    if (is_number)
        text_printf(&b->constants, "const %s: %s = %lluusize as %s;\n", name, type,
                    clang_EvalResult_getAsUnsigned(result), type);
    if (result) clang_EvalResult_dispose(result);
    return is_number;
}

static bool write_macro(Binder *b, const Macro *macro) {
    if (clang_Cursor_isNull(macro->value)) return false;
    const char *name = nova_identifier(b, macro->name);
    CXType c_type = clang_getCanonicalType(clang_getCursorType(macro->value));
    const char *type = nova_type(b, c_type, USE_PASSED).text;
    if (!type) return false;
    CXEvalResult result = clang_Cursor_Evaluate(macro->value);
    CXEvalResultKind kind = result ? clang_EvalResult_getKind(result) : CXEval_UnExposed;
    bool is_written = true;
    if (kind == CXEval_Int && c_type.kind == CXType_Bool)
        text_printf(&b->constants, "const %s: bool = %s;\n", name,
                    clang_EvalResult_getAsInt(result) ? "true" : "false");
    else if (kind == CXEval_Int)
        write_integer(b, name, type, type[0] == 'u',
                      clang_EvalResult_getAsLongLong(result) & (strcmp(type, "u8") == 0 ? 0xff : -1));
    else if (kind == CXEval_Float)
        is_written = write_float(b, name, type, clang_EvalResult_getAsDouble(result));
    else if (kind == CXEval_StrLiteral && strstr(type, "CChar"))
        is_written = write_text(b, name, clang_EvalResult_getAsStr(result));
    else
        is_written = c_type.kind == CXType_Pointer && write_address(b, name, type, macro->address);
    if (result) clang_EvalResult_dispose(result);
    return is_written;
}

void bind_macros(Binder *b) {
    Macros all = {.binder = b};
    clang_visitChildren(clang_getTranslationUnitCursor(b->unit), note_macro, &all);
    Text probes = {0};
    for (uint32_t i = 0; i < all.macros.len; i++)
        text_printf(
            &probes,
            "static __auto_type novac_probe_v%u = %s;\nstatic __auto_type novac_probe_a%u = (__SIZE_TYPE__)(%s);\n", i,
            all.macros.at[i].name, i, all.macros.at[i].name);
    CXTranslationUnit probed = parse_header(b, text_cstr(&probes));
    text_free(&probes);
    if (probed) clang_visitChildren(clang_getTranslationUnitCursor(probed), note_probe, &all);
    for (uint32_t i = 0; i < all.macros.len; i++)
        if (!write_macro(b, &all.macros.at[i]))
            skip(b, all.macros.at[i].name, "a macro that is not a constant number, string or address");
    bind_records(b); // while the cursors of `probed` are valid
    for (uint32_t i = 0; i < b->shortcuts.len; i++)
        if (!b->shortcuts.at[i].is_bound)
            skip(b, b->shortcuts.at[i].name, "a macro for a member of no struct that is bound");
    if (probed) clang_disposeTranslationUnit(probed);
}
