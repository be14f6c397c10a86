// The parser: source text to a syntax tree, in two steps.
//
// Reading a file's declarations skips every body, and each body is parsed when it is needed. Any input gives a tree.
// Both steps write only to `arena`, `symbols` and `diags`, so any number may run at once. They recurse to the
// nesting limit, and so belong inside parallel_for.
#ifndef NOVAC_SYNTAX_PARSER_H
#define NOVAC_SYNTAX_PARSER_H
#include "diag/diag.h"
#include "syntax/ast.h"

// Also checks that the file is UTF-8 and within SOURCE_SIZE_LIMIT.
AstFile *parse_file(Arena *arena, Symbols *symbols, Diags *diags, const SourceFile *source);

typedef struct {
    AstExpr *expr;   // a BLOCK without a tail, or the expression after `=>`
    bool has_errors; // then parts are missing, and checking it would only report the same mistakes again
} ParsedBody;

// Parses a body of `source` whose kind is not AST_BODY_NONE. Each call reports the body's errors afresh.
ParsedBody parse_body(Arena *arena, Symbols *symbols, Diags *diags, const SourceFile *source, AstBody body);

#endif
