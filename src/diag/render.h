// Diagnostics as text, for people and for programs. Sort them first.
#ifndef NOVAC_DIAG_RENDER_H
#define NOVAC_DIAG_RENDER_H
#include "base/text.h"
#include "diag/diag.h"

#define DIAG_DEFAULT_LIMIT 200

typedef struct {
    bool colour;
    uint32_t limit; // the most errors, and the most warnings, to show; 0 for all
} RenderOptions;

// `FILE:LINE:COLUMN: error[N0250]: message`, then the labelled source, the notes and the fixes.
void diag_render(Text *out, const Sources *sources, const Diag *diag, bool colour);
// Each diagnostic in turn, then a line that counts any that were left out.
void diags_render(Text *out, const Sources *sources, const Diags *diags, RenderOptions options);
// One JSON object with all of them, and a newline.
void diags_render_json(Text *out, const Sources *sources, const Diags *diags);

#endif
