// Any bytes are checked as a hosted program, with the NIR verifier on.
#include "build/library.h"
#include "compile/compile.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Compilation *compilation = compilation_create(&(Options){.target = {"x86_64", "linux", 64}, .lint = true}, 1);
    library_load(compilation);
    compilation_add_file(compilation, compilation_add_package(compilation, "input"), "input.nova",
                         str_copy(&compilation->arena, (Str){(const char *)bytes, size}));
    compilation_check(compilation);
    render_all(&compilation->sources, &compilation->diags);
    compilation_free(compilation);
    return 0;
}
