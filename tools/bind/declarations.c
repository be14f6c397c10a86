// Functions, variables, enums, structs and unions.
#include "bind.h"

typedef struct {
    Arena *arena;
    Cursors cursors;
} Gathering;

static enum CXChildVisitResult gather(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    Gathering *gathering = data;
    VEC_PUSH(gathering->arena, &gathering->cursors, cursor);
    return CXChildVisit_Continue;
}

Cursors children_of(Binder *b, CXCursor cursor) {
    Gathering gathering = {.arena = &b->arena};
    clang_visitChildren(cursor, gather, &gathering);
    return gathering.cursors;
}

static bool is_record(CXCursor cursor) {
    return cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_UnionDecl;
}

static const char *rename_attribute(Binder *b, const char *name, const char *nova) {
    return strcmp(name, nova) == 0 ? "" : arena_printf(&b->arena, "@cname(\"%s\") ", name);
}

// The header declares the function, so Nova adds no prototype that could differ from it in a way that does not matter.
static void bind_function(Binder *b, CXCursor cursor) {
    const char *name = cursor_name(b, cursor), *nova = nova_identifier(b, name);
    NovaType signature = nova_signature(b, clang_getCursorType(cursor), cursor);
    if (signature.text)
        text_printf(&b->functions, "    @declared %sfn %s%s;\n", rename_attribute(b, name, nova), nova, signature.text);
    else
        skip(b, name, signature.fault);
}

static void bind_variable(Binder *b, CXCursor cursor) {
    const char *name = cursor_name(b, cursor), *nova = nova_identifier(b, name);
    CXType declared = clang_getCursorType(cursor);
    NovaType type = nova_type(b, declared, USE_STORED);
    if (type.text)
        text_printf(&b->functions, "    %sstatic %s%s: %s;\n", rename_attribute(b, name, nova),
                    clang_isConstQualifiedType(clang_getCanonicalType(declared)) ? "" : "mut ", nova, type.text);
    else
        skip(b, name, type.fault);
}

void write_integer(Binder *b, const char *name, const char *type, bool is_unsigned, long long value) {
    text_printf(&b->constants, "const %s: %s = ", name, type);
    if (is_unsigned)
        text_uint(&b->constants, (unsigned long long)value);
    else
        text_int(&b->constants, value);
    text_puts(&b->constants, ";\n");
}

// C code may pass any integer for an enum, so the names become constants. Those of an unnamed enum are `int`s.
static void bind_enum(Binder *b, CXCursor cursor) {
    Cursors members = children_of(b, cursor);
    for (uint32_t i = 0; i < members.len; i++) {
        CXCursor member = members.at[i];
        if (member.kind != CXCursor_EnumConstantDecl) continue;
        const char *name = nova_identifier(b, cursor_name(b, member));
        NovaType type =
            nova_type(b, clang_getCursorType(clang_Cursor_isAnonymous(cursor) ? member : cursor), USE_STORED);
        if (!type.text || !claim_name(b, name)) continue;
        bool is_unsigned = type.text[0] == 'u';
        write_integer(b, name, type.text, is_unsigned,
                      is_unsigned ? (long long)clang_getEnumConstantDeclUnsignedValue(member)
                                  : clang_getEnumConstantDeclValue(member));
    }
}

// Functions and variables choose their names first, and are bound once however often they are declared.
void bind_declarations(Binder *b) {
    Cursors all = children_of(b, clang_getTranslationUnitCursor(b->unit)), own = {0};
    for (uint32_t i = 0; i < all.len; i++) {
        CXCursor cursor = all.at[i];
        if (cursor.kind == CXCursor_TypedefDecl) note_typedef(b, cursor);
        if (!clang_isDeclaration(cursor.kind) || !is_own(b, cursor)) continue;
        bool has_symbol = cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_VarDecl;
        if (!has_symbol || claim_name(b, nova_identifier(b, cursor_name(b, cursor)))) VEC_PUSH(&b->arena, &own, cursor);
    }
    for (uint32_t i = 0; i < own.len; i++) {
        CXCursor cursor = own.at[i];
        if (cursor.kind == CXCursor_FunctionDecl) bind_function(b, cursor);
        if (cursor.kind == CXCursor_VarDecl) bind_variable(b, cursor);
        if (cursor.kind == CXCursor_EnumDecl) bind_enum(b, cursor);
        if (is_record(cursor)) record_name(b, cursor);
    }
}

// The member that a path of names leads to from `member`, or a null cursor.
static CXCursor follow_path(Binder *b, CXCursor member, StringVec path) {
    if (strcmp(cursor_name(b, member), path.at[0]) != 0) return clang_getNullCursor();
    if (path.len == 1) return member;
    Cursors inner = children_of(b, clang_getTypeDeclaration(clang_getCanonicalType(clang_getCursorType(member))));
    for (uint32_t i = 0; i < inner.len; i++) {
        if (inner.at[i].kind != CXCursor_FieldDecl) continue;
        CXCursor found = follow_path(b, inner.at[i], (StringVec){.at = path.at + 1, .len = path.len - 1});
        if (!clang_Cursor_isNull(found)) return found;
    }
    return clang_getNullCursor();
}

static void bind_member(Binder *b, const char *owner, const char *name, CXCursor member, Text *out) {
    const char *nova = nova_identifier(b, name);
    NovaType type = nova_type(b, clang_getCursorType(member), USE_STORED);
    if (type.text)
        text_printf(out, "        %s%s%s: %s;\n", clang_Cursor_isBitField(member) ? "@bitfield " : "",
                    rename_attribute(b, name, nova), nova, type.text);
    else
        skip(b, arena_printf(&b->arena, "%s.%s", owner, name), type.fault);
}

// The members of an anonymous struct or union are reached as the outer one's own.
static void bind_members(Binder *b, const char *owner, CXCursor record, Text *out) {
    Cursors members = children_of(b, record);
    for (uint32_t i = 0; i < members.len; i++) {
        CXCursor member = members.at[i];
        if (is_record(member) && clang_Cursor_isAnonymousRecordDecl(member)) bind_members(b, owner, member, out);
        if (member.kind == CXCursor_EnumDecl) bind_enum(b, member);
        const char *name = cursor_name(b, member);
        if (member.kind != CXCursor_FieldDecl || !*name) continue;
        bind_member(b, owner, name, member, out);
        for (uint32_t k = 0; k < b->shortcuts.len; k++) {
            Shortcut *shortcut = &b->shortcuts.at[k];
            CXCursor target = follow_path(b, member, shortcut->path);
            if (clang_Cursor_isNull(target)) continue;
            bind_member(b, owner, shortcut->name, target, out);
            shortcut->is_bound = true;
        }
    }
}

// Binding one record may mention more.
void bind_records(Binder *b) {
    for (uint32_t i = 0; i < b->records.len; i++) {
        const Record *record = b->records.at[i];
        CXCursor definition = clang_getCursorDefinition(record->cursor);
        Text members = {0};
        if (!clang_Cursor_isNull(definition)) bind_members(b, record->name, definition, &members);
        const char *c_type = take_string(b, clang_getTypeSpelling(clang_getCursorType(record->cursor)));
        text_puts(&b->structs, "    ");
        if (strcmp(c_type, arena_printf(&b->arena, "struct %s", record->name)) != 0)
            text_printf(&b->structs, "@ctype(\"%s\") ", c_type);
        text_printf(&b->structs, members.len ? "struct %s {\n%s    }\n" : "struct %s;%s\n", record->name,
                    text_cstr(&members));
        text_free(&members);
    }
}
