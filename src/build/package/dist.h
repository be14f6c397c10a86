// `novac dist`: a source release that builds with make and a C compiler.
#ifndef NOVAC_BUILD_PACKAGE_DIST_H
#define NOVAC_BUILD_PACKAGE_DIST_H
#include "build/package/workspace.h"

// Writes to `folder` the generated C, the packages' own C, headers and licences, and a Makefile.
bool dist_write(Arena *arena, const char *folder, const Workspace *workspace, const NativeOptions *options,
                CFiles generated, Text *log);

#endif
