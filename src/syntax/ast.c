// Questions about the syntax tree.
#include "syntax/ast.h"

const char *ast_binary_op_spelling(AstBinaryOp op) {
#define AS_SPELLING(name, spelling) [AST_OP_##name] = (spelling),
    static const char *const spellings[] = {AST_BINARY_OPS(AS_SPELLING)};
    return spellings[op];
}

const AstAttribute *ast_find_attribute(AstAttributes attributes, const char *name) {
    for (uint32_t i = 0; i < attributes.len; i++)
        if (symbol_is(attributes.at[i].name.symbol, name)) return &attributes.at[i];
    return NULL;
}

bool ast_doc_next_line(Str *rest, Str *line) {
    while (rest->len) {
        size_t length = 0;
        while (length < rest->len && rest->at[length] != '\n' && rest->at[length] != '\r') length++;
        Str text = str_trim((Str){rest->at, length});
        *rest = str_slice(*rest, length + (length < rest->len), rest->len);
        if (!str_starts_with(text, STR("///")) || str_starts_with(text, STR("////"))) continue;
        *line = str_slice(text, str_starts_with(text, STR("/// ")) ? 4 : 3, text.len);
        return true;
    }
    return false;
}

bool ast_has_safety_line(const SourceFile *source, const AstItem *item) {
    if (item->doc.start == 0) return false;
    Str rest = source_text(source, item->doc), line;
    while (ast_doc_next_line(&rest, &line))
        if (str_starts_with(str_trim(line), STR("Safety:"))) return true;
    return false;
}
