// Diagnostics for a terminal:
//
//     a.nova:4:9: error[N0250]: `x` is used after a move
//       |
//     3 |     let y = x;
//       |             - moved here
//     4 |     use(x);
//       |         ^ used here
//       = help: move a copy instead
//     3 |     let y = x.clone();
#include "diag/render.h"

// A line of more than WINDOW bytes is shown from LEAD_IN bytes before the label.
enum { WINDOW = 160, LEAD_IN = 60, TAB_WIDTH = 4, LONGEST_MESSAGE = 2000 };

#define STYLE_ERROR "\033[1;31m"
#define STYLE_WARNING "\033[1;33m"
#define STYLE_FRAME "\033[1;34m"
#define STYLE_FIX "\033[32m"
#define STYLE_BOLD "\033[1m"
#define STYLE_PLAIN "\033[0m"

typedef struct {
    Text *out;
    const Sources *sources;
    bool colour;
    const char *severity_style;
    int gutter;    // the width of a line number
    Location last; // of the source that was shown last
    Span window;   // the part of that line that was shown
} Renderer;

typedef struct {
    Span span;
    const char *message; // may be NULL
    bool is_primary;
    bool is_elsewhere; // in another file than the primary mark
    uint32_t order;
} Mark;

static void set_style(Renderer *r, const char *style) {
    if (r->colour) text_puts(r->out, style);
}

static size_t character_width(uint32_t c) {
    static const struct {
        uint32_t first, last, width;
    } ranges[] = {
        {0x300, 0x36f, 0},   {0x1100, 0x115f, 2}, {0x200b, 0x200d, 0}, {0x2e80, 0xa4cf, 2},   {0xac00, 0xd7a3, 2},
        {0xf900, 0xfaff, 2}, {0xfe00, 0xfe0f, 0}, {0xff00, 0xff60, 2}, {0x1f300, 0x1faff, 2}, {0x20000, 0x3fffd, 2},
    };
    for (size_t i = 0; i < COUNT_OF(ranges) && c >= ranges[i].first; i++)
        if (c <= ranges[i].last) return ranges[i].width;
    return 1;
}

// Control characters, and those that reverse the direction of text, could make a terminal show something else.
static bool is_printable(uint32_t c) {
    return c >= ' ' && !(c >= 0x7f && c < 0xa0) && !(c >= 0x202a && c <= 0x202e) && !(c >= 0x2066 && c <= 0x2069);
}

// Writes text that came from the user, unless `out` is NULL, and returns its width in columns.
static size_t write_visible(Text *out, Str text) {
    size_t width = 0;
    while (text.len) {
        uint32_t c = 0;
        size_t length = utf8_decode(text, &c);
        Str shown = c == '\t'         ? (Str){"        ", TAB_WIDTH}
                    : is_printable(c) ? (Str){text.at, length}
                                      : STR("\xef\xbf\xbd");
        if (out) text_append(out, shown);
        width += c == '\t' ? TAB_WIDTH : character_width(c);
        text = str_slice(text, length ? length : 1, text.len);
    }
    return width;
}

// Further lines of a message are indented by `indent`.
static void write_message(Renderer *r, const char *message, size_t indent) {
    for (Str rest = str_from(message); rest.len;) {
        Str line = str_split(&rest, '\n');
        write_visible(r->out, (Str){line.at, line.len < LONGEST_MESSAGE ? line.len : LONGEST_MESSAGE});
        if (line.len > LONGEST_MESSAGE) text_puts(r->out, "...");
        if (rest.len) text_printf(r->out, "\n%*s", (int)indent, "");
    }
}

static void end_line(Renderer *r) {
    set_style(r, STYLE_PLAIN);
    text_char(r->out, '\n');
}

// Starts a row with a line number, or none for 0, and a piece of the frame.
static void write_gutter(Renderer *r, uint32_t line, const char *frame) {
    set_style(r, STYLE_FRAME);
    text_printf(r->out, "%*.0u%s", r->gutter, line, frame);
    set_style(r, STYLE_PLAIN);
}

static void write_location(Renderer *r, Location at) {
    write_visible(r->out, str_from(at.file->path));
    text_printf(r->out, ":%u:%u", at.line, at.column);
}

static uint32_t character_start(const SourceFile *file, uint32_t position, uint32_t floor) {
    for (int i = 0; i < 3 && position > floor && (file->text.at[position - file->base] & 0xc0) == 0x80; i++) position--;
    return position;
}

static Span window_around(const SourceFile *file, Span line, uint32_t position) {
    Span window = line;
    if (line.end - line.start <= WINDOW) return window;
    if (position > line.start + WINDOW - LEAD_IN) window.start = character_start(file, position - LEAD_IN, line.start);
    if (line.end - window.start > WINDOW) window.end = character_start(file, window.start + WINDOW, window.start);
    return window;
}

static void write_source_line(Renderer *r, Location at, uint32_t position) {
    Span line = source_line(at.file, at.line);
    r->last = at;
    r->window = window_around(at.file, line, position);
    write_gutter(r, at.line, line.start == line.end ? " |" : " | ");
    if (r->window.start > line.start) text_puts(r->out, "...");
    write_visible(r->out, source_text(at.file, r->window));
    if (r->window.end < line.end) text_puts(r->out, "...");
    text_char(r->out, '\n');
}

// Shows the line of a mark, and what leads up to it from the line that was shown before.
static void show_line(Renderer *r, Location at, uint32_t position) {
    if (at.file != r->last.file) {
        write_gutter(r, 0, "--> ");
        write_location(r, at);
        text_char(r->out, '\n');
    } else if (r->last.line == 0) {
        write_gutter(r, 0, " |\n");
    } else if (at.line == r->last.line) {
        if (position < r->window.end || r->window.end == source_line(at.file, at.line).end) return;
    } else if (at.line == r->last.line + 2) {
        write_source_line(r, (Location){at.file, at.line - 1, 1}, 0);
    } else if (at.line > r->last.line + 2) {
        write_gutter(r, 0, " :\n");
    }
    write_source_line(r, at, position);
}

static uint32_t clamp(uint32_t position, Span bounds) {
    return position < bounds.start ? bounds.start : position > bounds.end ? bounds.end : position;
}

static void write_mark(Renderer *r, const Mark *mark) {
    Location at = sources_locate(r->sources, mark->span.start);
    show_line(r, at, mark->span.start);
    uint32_t start = clamp(mark->span.start, r->window), end = clamp(mark->span.end, (Span){start, r->window.end});
    size_t indent = write_visible(NULL, source_text(at.file, (Span){r->window.start, start}));
    if (r->window.start > source_line(at.file, at.line).start) indent += strlen("...");
    size_t width = write_visible(NULL, source_text(at.file, (Span){start, end}));
    write_gutter(r, 0, " | ");
    text_repeat(r->out, ' ', indent);
    set_style(r, mark->is_primary ? r->severity_style : STYLE_FRAME);
    text_repeat(r->out, mark->is_primary ? '^' : '-', width ? width : 1);
    if (mark->message && mark->message[0]) {
        text_char(r->out, ' ');
        write_message(r, mark->message, (size_t)r->gutter + indent + width + 4);
    }
    end_line(r);
}

static int compare_marks(const void *left, const void *right) {
    const Mark *a = left, *b = right;
    if (a->is_elsewhere != b->is_elsewhere) return a->is_elsewhere - b->is_elsewhere;
    if (a->span.start != b->span.start) return a->span.start < b->span.start ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static void write_marks(Renderer *r, const Diag *diag) {
    Mark *marks = heap_resize(NULL, (diag->labels.len + 1) * sizeof *marks);
    uint32_t count = 0;
    if (diag->span.start) marks[count++] = (Mark){.span = diag->span, .message = diag->primary, .is_primary = true};
    for (uint32_t i = 0; i < diag->labels.len; i++) {
        DiagLabel label = diag->labels.at[i];
        bool is_elsewhere = sources_find(r->sources, label.span.start) != r->last.file;
        marks[count++] = (Mark){label.span, label.message, false, is_elsewhere, i + 1};
    }
    qsort(marks, count, sizeof *marks, compare_marks);
    for (uint32_t i = 0; i < count; i++) write_mark(r, &marks[i]);
    free(marks);
}

static void write_remark(Renderer *r, const char *kind, const char *message) {
    write_gutter(r, 0, " = ");
    set_style(r, STYLE_BOLD);
    text_puts(r->out, kind);
    set_style(r, STYLE_PLAIN);
    write_message(r, message, (size_t)r->gutter + 3 + strlen(kind));
    text_char(r->out, '\n');
}

// Shows the line as it would be after a fix that stays within one short line.
static void write_fixed_line(Renderer *r, const DiagFix *fix) {
    if (fix->edits.len == 0) return;
    Location at = sources_locate(r->sources, fix->edits.at[0].span.start);
    Span line = source_line(at.file, at.line);
    if (line.end - line.start > WINDOW) return;
    uint32_t position = line.start;
    for (uint32_t i = 0; i < fix->edits.len; i++) {
        DiagEdit edit = fix->edits.at[i];
        if (edit.span.start < position || edit.span.end > line.end || strchr(edit.text, '\n')) return;
        position = edit.span.end;
    }
    write_gutter(r, at.line, " | ");
    position = line.start;
    for (uint32_t i = 0; i < fix->edits.len; i++) {
        DiagEdit edit = fix->edits.at[i];
        write_visible(r->out, source_text(at.file, (Span){position, edit.span.start}));
        set_style(r, STYLE_FIX);
        write_visible(r->out, str_from(edit.text));
        set_style(r, STYLE_PLAIN);
        position = edit.span.end;
    }
    write_visible(r->out, source_text(at.file, (Span){position, line.end}));
    text_char(r->out, '\n');
}

static void widen_gutter(Renderer *r, Span span) {
    int digits = 1;
    for (uint32_t line = sources_locate(r->sources, span.start).line; line >= 10; line /= 10) digits++;
    if (digits > r->gutter) r->gutter = digits;
}

void diag_render(Text *out, const Sources *sources, const Diag *diag, bool colour) {
    bool is_error = diag_severity(diag->kind) == SEVERITY_ERROR;
    Location at = sources_locate(sources, diag->span.start);
    Renderer r = {out, sources, colour, is_error ? STYLE_ERROR : STYLE_WARNING, .last = {.file = at.file}};
    widen_gutter(&r, diag->span);
    for (uint32_t i = 0; i < diag->labels.len; i++) widen_gutter(&r, diag->labels.at[i].span);

    set_style(&r, STYLE_BOLD);
    if (at.file) write_location(&r, at);
    text_puts(out, at.file ? ": " : "novac: ");
    set_style(&r, r.severity_style);
    text_printf(out, "%s[%s]", is_error ? "error" : "warning", diag_code(diag->kind));
    set_style(&r, STYLE_PLAIN STYLE_BOLD);
    text_puts(out, ": ");
    write_message(&r, diag->message, 4);
    end_line(&r);

    write_marks(&r, diag);
    for (uint32_t i = 0; i < diag->notes.len; i++) write_remark(&r, "note: ", diag->notes.at[i]);
    for (uint32_t i = 0; i < diag->fixes.len; i++) {
        write_remark(&r, "help: ", diag->fixes.at[i].message);
        write_fixed_line(&r, &diag->fixes.at[i]);
    }
}

void diags_render(Text *out, const Sources *sources, const Diags *diags, RenderOptions options) {
    uint32_t seen[] = {[SEVERITY_ERROR] = 0, [SEVERITY_WARNING] = 0}, hidden = 0;
    for (uint32_t i = 0; i < diags->list.len; i++) {
        const Diag *diag = diags->list.at[i];
        if (options.limit && seen[diag_severity(diag->kind)]++ >= options.limit) {
            hidden++;
            continue;
        }
        if (i) text_char(out, '\n');
        diag_render(out, sources, diag, options.colour);
    }
    if (hidden)
        text_printf(out, "\nnovac: %u more %s not shown\n", hidden, hidden == 1 ? "diagnostic is" : "diagnostics are");
}
