#include "tools/explain.h"
#include "build/embedded.h"

#include <stdio.h>

Str explanation_of(DiagKind kind) {
    char heading[16];
    snprintf(heading, sizeof heading, "\n## %s:", diag_code(kind));
    for (const EmbeddedFile *file = embedded_files; file < embedded_files + embedded_file_count; file++) {
        if (!str_starts_with(str_from(file->path), STR("docs/diagnostics/"))) continue;
        Str page = {file->text, file->size};
        size_t start = str_find(page, str_from(heading));
        if (start == page.len) continue;
        Str rest = str_slice(page, start + 1, page.len);
        return str_slice(rest, 0, str_find(rest, STR("\n## ")));
    }
    return STR("");
}

void explanation_render(Text *out, DiagKind kind) {
    bool is_code = false;
    for (Str rest = explanation_of(kind); rest.len;) {
        Str line = str_split(&rest, '\n');
        if (str_starts_with(line, STR("```"))) {
            is_code = !is_code;
            continue;
        }
        if (!is_code && str_starts_with(line, STR("## "))) line = str_slice(line, 3, line.len);
        text_printf(out, "%s%.*s\n", is_code && line.len ? "    " : "", STR_ARG(line));
    }
}

void explanation_list(Text *out) {
#define AS_LINE(name, code, severity, headline) code "  " headline "\n",
    static const char *const lines[] = {DIAGNOSTICS(AS_LINE)};
    for (size_t i = 0; i < COUNT_OF(lines); i++) text_puts(out, lines[i]);
}
