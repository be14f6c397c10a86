// From C types to Nova types.
#include "bind.h"

static NovaType exact(const char *text) { return (NovaType){.text = text}; }

static NovaType missing(Binder *b, CXType type) {
    const char *name = take_string(b, clang_getTypeSpelling(type));
    return (NovaType){.fault = arena_printf(&b->arena, "Nova has no type for `%s`", name)};
}

static uint64_t record_key(Binder *b, CXCursor record) {
    return str_hash(str_from(take_string(b, clang_getCursorUSR(record))));
}

void note_typedef(Binder *b, CXCursor alias) {
    CXType type = clang_getCanonicalType(clang_getTypedefDeclUnderlyingType(alias));
    if (type.kind != CXType_Record) return;
    uint64_t key = record_key(b, clang_getTypeDeclaration(type));
    const char *known = map_get_u64(&b->typedef_of, key);
    if (!known || known[0] == '_') map_put_u64(&b->arena, &b->typedef_of, key, cursor_name(b, alias));
}

// Nova has one scope for structs and functions, so `struct stat` beside `stat()` becomes `stat_struct`.
const char *record_name(Binder *b, CXCursor cursor) {
    uint64_t key = record_key(b, cursor);
    Record *record = map_get_u64(&b->record_of, key);
    if (record) return record->name;
    const char *name = map_get_u64(&b->typedef_of, key);
    if (!name) name = cursor_name(b, cursor);
    if (!*name || strchr(name, ' ')) return NULL;
    name = nova_identifier(b, name);
    while (!claim_name(b, name)) name = arena_printf(&b->arena, "%s_struct", name);
    record = ARENA_NEW(&b->arena, Record);
    *record = (Record){cursor, name};
    map_put_u64(&b->arena, &b->record_of, key, record);
    VEC_PUSH(&b->arena, &b->records, record);
    return name;
}

static bool is_spelled_as_size(Binder *b, CXType type) {
    for (; type.kind == CXType_Typedef; type = clang_getTypedefDeclUnderlyingType(clang_getTypeDeclaration(type))) {
        const char *name = arena_printf(&b->arena, " %s ", take_string(b, clang_getTypedefName(type)));
        if (strstr(" size_t ssize_t ptrdiff_t intptr_t uintptr_t ", name)) return true;
    }
    return false;
}

static NovaType integer_type(Binder *b, CXType type, enum CXTypeKind kind) {
    char sign = kind >= CXType_Char_S ? 'i' : 'u';
    bool is_long = kind == CXType_Long || kind == CXType_ULong;
    if (is_spelled_as_size(b, type) || (is_long && b->is_kernel)) return exact(sign == 'i' ? "isize" : "usize");
    long long bits = 8 * clang_Type_getSizeOf(type);
    bool is_long_long = kind == CXType_LongLong || kind == CXType_ULongLong;
    bool has_other_name = is_long_long ? !b->is_kernel && sizeof(long) == 8 : is_long && bits == 32;
    return (NovaType){arena_printf(&b->arena, "%c%lld", sign, bits),
                      .is_inexact = has_other_name || kind == CXType_Char_S || kind == CXType_Char_U};
}

// Looks through typedefs and other sugar at the top only, so that a `size_t` inside keeps its name.
static CXType unwrapped(CXType type) {
    for (;;) {
        if (type.kind == CXType_Typedef)
            type = clang_getTypedefDeclUnderlyingType(clang_getTypeDeclaration(type));
        else if (type.kind == CXType_Elaborated)
            type = clang_Type_getNamedType(type);
        else
            return type.kind == clang_getCanonicalType(type).kind ? type : clang_getCanonicalType(type);
    }
}

static bool is_function(CXType type) {
    return type.kind == CXType_FunctionProto || type.kind == CXType_FunctionNoProto;
}

// What Nova cannot name exactly is pointed at as `void`, which C converts without complaint.
static NovaType pointer_type(Binder *b, CXType pointee) {
    CXType canonical = clang_getCanonicalType(pointee);
    if (is_function(canonical)) {
        NovaType signature = nova_signature(b, unwrapped(pointee), clang_getNullCursor());
        if (!signature.text || signature.is_inexact) return (NovaType){"*mut void", .is_inexact = true};
        return exact(arena_printf(&b->arena, "extern \"C\" fn%s", signature.text));
    }
    NovaType target = canonical.kind == CXType_Char_S || canonical.kind == CXType_Char_U ? exact("CChar")
                      : canonical.kind == CXType_Void                                    ? exact("void")
                                                      : nova_type(b, pointee, USE_STORED);
    bool is_lost = !target.text || target.is_inexact || canonical.kind == CXType_ConstantArray;
    const char *text = arena_printf(&b->arena, clang_isConstQualifiedType(canonical) ? "*%s" : "*mut %s",
                                    is_lost ? "void" : target.text);
    return (NovaType){text, .is_inexact = is_lost || clang_isVolatileQualifiedType(canonical)};
}

static NovaType array_type(Binder *b, CXType type, Use use) {
    CXType element = clang_getArrayElementType(type);
    if (use == USE_PASSED) return pointer_type(b, element);
    if (clang_getArraySize(type) <= 0) return (NovaType){.fault = "an array of unknown length"};
    NovaType result = nova_type(b, element, USE_STORED);
    if (result.text) result.text = arena_printf(&b->arena, "[%s; %lld]", result.text, clang_getArraySize(type));
    return result;
}

NovaType nova_type(Binder *b, CXType type, Use use) {
    CXType bare = unwrapped(type);
    switch (bare.kind) {
    case CXType_Bool: return exact("bool");
    case CXType_Float: return exact("f32");
    case CXType_Double: return exact("f64");
    case CXType_Char_U:
    case CXType_Char_S: return (NovaType){"u8", .is_inexact = true};
    case CXType_UChar:
    case CXType_UShort:
    case CXType_UInt:
    case CXType_ULong:
    case CXType_ULongLong:
    case CXType_SChar:
    case CXType_Short:
    case CXType_Int:
    case CXType_Long:
    case CXType_LongLong: return integer_type(b, type, bare.kind);
    case CXType_Enum: return nova_type(b, clang_getEnumDeclIntegerType(clang_getTypeDeclaration(bare)), use);
    case CXType_Pointer: return pointer_type(b, clang_getPointeeType(bare));
    case CXType_FunctionProto: return pointer_type(b, type);
    case CXType_ConstantArray:
    case CXType_VariableArray:
    case CXType_IncompleteArray: return array_type(b, bare, use);
    case CXType_Record: {
        if (use == USE_PASSED) return (NovaType){.fault = "passes a struct by value, and an imported one cannot move"};
        const char *name = record_name(b, clang_getTypeDeclaration(bare));
        return name ? exact(name) : (NovaType){.fault = "its struct or union has no name"};
    }
    default: return missing(b, type);
    }
}

static const char *parameter_name(Binder *b, CXCursor function, unsigned index, StringVec *names) {
    const char *name = cursor_name(b, clang_Cursor_getArgument(function, index));
    while (*name == '_') name++;
    name = nova_identifier(b, name);
    if (*name < 'A' || strings_contain(*names, name)) name = arena_printf(&b->arena, "argument%u", index + 1);
    VEC_PUSH(&b->arena, names, name);
    return name;
}

NovaType nova_signature(Binder *b, CXType type, CXCursor function) {
    if (type.kind != CXType_FunctionProto && clang_getCanonicalType(type).kind != CXType_FunctionProto)
        return (NovaType){.fault = "declared without a prototype"};
    NovaType whole = exact("(");
    StringVec names = {0};
    int count = clang_getNumArgTypes(type);
    for (int i = 0; i <= count; i++) {
        CXType part = i < count ? clang_getArgType(type, (unsigned)i) : clang_getResultType(type);
        if (i == count)
            whole.text = arena_printf(&b->arena, clang_isFunctionTypeVariadic(type) ? "%s, ...)" : "%s)", whole.text);
        if (clang_getCanonicalType(part).kind == CXType_Void) break;
        if (strstr(take_string(b, clang_getTypeSpelling(part)), "va_list"))
            return (NovaType){.fault = "takes a `va_list`"};
        NovaType nova = nova_type(b, part, USE_PASSED);
        if (!nova.text) return nova;
        whole.is_inexact |= nova.is_inexact;
        const char *separator = i == count ? " -> " : i ? ", " : "", *label = "";
        if (i < count && !clang_Cursor_isNull(function))
            label = arena_printf(&b->arena, "%s: ", parameter_name(b, function, (unsigned)i, &names));
        whole.text = arena_printf(&b->arena, "%s%s%s%s", whole.text, separator, label, nova.text);
    }
    return whole;
}
