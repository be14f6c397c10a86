// Applies the fixes that diagnostics offer.
#ifndef NOVAC_TOOLS_FIX_H
#define NOVAC_TOOLS_FIX_H
#include "base/text.h"
#include "diag/diag.h"

// Appends the text of `source` with each certain fix applied: one that is its diagnostic's only fix, is no guess, and
// lies within this file. Of two that touch, the later waits for another round. `diags` are sorted. Gives their number.
uint32_t fixes_apply(const SourceFile *source, const Diags *diags, Text *out);

#endif
