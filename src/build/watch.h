// Waiting for sources to change, for `--watch`.
#ifndef NOVAC_BUILD_WATCH_H
#define NOVAC_BUILD_WATCH_H
#include "base/digest.h"
#include "base/file.h"

// The state of some files, and of the .nova files below some folders. Take it before the build reads them.
Digest watch_snapshot(StringVec paths);
// Returns once the paths differ from `snapshot` and have stopped changing.
void watch_wait(StringVec paths, Digest snapshot);

#endif
