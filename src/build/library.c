#include "build/library.h"
#include "build/embedded.h"

static Str text_of(const EmbeddedFile *file) { return (Str){file->text, file->size}; }

void library_load(Compilation *compilation) {
    const Options *options = &compilation->program.options;
    for (const EmbeddedFile *embedded = embedded_files; embedded < embedded_files + embedded_file_count; embedded++) {
        Str path = str_from(embedded->path);
        bool is_kernel = str_starts_with(path, STR("lib/kernel/"));
        if (!str_starts_with(path, STR("lib/")) || !str_ends_with(path, STR(".nova"))) continue;
        if (is_kernel && !options->kernel) continue;
        File *file = compilation_add_file(compilation, compilation->program.library, path.at, text_of(embedded));
        file->is_kernel = is_kernel;
        file->unavailable = options->freestanding && str_starts_with(path, STR("lib/std/"));
    }
}

static int compare_path(const void *path, const void *file) { return strcmp(path, ((const EmbeddedFile *)file)->path); }

Str library_file(const char *path) {
    const EmbeddedFile *file = bsearch(path, embedded_files, embedded_file_count, sizeof *file, compare_path);
    return file ? text_of(file) : (Str){0};
}

StringVec library_ports(Arena *arena) {
    const Str folder = STR("runtime/ports/"), suffix = STR(".h");
    StringVec names = {0};
    for (size_t i = 0; i < embedded_file_count; i++) {
        Str path = str_from(embedded_files[i].path);
        if (str_starts_with(path, folder) && str_ends_with(path, suffix))
            VEC_PUSH(arena, &names, str_copy(arena, str_slice(path, folder.len, path.len - suffix.len)).at);
    }
    return names;
}
