// Diagnostics as JSON, for editors and scripts.
#include "diag/render.h"

// Starts the element of an array, or the first member of an object in one.
static void write_element(Text *out, uint32_t index, const char *opening) {
    if (index) text_puts(out, ", ");
    text_puts(out, opening);
}

static void write_string(Text *out, const char *string) { text_json_string(out, str_from(string)); }

static void write_span(Text *out, const Sources *sources, Span span) {
    Location start = sources_locate(sources, span.start), end = sources_locate(sources, span.end);
    if (!start.file) {
        text_puts(out, "\"file\": null, \"start\": null, \"end\": null");
        return;
    }
    text_puts(out, "\"file\": ");
    write_string(out, start.file->path);
    text_printf(out, ", \"start\": {\"line\": %u, \"column\": %u}, \"end\": {\"line\": %u, \"column\": %u}", start.line,
                start.column, end.line, end.column);
}

static void write_label(Text *out, const Sources *sources, uint32_t index, DiagLabel label) {
    write_element(out, index, "{\"message\": ");
    write_string(out, label.message);
    text_puts(out, ", ");
    write_span(out, sources, label.span);
    text_char(out, '}');
}

static void write_fix(Text *out, const Sources *sources, uint32_t index, const DiagFix *fix) {
    write_element(out, index, "{\"message\": ");
    write_string(out, fix->message);
    text_puts(out, ", \"edits\": [");
    for (uint32_t i = 0; i < fix->edits.len; i++) {
        write_element(out, i, "{");
        write_span(out, sources, fix->edits.at[i].span);
        text_puts(out, ", \"text\": ");
        write_string(out, fix->edits.at[i].text);
        text_char(out, '}');
    }
    text_puts(out, "]}");
}

static void write_diag(Text *out, const Sources *sources, const Diag *diag) {
    text_printf(out, "{\"code\": \"%s\", \"severity\": \"%s\", \"message\": ", diag_code(diag->kind),
                diag_severity(diag->kind) == SEVERITY_ERROR ? "error" : "warning");
    write_string(out, diag->message);
    text_puts(out, ", ");
    write_span(out, sources, diag->span);
    text_puts(out, ", \"labels\": [");
    uint32_t labels = 0;
    if (diag->primary) write_label(out, sources, labels++, (DiagLabel){diag->span, diag->primary});
    for (uint32_t i = 0; i < diag->labels.len; i++) write_label(out, sources, labels++, diag->labels.at[i]);
    text_puts(out, "], \"notes\": [");
    for (uint32_t i = 0; i < diag->notes.len; i++) {
        write_element(out, i, "");
        write_string(out, diag->notes.at[i]);
    }
    text_puts(out, "], \"fixes\": [");
    for (uint32_t i = 0; i < diag->fixes.len; i++) write_fix(out, sources, i, &diag->fixes.at[i]);
    text_puts(out, "]}");
}

void diags_render_json(Text *out, const Sources *sources, const Diags *diags) {
    text_puts(out, "{\"diagnostics\": [");
    for (uint32_t i = 0; i < diags->list.len; i++) {
        write_element(out, i, "");
        write_diag(out, sources, diags->list.at[i]);
    }
    text_puts(out, "]}\n");
}
