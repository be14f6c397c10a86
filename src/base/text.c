// The growable text buffer.
#include "base/text.h"

#include <stdio.h>

void text_reserve(Text *text, size_t extra) {
    if (extra < text->cap - text->len) return;
    if (extra > SIZE_MAX / 4 || text->cap > SIZE_MAX / 4) out_of_memory();
    size_t doubled = text->cap ? text->cap * 2 : 128, needed = text->len + extra + 1;
    text->cap = doubled > needed ? doubled : needed;
    text->at = heap_resize(text->at, text->cap);
}

void text_repeat(Text *text, char c, size_t count) {
    text_reserve(text, count);
    memset(LIST_END(*text), c, count);
    text->len += count;
}

void text_uint(Text *text, uint64_t value) {
    char digits[20];
    size_t first = sizeof digits;
    do digits[--first] = (char)('0' + value % 10);
    while (value /= 10);
    text_append(text, (Str){digits + first, sizeof digits - first});
}

void text_int(Text *text, int64_t value) {
    if (value < 0) text_char(text, '-');
    text_uint(text, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void text_printf(Text *text, const char *format, ...) {
    for (size_t needed = 64;;) {
        text_reserve(text, needed);
        va_list args;
        va_start(args, format);
        int length = vsnprintf(LIST_END(*text), text->cap - text->len, format, args);
        va_end(args);
        if (length < 0) out_of_memory();
        needed = (size_t)length;
        if (needed < text->cap - text->len) {
            text->len += needed;
            return;
        }
    }
}

void text_json_string(Text *text, Str str) {
    text_char(text, '"');
    while (str.len) {
        uint32_t character;
        size_t length = utf8_decode(str, &character);
        if (length == 0)
            text_puts(text, "\\ufffd");
        else if (character == '"' || character == '\\')
            text_printf(text, "\\%c", (char)character);
        else if (character == '\n')
            text_puts(text, "\\n");
        else if (character < 0x20)
            text_printf(text, "\\u%04x", (unsigned)character);
        else
            text_append(text, (Str){str.at, length});
        str = str_slice(str, length ? length : 1, str.len);
    }
    text_char(text, '"');
}

const char *text_cstr(Text *text) {
    text_reserve(text, 0);
    text->at[text->len] = '\0';
    return text->at;
}

Str text_finish(Text *text, Arena *arena) {
    Str copy = str_copy(arena, text_str(text));
    text_free(text);
    return copy;
}

void text_free(Text *text) {
    free(text->at);
    *text = (Text){0};
}
