#include "build/output.h"

static bool write_with(int (*write)(const char *, Str), const char *path, Str contents, Text *log) {
    Arena arena = {0};
    int error = write(path, contents);
    if (error && directory_create(path_directory(&arena, path)) == 0) error = write(path, contents);
    arena_free(&arena);
    return error == 0 || log_file_error(log, "write", path, error);
}

bool output_write_file(const char *path, Str contents, Text *log) {
    return write_with(file_write, path, contents, log);
}

bool output_write_executable(const char *path, Str contents, Text *log) {
    return write_with(file_write_executable, path, contents, log);
}

bool output_write_c(const char *folder, CFiles files, Text *log) {
    Arena arena = {0};
    bool is_written = true;
    for (uint32_t i = 0; is_written && i < files.len; i++)
        is_written = files.at[i].is_abridged ||
                     output_write_file(path_join(&arena, folder, files.at[i].path), files.at[i].text, log);
    arena_free(&arena);
    return is_written;
}

// What stays abridged is on disk already.
static void complete_stale(Compilation *compilation, const char *folder, CFiles files) {
    Arena arena = {0};
    VEC(const CFile *) stale = {0};
    for (const CFile *file = files.at; file < LIST_END(files); file++) {
        if (!file->is_abridged) continue;
        ArenaMark mark = arena_mark(&arena);
        Str text;
        bool is_there = file_read(&arena, path_join(&arena, folder, file->path), SIZE_MAX, &text) == 0 &&
                        digest_equal(digest_of(text), file->full_digest);
        arena_rewind(&arena, mark);
        if (!is_there) VEC_PUSH(&arena, &stale, file);
    }
    compilation_complete(compilation, stale.at, stale.len);
    arena_free(&arena);
}

bool output_replace_c(Compilation *compilation, const char *folder, CFiles files, bool is_split, Text *log) {
    complete_stale(compilation, folder, files);
    if (!output_write_c(folder, files, log)) return false;
    Arena arena = {0};
    const char *list_path = path_join(&arena, folder, ".novac-units");
    Text list = {0};
    StringVec names = {0};
    for (uint32_t i = 0; i < files.len; i++) {
        VEC_PUSH(&arena, &names, files.at[i].path);
        if (str_ends_with(str_from(files.at[i].path), STR(".c"))) text_printf(&list, "%s\n", files.at[i].path);
    }
    Str old = {0};
    for (file_read(&arena, list_path, SIZE_MAX, &old); old.len;) {
        Str name = str_copy(&arena, str_split(&old, '\n'));
        if (str_ends_with(name, STR(".c")) && !strchr(name.at, '/') && !strings_contain(names, name.at))
            directory_remove(path_join(&arena, folder, name.at));
    }
    if (!is_split) directory_remove(list_path);
    bool is_written = !is_split || output_write_file(list_path, text_str(&list), log);
    text_free(&list);
    arena_free(&arena);
    return is_written;
}
