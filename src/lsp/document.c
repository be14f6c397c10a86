#include "lsp/document.h"
#include "base/file.h"
#include "syntax/lexer.h"
#include "tools/analysis/home.h"

#include <ctype.h>

// What is not a file, such as a new buffer, keeps its URI for a name.
static const char *uri_to_path(Arena *arena, const char *uri) {
    const Str scheme = STR("file://");
    const char *at = str_starts_with(str_from(uri), scheme) ? strchr(uri + scheme.len, '/') : NULL;
    if (!at) return arena_printf(arena, "%s", uri);
    Text path = {0};
    for (; *at; at++) {
        bool is_escape = at[0] == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
        text_char(&path, is_escape ? (char)strtol((char[]){at[1], at[2], 0}, NULL, 16) : *at);
        at += is_escape ? 2 : 0;
    }
    return text_finish(&path, arena).at;
}

const char *path_to_uri(Arena *arena, const char *path) {
    Text uri = {0};
    text_puts(&uri, "file://");
    for (const char *at = path_tidy(arena, path); *at; at++) {
        if (isalnum((unsigned char)*at) || strchr("/-._~", *at))
            text_char(&uri, *at);
        else
            text_printf(&uri, "%%%02X", (unsigned char)*at);
    }
    return text_finish(&uri, arena).at;
}

Document *document_open(Document **list, const char *uri, Str text) {
    Document *old = document_by_uri(*list, uri);
    if (old) document_close(list, old);
    Document *document = heap_resize(NULL, sizeof *document);
    *document = (Document){.next = *list};
    document->uri = arena_printf(&document->arena, "%s", uri);
    document->program = document->path = uri_to_path(&document->arena, uri);
    text_append(&document->text, text);
    text_cstr(&document->text);
    document_find_program(document);
    return *list = document;
}

void document_close(Document **list, Document *document) {
    while (*list != document) list = &(*list)->next;
    *list = document->next;
    text_free(&document->text);
    arena_free(&document->arena);
    free(document);
}

Document *document_by_uri(Document *list, const char *uri) {
    while (list && (!uri || strcmp(list->uri, uri) != 0)) list = list->next;
    return list;
}

Document *document_by_path(Document *list, const char *path) {
    for (; list; list = list->next)
        if (strcmp(path_name(list->path), path_name(path)) == 0 &&
            (strcmp(list->path, path) == 0 || file_is_same(list->path, path)))
            break;
    return list;
}

void document_find_program(Document *document) {
    if (document->path[0] != '/') return;
    Arena scratch = {0};
    const char *program = home_find(&scratch, document->path);
    if (strcmp(program, document->program) != 0) document->program = arena_printf(&document->arena, "%s", program);
    arena_free(&scratch);
}

// A byte that continues a character adds nothing, and one that begins four adds a surrogate pair.
static uint32_t utf16_units(char byte) { return ((byte & 0xC0) != 0x80) + ((unsigned char)byte >= 0xF0); }

uint32_t document_offset(const Document *document, const json_t *position) {
    const char *text = document->text.at;
    uint32_t offset = 0, length = (uint32_t)document->text.len;
    for (json_int_t lines = json_integer_value(json_object_get(position, "line")); lines > 0 && offset < length;
         offset++)
        lines -= text[offset] == '\n' || (text[offset] == '\r' && text[offset + 1] != '\n');
    json_int_t units = json_integer_value(json_object_get(position, "character"));
    while (offset < length && !char_is_newline(text[offset]) && (units > 0 || !utf16_units(text[offset])))
        units -= utf16_units(text[offset++]);
    return offset;
}

Token document_name_at(const Document *document, uint32_t offset) {
    Str text = text_str(&document->text);
    Token token = {0};
    while ((token = lexer_next(text, token.end)).kind != TOKEN_END && token.start <= offset)
        if (token.end >= offset && (token.kind == TOKEN_NAME || token.kind == TOKEN_THIS)) return token;
    return (Token){.kind = TOKEN_END};
}

void document_change(Document *document, const json_t *change) {
    const json_t *range = json_object_get(change, "range");
    Str old = text_str(&document->text), inserted = json_str(json_object_get(change, "text"));
    if (!inserted.at) return;
    size_t start = json_is_object(range) ? document_offset(document, json_object_get(range, "start")) : 0;
    size_t end = json_is_object(range) ? document_offset(document, json_object_get(range, "end")) : old.len;
    Text changed = {0};
    text_append(&changed, str_slice(old, 0, start));
    text_append(&changed, inserted);
    text_append(&changed, str_slice(old, end < start ? start : end, old.len));
    text_cstr(&changed);
    text_free(&document->text);
    document->text = changed;
}

json_t *position_json(const SourceFile *source, uint32_t position) {
    uint32_t line = source_locate(source, position).line, units = 0;
    for (uint32_t at = source_line(source, line).start; at < position; at++)
        units += utf16_units(source->text.at[at - source->base]);
    return json_pack("{s:I, s:I}", "line", (json_int_t)line - 1, "character", (json_int_t)units);
}

json_t *range_json(const SourceFile *source, Span span) {
    return json_pack("{s:o, s:o}", "start", position_json(source, span.start), "end", position_json(source, span.end));
}
