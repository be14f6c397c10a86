// One nova.toml, read and validated. Every problem is a diagnostic at its place in the file.
#ifndef NOVAC_BUILD_PACKAGE_MANIFEST_H
#define NOVAC_BUILD_PACKAGE_MANIFEST_H
#include "build/native.h"
#include "build/package/toml.h"

#define MANIFEST_NAME "nova.toml"
#define OUTPUT_FOLDER "out"

typedef enum { PACKAGE_UNSTATED, PACKAGE_EXECUTABLE, PACKAGE_LIBRARY, PACKAGE_OBJECT } PackageKind;

// A place in a git repository. `selector` is "tag", "branch" or "rev", or NULL for the default branch.
typedef struct {
    const char *url, *selector, *ref;
} GitSource;

typedef struct Manifest Manifest;

typedef struct {
    const char *name;
    Span span;
    const char *path; // NULL for one from git
    GitSource git;
    const Manifest *manifest;
} Requirement;

// Paths are ready to open: they begin with `folder`.
struct Manifest {
    const char *folder, *path; // of the manifest
    const char *name, *version;
    PackageKind kind;
    bool is_freestanding, no_float, is_trusted;
    uint32_t denied;
    const char *kernel, *exports_header; // may be NULL
    StringVec defines;
    StringVec source_roots; // files and folders
    StringVec source_files; // the .nova files in them
    CInputs c;
    VEC(Requirement) requirements;
    uint32_t index; // in Workspace.packages
};

// What reading manifests and lock files needs. They are added to `sources`.
typedef struct {
    Arena *arena;
    Sources *sources;
    Diags *diags;
} ManifestContext;

// Reports a file that cannot be read at `wanted_at`. NULL on any error.
const Toml *manifest_read_toml(ManifestContext context, const char *path, Span wanted_at);
// A dependency may not name a file outside `folder`, nor pass a flag that could run a program. NULL on any error.
Manifest *manifest_read(ManifestContext context, const char *folder, bool is_dependency, Span wanted_at);

bool package_name_is_valid(const char *name);
// The name as code writes it, with `_` for `-`.
const char *package_identifier(Arena *arena, const char *name);

#endif
