// Incremental checking: a plain function in an unchanged file is not checked again, and the instance graph takes
// what it reaches from its summary. Declarations, generic bodies and effects are redone in every compilation.
//
// A package has one record, whose key is the options and the interface of each file that the
// package can see: its text without the bodies that only run at run time. The record holds, for each file that
// gave no warning, the digest of its text and its summaries.
#ifndef NOVAC_COMPILE_REUSE_H
#define NOVAC_COMPILE_REUSE_H
#include "compile/compile.h"
#include "compile/summary.h"

typedef struct {
    const File *file;
    Digest text, interface;
    Str bytes; // its summaries in the package's record; `at` is NULL if there are none
    bool is_reused, has_warnings;
} FileState;

struct Reuse {
    Store store;
    VEC(FileState) files; // of the users' packages, in order
    Map state_of;         // by SourceFile
    Digest *package_keys; // in the order of Program.packages
    Digest interfaces;    // of the whole program
    DeclIndex index;
    uint32_t reused_count; // of files
};

// Call once the declarations are resolved.
void reuse_load(Compilation *compilation);
// Call once the program is known to be valid and the diagnostics are gathered.
void reuse_save(Compilation *compilation);

#endif
