// Dependency files in the syntax that C compilers write, and that make, ninja and Kbuild read.
#ifndef NOVAC_BUILD_DEPFILE_H
#define NOVAC_BUILD_DEPFILE_H
#include "base/file.h"
#include "base/text.h"

// A rule by which `target` depends on `inputs`, then an empty rule for each input, so that it may be deleted.
void depfile_render(Text *out, const char *target, StringVec inputs);
void depfile_render_path(Text *out, const char *path);
// The inputs of the first rule.
StringVec depfile_parse(Arena *arena, Str text);

#endif
