// Names: how Nova spells them, and which are taken.
#include "bind.h"

const char *take_string(Binder *b, CXString string) {
    const char *text = clang_getCString(string), *copy = str_copy(&b->arena, str_from(text ? text : "")).at;
    clang_disposeString(string);
    return copy;
}

const char *cursor_name(Binder *b, CXCursor cursor) { return take_string(b, clang_getCursorSpelling(cursor)); }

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
