// The declarations and definitions of C types.
#include "cgen/generator.h"
#include "instance/targets.h"

static void write_function_type(Writer *w, const Type *type) {
    Signature signature = {.params = {type->args.at, type->args.len - 1},
                           .result = type->args.at[type->args.len - 1],
                           .hidden = type->flags & TYPE_VARIADIC ? "..." : NULL,
                           .for_c = type->flags & TYPE_C_ABI};
    put(w, "typedef %s;\n", declare_function(w, format(w, "(*%s)", ctype_of(w, type)->name), signature));
}

void write_type(Writer *w, const Type *type) {
    const CType *c = ctype_of(w, type);
    if (c->form == FORM_IMPORTED) use_origin(w, type->decl);
    if (c->form == FORM_FUNCTION)
        write_function_type(w, type);
    else if (c->form == FORM_TAG || c->form == FORM_OPTIONAL)
        put(w, "typedef %s;\n",
            declarator(w, type_mention(w, c->form == FORM_TAG ? type->decl->adt.tag : type->args.at[0]), c->name));
    else if (!strncmp(c->name, "struct ", 7) || !strncmp(c->name, "union ", 6))
        put(w, "%s;\n", c->name);
    if (is_for_debugger(w) && c->form != FORM_FUNCTION && c->form != FORM_IMPORTED) describe_type(w, type);
}

// The alignment never falls below the member's own, which for an imported type only C knows.
static const char *alignment(Writer *w, const Type *type, uint32_t align) {
    const Layout *layout = ctype_of(w, type)->layout;
    if (align && layout->left_to_c) return format(w, "_Alignas(%u) _Alignas(%s) ", align, type_use(w, type));
    return align > layout->align ? format(w, "_Alignas(%u) ", align) : "";
}

// `align` applies to the first member, and so to the whole.
static void put_members(Writer *w, const Type *type, uint32_t variant, const char *indent, uint32_t align) {
    bool is_payload = ctype_of(w, type)->form == FORM_TAGGED;
    for (uint32_t i = 0, count = type_field_count(w->worker, type, variant); i < count; i++) {
        const Type *part = type_field(w->worker, type, variant, i);
        if (is_nothing(w, part)) continue;
        uint32_t own = type->kind == TYPE_ADT ? type->decl->adt.variants.at[variant].fields.at[i].align : 0;
        const char *name = member_name(w, type, variant, i);
        put(w, "%s%s%s;\n", indent, alignment(w, part, own > align ? own : align),
            declare_as(w, part, is_payload ? strrchr(name, '.') + 1 : name, type_has_c_members(type)));
        align = 0;
    }
}

static bool variant_has_bytes(Writer *w, const Type *type, uint32_t variant) {
    for (uint32_t i = 0; i < type_field_count(w->worker, type, variant); i++)
        if (!is_nothing(w, type_field(w->worker, type, variant, i))) return true;
    return false;
}

// gcc keeps a union in memory, so one that would have a single member is a struct.
static void put_tagged(Writer *w, const Type *type) {
    const AdtInfo *adt = &type->decl->adt;
    put(w, "    %s%s tag;\n", alignment(w, adt->tag, type->decl->c.align), type_use(w, adt->tag));
    uint32_t members = 0;
    for (uint32_t v = 0; v < adt->variants.len; v++) members += variant_has_bytes(w, type, v);
    if (members) put(w, members > 1 ? "    union {\n" : "    struct {\n");
    for (uint32_t v = 0; v < adt->variants.len; v++) {
        if (!variant_has_bytes(w, type, v)) continue;
        bool is_single = adt->variants.at[v].fields.len == 1;
        if (!is_single) put(w, "        struct {\n");
        put_members(w, type, v, is_single ? "        " : "            ", 0);
        if (!is_single) put(w, "        } %s;\n", name_of_local(w, adt->variants.at[v].name));
    }
    if (members) put(w, "    } as;\n");
}

static void write_table_type(Writer *w, const Type *erased) {
    put(w, "struct %s {\n    struct nv_table nv_base;\n", name_of_type(w, erased));
    uint32_t count = erased->decl ? erased->decl->members.len : 1;
    for (uint32_t slot = SLOT_FIRST_METHOD; slot < SLOT_FIRST_METHOD + count; slot++) {
        const Instance *method = instance_virtual(w->worker, erased, slot);
        Signature signature = {{method->params.at + 1, method->params.len - 1}, method->result, .receiver = "void *"};
        put(w, "    %s;\n", declare_function(w, format(w, "(*%s)", slot_name(w, erased, slot)), signature));
    }
    put(w, "};\n");
}

// A C condition that holds if `member` can be read and written as a `type`.
static const char *member_condition(Writer *w, const char *member, const Type *type) {
    const CType *c = ctype_of(w, type);
    if (c->form == FORM_ARRAY)
        return format(w, "sizeof %s == %u * sizeof %s[0] && %s", member, (unsigned)array_length(type), member,
                      member_condition(w, format(w, "%s[0]", member), type->args.at[0]));
    const Type *number = c->form == FORM_TAG ? type->decl->adt.tag : type;
    const char *name = type_use(w, type), *kind;
    if (type_is_integer(number))
        kind = format(w, "%s(%s)", type_is_signed(number) ? "NV_IS_SIGNED" : "NV_IS_UNSIGNED", member);
    else if (c->form == FORM_POINTER || c->form == FORM_FUNCTION)
        kind = format(w, "NV_IS_POINTER(%s)", member);
    else
        kind = format(w, "NV_IS(%s, %s)", member, name);
    return format(w, "sizeof %s == sizeof(%s) && %s", member, name, kind);
}

static void write_member_checks(Writer *w, const Type *type) {
    const char *name = type_mention(w, type);
    for (uint32_t i = 0; i < type_field_count(w->worker, type, 0); i++) {
        const Field *field = &type->decl->adt.variants.at[0].fields.at[i];
        const Type *part = type_field(w->worker, type, 0, i);
        if (field->bitfield || is_nothing(w, part)) continue;
        const char *member = format(w, "NV_MEMBER(%s, %s)", name, member_name(w, type, 0, i));
        const char *message = format(w, "`%s.%s` is declared as `%s` in Nova, but has another type in C",
                                     type->decl->name->text, field->name->text, type_name(w->worker->scratch, part));
        put(w, "_Static_assert(%s,\n               %s);\n", member_condition(w, member, part),
            literal_string(w, str_from(message)));
    }
}

void write_layout(Writer *w, const Type *type) {
    const CType *c = ctype_of(w, type);
    if (type->kind == TYPE_DYN || c->form == FORM_IMPORTED) {
        (type->kind == TYPE_DYN ? write_table_type : write_member_checks)(w, type);
        return;
    }
    w->entity->defeats_tinycc = c->layout->align > 8; // it misaligns such locals
    put(w, "%s {\n", type_mention(w, type));
    if (c->form == FORM_VIEW)
        put(w, "    %sptr;\n    size_t length;\n", pointer_to(w, type->args.at[0]->args.at[0]));
    else if (c->form == FORM_ARRAY)
        put(w, "    %s[%u];\n", declare_as(w, type->args.at[0], "at", false), (unsigned)array_length(type));
    else if (c->form == FORM_TAGGED)
        put_tagged(w, type);
    else
        put_members(w, type, c->form == FORM_NICHE ? 1 - c->layout->empty_variant : 0, "    ",
                    type->kind == TYPE_ADT ? type->decl->c.align : 0);
    put(w, "};\n");
}
