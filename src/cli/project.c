#include "cli/project.h"
#include "diag/render.h"

#include <errno.h>
#include <stdio.h>

void print_text(Text *text) {
    if (text->len) fwrite(text->at, 1, text->len, stdout);
    text_free(text);
}

static void write_diagnostics(const Arguments *arguments, const Sources *sources, const Diags *diags, Text *log) {
    if (arguments->diagnostics_format == FORMAT_JSON) {
        Text out = {0};
        diags_render_json(&out, sources, diags);
        print_text(&out);
        return;
    }
    const char *no_colour = getenv("NO_COLOR");
    diags_render(log, sources, diags,
                 (RenderOptions){process_has_terminal() && !(no_colour && *no_colour), DIAG_DEFAULT_LIMIT});
}

void report_diagnostics(const Arguments *arguments, const Sources *sources, const Diags *diags, Text *log) {
    write_diagnostics(arguments, sources, diags, log);
    log_flush(log);
}

static bool is_for_c_compiler(const char *path) {
    static const char *const suffixes[] = {".c", ".o", ".a", ".so", ".S", ".s"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (str_ends_with(str_from(path), str_from(suffixes[i]))) return true;
    return false;
}

static bool add_operand(Arena *arena, Manifest *package, const char *path, Text *log) {
    FileKind kind = file_info(path).kind;
    if (is_for_c_compiler(path) && kind != FILE_DIRECTORY) {
        if (!strings_contain(package->c.files, path)) VEC_PUSH(arena, &package->c.files, path);
        return kind != FILE_MISSING || log_file_error(log, "read", path, ENOENT);
    }
    VEC_PUSH(arena, &package->source_roots, path);
    VEC_PUSH(arena, &package->c.quote_dirs, kind == FILE_DIRECTORY ? path : path_directory(arena, path));
    if (kind != FILE_DIRECTORY) return STRINGS_ADD(arena, &package->source_files, path), true;
    uint32_t count = package->source_files.len;
    int error = directory_find_files(arena, path, ".nova", &package->source_files);
    if (error) return log_file_error(log, "read", path, error);
    return package->source_files.len > count || log_error(log, "the folder `%s` has no .nova files", path);
}

// The program is named after its first file.
static const char *program_name(Arena *arena, StringVec files) {
    Str name = files.len ? str_from(path_name(files.at[0])) : STR("");
    if (name.len <= strlen(".nova") || !str_ends_with(name, STR(".nova"))) return "main";
    return str_copy(arena, str_slice(name, 0, name.len - strlen(".nova"))).at;
}

// As in `novac run top.nova 3`.
static bool is_stray_argument(const Arguments *arguments, const char *word, Text *log) {
    bool is_source = str_ends_with(str_from(word), STR(".nova")) || is_for_c_compiler(word);
    if (strcmp(arguments->command->name, "run") != 0 || is_source || file_info(word).kind != FILE_MISSING) return false;
    log_error(log, "there is no file `%s`; arguments for the program go after `--`", word);
    return true;
}

static int load_files(Arena *arena, const Arguments *arguments, Project *project, Text *log) {
    Manifest *package = project->root = ARENA_NEW(arena, Manifest);
    for (uint32_t i = 0; i < arguments->operands.len; i++)
        if (is_stray_argument(arguments, arguments->operands.at[i], log) ||
            !add_operand(arena, package, arguments->operands.at[i], log))
            return STATUS_MISUSE;
    package->name = program_name(arena, package->source_files);
    strings_sort_unique(&package->source_files);
    strings_sort_unique(&package->c.quote_dirs);
    project->workspace.c = package->c;
    VEC_PUSH(arena, &project->workspace.packages, package);
    return STATUS_OK;
}

static int load_package(Arena *arena, const Arguments *arguments, const char *folder, Project *project, Text *log) {
    if (!folder) {
        log_error(log,
                  "there is no " MANIFEST_NAME " here or above; name .nova files, or start a package with `novac new`");
        return STATUS_MISUSE;
    }
    Sources sources = {0};
    Diags diags = {0};
    FetchPolicy policy = arguments->update ? FETCH_UPDATE : arguments->offline ? FETCH_NOTHING : FETCH_MISSING;
    if (workspace_load((ManifestContext){arena, &sources, &diags}, folder, policy, &project->workspace))
        project->root = VEC_LAST(&project->workspace.packages);
    else
        write_diagnostics(arguments, &sources, &diags, log);
    diags_free(&diags);
    sources_free(&sources);
    return project->root ? STATUS_OK : STATUS_ERRORS;
}

// The folder, if the one operand is a manifest or a folder that has one.
static const char *named_package(Arena *arena, StringVec operands) {
    if (operands.len != 1) return NULL;
    const char *path = path_tidy(arena, operands.at[0]);
    if (strcmp(path_name(path), MANIFEST_NAME) == 0) return path_directory(arena, path);
    return file_info(path_join(arena, path, MANIFEST_NAME)).kind == FILE_MISSING ? NULL : path;
}

static void apply_arguments(Arena *arena, const Arguments *arguments, Project *project) {
    Manifest *root = project->root;
    if (arguments->profile) root->is_freestanding = arguments->profile == PROFILE_FREESTANDING;
    if (arguments->kernel) root->kernel = arguments->kernel;
    if (arguments->exports_header) root->exports_header = arguments->exports_header;
    root->no_float |= arguments->no_float;
    root->is_trusted |= arguments->trusted;
    root->denied |= arguments->denied;
    strings_add_all(arena, &root->defines, arguments->defines);
    CInputs *c = &project->workspace.c;
    strings_add_all(arena, &c->include_dirs, arguments->c.include_dirs);
    strings_add_all(arena, &c->flags, arguments->c.flags);
    strings_add_all(arena, &c->libraries, arguments->c.libraries);
}

int project_load(Arena *arena, const Arguments *arguments, Project *project, Text *log) {
    *project = (Project){0};
    bool has_files = arguments->operands.len || arguments->documents_library; // the library needs none
    const char *folder = has_files ? named_package(arena, arguments->operands) : workspace_find(arena);
    int status = has_files && !folder ? load_files(arena, arguments, project, log)
                                      : load_package(arena, arguments, folder, project, log);
    if (status == STATUS_OK) apply_arguments(arena, arguments, project);
    return status;
}
