// Types and declarations as messages name them.
#include "types/decl.h"

enum { NAME_LENGTH_LIMIT = 400 }; // a name grows exponentially with a type's depth at worst

static void write_type(Text *out, const Type *type);

static void write_list(Text *out, const Type *const *types, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (i > 0) text_puts(out, ", ");
        if (out->len > NAME_LENGTH_LIMIT) {
            text_puts(out, "...");
            return;
        }
        write_type(out, types[i]);
    }
}

static void write_grouped(Text *out, const Type *type, bool needs_parentheses) {
    if (needs_parentheses) text_char(out, '(');
    write_type(out, type);
    if (needs_parentheses) text_char(out, ')');
}

static void write_signature(Text *out, const Type *signature, unsigned kind) {
    static const char *const bounds[] = {"@effects() ", "@effects(sleep) ", "@effects(alloc) ", ""};
    text_puts(out, bounds[signature->effects & EFFECTS_ALL]);
    if (signature->flags & TYPE_C_ABI) text_puts(out, "extern \"C\" ");
    text_puts(out, kind & TYPE_ONCE ? "move fn(" : kind & TYPE_MUT ? "mut fn(" : "fn(");
    uint32_t count = signature->args.len - 1;
    write_list(out, signature->args.at, count);
    text_puts(out, signature->flags & TYPE_VARIADIC ? ", ...)" : ")");
    if (signature->args.at[count]->kind == TYPE_VOID) return;
    text_puts(out, " -> ");
    write_type(out, signature->args.at[count]);
}

// Trailing arguments that are their parameters' defaults are left out.
static void write_applied(Text *out, const Decl *decl, TypeList args) {
    text_puts(out, decl->name->text);
    uint32_t count = args.len, skipped = decl->kind == DECL_INTERFACE;
    while (count > 0 && count + skipped <= decl->generics.params.len &&
           decl->generics.params.at[count + skipped - 1]->fallback == args.at[count - 1])
        count--;
    if (count == 0) return;
    text_char(out, '<');
    write_list(out, args.at, count);
    text_char(out, '>');
}

static bool is_optional(const Type *type) { return type->kind == TYPE_ADT && type->decl->lang == LANG_OPTIONAL; }
static bool is_borrowing(const Type *type) { return type->kind == TYPE_DYN && (type->flags & TYPE_BORROWS); }

static void write_reference(Text *out, const Type *type) {
    const Type *referent = type->args.at[0];
    if (referent->kind == TYPE_CHARS) {
        text_puts(out, "StringView");
    } else if (referent->kind == TYPE_ELEMENTS) {
        text_puts(out, type_is_mut(type) ? "SliceMut<" : "Slice<");
        write_type(out, referent->args.at[0]);
        text_char(out, '>');
    } else {
        text_puts(out, type_is_mut(type) ? "borrow mut " : "borrow ");
        if (is_borrowing(referent))
            write_signature(out, referent->args.at[0], 0);
        else
            write_grouped(out, referent, is_optional(referent) || referent->kind == TYPE_FN);
    }
}

static void write_dyn(Text *out, const Type *type, bool as_bound) {
    if (!as_bound) text_puts(out, "dyn ");
    if (type->decl)
        write_applied(out, type->decl, type->args);
    else
        write_signature(out, type->args.at[0], type->flags);
    if (type->flags & TYPE_SEND) text_puts(out, " + Send");
    if (type->flags & TYPE_SHARE) text_puts(out, " + Share");
}

static bool ends_in_type(const Type *type) {
    while (type->kind == TYPE_REF || type->kind == TYPE_POINTER) type = type->args.at[0];
    return type->kind == TYPE_FN || (type->kind == TYPE_DYN && !type->decl);
}

static void write_adt(Text *out, const Type *type) {
    if (!is_optional(type)) {
        write_applied(out, type->decl, type->args);
        return;
    }
    write_grouped(out, type->args.at[0], ends_in_type(type->args.at[0]));
    text_char(out, '?');
}

static void write_type(Text *out, const Type *type) {
#define AS_NAME_CASE(name, text) \
    case TYPE_##name: text_puts(out, text); return;
    switch ((TypeKind)type->kind) {
        PRIMITIVE_TYPES(AS_NAME_CASE)
    case TYPE_ERROR:
    case TYPE_UNKNOWN: text_char(out, '_'); return;
    case TYPE_CHARS: text_puts(out, "text"); return;
    case TYPE_REF: write_reference(out, type); return;
    case TYPE_POINTER:
        text_puts(out, type_is_mut(type) ? "*mut " : "*");
        write_grouped(out, type->args.at[0], is_optional(type->args.at[0]));
        return;
    case TYPE_ELEMENTS:
    case TYPE_ARRAY:
        text_char(out, '[');
        for (uint32_t i = 0; i < type->args.len; i++) {
            if (i > 0) text_puts(out, "; ");
            write_type(out, type->args.at[i]);
        }
        text_char(out, ']');
        return;
    case TYPE_TUPLE:
        text_char(out, '(');
        write_list(out, type->args.at, type->args.len);
        text_puts(out, type->args.len == 1 ? ",)" : ")");
        return;
    case TYPE_ADT: write_adt(out, type); return;
    case TYPE_FN: write_signature(out, type, 0); return;
    case TYPE_DYN: write_dyn(out, type, false); return;
    case TYPE_CLOSURE:
        if (type->decl->kind == DECL_CLOSURE) text_puts(out, "closure ");
        write_signature(out, type->args.at[0], type->flags);
        return;
    case TYPE_PARAM: text_puts(out, type->param->name->text); return;
    case TYPE_VALUE: text_int(out, (int64_t)type->value); return;
    }
#undef AS_NAME_CASE
}

const char *type_name(Arena *arena, const Type *type) {
    Text out = {0};
    write_type(&out, type);
    return text_finish(&out, arena).at;
}

const char *bound_name(Arena *arena, const Type *bound) {
    Text out = {0};
    write_dyn(&out, bound, true);
    return text_finish(&out, arena).at;
}

const char *decl_name(Arena *arena, const Decl *decl) {
    if (decl->kind == DECL_IMPL) {
        const Type *type = decl->type.type;
        if (!type) return "impl";
        return type->kind == TYPE_ADT && !is_optional(type) ? type->decl->name->text : type_name(arena, type);
    }
    if (!decl->name) {
        const char *what = decl->kind == DECL_CLOSURE ? "a closure" : "a constant";
        const Decl *parent = decl->parent;
        while (parent && !parent->name && parent->kind != DECL_IMPL) parent = parent->parent;
        return parent ? arena_printf(arena, "%s in %s", what, decl_name(arena, parent)) : what;
    }
    if (!decl->parent) return decl->name->text;
    return arena_printf(arena, "%s.%s", decl_name(arena, decl->parent), decl->name->text);
}
