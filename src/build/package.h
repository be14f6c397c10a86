// Packages on disk: manifests, their dependencies, and the lock file.
//
// Every problem is a diagnostic at its place in a manifest, which is added to `sources` for that purpose.
#ifndef NOVAC_BUILD_PACKAGE_H
#define NOVAC_BUILD_PACKAGE_H
#include "build/native.h"
#include "diag/diag.h"

#define MANIFEST_NAME "nova.toml"
#define LOCK_NAME "nova.lock"

typedef enum { PACKAGE_EXECUTABLE, PACKAGE_LIBRARY, PACKAGE_OBJECT } PackageKind;
typedef enum { GIT_DEFAULT_BRANCH, GIT_TAG, GIT_BRANCH, GIT_REV } GitRefKind;

typedef struct Manifest Manifest;

typedef struct {
    const char *name; // as the code writes it, which is the package's own
    Span span;
    const char *path, *git; // exactly one
    GitRefKind ref_kind;
    const char *ref;
    const Manifest *manifest;
} Requirement;

// Paths are ready to open: they begin with `folder`.
struct Manifest {
    const char *path, *folder;
    const char *name, *version;
    Span name_span;
    PackageKind kind;
    bool is_freestanding, allows_float, is_trusted;
    const char *kernel;     // may be NULL
    StringVec source_roots; // files and folders
    StringVec source_files; // the .nova files in them
    CInputs c;
    VEC(Requirement) dependencies;
    uint32_t index; // in Workspace.packages
};

typedef struct {
    VEC(Manifest *) packages; // each after its dependencies, so the root is last
    CInputs c;                // of them all
} Workspace;

typedef enum {
    FETCH_MISSING, // fetch what is not on this machine, at the commit that the lock file pins
    FETCH_NOTHING, // --offline
    FETCH_UPDATE,  // look up every tag and branch again, and pin what they name now
} FetchPolicy;

// The nearest folder that has a manifest, from the working directory upward, or NULL.
const char *workspace_find(Arena *arena);

// Loads the package in `folder` with all that it depends on, and brings its lock file up to date. This is all that
// `novac fetch` does. False if there were errors.
bool workspace_load(Arena *arena, Sources *sources, Diags *diags, const char *folder, FetchPolicy policy,
                    Workspace *workspace);

// `novac new`: creates a package named after the last part of `folder`.
bool package_create(const char *folder, PackageKind kind, Text *log);

// `novac dist`: writes to `folder` the generated C, the packages' own C and headers, and a Makefile that builds them.
bool package_write_dist(const char *folder, const Workspace *workspace, CFiles files, Text *log);

#endif
