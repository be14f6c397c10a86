#include "tools/analysis/home.h"
#include "base/file.h"
#include "build/package/manifest.h"

// A relative folder gives a relative path, which is shorter in messages.
static const char *find_manifest(Arena *arena, const char *folder) {
    const char *absolute = folder[0] == '/' ? folder : path_resolve(arena, folder);
    for (; absolute; absolute = strlen(absolute) > 1 ? path_directory(arena, absolute) : NULL) {
        const char *manifest = path_join(arena, absolute, MANIFEST_NAME);
        const char *as_given = path_tidy(arena, path_join(arena, folder, MANIFEST_NAME));
        if (file_info(manifest).kind == FILE_REGULAR)
            return folder[0] != '/' && file_is_same(as_given, manifest) ? as_given : manifest;
        folder = path_join(arena, folder, "..");
    }
    return NULL;
}

static bool has_one_main(Arena *arena, const char *folder) {
    StringVec names = {0};
    uint32_t count = 0;
    directory_list(arena, folder, &names);
    for (uint32_t i = 0; i < names.len && count < 2; i++) {
        const char *path = path_join(arena, folder, names.at[i]);
        Str text;
        if (!str_ends_with(str_from(path), STR(".nova")) || file_info(path).kind != FILE_REGULAR) continue;
        if (!file_read(arena, path, SOURCE_SIZE_LIMIT, &text)) count += str_find(text, STR("fn main(")) < text.len;
    }
    return count == 1;
}

const char *home_find(Arena *arena, const char *path) {
    const char *folder = path_directory(arena, path), *manifest = find_manifest(arena, folder);
    return manifest ? manifest : has_one_main(arena, folder) ? folder : path;
}

StringVec home_operands(Arena *arena, const char *home, const char *path) {
    StringVec names = {0}, paths = {0};
    if (directory_list(arena, home, &names)) STRINGS_ADD(arena, &paths, home);
    for (uint32_t i = 0; i < names.len; i++)
        if (str_ends_with(str_from(names.at[i]), STR(".nova")) && strcmp(names.at[i], path_name(path)) != 0)
            STRINGS_ADD(arena, &paths, path_join(arena, home, names.at[i]));
    if (!paths.len || names.len) STRINGS_ADD(arena, &paths, path);
    return paths;
}
