// Names: which belong to the header, and how Nova spells them.
#include "bind.h"

const char *take_string(Binder *b, CXString string) {
    const char *text = clang_getCString(string), *copy = str_copy(&b->arena, str_from(text ? text : "")).at;
    clang_disposeString(string);
    return copy;
}

const char *cursor_name(Binder *b, CXCursor cursor) { return take_string(b, clang_getCursorSpelling(cursor)); }

// The C library keeps part of many headers under bits/, where only the names without a leading underscore are meant.
bool is_own(Binder *b, CXCursor cursor) {
    CXFile file;
    clang_getExpansionLocation(clang_getCursorLocation(cursor), &file, NULL, NULL, NULL);
    if (!file) return false;
    if (clang_File_isEqual(file, b->file)) return true;
    const char *path = take_string(b, clang_getFileName(file)), *part = strstr(path, "/bits/");
    if (!part || cursor_name(b, cursor)[0] == '_') return false;
    const char *slash = strrchr(b->header, '/');
    Str stem = str_from(slash ? slash + 1 : b->header), rest = str_from(part);
    stem = str_split(&stem, '.');
    return str_find(rest, stem) < rest.len;
}

const char *nova_identifier(Binder *b, const char *name) {
    static const char reserved[] =
        " _ as borrow break const continue defer drop else enum extern false fn for if impl import in interface "
        "internal"
        " let loop match move mut namespace null own private public return Self static struct this true type unsafe"
        " using var where while class async await yield macro Result Ok Err Some main ";
    char *text = arena_printf(&b->arena, strstr(reserved, arena_printf(&b->arena, " %s ", name)) ? "%s_" : "%s", name);
    for (char *at = text; *at; at++)
        if (*at == '$' || *at & 0x80) *at = '_';
    return text;
}

bool claim_name(Binder *b, const char *name) {
    uint64_t hash = str_hash(str_from(name));
    if (map_get_u64(&b->taken, hash)) return false;
    map_put_u64(&b->arena, &b->taken, hash, name);
    return true;
}

void skip(Binder *b, const char *name, const char *reason) { text_printf(&b->skipped, "//   %s: %s\n", name, reason); }
