// usage: novac-bind OUTPUT HEADER... -- [C_FLAG...]    An OUTPUT of `-` is standard output. `novac bind` runs this.
#include "base/file.h"
#include "base/thread.h"
#include "bind.h"
#include "tools/format/format.h"

#include <errno.h>
#include <stdio.h>

static const char *for_each_header(Binder *b, const char *before, const char *after) {
    Text text = {0};
    for (uint32_t i = 0; i < b->headers.len; i++) text_printf(&text, "%s%s%s", before, b->headers.at[i], after);
    return text_finish(&text, &b->arena).at;
}

CXTranslationUnit parse_header(Binder *b, const char *more) {
    const char *source = arena_printf(&b->arena, "%s%s", for_each_header(b, "#include \"", "\"\n"), more);
    struct CXUnsavedFile file = {"novac-bind.c", source, strlen(source)};
    return clang_parseTranslationUnit(b->index, file.Filename, b->flags.at, (int)b->flags.len, &file, 1,
                                      CXTranslationUnit_DetailedPreprocessingRecord |
                                          CXTranslationUnit_SkipFunctionBodies);
}

static bool report_errors(Binder *b) {
    bool has_errors = false;
    for (unsigned i = 0; i < clang_getNumDiagnostics(b->unit); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(b->unit, i);
        bool is_ours = clang_Location_isFromMainFile(clang_getDiagnosticLocation(diagnostic));
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error) {
            has_errors = true;
            fprintf(
                stderr, "%s\n",
                take_string(b, clang_formatDiagnostic(diagnostic, is_ours ? 0 : CXDiagnostic_DisplaySourceLocation)));
        }
        clang_disposeDiagnostic(diagnostic);
    }
    return has_errors;
}

static Str assemble(Binder *b) {
    Text out = {0};
    text_printf(&out, "// Written by `novac bind%s`.\n", for_each_header(b, " ", ""));
    if (b->skipped.len) text_printf(&out, "//\n// Left out:\n%s", text_cstr(&b->skipped));
    text_printf(&out, "\n%sextern \"C\" {\n%s%s%s}\n", for_each_header(b, "@header(\"", "\")\n"),
                text_cstr(&b->structs), b->structs.len && b->functions.len ? "\n" : "", text_cstr(&b->functions));
    if (b->constants.len) text_printf(&out, "\n%s", text_cstr(&b->constants));
    return text_finish(&out, &b->arena);
}

typedef struct {
    Arena *arena;
    Str text;
} Draft;

// So that `novac fmt --check` passes in a package that holds the bindings.
static void format_task(void *context, uint32_t thread, uint32_t index) {
    (void)thread, (void)index;
    Draft *draft = context;
    Symbols symbols;
    Sources sources = {0};
    Diags diags = {0};
    Text out = {0};
    symbols_init(&symbols);
    const SourceFile *source = sources_add(&sources, "bindings", draft->text);
    if (source && format_source(draft->arena, &symbols, &diags, source, &out) == FORMAT_CHANGED)
        draft->text = str_copy(draft->arena, text_str(&out));
    text_free(&out);
    diags_free(&diags);
    sources_free(&sources);
    symbols_free(&symbols);
}

static int write_bindings(Binder *b, const char *output) {
    find_own_files(b);
    bind_declarations(b);
    bind_macros(b);
    Draft draft = {&b->arena, assemble(b)};
    parallel_for(1, 1, format_task, &draft);
    Str text = draft.text;
    int error = 0;
    if (strcmp(output, "-") != 0)
        error = file_write(output, text);
    else if (fwrite(text.at, 1, text.len, stdout) < text.len || fflush(stdout) != 0)
        error = errno;
    if (error) fprintf(stderr, "novac: error: cannot write `%s`: %s\n", output, strerror(error));
    return error != 0;
}

int main(int argc, char **argv) {
    int dashes = 2;
    while (dashes < argc && strcmp(argv[dashes], "--") != 0 && !strpbrk(argv[dashes], "\"\\\r\n")) dashes++;
    if (dashes >= argc || strcmp(argv[dashes], "--") != 0) {
        fputs(dashes >= argc ? "usage: novac bind HEADER...\n" : "novac: error: `#include` cannot name that header\n",
              stderr);
        return 2;
    }
    Binder b = {.index = clang_createIndex(0, 0)};
    for (int i = 2; i < dashes; i++) VEC_PUSH(&b.arena, &b.headers, argv[i]);
    STRINGS_ADD(&b.arena, &b.flags, "-ferror-limit=0", "-w");
    for (int i = dashes + 1; i < argc; i++) VEC_PUSH(&b.arena, &b.flags, argv[i]);
    b.is_kernel = strings_contain(b.flags, "-D__KERNEL__");
    b.unit = parse_header(&b, "");
    int status = 1;
    if (!b.unit || report_errors(&b))
        fprintf(stderr, "novac: error: cannot read%s as C; -I and --cflag pass the flags that are needed\n",
                for_each_header(&b, " `", "`"));
    else
        status = write_bindings(&b, argv[1]);
    if (b.unit) clang_disposeTranslationUnit(b.unit);
    clang_disposeIndex(b.index);
    Text *texts[] = {&b.structs, &b.functions, &b.constants, &b.skipped};
    for (size_t i = 0; i < COUNT_OF(texts); i++) text_free(texts[i]);
    arena_free(&b.arena);
    return status;
}
