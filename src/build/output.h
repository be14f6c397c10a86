// The files that novac writes for people and for other build systems. Each is replaced by rename, or left untouched
// if its bytes are the same. Failures go to `log`, as in native.h.
#ifndef NOVAC_BUILD_OUTPUT_H
#define NOVAC_BUILD_OUTPUT_H
#include "build/native.h"

// Creates the folders above `path` too.
bool output_write_file(const char *path, Str contents, Text *log);
// `--emit c`.
bool output_write_c(const char *folder, CFiles files, Text *log);
// A rule that make, ninja and Kbuild read: `target` depends on `inputs`, and each input may be deleted.
bool output_write_depfile(const char *path, const char *target, StringVec inputs, Text *log);

#endif
