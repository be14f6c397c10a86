// novac-bind: writes the Nova declarations for a C header. It is a program of its own because it needs libclang.
#ifndef NOVAC_BIND_BIND_H
#define NOVAC_BIND_BIND_H
#include "base/map.h"
#include "base/strings.h"
#include "base/text.h"

#include <clang-c/Index.h>

typedef struct {
    CXCursor cursor; // the first declaration
    const char *name;
} Record;

typedef struct {
    Arena arena;
    const char *header;
    StringVec flags;
    CXIndex index;
    CXTranslationUnit unit;
    CXFile file;               // of the header
    bool is_kernel;            // `uint64_t` is `unsigned long long`, and `size_t` is `unsigned long`
    Map taken;                 // by hash: the Nova names in use
    Map record_of, typedef_of; // by hash of the record's USR: its Record, and the first typedef that names it
    VEC(Record *) records;     // those that the bindings mention
    Text structs, functions, constants, skipped;
} Binder;

// A Nova type; `text` is NULL if there is none, and `fault` then says why.
typedef struct {
    const char *text, *fault;
    bool is_inexact; // it has the C type's layout, but C takes pointers to the two as different types
} NovaType;

typedef enum { USE_PASSED, USE_STORED } Use;

// names.c
const char *take_string(Binder *b, CXString string);
const char *cursor_name(Binder *b, CXCursor cursor);
bool is_own(Binder *b, CXCursor cursor); // whether the bindings should have it even if nothing mentions it
const char *nova_identifier(Binder *b, const char *name);
// False if the bindings already have an item of that name.
bool claim_name(Binder *b, const char *name);
void skip(Binder *b, const char *name, const char *reason);

// types.c
void note_typedef(Binder *b, CXCursor alias);
const char *record_name(Binder *b, CXCursor record);
NovaType nova_type(Binder *b, CXType type, Use use);
// `(name: T, …) -> R`, or without names when `function` is a null cursor.
NovaType nova_signature(Binder *b, CXType type, CXCursor function);

// declarations.c and macros.c
void bind_declarations(Binder *b);
void bind_records(Binder *b);
void bind_macros(Binder *b);
void write_integer(Binder *b, const char *name, const char *type, bool is_unsigned, long long value);

// main.c. Parses an `#include` of the header followed by `more`; NULL if libclang fails.
CXTranslationUnit parse_header(Binder *b, const char *more);

#endif
