// Any bytes are read as the manifest of a package and of a dependency, in the working directory.
#include "build/package/manifest.h"
#include "base/file.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Arena arena = {0};
    Sources sources = {0};
    Diags diags = {0};
    if (file_create(MANIFEST_NAME, (Str){(const char *)bytes, size}) != 0) abort();
    manifest_read((ManifestContext){&arena, &sources, &diags}, ".", size % 2, SPAN_NONE);
    render_all(&sources, &diags);
    sources_free(&sources);
    diags_free(&diags);
    arena_free(&arena);
    return 0;
}
