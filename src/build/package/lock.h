// nova.lock: the commit that each git dependency is built from.
#ifndef NOVAC_BUILD_PACKAGE_LOCK_H
#define NOVAC_BUILD_PACKAGE_LOCK_H
#include "build/package/manifest.h"

#define LOCK_NAME "nova.lock"

typedef struct {
    const char *name;
    GitSource git; // no `url` for a path dependency
    const char *commit;
} Pin;

typedef VEC(Pin) Pins;

// A missing file has no pins.
Pins lock_read(ManifestContext context, const char *path);
// The commit pinned for exactly this name and source, or NULL.
const char *lock_find(Pins pins, const char *name, GitSource git);
// Creates no file for an empty list.
void lock_write(ManifestContext context, const char *path, Pins pins);

#endif
