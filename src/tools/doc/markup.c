// Source text and comments as HTML. Every byte of them passes through `html_text`, so none becomes markup.
#include "syntax/lexer.h"
#include "tools/doc/outline.h"

void html_text(Text *out, Str text) {
    for (size_t i = 0; i < text.len; i++) {
        switch (text.at[i]) {
        case '<': text_puts(out, "&lt;"); break;
        case '>': text_puts(out, "&gt;"); break;
        case '&': text_puts(out, "&amp;"); break;
        case '"': text_puts(out, "&quot;"); break;
        default: text_char(out, text.at[i]);
        }
    }
}

static const Topic *linked_topic(const Outline *outline, Str name) {
    const Topic *topic = map_get(&outline->by_name, symbol_intern(outline->worker->program->symbols, name));
    return topic && name.at[0] >= 'A' && name.at[0] <= 'Z' ? topic : NULL;
}

void html_code(Text *out, const Outline *outline, Str fragment) {
    Str code = str_copy(outline->worker->scratch, fragment);
    uint32_t copied = 0;
    TokenKind previous = TOKEN_END;
    for (Token token = {0}; (token = lexer_next_with_comments(code, token.end)).kind != TOKEN_END;
         previous = token.kind) {
        Str text = str_slice(code, token.start, token.end);
        const Topic *topic = token.kind == TOKEN_NAME && previous != TOKEN_DOT ? linked_topic(outline, text) : NULL;
        if (!topic && !token_is_keyword(token.kind)) continue;
        html_text(out, str_slice(code, copied, token.start));
        copied = token.end;
        if (topic)
            text_printf(out, "<a href=\"#%s\">%s</a>", topic->anchor, topic->name);
        else
            text_printf(out, "<b>%.*s</b>", STR_ARG(text));
    }
    html_text(out, str_slice(code, copied, code.len));
}

static void write_inline(Text *out, const Outline *outline, Str text) {
    for (;;) {
        size_t open = str_find(text, STR("`"));
        Str rest = str_slice(text, open + (open < text.len), text.len);
        size_t close = str_find(rest, STR("`"));
        if (close == rest.len) break;
        html_text(out, str_slice(text, 0, open));
        text_puts(out, "<code>");
        html_code(out, outline, str_slice(rest, 0, close));
        text_puts(out, "</code>");
        text = str_slice(rest, close + 1, rest.len);
    }
    html_text(out, text);
}

static bool is_fence(Str line) { return str_starts_with(str_trim(line), STR("```")); }
static bool is_bullet(Str line) { return str_starts_with(line, STR("- ")) || str_starts_with(line, STR("* ")); }

// Takes lines from `*rest` up to one that `stops`.
static Str take_lines(Str *rest, bool (*stops)(Str line)) {
    Str start = *rest;
    for (Str ahead = *rest; ahead.len && !stops(str_split(&ahead, '\n'));) *rest = ahead;
    return str_slice(start, 0, start.len - rest->len);
}

static bool ends_paragraph(Str line) { return str_trim(line).len == 0 || is_fence(line) || is_bullet(line); }

void html_documentation(Text *out, const Outline *outline, Str rest) {
    while (rest.len) {
        Str start = rest, first = str_split(&rest, '\n');
        if (is_fence(first)) {
            text_puts(out, "<pre>");
            html_code(out, outline, take_lines(&rest, is_fence));
            text_puts(out, "</pre>");
            str_split(&rest, '\n');
        } else if (str_trim(first).len > 0) {
            take_lines(&rest, ends_paragraph);
            text_puts(out, is_bullet(first)                         ? "<p class=bullet>"
                           : str_starts_with(first, STR("Safety:")) ? "<p class=safety>"
                                                                    : "<p>");
            write_inline(out, outline, str_trim(str_slice(start, is_bullet(first) ? 2 : 0, start.len - rest.len)));
            text_puts(out, "</p>");
        }
    }
}
