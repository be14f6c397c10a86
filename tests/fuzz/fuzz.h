// What the libFuzzer targets share. `make fuzz` builds and runs them.
#ifndef NOVAC_FUZZ_H
#define NOVAC_FUZZ_H
#include "diag/render.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

// Every diagnostic must also survive being shown.
static inline void render_all(const Sources *sources, Diags *diags) {
    Text text = {0};
    diags_sort(diags);
    diags_render(&text, sources, diags, (RenderOptions){.limit = 20});
    diags_render_json(&text, sources, diags);
    text_free(&text);
}

#endif
