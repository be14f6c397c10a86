// A package with all that it depends on.
#ifndef NOVAC_BUILD_PACKAGE_WORKSPACE_H
#define NOVAC_BUILD_PACKAGE_WORKSPACE_H
#include "build/package/manifest.h"

typedef struct {
    VEC(Manifest *) packages; // each after its dependencies, so the root is last
    CInputs c;                // of them all
    StringVec manifests;      // every one that was looked for, even after an error
} Workspace;

typedef enum {
    FETCH_MISSING, // fetch what is not on this machine, at the commit that the lock file pins
    FETCH_NOTHING, // --offline
    FETCH_UPDATE,  // look up every tag and branch again, and pin what they name now
} FetchPolicy;

// The nearest folder that has a manifest, from the working directory upward, or NULL.
const char *workspace_find(Arena *arena);

// Loads the package in `folder` and its dependencies, and brings its lock file up to date. False if there were errors.
bool workspace_load(ManifestContext context, const char *folder, FetchPolicy policy, Workspace *workspace);

#endif
