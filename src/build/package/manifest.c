#include "build/package/manifest.h"

#include <ctype.h>
#include <errno.h>

#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
#define PACKAGE_KEYS                                                                                                 \
    "name version kind profile kernel float trusted deny defines sources c include cflags libraries exports-header " \
    "description license"

enum { MANIFEST_SIZE_LIMIT = 4 << 20 };

typedef struct {
    Arena *arena;
    Diags *diags;
    Manifest *manifest;
    bool is_dependency;
} Reader;

#define REPORT(reader, span, ...) diag_report((reader)->diags, DIAG_BAD_MANIFEST, span, __VA_ARGS__)

static bool has_only(const char *text, const char *characters) { return *text && !text[strspn(text, characters)]; }

bool package_name_is_valid(const char *name) {
    return has_only(name, ALPHANUMERIC "_-") && (isalpha((unsigned char)name[0]) || name[0] == '_');
}

const char *package_identifier(Arena *arena, const char *name) {
    char *identifier = arena_printf(arena, "%s", name);
    for (char *dash = identifier; (dash = strchr(dash, '-'));) *dash = '_';
    return identifier;
}

// The position of `word` among `choices`, from 1, or 0 after reporting it.
static uint32_t find_word(Reader *reader, const char *word, Span span, const char *choices, const char *what) {
    Suggestion suggestion = {.wanted = str_from(word)};
    uint32_t position = 1;
    for (Str rest = str_from(choices); rest.len; position++) {
        Str choice = str_split(&rest, ' ');
        if (str_is(choice, word)) return position;
        suggestion_offer(&suggestion, choice);
    }
    Diag *diag = REPORT(reader, span, "unknown %s `%s`", what, word);
    if (suggestion.best.at) diag_primary(diag, "did you mean `%.*s`?", STR_ARG(suggestion.best));
    diag_note(diag, "the choices are: %s", choices);
    return 0;
}

static bool check_keys(Reader *reader, const Toml *table, const char *keys) {
    bool are_known = true;
    for (uint32_t i = 0; i < table->items.len; i++)
        are_known &= find_word(reader, table->items.at[i]->key, table->items.at[i]->key_span, keys, "key") != 0;
    return are_known;
}

// NULL if the key is absent, or after reporting that its value is of another kind.
static const Toml *get(Reader *reader, const Toml *table, const char *key, TomlKind kind) {
    static const char *const wanted[] = {[TOML_TABLE] = "a table",
                                         [TOML_ARRAY] = "a list of strings, as in [\"a\", \"b\"]",
                                         [TOML_STRING] = "a string in quotes",
                                         [TOML_BOOL] = "`true` or `false`"};
    const Toml *value = toml_get(table, key), *wrong = value && value->kind != kind ? value : NULL;
    for (uint32_t i = 0; value && !wrong && kind == TOML_ARRAY && i < value->items.len; i++)
        if (value->items.at[i]->kind != TOML_STRING) wrong = value->items.at[i];
    if (wrong) REPORT(reader, wrong->span, "`%s` must be %s", key, wanted[kind]);
    return wrong ? NULL : value;
}

static uint32_t get_choice(Reader *reader, const Toml *table, const char *key, const char *choices) {
    const Toml *value = get(reader, table, key, TOML_STRING);
    return value ? find_word(reader, value->string, value->span, choices, key) : 0;
}

static bool get_bool(Reader *reader, const Toml *table, const char *key, bool otherwise) {
    const Toml *value = get(reader, table, key, TOML_BOOL);
    return value ? value->is_true : otherwise;
}

static void for_each(Reader *reader, const Toml *table, const char *key, void (*add)(Reader *, const char *, Span)) {
    const Toml *list = get(reader, table, key, TOML_ARRAY);
    for (uint32_t i = 0; list && i < list->items.len; i++)
        add(reader, list->items.at[i]->string, list->items.at[i]->span);
}

static bool check_confined(Reader *reader, const char *path, Span span) {
    if (!reader->is_dependency || path_within(reader->arena, reader->manifest->folder, path)) return true;
    REPORT(reader, span, "`%s` is outside the folder of this dependency", path);
    return false;
}

// NULL after reporting a path that leads nowhere, or where it may not.
static const char *locate(Reader *reader, const char *written, Span span) {
    const char *path = path_tidy(reader->arena, path_join(reader->arena, reader->manifest->folder, written));
    if (file_info(path).kind == FILE_MISSING) return REPORT(reader, span, "`%s` does not exist", path), NULL;
    return check_confined(reader, path, span) ? path : NULL;
}

static void add_source(Reader *reader, const char *written, Span span) {
    Manifest *manifest = reader->manifest;
    const char *path = locate(reader, written, span);
    if (!path) return;
    VEC_PUSH(reader->arena, &manifest->source_roots, path);
    uint32_t first = manifest->source_files.len;
    int error = directory_find_files(reader->arena, path, ".nova", &manifest->source_files);
    if (error == ENOTDIR)
        VEC_PUSH(reader->arena, &manifest->source_files, path);
    else if (error)
        REPORT(reader, span, "cannot read `%s`: %s", path, strerror(error));
    else
        VEC_PUSH(reader->arena, &manifest->c.quote_dirs, path);
    for (uint32_t i = first; i < manifest->source_files.len; i++)
        check_confined(reader, manifest->source_files.at[i], span);
}

static void add_c_file(Reader *reader, const char *written, Span span) {
    const char *path = locate(reader, written, span);
    if (path && !str_ends_with(str_from(path), STR(".c"))) REPORT(reader, span, "`%s` is not a .c file", path);
    if (path && !strings_contain(reader->manifest->c.files, path))
        VEC_PUSH(reader->arena, &reader->manifest->c.files, path);
}

static void add_include(Reader *reader, const char *written, Span span) {
    const char *path = locate(reader, written, span);
    if (path) VEC_PUSH(reader->arena, &reader->manifest->c.include_dirs, path);
}

// Only flags that are known to be harmless pass: a C compiler has too many that load or run something.
static bool is_harmless_flag(const char *flag) {
    if (strncmp(flag, "-D", 2) == 0 || strncmp(flag, "-U", 2) == 0)
        return isalpha((unsigned char)flag[2]) || flag[2] == '_';
    if (strncmp(flag, "-W", 2) == 0 || strncmp(flag, "-O", 2) == 0 || strncmp(flag, "-std=", 5) == 0)
        return has_only(flag, ALPHANUMERIC "-=");
    return strcmp(flag, "-w") == 0 || strcmp(flag, "-fwrapv") == 0 || strcmp(flag, "-fno-builtin") == 0 ||
           strcmp(flag, "-fno-strict-aliasing") == 0 || strcmp(flag, "-pthread") == 0;
}

static void add_flag(Reader *reader, const char *flag, Span span) {
    if (reader->is_dependency && !is_harmless_flag(flag))
        diag_note(REPORT(reader, span, "a dependency may not pass `%s` to the C compiler", flag),
                  "it may pass -D, -U, -O, -std=, warnings, -fwrapv, -fno-builtin, -fno-strict-aliasing and -pthread");
    VEC_PUSH(reader->arena, &reader->manifest->c.flags, flag);
}

static void add_library(Reader *reader, const char *name, Span span) {
    if (!has_only(name, ALPHANUMERIC "_+-.") || name[0] == '-')
        REPORT(reader, span, "`%s` is not the name of a library; write \"z\" for libz", name);
    VEC_PUSH(reader->arena, &reader->manifest->c.libraries, name);
}

static void add_define(Reader *reader, const char *name, Span span) {
    if (!has_only(name, ALPHANUMERIC "_")) REPORT(reader, span, "`%s` is not a name that `@when` can test", name);
    VEC_PUSH(reader->arena, &reader->manifest->defines, name);
}

static void add_denial(Reader *reader, const char *word, Span span) {
    reader->manifest->denied |= 1u << find_word(reader, word, span, "unsafe gc wild defer alloc", "denial") >> 1;
}

static void read_identity(Reader *reader, const Toml *table) {
    const Toml *name = get(reader, table, "name", TOML_STRING), *version = get(reader, table, "version", TOML_STRING);
    if (name && !package_name_is_valid(name->string))
        REPORT(reader, name->span, "a package's name begins with a letter, and has only letters, digits, `_` and `-`");
    if (version && !has_only(version->string, ALPHANUMERIC ".+-"))
        REPORT(reader, version->span, "a version has only letters, digits, `.`, `+` and `-`, as in \"0.1.0\"");
    reader->manifest->name = name ? name->string : NULL;
    reader->manifest->version = version ? version->string : "0.0.0";
    get(reader, table, "description", TOML_STRING);
    get(reader, table, "license", TOML_STRING);
}

static void read_kernel(Reader *reader, const Toml *kernel) {
    bool is_path = strchr(kernel->string, '/') || str_ends_with(str_from(kernel->string), STR(".h"));
    reader->manifest->kernel = is_path ? locate(reader, kernel->string, kernel->span) : kernel->string;
    if (!reader->manifest->is_freestanding && strcmp(kernel->string, "host") != 0)
        REPORT(reader, kernel->span, "the kernel port `%s` needs `profile = \"freestanding\"`", kernel->string);
}

static void read_package(Reader *reader, const Toml *table) {
    Manifest *manifest = reader->manifest;
    if (!check_keys(reader, table, PACKAGE_KEYS)) return;
    if (!toml_get(table, "name")) REPORT(reader, table->key_span, "the package has no `name`");
    read_identity(reader, table);
    manifest->kind = (PackageKind)get_choice(reader, table, "kind", "executable library object");
    manifest->is_freestanding = get_choice(reader, table, "profile", "hosted freestanding") == 2;
    manifest->no_float = !get_bool(reader, table, "float", true);
    manifest->is_trusted = get_bool(reader, table, "trusted", false);
    if (manifest->is_freestanding && manifest->kind == PACKAGE_EXECUTABLE)
        REPORT(reader, toml_get(table, "kind")->span, "a freestanding package is an `object` or a `library`");
    const Toml *kernel = get(reader, table, "kernel", TOML_STRING),
               *header = get(reader, table, "exports-header", TOML_STRING);
    if (kernel) read_kernel(reader, kernel);
    if (header) manifest->exports_header = header->string;
    for_each(reader, table, "deny", add_denial);
    for_each(reader, table, "defines", add_define);
    for_each(reader, table, "sources", add_source);
    if (!toml_get(table, "sources")) add_source(reader, "src", table->key_span);
    strings_sort_unique(&manifest->source_files);
    VEC_PUSH(reader->arena, &manifest->c.quote_dirs, manifest->folder);
    for_each(reader, table, "c", add_c_file);
    for_each(reader, table, "include", add_include);
    for_each(reader, table, "cflags", add_flag);
    for_each(reader, table, "libraries", add_library);
}

static void read_selector(Reader *reader, const Toml *table, const char *selector, Requirement *requirement) {
    const Toml *ref = get(reader, table, selector, TOML_STRING);
    if (!ref) return;
    if (!requirement->git.url)
        REPORT(reader, ref->key_span, "`%s` goes only with `git`", selector);
    else if (requirement->git.selector)
        REPORT(reader, ref->key_span, "give only one of `tag`, `branch` and `rev`");
    else if (!ref->string[0] || ref->string[0] == '-' || strpbrk(ref->string, " ~^:?*[\\\n") ||
             strstr(ref->string, "@{"))
        REPORT(reader, ref->span, "`%s` is not a name that git allows", ref->string);
    requirement->git.selector = selector;
    requirement->git.ref = ref->string;
}

static void read_requirement(Reader *reader, const Toml *table) {
    if (table->kind != TOML_TABLE || !toml_get(table, "path") == !toml_get(table, "git")) {
        if (table->kind != TOML_TABLE || check_keys(reader, table, "path git tag branch rev"))
            REPORT(reader, table->span, "write `%s = { path = \"…\" }` or `%s = { git = \"…\" }`", table->key,
                   table->key);
        return;
    }
    if (!package_name_is_valid(table->key)) REPORT(reader, table->key_span, "`%s` is not a package's name", table->key);
    check_keys(reader, table, "path git tag branch rev");
    const Toml *path = get(reader, table, "path", TOML_STRING), *git = get(reader, table, "git", TOML_STRING);
    Requirement requirement = {.name = table->key, .span = table->key_span, .git.url = git ? git->string : NULL};
    if (path)
        requirement.path = path_tidy(reader->arena, path_join(reader->arena, reader->manifest->folder, path->string));
    read_selector(reader, table, "tag", &requirement);
    read_selector(reader, table, "branch", &requirement);
    read_selector(reader, table, "rev", &requirement);
    VEC_PUSH(reader->arena, &reader->manifest->requirements, requirement);
}

const Toml *manifest_read_toml(ManifestContext context, const char *path, Span wanted_at) {
    Str text;
    int error =
        file_info(path).kind == FILE_OTHER ? EINVAL : file_read(context.arena, path, MANIFEST_SIZE_LIMIT, &text);
    const SourceFile *file = error ? NULL : sources_add(context.sources, path, text);
    if (file) return toml_parse(context.arena, context.diags, file);
    diag_report(context.diags, DIAG_BAD_MANIFEST, wanted_at, "cannot read `%s`: %s", path,
                strerror(error ? error : EFBIG));
    return NULL;
}

Manifest *manifest_read(ManifestContext context, const char *folder, bool is_dependency, Span wanted_at) {
    Manifest *manifest = ARENA_NEW(context.arena, Manifest);
    *manifest = (Manifest){.folder = folder, .path = path_join(context.arena, folder, MANIFEST_NAME)};
    Reader reader = {context.arena, context.diags, manifest, is_dependency};
    uint32_t errors = context.diags->error_count;
    if (file_info(manifest->path).kind != FILE_MISSING && !check_confined(&reader, manifest->path, wanted_at))
        return NULL;
    const Toml *top = manifest_read_toml(context, manifest->path, wanted_at);
    if (!top || !check_keys(&reader, top, "package dependencies")) return NULL;
    if (!toml_get(top, "package")) REPORT(&reader, top->span, "the manifest has no `[package]`");
    const Toml *package = get(&reader, top, "package", TOML_TABLE),
               *list = get(&reader, top, "dependencies", TOML_TABLE);
    if (package) read_package(&reader, package);
    for (uint32_t i = 0; list && i < list->items.len; i++) read_requirement(&reader, list->items.at[i]);
    return context.diags->error_count == errors ? manifest : NULL;
}
