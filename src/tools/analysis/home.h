// The program that a source file is part of, for a tool that is given only the file.
#ifndef NOVAC_TOOLS_ANALYSIS_HOME_H
#define NOVAC_TOOLS_ANALYSIS_HOME_H
#include "base/strings.h"

// The nearest manifest above the file, else its folder if that has exactly one `main`, else the file itself.
const char *home_find(Arena *arena, const char *path);
// What a command line would name to check that home. A folder stands for the files in it, and not for those below.
StringVec home_operands(Arena *arena, const char *home, const char *path);

#endif
