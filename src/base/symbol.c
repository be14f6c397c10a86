// Symbols, as an intern table keyed by text.
#include "base/symbol.h"

typedef struct {
    Str text;
    uint64_t hash;
} Key;

static bool has_text(const void *record, const void *key) {
    return str_equal(symbol_str(record), ((const Key *)key)->text);
}

static void *create(Arena *arena, const void *opaque) {
    const Key *key = opaque;
    SymbolRecord *record = arena_alloc(arena, sizeof *record + key->text.len + 1, _Alignof(SymbolRecord));
    record->hash = key->hash;
    record->len = (uint32_t)key->text.len;
    if (key->text.len) memcpy(record->text, key->text.at, key->text.len);
    return record;
}

void symbols_init(Symbols *symbols) { intern_table_init(&symbols->table); }
void symbols_free(Symbols *symbols) { intern_table_free(&symbols->table); }

Symbol symbol_intern(Symbols *symbols, Str text) {
    Key key = {text, str_hash(text)};
    return intern_table_intern(&symbols->table, key.hash, &key, has_text, create);
}
