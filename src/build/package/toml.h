// A reader for TOML 1.0 that keeps the position of every key and value.
#ifndef NOVAC_BUILD_PACKAGE_TOML_H
#define NOVAC_BUILD_PACKAGE_TOML_H
#include "base/map.h"
#include "base/text.h"
#include "diag/diag.h"

// No file of novac's holds a number or a date, so those are recognised but not converted.
typedef enum { TOML_TABLE, TOML_ARRAY, TOML_STRING, TOML_BOOL, TOML_NUMBER_OR_DATE } TomlKind;

// How a table or an array came to be, which decides what may be added to it.
typedef enum { TOML_INLINE, TOML_HEADER, TOML_IMPLIED, TOML_DOTTED } TomlOrigin;

typedef struct Toml Toml;
struct Toml {
    TomlKind kind;
    TomlOrigin origin;
    const char *key; // in its table
    Span key_span, span;
    const char *string;
    bool is_true;
    VEC(Toml *) items; // of a table or an array, in source order
    Map index;         // of a table
};

// The file's top table, or NULL after reporting its first mistake.
const Toml *toml_parse(Arena *arena, Diags *diags, const SourceFile *file);
// NULL if the table lacks the key.
const Toml *toml_get(const Toml *table, const char *key);
void toml_write_string(Text *out, const char *string);

#endif
