// The formatter: source text in, the same tokens and comments out, in the one style that docs/tools.md describes.
#ifndef NOVAC_TOOLS_FORMAT_FORMAT_H
#define NOVAC_TOOLS_FORMAT_FORMAT_H
#include "base/symbol.h"
#include "base/text.h"
#include "diag/diag.h"

typedef enum {
    FORMAT_UNCHANGED,
    FORMAT_CHANGED,
    FORMAT_SYNTAX_ERROR, // reported in `diags`
    FORMAT_REFUSED,      // the result would not read the same, so the file must be left alone
} FormatResult;

// `out` starts empty, and holds the text after the first two results. `arena` is only scratch. Runs the parser, and
// so belongs inside parallel_for.
FormatResult format_source(Arena *arena, Symbols *symbols, Diags *diags, const SourceFile *source, Text *out);

#endif
