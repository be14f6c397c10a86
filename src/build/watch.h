// Waiting for sources to change, for `--watch`.
#ifndef NOVAC_BUILD_WATCH_H
#define NOVAC_BUILD_WATCH_H
#include "base/digest.h"
#include "base/file.h"

// A zeroed Watch is empty.
typedef struct {
    StringVec paths;
    Digest state;
} Watch;

// Notes the state of a file, present or not, or of the .nova files below a folder. Call it before reading them.
void watch_add(Arena *arena, Watch *watch, const char *path);
// Returns once the paths differ from what was noted and have stopped changing.
void watch_wait(const Watch *watch);

#endif
