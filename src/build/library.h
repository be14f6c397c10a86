// The library and runtime that are embedded in novac.
#ifndef NOVAC_BUILD_LIBRARY_H
#define NOVAC_BUILD_LIBRARY_H
#include "base/strings.h"
#include "compile/compile.h"

// Adds the files of the library that the compilation's options call for.
void library_load(Compilation *compilation);
// A file by its path in novac's source tree; `at` is NULL if there is none.
Str library_file(const char *path);
// The names of the kernel ports that are built in.
StringVec library_ports(Arena *arena);

#endif
