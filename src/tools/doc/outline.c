// Gathers a package's items into topics.
#include "tools/doc/outline.h"

#include <strings.h>

bool outline_shows(const Outline *outline, Access access) {
    return outline->request->shows_all || access == ACCESS_PUBLIC;
}

static Symbol symbol_of(const Outline *outline, const char *name) {
    return symbol_intern(outline->worker->program->symbols, str_from(name));
}

// Two items may share a name, and then the first is the one that links lead to.
static Topic *add_topic(Outline *outline, TopicKind kind, const char *name, const Decl *decl) {
    Arena *arena = outline->worker->keep;
    Topic *topic = ARENA_NEW(arena, Topic);
    *topic = (Topic){.kind = kind, .name = name, .anchor = name, .decl = decl};
    if (map_get(&outline->by_name, symbol_of(outline, name)))
        topic->anchor = arena_printf(arena, "%s-%u", name, outline->topics.len);
    else
        map_put(arena, &outline->by_name, symbol_of(outline, name), topic);
    if (decl) map_put(arena, &outline->by_name, decl, topic);
    VEC_PUSH(arena, &outline->topics, topic);
    return topic;
}

static TopicKind kind_of(const Decl *decl) {
    if (decl->kind == DECL_FUNCTION) return TOPIC_FUNCTION;
    if (decl->kind == DECL_INTERFACE) return TOPIC_INTERFACE;
    return decl->kind == DECL_CONST || decl->kind == DECL_STATIC ? TOPIC_VALUE : TOPIC_TYPE;
}

static const char *family_of(Arena *arena, const Type *type) {
    if (type_is_view(type))
        return type->args.at[0]->kind == TYPE_CHARS ? "StringView" : type_is_mut(type) ? "SliceMut" : "Slice";
    switch (type->kind) {
    case TYPE_ADT: return type->decl->lang == LANG_OPTIONAL ? "optionals" : NULL;
    case TYPE_POINTER: return "pointers";
    case TYPE_REF: return "references";
    case TYPE_ARRAY: return "arrays";
    case TYPE_TUPLE: return "tuples";
    case TYPE_PARAM: {
        uint32_t bounds = type->param->bounds;
        if (bounds & BOUND_BIT(BOUND_INTEGER)) return "integers";
        return bounds & BOUND_BIT(BOUND_FLOAT) ? "floats" : bounds & BOUND_BIT(BOUND_NUMBER) ? "numbers" : NULL;
    }
    default: return type->kind <= TYPE_C_CHAR ? type_name(arena, type) : NULL;
    }
}

static void add_members(Outline *outline, const Decl *owner) {
    for (uint32_t i = 0; i < owner->members.len; i++) {
        const Decl *member = owner->members.at[i];
        if (member->kind == DECL_FUNCTION && outline_shows(outline, member->access))
            VEC_PUSH(outline->worker->keep, &outline->functions, member);
    }
}

static bool is_hidden(const Outline *outline, const Type *type) {
    return type->kind != TYPE_PARAM && (type->kind == TYPE_ADT || type->kind == TYPE_DYN) && type->decl &&
           type->decl->lang != LANG_OPTIONAL && !outline_shows(outline, type->decl->access);
}

// An impl is listed under its type and under its interface, where those are on the page.
static void add_impl(Outline *outline, const Decl *impl) {
    Arena *arena = outline->worker->keep;
    const Type *type = impl->type.type, *bound = impl->interface.type;
    if (is_hidden(outline, type) || (bound && is_hidden(outline, bound))) return;
    const char *family = outline->request->package->is_library ? family_of(arena, type) : NULL;
    Topic *topic = family ? map_get(&outline->by_name, symbol_of(outline, family)) : NULL;
    if (!family && type->kind == TYPE_ADT) topic = map_get(&outline->by_name, type->decl);
    if (family && !topic) topic = add_topic(outline, TOPIC_BUILT_IN, family, NULL);
    if (topic) VEC_PUSH(arena, &topic->impls, impl);
    if (topic && !impl->ast->impl.interface) add_members(outline, impl);
    Topic *interface = bound ? map_get(&outline->by_name, bound->decl) : NULL;
    if (interface) VEC_PUSH(arena, &interface->impls, impl);
}

static void add_item(Outline *outline, const Decl *decl) {
    if (!outline_shows(outline, decl->access) || DECL_IS(decl, TEST) || decl->lang == LANG_OPTIONAL) return;
    add_topic(outline, kind_of(decl), decl->name->text, decl);
    if (decl->kind == DECL_FUNCTION) VEC_PUSH(outline->worker->keep, &outline->functions, decl);
    add_members(outline, decl);
}

static int compare_topics(const void *left, const void *right) {
    const Topic *a = *(const Topic *const *)left, *b = *(const Topic *const *)right;
    if (a->kind != b->kind) return a->kind < b->kind ? -1 : 1;
    int order = strcasecmp(a->name, b->name);
    return order ? order : strcmp(a->anchor, b->anchor);
}

void outline_build(Outline *outline) {
    const Package *package = outline->request->package;
    for (unsigned takes_impls = 0; takes_impls < 2; takes_impls++) {
        for (uint32_t i = 0; i < package->files.len; i++) {
            const File *file = package->files.at[i];
            for (uint32_t k = 0; k < file->decls.len; k++) {
                const Decl *decl = file->decls.at[k];
                if (!decl->parent && (decl->kind == DECL_IMPL) == takes_impls)
                    (takes_impls ? add_impl : add_item)(outline, decl);
            }
        }
    }
    if (outline->topics.len > 0) qsort(outline->topics.at, outline->topics.len, sizeof(Topic *), compare_topics);
}
