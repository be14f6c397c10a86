// The manual's entry for each diagnostic code. The pages under docs/diagnostics/ are built into novac.
#ifndef NOVAC_TOOLS_EXPLAIN_H
#define NOVAC_TOOLS_EXPLAIN_H
#include "base/text.h"
#include "diag/codes.h"

// The entry as Markdown, from its heading; empty if it has none.
Str explanation_of(DiagKind kind);
// The same for a terminal, with the examples indented.
void explanation_render(Text *out, DiagKind kind);
// A line for each code.
void explanation_list(Text *out);

#endif
