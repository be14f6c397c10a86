#include "build/package/workspace.h"
#include "build/package/git.h"
#include "build/package/lock.h"

enum { DEPTH_LIMIT = 1000 };

// Where a package's files came from, which bounds what its manifest may ask for.
typedef struct {
    const char *checkout; // the folder of its repository; NULL for the user's own files
    bool is_remote;
} Origin;

typedef struct Loaded Loaded;
struct Loaded {
    Manifest *manifest;
    const char *identifier;
    Span wanted_at;
    const Loaded *wanted_by;
    Origin origin;
    uint32_t depth;
    bool is_done;
};

typedef struct {
    ManifestContext context;
    Workspace *workspace;
    FetchPolicy policy;
    const char *root;
    Pins old_pins, new_pins;
    VEC(Loaded *) loaded;
} Loader;

#define REPORT(loader, span, ...) diag_report((loader)->context.diags, DIAG_BAD_MANIFEST, span, __VA_ARGS__)

const char *workspace_find(Arena *arena) {
    for (const char *folder = ".";;) {
        if (file_info(path_join(arena, folder, MANIFEST_NAME)).kind != FILE_MISSING) return folder;
        const char *parent = path_join(arena, folder, "..");
        if (file_info(parent).kind != FILE_DIRECTORY || file_is_same(parent, folder)) return NULL;
        folder = parent;
    }
}

// The URL to give to git, or NULL after reporting why the package may not ask for it.
static const char *allowed_url(Loader *loader, const Loaded *parent, const Requirement *requirement, Origin *origin) {
    Arena *arena = loader->context.arena;
    const char *url = requirement->git.url;
    if (!git_url_is_valid(url))
        return REPORT(loader, requirement->span, "`%s` is not a path, nor an https, http, ssh, git or file URL", url),
               NULL;
    bool is_path = git_url_is_path(url), is_relative = is_path && url[0] != '/';
    origin->is_remote = !is_path && !str_starts_with(str_from(url), STR("file://"));
    if ((parent->origin.is_remote && !origin->is_remote) || (parent->origin.checkout && is_relative))
        return REPORT(loader, requirement->span, "a package from git may not name the local repository `%s`", url),
               NULL;
    if (!is_relative) return url;
    return path_join(arena, path_resolve(arena, parent->manifest->folder), url);
}

static const char *fetch(Loader *loader, const Loaded *parent, const Requirement *requirement, Origin *origin) {
    Arena *arena = loader->context.arena;
    const char *store = path_join(arena, loader->root, OUTPUT_FOLDER "/.packages"), *cache = cache_open(arena).folder,
               *problem;
    GitRequest request = {.source = requirement->git,
                          .commit = lock_find(loader->new_pins, requirement->name, requirement->git),
                          .mirrors = path_join(arena, cache ? cache : store, "git"),
                          .prefix = path_join(arena, store, package_identifier(arena, requirement->name)),
                          .is_offline = loader->policy == FETCH_NOTHING};
    if (!request.commit) request.commit = lock_find(loader->old_pins, requirement->name, requirement->git);
    if (!(request.source.url = allowed_url(loader, parent, requirement, origin))) return NULL;
    origin->checkout = git_checkout(arena, &request, &problem);
    if (origin->checkout)
        VEC_PUSH(arena, &loader->new_pins, (Pin){requirement->name, requirement->git, request.commit});
    else
        diag_note(
            REPORT(loader, requirement->span, "cannot get `%s` from `%s`", requirement->name, requirement->git.url),
            "%s", problem);
    return origin->checkout;
}

static const char *locate(Loader *loader, const Loaded *parent, const Requirement *requirement, Origin *origin) {
    if (!requirement->path) return fetch(loader, parent, requirement, origin);
    *origin = parent->origin;
    if (origin->checkout && !path_within(loader->context.arena, origin->checkout, requirement->path))
        return REPORT(loader, requirement->span, "a package from git may depend only on folders inside its repository"),
               NULL;
    VEC_PUSH(loader->context.arena, &loader->new_pins, (Pin){.name = requirement->name});
    return requirement->path;
}

static void report_cycle(Loader *loader, const Loaded *parent, const Loaded *again, Span span) {
    const char *chain = again->manifest->name;
    for (const Loaded *link = parent; link != again; link = link->wanted_by)
        chain = arena_printf(loader->context.arena, "%s -> %s", link->manifest->name, chain);
    REPORT(loader, span, "the dependencies form a cycle: %s -> %s", again->manifest->name, chain);
}

static Manifest *load(Loader *loader, const char *folder, const Loaded *parent, const Requirement *wanted,
                      Origin origin);

static const Manifest *resolve(Loader *loader, const Loaded *parent, const Requirement *requirement) {
    Origin origin;
    const char *folder = locate(loader, parent, requirement, &origin);
    if (!folder) return NULL;
    const char *identifier = package_identifier(loader->context.arena, requirement->name);
    for (uint32_t i = 0; i < loader->loaded.len; i++) {
        const Loaded *other = loader->loaded.at[i];
        if (strcmp(other->identifier, identifier) != 0) continue;
        if (!file_is_same(other->manifest->folder, folder)) {
            Diag *diag =
                REPORT(loader, requirement->span, "conflict: two different packages are named `%s`", requirement->name);
            diag_primary(diag, "this one is in `%s`", folder);
            diag_label(diag, other->wanted_at, "this one is in `%s`", other->manifest->folder);
            return NULL;
        }
        if (!other->is_done) report_cycle(loader, parent, other, requirement->span);
        return other->is_done ? other->manifest : NULL;
    }
    if (parent->depth == DEPTH_LIMIT)
        return REPORT(loader, requirement->span, "dependencies nest more than %d levels deep", DEPTH_LIMIT), NULL;
    return load(loader, folder, parent, requirement, origin);
}

static void add_c_inputs(Arena *arena, CInputs *all, const Manifest *manifest) {
    strings_add_all(arena, &all->files, manifest->c.files);
    strings_add_all(arena, &all->include_dirs, manifest->c.include_dirs);
    strings_add_all(arena, &all->quote_dirs, manifest->c.quote_dirs);
    strings_add_all(arena, &all->flags, manifest->c.flags);
    StringVec libraries = {0}; // a linker wants a library before those that it needs
    strings_add_all(arena, &libraries, manifest->c.libraries);
    strings_add_all(arena, &libraries, all->libraries);
    all->libraries = libraries;
}

static Manifest *load(Loader *loader, const char *folder, const Loaded *parent, const Requirement *wanted,
                      Origin origin) {
    Arena *arena = loader->context.arena;
    Span span = wanted ? wanted->span : SPAN_NONE;
    VEC_PUSH(arena, &loader->workspace->manifests, path_join(arena, folder, MANIFEST_NAME));
    Manifest *manifest = manifest_read(loader->context, folder, wanted != NULL, span);
    if (!manifest) return NULL;
    const char *identifier = package_identifier(arena, manifest->name);
    if (wanted && strcmp(identifier, package_identifier(arena, wanted->name)) != 0)
        return REPORT(loader, span, "the package in `%s` is named `%s`, not `%s`", folder, manifest->name,
                      wanted->name),
               NULL;
    Loaded *loaded = ARENA_NEW(arena, Loaded);
    *loaded = (Loaded){manifest, identifier, span, parent, origin, parent ? parent->depth + 1 : 0, false};
    VEC_PUSH(arena, &loader->loaded, loaded);
    if (wanted && manifest->kind == PACKAGE_EXECUTABLE)
        REPORT(loader, span, "`%s` is an executable, and only a library can be a dependency", manifest->name);
    for (uint32_t i = 0; i < manifest->requirements.len; i++)
        if (!(manifest->requirements.at[i].manifest = resolve(loader, loaded, &manifest->requirements.at[i])))
            return NULL;
    loaded->is_done = true;
    manifest->index = loader->workspace->packages.len;
    VEC_PUSH(arena, &loader->workspace->packages, manifest);
    add_c_inputs(arena, &loader->workspace->c, manifest);
    return manifest;
}

bool workspace_load(ManifestContext context, const char *folder, FetchPolicy policy, Workspace *workspace) {
    *workspace = (Workspace){0};
    Loader loader = {.context = context, .workspace = workspace, .policy = policy, .root = folder};
    const char *lock = path_join(context.arena, folder, LOCK_NAME);
    if (policy != FETCH_UPDATE) loader.old_pins = lock_read(context, lock);
    if (!context.diags->error_count) load(&loader, folder, NULL, NULL, (Origin){0});
    if (!context.diags->error_count) lock_write(context, lock, loader.new_pins);
    if (file_info(lock).kind == FILE_REGULAR) VEC_PUSH(context.arena, &workspace->manifests, lock);
    diags_sort(context.diags);
    return context.diags->error_count == 0;
}
