// Interned names: two symbols with the same text are the same pointer. NULL stands for "no name".
//
// Addresses depend on scheduling, so order symbols with symbol_compare and never by pointer.
#ifndef NOVAC_BASE_SYMBOL_H
#define NOVAC_BASE_SYMBOL_H
#include "base/intern_table.h"
#include "base/str.h"

typedef struct SymbolRecord {
    uint64_t hash; // of the text
    uint32_t len;
    char text[]; // zero-terminated
} SymbolRecord;

typedef const SymbolRecord *Symbol;

typedef struct {
    InternTable table;
} Symbols;

void symbols_init(Symbols *symbols);
void symbols_free(Symbols *symbols);

// Safe on any thread. Takes no lock when the name is already known.
Symbol symbol_intern(Symbols *symbols, Str text);

static inline Str symbol_str(Symbol symbol) { return (Str){symbol->text, symbol->len}; }
static inline bool symbol_is(Symbol symbol, const char *text) { return symbol && strcmp(symbol->text, text) == 0; }
static inline int symbol_compare(Symbol a, Symbol b) { return strcmp(a->text, b->text); }

#endif
