// A growable buffer of bytes on the heap, for everything that novac writes.
//
// A zeroed Text is empty. Set `len` to truncate it. Release it with text_free.
#ifndef NOVAC_BASE_TEXT_H
#define NOVAC_BASE_TEXT_H
#include "base/str.h"

typedef struct {
    char *at;
    size_t len, cap;
} Text;

// Makes room for `extra` more bytes and a terminator.
void text_reserve(Text *text, size_t extra);

static inline void text_append(Text *text, Str str) {
    if (str.len >= text->cap - text->len) text_reserve(text, str.len);
    if (str.len) memcpy(LIST_END(*text), str.at, str.len);
    text->len += str.len;
}

static inline void text_char(Text *text, char c) {
    if (text->cap - text->len < 2) text_reserve(text, 1);
    text->at[text->len++] = c;
}

static inline void text_puts(Text *text, const char *string) { text_append(text, str_from(string)); }
void text_repeat(Text *text, char c, size_t count);
void text_uint(Text *text, uint64_t value);
void text_int(Text *text, int64_t value);
void text_printf(Text *text, const char *format, ...) PRINTF_LIKE(2, 3);
// A JSON string with its quotes. A byte that is not valid UTF-8 becomes U+FFFD.
void text_json_string(Text *text, Str str);

// Both views hold until the next change.
static inline Str text_str(const Text *text) { return (Str){text->at ? text->at : "", text->len}; }
const char *text_cstr(Text *text);

// Moves the contents into `arena`, zero-terminated, and frees the buffer.
Str text_finish(Text *text, Arena *arena);
void text_free(Text *text);

#endif
