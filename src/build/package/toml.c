#include "build/package/toml.h"

#include <ctype.h>

enum { NESTING_LIMIT = 100 };

typedef struct {
    Arena *arena;
    Diags *diags;
    const SourceFile *file;
    const char *at, *end;
    uint32_t depth;
} Reader;

typedef struct {
    const char *name;
    Span span;
} Key;

static Span span_from(const Reader *reader, const char *start) {
    uint32_t base = reader->file->base;
    return (Span){base + (uint32_t)(start - reader->file->text.at),
                  base + (uint32_t)(reader->at - reader->file->text.at)};
}

static bool fail(const Reader *reader, const char *start, const char *message) {
    diag_report(reader->diags, DIAG_BAD_MANIFEST, span_from(reader, start), "%s", message);
    return false;
}

static bool skip(Reader *reader, const char *text) {
    bool is_next = strncmp(reader->at, text, strlen(text)) == 0;
    if (is_next) reader->at += strlen(text);
    return is_next;
}

static void skip_spaces(Reader *reader) { reader->at += strspn(reader->at, " \t"); }
static bool skip_line_end(Reader *reader) { return skip(reader, "\r\n") || skip(reader, "\n") || skip(reader, "\r"); }

static void skip_comment(Reader *reader) {
    skip_spaces(reader);
    if (*reader->at == '#') reader->at += strcspn(reader->at, "\r\n");
}

static void skip_blank(Reader *reader) {
    do skip_comment(reader);
    while (skip_line_end(reader));
}

static bool read_code_point(Reader *reader, const char *start, int digits, Text *out) {
    uint32_t character = 0;
    for (; digits && isxdigit((unsigned char)*reader->at); digits--, reader->at++)
        character = character << 4 | (uint32_t)((*reader->at & 15) + (*reader->at > '9' ? 9 : 0));
    if (digits || character == 0 || character > 0x10ffff || character >> 11 == 0x1b)
        return fail(reader, start, "this escape names no character that a manifest can hold");
    char bytes[4];
    text_append(out, (Str){bytes, utf8_encode(character, bytes)});
    return true;
}

static bool read_escape(Reader *reader, bool is_multiline, Text *out) {
    static const char names[] = "btnfr\"\\", values[] = "\b\t\n\f\r\"\\";
    const char *start = reader->at++, *name = *reader->at ? strchr(names, *reader->at) : NULL;
    if (name) return reader->at++, text_char(out, values[name - names]), true;
    if (skip(reader, "u")) return read_code_point(reader, start, 4, out);
    if (skip(reader, "U")) return read_code_point(reader, start, 8, out);
    if (is_multiline) skip_spaces(reader);
    if (!is_multiline || !skip_line_end(reader))
        return fail(reader, start, "unknown escape; write `\\\\` for a backslash, or `/` in a path");
    reader->at += strspn(reader->at, " \t\r\n");
    return true;
}

static bool read_string_body(Reader *reader, Text *out) {
    const char *start = reader->at, quote[] = {*start, 0}, triple[] = {*start, *start, *start, 0};
    bool is_multiline = skip(reader, triple);
    if (is_multiline)
        skip_line_end(reader);
    else
        reader->at++;
    while (!skip(reader, is_multiline ? triple : quote)) {
        unsigned char c = (unsigned char)*reader->at;
        if (c == '\\' && *quote == '"') {
            if (!read_escape(reader, is_multiline, out)) return false;
        } else if (is_multiline && skip_line_end(reader)) {
            text_char(out, '\n');
        } else if (reader->at == reader->end || c == '\n' || c == '\r') {
            return fail(reader, start, "this string is not closed");
        } else if (iscntrl(c) && c != '\t') {
            return fail(reader, reader->at++, "a control character in a string must be escaped");
        } else {
            text_char(out, *reader->at++);
        }
    }
    for (int extra = 0; is_multiline && extra < 2 && skip(reader, quote); extra++) text_char(out, *quote);
    return true;
}

static bool read_string(Reader *reader, const char **string) {
    Text text = {0};
    bool is_read = read_string_body(reader, &text);
    *string = text_finish(&text, reader->arena).at;
    return is_read;
}

static bool is_quote(char c) { return c == '"' || c == '\''; }

static bool read_key(Reader *reader, Key *key) {
    skip_spaces(reader);
    const char *start = reader->at;
    if (is_quote(*start)) {
        if (!read_string(reader, &key->name)) return false;
    } else {
        while (isalnum((unsigned char)*reader->at) || *reader->at == '_' || *reader->at == '-') reader->at++;
        if (reader->at == start) return fail(reader, start, "expected a key");
        key->name = str_copy(reader->arena, (Str){start, (size_t)(reader->at - start)}).at;
    }
    key->span = span_from(reader, start);
    skip_spaces(reader);
    return true;
}

// Keys whose hashes collide take the next free number.
static Toml *find(const Toml *table, const char *key, uint64_t *slot) {
    Toml *item;
    for (*slot = str_hash(str_from(key)); (item = map_get_u64(&table->index, *slot)); ++*slot)
        if (strcmp(item->key, key) == 0) break;
    return item;
}

const Toml *toml_get(const Toml *table, const char *key) { return find(table, key, &(uint64_t){0}); }

// The table's item with that key, made as an implied table if it is new.
static Toml *enter(Reader *reader, Toml *table, Key key, bool *is_new) {
    uint64_t slot;
    Toml *item = find(table, key.name, &slot);
    *is_new = !item;
    if (item) return item;
    item = ARENA_NEW(reader->arena, Toml);
    *item = (Toml){.kind = TOML_TABLE, .origin = TOML_IMPLIED, .key = key.name, .key_span = key.span, .span = key.span};
    map_put_u64(reader->arena, &table->index, slot, item);
    VEC_PUSH(reader->arena, &table->items, item);
    return item;
}

static Toml *add_element(Reader *reader, Toml *array) {
    Toml *element = ARENA_NEW(reader->arena, Toml);
    *element = (Toml){.key = array->key, .key_span = array->key_span};
    VEC_PUSH(reader->arena, &array->items, element);
    return element;
}

static bool fail_repeated(const Reader *reader, Key key, const Toml *first) {
    Diag *diag = diag_report(reader->diags, DIAG_BAD_MANIFEST, key.span, "`%s` is defined twice", key.name);
    diag_label(diag, first->key_span, "it is first defined here");
    return false;
}

static bool read_pair(Reader *reader, Toml *table);
static bool read_value(Reader *reader, Toml *value);

// Tables are read as TOML 1.1 has them: over several lines, with a trailing comma.
static bool read_items(Reader *reader, Toml *value, const char *closer) {
    if (++reader->depth > NESTING_LIMIT) return fail(reader, reader->at - 1, "more than 100 levels of nesting");
    for (skip_blank(reader); !skip(reader, closer); skip_blank(reader)) {
        if (!(value->kind == TOML_TABLE ? read_pair(reader, value) : read_value(reader, add_element(reader, value))))
            return false;
        skip_blank(reader);
        if (!skip(reader, ",") && *reader->at != *closer)
            return fail(reader, reader->at, arena_printf(reader->arena, "expected `,` or `%s`", closer));
    }
    reader->depth--;
    return true;
}

static bool read_word(Reader *reader, Toml *value) {
    const char *start = reader->at;
    do reader->at += (*reader->at == ' ') + strcspn(reader->at + (*reader->at == ' '), " \t\r\n,]}#");
    while (reader->at[0] == ' ' && isdigit((unsigned char)reader->at[1])); // a date and its time
    Str word = {start, (size_t)(reader->at - start)};
    value->is_true = str_is(word, "true");
    value->kind = value->is_true || str_is(word, "false") ? TOML_BOOL : TOML_NUMBER_OR_DATE;
    if (value->kind == TOML_BOOL || (word.len && strchr("+-0123456789", *start))) return true;
    return str_is(word, "inf") || str_is(word, "nan") ||
           fail(reader, start,
                word.len ? "expected a value; text goes in straight quotes, as in \"text\"" : "expected a value");
}

static bool read_value(Reader *reader, Toml *value) {
    const char *start = reader->at;
    value->origin = TOML_INLINE;
    value->kind = *start == '{' ? TOML_TABLE : *start == '[' ? TOML_ARRAY : TOML_STRING;
    bool is_read = skip(reader, "{")   ? read_items(reader, value, "}")
                   : skip(reader, "[") ? read_items(reader, value, "]")
                   : is_quote(*start)  ? read_string(reader, &value->string)
                                       : read_word(reader, value);
    value->span = span_from(reader, start);
    return is_read;
}

static bool read_pair(Reader *reader, Toml *table) {
    for (Key key; read_key(reader, &key);) {
        bool is_new, has_more = skip(reader, ".");
        table = enter(reader, table, key, &is_new);
        if (!is_new && (!has_more || table->origin == TOML_INLINE || table->origin == TOML_HEADER))
            return fail_repeated(reader, key, table);
        table->origin = TOML_DOTTED;
        if (has_more) continue;
        if (!skip(reader, "=")) return fail(reader, reader->at, "expected `=` after the key");
        skip_spaces(reader);
        return read_value(reader, table);
    }
    return false;
}

// Gives the table that the pairs after the header go to, or NULL.
static Toml *read_header(Reader *reader, Toml *table, bool is_array) {
    Key key;
    bool is_new;
    for (;;) {
        if (!read_key(reader, &key)) return NULL;
        table = enter(reader, table, key, &is_new);
        if (table->origin == TOML_INLINE) return fail_repeated(reader, key, table), NULL;
        if (!skip(reader, ".")) break;
        if (table->kind == TOML_ARRAY) table = VEC_LAST(&table->items);
    }
    if (!skip(reader, is_array ? "]]" : "]"))
        return fail(reader, reader->at, is_array ? "expected `]]`" : "expected `]`"), NULL;
    if (is_array ? !is_new && table->kind != TOML_ARRAY : table->origin != TOML_IMPLIED)
        return fail_repeated(reader, key, table), NULL;
    table->origin = TOML_HEADER;
    if (!is_array) return table;
    table->kind = TOML_ARRAY;
    Toml *element = add_element(reader, table);
    element->span = key.span;
    return element;
}

const Toml *toml_parse(Arena *arena, Diags *diags, const SourceFile *file) {
    Reader reader = {arena, diags, file, file->text.at + utf8_valid_prefix(file->text), LIST_END(file->text), 0};
    if (reader.at != reader.end) return fail(&reader, reader.at, "this file is not UTF-8; save it as UTF-8"), NULL;
    reader.at = file->text.at;
    skip(&reader, "\xef\xbb\xbf");
    Toml *top = ARENA_NEW(arena, Toml), *table = top;
    top->span = top->key_span = span_from(&reader, reader.at);
    for (skip_blank(&reader); reader.at < reader.end; skip_blank(&reader)) {
        if (skip(&reader, "[")) {
            if (!(table = read_header(&reader, top, skip(&reader, "[")))) return NULL;
        } else if (!read_pair(&reader, table)) {
            return NULL;
        }
        skip_comment(&reader);
        if (reader.at < reader.end && !skip_line_end(&reader))
            return fail(&reader, reader.at, "expected the end of the line"), NULL;
    }
    return top;
}

// TOML's basic strings are a superset of JSON's.
void toml_write_string(Text *out, const char *string) { text_json_string(out, str_from(string)); }
