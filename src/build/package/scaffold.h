// `novac new`.
#ifndef NOVAC_BUILD_PACKAGE_SCAFFOLD_H
#define NOVAC_BUILD_PACKAGE_SCAFFOLD_H
#include "build/package/manifest.h"

// Creates a package named after the last part of `folder`, and replaces no file.
bool package_create(Arena *arena, const char *folder, bool is_library, Text *log);

#endif
