// The files whose declarations are bound: the headers that were named, and the parts that they are made of.
#include "base/file.h"
#include "bind.h"

typedef struct {
    const char *path;
    bool is_named;
} OwnFile;

static const char *path_at(Binder *b, CXCursor cursor) {
    CXFile file;
    clang_getExpansionLocation(clang_getCursorLocation(cursor), &file, NULL, NULL, NULL);
    return file ? take_string(b, clang_getFileName(file)) : "";
}

static const OwnFile *own_file(const Binder *b, const char *path) {
    return map_get_u64(&b->own_files, str_hash(str_from(path)));
}

// Of errno.h: linux/errno.h, errno-base.h, errno/codes.h, and what the C library keeps directly in bits/.
static bool is_part_of(Binder *b, const char *path, const char *includer) {
    Str whole = str_from(path_name(includer)), stem = str_split(&whole, '.'), name = str_from(path_name(path));
    Str folder = str_from(path_name(path_directory(&b->arena, path)));
    return str_is(folder, "bits") || str_equal(folder, stem) ||
           (name.len > stem.len && str_starts_with(name, stem) && strchr(".-_", name.at[stem.len]));
}

// True if the directive brings in a file that was not known to be bound.
static bool follow_inclusion(Binder *b, CXCursor directive) {
    CXFile included = clang_getIncludedFile(directive);
    if (!included) return false;
    const char *path = take_string(b, clang_getFileName(included));
    bool is_named = clang_Location_isFromMainFile(clang_getCursorLocation(directive));
    const OwnFile *known = own_file(b, path), *includer = own_file(b, path_at(b, directive));
    if (is_named ? known && known->is_named : known || !includer || !is_part_of(b, path, includer->path)) return false;
    OwnFile *file = ARENA_NEW(&b->arena, OwnFile);
    *file = (OwnFile){path, is_named};
    map_put_u64(&b->arena, &b->own_files, str_hash(str_from(path)), file);
    return true;
}

// A part may have been read, with its own parts, before the header that it belongs to.
void find_own_files(Binder *b) {
    Cursors all = children_of(b, clang_getTranslationUnitCursor(b->unit));
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (uint32_t i = 0; i < all.len; i++)
            has_grown |= all.at[i].kind == CXCursor_InclusionDirective && follow_inclusion(b, all.at[i]);
    }
}

// In a part, the names with a leading underscore are not meant for users.
bool is_own(Binder *b, CXCursor cursor) {
    const OwnFile *file = own_file(b, path_at(b, cursor));
    return file && (file->is_named || cursor_name(b, cursor)[0] != '_');
}
