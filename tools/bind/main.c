// usage: novac-bind OUTPUT HEADER [C_FLAG...]      An OUTPUT of `-` is standard output. `novac bind` runs this.
#include "base/file.h"
#include "bind.h"

#include <errno.h>
#include <stdio.h>

CXTranslationUnit parse_header(Binder *b, const char *more) {
    const char *source = arena_printf(&b->arena, "#include \"%s\"\n%s", b->header, more);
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

static enum CXChildVisitResult find_header(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    if (cursor.kind != CXCursor_InclusionDirective || !clang_Location_isFromMainFile(clang_getCursorLocation(cursor)))
        return CXChildVisit_Continue;
    ((Binder *)data)->file = clang_getIncludedFile(cursor);
    return CXChildVisit_Break;
}

static Str assemble(Binder *b) {
    Text out = {0};
    text_printf(&out, "// Written by `novac bind` from %s.\n", b->header);
    if (b->skipped.len) text_printf(&out, "//\n// Left out:\n%s", text_cstr(&b->skipped));
    text_printf(&out, "\n@header(\"%s\")\nextern \"C\" {\n%s%s%s}\n", b->header, text_cstr(&b->structs),
                b->structs.len && b->functions.len ? "\n" : "", text_cstr(&b->functions));
    if (b->constants.len) text_printf(&out, "\n%s", text_cstr(&b->constants));
    return text_finish(&out, &b->arena);
}

static int write_bindings(Binder *b, const char *output) {
    clang_visitChildren(clang_getTranslationUnitCursor(b->unit), find_header, b);
    bind_declarations(b);
    bind_macros(b);
    Str text = assemble(b);
    int error = 0;
    if (strcmp(output, "-") != 0)
        error = file_write(output, text);
    else if (fwrite(text.at, 1, text.len, stdout) < text.len || fflush(stdout) != 0)
        error = errno;
    if (error) fprintf(stderr, "novac: error: cannot write `%s`: %s\n", output, strerror(error));
    return error != 0;
}

int main(int argc, char **argv) {
    if (argc < 3 || strpbrk(argv[2], "\"\\\r\n")) {
        fputs(argc < 3 ? "usage: novac bind HEADER\n" : "novac: error: `#include` cannot name that header\n", stderr);
        return 2;
    }
    Binder b = {.header = argv[2], .index = clang_createIndex(0, 0)};
    STRINGS_ADD(&b.arena, &b.flags, "-ferror-limit=0", "-w");
    for (int i = 3; i < argc; i++) VEC_PUSH(&b.arena, &b.flags, argv[i]);
    b.is_kernel = strings_contain(b.flags, "-D__KERNEL__");
    b.unit = parse_header(&b, "");
    int status = 1;
    if (!b.unit || report_errors(&b))
        fprintf(stderr, "novac: error: cannot read `%s` as C; -I and --cflag pass the flags that it needs\n", b.header);
    else
        status = write_bindings(&b, argv[1]);
    if (b.unit) clang_disposeTranslationUnit(b.unit);
    clang_disposeIndex(b.index);
    Text *texts[] = {&b.structs, &b.functions, &b.constants, &b.skipped};
    for (size_t i = 0; i < COUNT_OF(texts); i++) text_free(texts[i]);
    arena_free(&b.arena);
    return status;
}
