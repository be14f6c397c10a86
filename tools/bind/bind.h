// novac-bind: writes the Nova declarations for C headers. It is a program of its own because it needs libclang.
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

// A macro that stands for a member of a member, as `st_mtime` does for `st_mtim.tv_sec`.
typedef struct {
    const char *name;
    StringVec path;
    bool is_bound;
} Shortcut;

typedef struct {
    Arena arena;
    StringVec headers, flags;
    CXIndex index;
    CXTranslationUnit unit;
    Map own_files;             // by hash of the path: the headers and their parts
    bool is_kernel;            // `uint64_t` is `unsigned long long`, and `size_t` is `unsigned long`
    Map taken;                 // by hash: the Nova names in use
    Map record_of, typedef_of; // by hash of the record's USR: its Record, and the first typedef that names it
    VEC(Record *) records;     // those that the bindings mention
    VEC(Shortcut) shortcuts;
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
const char *nova_identifier(Binder *b, const char *name);
// False if the bindings already have an item of that name.
bool claim_name(Binder *b, const char *name);
void skip(Binder *b, const char *name, const char *reason);

// files.c
void find_own_files(Binder *b);
bool is_own(Binder *b, CXCursor cursor); // whether the bindings should have it even if nothing mentions it

// types.c
void note_typedef(Binder *b, CXCursor alias);
const char *record_name(Binder *b, CXCursor record);
NovaType nova_type(Binder *b, CXType type, Use use);
// `(name: T, …) -> R`, or without names when `function` is a null cursor.
NovaType nova_signature(Binder *b, CXType type, CXCursor function);

// declarations.c and macros.c
typedef VEC(CXCursor) Cursors;
Cursors children_of(Binder *b, CXCursor cursor);
void bind_declarations(Binder *b);
void bind_records(Binder *b);
void bind_macros(Binder *b);
void write_integer(Binder *b, const char *name, const char *type, bool is_unsigned, long long value);

// main.c. Parses an `#include` of each header followed by `more`; NULL if libclang fails.
CXTranslationUnit parse_header(Binder *b, const char *more);

#endif
