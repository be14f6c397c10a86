// What `-g` adds for a debugger besides line directives: the Nova names that runtime/gdb/nova.py looks up.
#include "cgen/generator.h"

#include <ctype.h>

static void put_name(Writer *w, const char *c_name, Text *name) {
    put(w, "static const char nvn_%s[] NV_USED = %s;\n", c_name, literal_string(w, text_str(name)));
    text_free(name);
}

// The name, then for an enum `|Variant=tag` for each variant. Without a tag, the empty variant has `null` for one.
void describe_type(Writer *w, const Type *type) {
    const Layout *layout = ctype_of(w, type)->layout;
    Text text = {0};
    text_puts(&text, type_name(w->worker->scratch, type));
    for (uint32_t i = 0; type->kind == TYPE_ADT && type->decl->kind == DECL_ENUM && i < type->decl->adt.variants.len;
         i++) {
        text_printf(&text, "|%s=", type->decl->adt.variants.at[i].name->text);
        if (layout->is_niche_enum)
            text_puts(&text, i == layout->empty_variant ? "null" : "some");
        else
            text_int(&text, type->decl->adt.variants.at[i].value);
    }
    put_name(w, name_of_type(w, type), &text);
}

// A local symbol lets `break` take the Nova name. It is spelled as a C++ overload, whose one parameter is the C name,
// so that it clashes with no C function, and all instances of a generic function answer to one name.
void describe_function(Writer *w, const Entity *entity) {
    const Decl *decl = entity->instance->item.decl;
    if (!decl) return;
    const char *name = decl_name(w->worker->scratch, decl);
    Text text = {0};
    text_puts(&text, name);
    put_name(w, entity->name, &text);
    bool is_symbol =
        decl->kind == DECL_FUNCTION && decl != w->worker->program->main && !decl->file->package->is_library;
    for (const char *at = name; *at; at++) is_symbol &= isalnum((unsigned char)*at) || *at == '_' || *at == '.';
    if (is_symbol)
        put(w, "NV_ALIAS(%s, nvb_%s, \"_Z%u%s%u%s\")\n", entity->name, entity->name, (unsigned)strlen(name), name,
            (unsigned)strlen(entity->name), entity->name);
}
