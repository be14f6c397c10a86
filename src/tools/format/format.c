// Writes a laid-out file, and checks that it reads the same as the original.
#include "tools/format/format.h"
#include "tools/format/layout.h"

// A `//` comment after code.
typedef struct {
    size_t offset; // in the output
    uint32_t line, column, width;
    bool is_in_run; // the line above has one too, at the same indentation
} Remark;

typedef struct {
    const Layout *layout;
    Text *out;
    const char *newline;
    uint32_t line, indent, last_remark_indent;
    size_t line_start;
    VEC(Remark) remarks;
    bool is_empty; // nothing but a byte order mark has been written
} Printer;

static void start_line(Printer *printer, uint32_t indent, bool after_blank) {
    if (printer->is_empty) return;
    text_puts(printer->out, printer->newline);
    if (after_blank) text_puts(printer->out, printer->newline);
    printer->line += 1u + after_blank;
    printer->line_start = printer->out->len;
    printer->indent = indent;
    text_repeat(printer->out, ' ', indent);
}

static void note_remark(Printer *printer, Str comment) {
    const Text *out = printer->out;
    Remark remark = {out->len, printer->line, first_line_width(str_slice(text_str(out), printer->line_start, out->len)),
                     first_line_width(comment),
                     printer->remarks.len > 0 && VEC_LAST(&printer->remarks).line + 1 == printer->line &&
                         printer->last_remark_indent == printer->indent};
    printer->last_remark_indent = printer->indent;
    VEC_PUSH(printer->layout->arena, &printer->remarks, remark);
}

// The comments at the ends of neighbouring lines share a column, as far as each still fits.
static void align_remarks(const Printer *printer) {
    const Remark *remarks = printer->remarks.at;
    Str plain = text_finish(printer->out, printer->layout->arena);
    size_t copied = 0;
    for (uint32_t first = 0, end; first < printer->remarks.len; first = end) {
        uint32_t column = remarks[first].column;
        for (end = first + 1; end < printer->remarks.len && remarks[end].is_in_run; end++)
            if (remarks[end].column > column) column = remarks[end].column;
        for (const Remark *remark = remarks + first; remark < remarks + end; copied = remark++->offset) {
            text_append(printer->out, str_slice(plain, copied, remark->offset));
            if (column + remark->width <= LINE_LIMIT) text_repeat(printer->out, ' ', column - remark->column);
        }
    }
    text_append(printer->out, str_slice(plain, copied, plain.len));
}

static void put(Printer *printer, Str text) {
    text_append(printer->out, text);
    printer->is_empty = false;
}

static bool hugs_opener(const Layout *layout, uint32_t i, uint32_t offset, Token comment) {
    const Word *previous = &layout->words.at[i ? i - 1 : 0];
    return offset == previous->end && previous->kind == TOKEN_OPEN_PAREN && layout->text.at[comment.start + 1] == '*';
}

// A comment keeps its place: at the end of a line, on its own line, or between two words. One blank line is kept
// between elements, and none at the start or the end of a group.
static void print_gap(Printer *printer, uint32_t i) {
    const Layout *layout = printer->layout;
    const Word *word = &layout->words.at[i];
    bool is_closer = word_closes(layout, i), is_first = i > 0 && word_opens(layout, i - 1), has_broken = i == 0;
    uint32_t offset = i ? word[-1].end : 0, comment_indent = word->indent + (is_closer ? INDENT_STEP : 0);
    bool allows_blank = is_closer || word->indent == layout_element_indent(layout, word->group);
    for (Token comment;
         word->has_comments && (comment = lexer_next_with_comments(layout->text, offset)).start < word->start;
         offset = comment.end) {
        uint32_t newlines = count_newlines(layout->text, offset, comment.start);
        if (newlines > 0)
            start_line(printer, comment_indent, newlines > 1 && allows_blank && !(is_first && !has_broken));
        else if (!printer->is_empty && !hugs_opener(layout, i, offset, comment))
            text_char(printer->out, ' ');
        has_broken |= newlines > 0;
        Str text = str_trim(str_slice(layout->text, comment.start, comment.end));
        if (!has_broken && text.at[1] == '/') note_remark(printer, text);
        put(printer, text);
    }
    uint32_t newlines = word->breaks ? count_newlines(layout->text, offset, word->start) : 0;
    bool is_end = is_closer || word->kind == TOKEN_END;
    if (word->breaks && (newlines > 0 || !has_broken || is_end))
        start_line(printer, word->indent, newlines > 1 && allows_blank && !is_end && !(is_first && !has_broken));
    else if (word->has_space ||
             (word->has_comments && !is_closer && word->kind != TOKEN_COMMA && word->kind != TOKEN_SEMICOLON))
        text_char(printer->out, ' ');
}

// The first line ending decides the others.
static const char *newline_of(Str text) {
    size_t at = str_find(text, STR("\n"));
    return at > 0 && at < text.len && text.at[at - 1] == '\r' ? "\r\n" : "\n";
}

static void print(const Layout *layout, Text *out) {
    Printer printer = {layout, out, newline_of(layout->text), .is_empty = true};
    text_reserve(out, layout->text.len);
    if (str_starts_with(layout->text, STR("\xef\xbb\xbf"))) text_puts(out, "\xef\xbb\xbf");
    for (uint32_t i = 0; i < layout->words.len; i++) {
        const Word *word = &layout->words.at[i];
        if (word->breaks || word->has_comments)
            print_gap(&printer, i);
        else if (word->has_space)
            text_char(out, ' ');
        put(&printer, str_slice(layout->text, word->start, word->end));
    }
    if (printer.remarks.len > 1) align_remarks(&printer);
}

static bool reads_the_same(Arena *arena, Symbols *symbols, const Layout *original, Text *out) {
    SourceFile result = {.path = "", .text = {text_cstr(out), out->len}, .base = 1};
    Diags diags = {0};
    const uint8_t *roles = parse_roles(arena, symbols, &diags, &result);
    diags_free(&diags);
    if (!roles) return false;
    Layout reread = layout_read(arena, result.text, roles);
    return layouts_read_the_same(original, &reread);
}

FormatResult format_source(Arena *arena, Symbols *symbols, Diags *diags, const SourceFile *source, Text *out) {
    ArenaMark mark = arena_mark(arena);
    const uint8_t *roles = parse_roles(arena, symbols, diags, source);
    FormatResult result = FORMAT_SYNTAX_ERROR;
    if (roles) {
        Layout layout = layout_read(arena, source->text, roles);
        layout_choose_breaks(&layout);
        layout_wrap(&layout);
        print(&layout, out);
        result = str_equal(text_str(out), source->text)         ? FORMAT_UNCHANGED
                 : reads_the_same(arena, symbols, &layout, out) ? FORMAT_CHANGED
                                                                : FORMAT_REFUSED;
    }
    arena_rewind(arena, mark);
    return result;
}
