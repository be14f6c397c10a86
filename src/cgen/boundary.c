// Where values cross between Nova and C: `const` appears and goes, and what C sends is checked.
#include "cgen/generator.h"

static bool is_c_string(const Type *type) {
    return type_is_lang(type_is_lang(type, LANG_OPTIONAL) ? type->args.at[0] : type, LANG_C_STRING);
}

static bool is_thin_pointer(Writer *w, const Type *type) { return ctype_of(w, type)->form == FORM_POINTER; }

const char *boundary_type(Writer *w, const Type *type) {
    if (ctype_of(w, type)->trips_tinycc) w->entity->defeats_tinycc = true;
    if (is_c_string(type)) return "char *";
    if (!is_thin_pointer(w, type)) return type_mention(w, type);
    const Type *pointee = type->args.at[0];
    const char *name = is_thin_pointer(w, pointee) ? boundary_type(w, pointee) : type_mention(w, pointee);
    if (type_is_mut(type)) return declarator(w, name, "*");
    return format(w, strchr(name, '*') ? "%sconst *" : "const %s *", name);
}

CExpr boundary_out(Writer *w, CExpr value, const Type *type) {
    if (is_c_string(type)) return access_niche(w, value, type);
    if (is_thin_pointer(w, type) && is_thin_pointer(w, type->args.at[0]))
        return expr_unconst(w, boundary_type(w, type), value);
    return value.flags & EXPR_LITERAL && type->kind != TYPE_I32 ? expr_cast(w, type_mention(w, type), value) : value;
}

// Whether the value holds an enum that C may have given any number.
static bool has_enum(Writer *w, const Type *type) {
    if (is_nothing(w, type)) return false;
    if (type->kind == TYPE_ARRAY) return has_enum(w, type->args.at[0]);
    if (ctype_of(w, type)->form == FORM_TAG) return true;
    if (ctype_of(w, type)->form != FORM_STRUCT) return false;
    for (uint32_t i = 0; i < type_field_count(w->worker, type, 0); i++)
        if (has_enum(w, type_field(w->worker, type, 0, i))) return true;
    return false;
}

bool boundary_is_checked(Writer *w, const Type *type) { return type_is_lang(type, LANG_C_STRING) || has_enum(w, type); }

CExpr boundary_in(Writer *w, CExpr value, const Type *type, const char *site) {
    const CType *c = ctype_of(w, type);
    type_use(w, type);
    if (is_c_string(type)) {
        const char *pointer = expr_unconst(w, "char *", value).text;
        if (c->form != FORM_OPTIONAL) pointer = format(w, "nv_check_c_string(%s, %s)", pointer, site);
        return postfix(format(w, "(%s){%s}", c->name, pointer));
    }
    if (c->form == FORM_TAG) value = expr_cast(w, c->name, value);
    if (has_enum(w, type)) return postfix(format(w, "%s(%s, %s)", use(w, ENTITY_CHECK, type)->name, value.text, site));
    bool is_exact = c->form != FORM_POINTER || (type_is_mut(type) && !is_thin_pointer(w, type->args.at[0]));
    return is_exact ? value : expr_unconst(w, c->name, value);
}

static void put_enum_check(Writer *w, const Type *type) {
    put(w, "    switch (value) {\n");
    for (uint32_t i = 0; i < type->decl->adt.variants.len; i++) put(w, "    case %s:\n", literal_tag(w, type, i).text);
    put(w, "        break;\n    default:\n        nv_panic(NV_PANIC_FFI_ENUM, NV_SITE);\n    }\n");
}

static void put_part_check(Writer *w, CExpr part, const Type *type, const char *prefix) {
    if (has_enum(w, type))
        put(w, "    %s%s;\n", prefix, boundary_in(w, access_read(w, part, type), type, "NV_SITE").text);
}

void write_check(Writer *w, const Entity *entity) {
    const Type *type = entity->type;
    const char *name = type_use(w, type);
    CExpr value = postfix("value");
    put(w, "static inline %s %s(%s value, NV_SITE_PARAMS) {\n", name, entity->name, name);
    if (ctype_of(w, type)->form == FORM_TAG)
        put_enum_check(w, type);
    else if (type->kind == TYPE_ARRAY)
        put_part_check(w, access_element(w, value, type, "i"), type->args.at[0],
                       format(w, "for (size_t i = 0; i < %u; i++) ", (unsigned)array_length(type)));
    else
        for (uint32_t i = 0; i < type_field_count(w->worker, type, 0); i++)
            put_part_check(w, access_field(w, value, type, 0, i), type_field(w->worker, type, 0, i), "");
    put(w, "    return value;\n}\n");
}

static const char *c_signature(Writer *w, const Instance *instance, const char *name, const char *const *names) {
    const char *rest = DECL_IS(instance->item.decl, VARIADIC) ? "..." : NULL;
    return declare_function(w, name, (Signature){instance->params, instance->result, names, NULL, rest, true});
}

// A prototype has no storage class, so that it agrees with a `static inline` function; its parentheses keep a macro of
// the same name from expanding.
void write_extern(Writer *w, const Instance *instance) {
    const Decl *decl = instance->item.decl;
    use_origin(w, decl);
    if (DECL_IS(decl, DECLARED) || (decl->c.runtime && runtime_part_file(w, decl->c.runtime->text, "h").at)) return;
    const char *name = w->entity->name;
    const char *label = is_renamed(w->cgen, decl) ? format(w, " NV_SYMBOL(\"%s\")", c_symbol(decl)) : "";
    if (decl->kind == DECL_FUNCTION)
        put(w, "%s%s;\n", c_signature(w, instance, w->cgen->sees_macros ? format(w, "(%s)", name) : name, NULL), label);
    else if (!decl->c.headers.len && is_nothing(w, instance->result))
        put(w, "extern char %s[]%s;\n", name, label);
    else if (!decl->c.headers.len)
        put(w, "extern %s%s;\n", declare_as(w, instance->result, name, true), label);
}

static const char *const *parameter_names(Writer *w, const Decl *decl) {
    const char **names = ARENA_ARRAY(w->worker->scratch, const char *, decl->function.params.len);
    for (uint32_t i = 0; i < decl->function.params.len; i++) {
        Symbol name = decl->function.params.at[i].name;
        names[i] = name && !symbol_is(name, "_") ? name_of_local(w, name) : format(w, "_%u", i);
    }
    return names;
}

void declare_c_entry(Writer *w, Entity *entity) {
    if (entity->instance->result->kind == TYPE_NEVER) put(w, "_Noreturn ");
    put(w, "%s;\n", c_signature(w, entity->instance, entity->name, parameter_names(w, entity->instance->item.decl)));
}

void write_c_entry(Writer *w, Entity *entity) {
    const Instance *instance = entity->instance;
    const Decl *decl = instance->item.decl;
    const char *const *names = parameter_names(w, decl);
    CExpr *args = ARENA_ARRAY(w->worker->scratch, CExpr, instance->params.len);
    bool takes_address = takes_caller_address(w, instance), needs_site = tracks_caller(instance);
    for (uint32_t i = 0; i < instance->params.len; i++) needs_site |= boundary_is_checked(w, instance->params.at[i]);
    const char *site = needs_site ? literal_site(w, decl->span.start) : NULL;
    if (takes_address) put(w, "NV_NOINLINE ");
    if (decl->c.section) put(w, "NV_SECTION(%s) ", literal_string(w, symbol_str(decl->c.section)));
    put(w, "%s {", c_signature(w, instance, entity->name, names));
    for (uint32_t i = 0; i < instance->params.len; i++) {
        const Type *type = instance->params.at[i];
        if (is_nothing(w, type)) continue;
        args[i] = boundary_in(w, postfix(names[i]), type, site);
        if (is_large(w, type)) args[i] = copy_address(w, args[i], type);
    }
    const char *call = call_function(w, instance, (Call){args, "&nv_result", site, "NV_RETURN_ADDRESS()"});
    if (is_nothing(w, instance->result))
        put(w, " %s; }\n", call);
    else if (is_large(w, instance->result))
        put(w, " %s nv_result; %s; return nv_result; }\n", type_use(w, instance->result), call);
    else
        put(w, " return %s; }\n", boundary_out(w, postfix(call), instance->result).text);
}
