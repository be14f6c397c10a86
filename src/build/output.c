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
        is_written = output_write_file(path_join(&arena, folder, files.at[i].path), files.at[i].text, log);
    arena_free(&arena);
    return is_written;
}
