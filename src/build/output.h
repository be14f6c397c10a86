// The files that novac writes for people and for other build systems. Each is replaced by rename, or left untouched
// if its bytes are the same. The folders above it are created.
#ifndef NOVAC_BUILD_OUTPUT_H
#define NOVAC_BUILD_OUTPUT_H
#include "build/native.h"

bool output_write_file(const char *path, Str contents, Text *log);
bool output_write_executable(const char *path, Str contents, Text *log);
bool output_write_c(const char *folder, CFiles files, Text *log);
// `--emit c`. Split units come and go with the sources, so the folder keeps a list of them, and those of an earlier
// run are removed.
bool output_replace_c(Compilation *compilation, const char *folder, CFiles files, bool is_split, Text *log);

#endif
