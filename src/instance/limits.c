#include "instance/limits.h"
#include "instance/override.h"
#include "instance/targets.h"
#include "types/layout.h"
#include "types/properties.h"

typedef struct {
    Worker *worker;
    Map judged;    // types
    Map collected; // the contents of a `Gc`, and the structs reported for one
    Map guards;    // reported, by node and type
    Map overrides; // the impls that were reported
    bool too_large;
} Limits;

static void report_guard(Worker *worker, const Node *node, Span span, const Type *type, const char *holder) {
    Diag *diag = diag_report(worker->diags, DIAG_BAD_ALLOCATION_MODE, node_user_span(node, span),
                             "`%s` owns a guard, so %s cannot hold it", type_name(worker->scratch, type), holder);
    diag_note(diag, "the context that a guard makes must be visible in the type of whatever owns it");
    node_label_origin(worker, diag, node);
}

void limits_check_erasure(Worker *worker, const Node *node, Span span, const Type *type, const Type *erased) {
    if (!(erased->flags & TYPE_BORROWS) && type_may_own_guard(worker, type))
        report_guard(worker, node, span, type, "a `dyn`");
    if (type->kind == TYPE_DYN &&
        (type->decl != erased->decl || type->args.len != erased->args.len ||
         (type->args.len && memcmp(type->args.at, erased->args.at, type->args.len * sizeof(const Type *)) != 0)))
        node_label_origin(worker,
                          diag_report(worker->diags, DIAG_TYPE_MISMATCH, node_user_span(node, span),
                                      "`%s` is already erased, and cannot become `%s`",
                                      type_name(worker->scratch, type), type_name(worker->scratch, erased)),
                          node);
}

static bool check_unguarded(Limits *limits, const Node *node, Span span, const Decl *decl, TypeList args) {
    Worker *worker = limits->worker;
    for (uint32_t i = 0; i < args.len; i++) {
        if (!(decl->generics.params.at[i]->bounds & BOUND_BIT(BOUND_UNGUARDED)) ||
            !type_may_own_guard(worker, args.at[i]))
            continue;
        uint64_t key = hash_mix((uintptr_t)node, args.at[i]->hash);
        if (map_get_u64(&limits->guards, key)) return false;
        map_put_u64(worker->scratch, &limits->guards, key, node);
        report_guard(worker, node, span, args.at[i],
                     arena_printf(worker->scratch, "`%s`", decl_name(worker->scratch, decl)));
        return false;
    }
    return true;
}

typedef VEC(const Type *) Types;

// The type and everything that it can own, through any container. Types that grow without end are cut off.
static Types owned_types(Worker *worker, const Type *root) {
    enum { GROWTH_LIMIT = 16, GROWN_TYPES_LIMIT = 1024 };
    uint32_t grown = 0;
    Types found = {0};
    Map seen = {0};
    VEC_PUSH(worker->scratch, &found, root);
    for (uint32_t next = 0; next < found.len; next++) {
        const Type *type = found.at[next];
        if (map_get(&seen, type) || type_is_lang(type, LANG_GC) || type->kind == TYPE_DYN ||
            !type_needs_drop(worker, type) || (type->depth > root->depth + GROWTH_LIMIT && ++grown > GROWN_TYPES_LIMIT))
            continue;
        map_put(worker->scratch, &seen, type, type);
        for (uint32_t i = 0; i < type->args.len; i++) VEC_PUSH(worker->scratch, &found, type->args.at[i]);
        for (uint32_t variant = 0; type->kind == TYPE_ADT && variant < type_variant_count(worker, type); variant++)
            for (uint32_t i = 0; i < type_field_count(worker, type, variant); i++)
                VEC_PUSH(worker->scratch, &found, type_field(worker, type, variant, i));
    }
    return found;
}

static bool reaches_gc(Worker *worker, const Type *type) {
    Types owned = owned_types(worker, type);
    for (uint32_t i = 0; i < owned.len; i++)
        if (type_is_lang(owned.at[i], LANG_GC)) return true;
    return false;
}

static void check_collected(Limits *limits, const Node *node, const Type *contents) {
    Worker *worker = limits->worker;
    if (map_get(&limits->collected, contents)) return;
    map_put(worker->scratch, &limits->collected, contents, contents);
    Types owned = owned_types(worker, contents);
    for (uint32_t i = 0; i < owned.len; i++) {
        const Type *type = owned.at[i];
        if (type->kind != TYPE_ADT || !type->decl->adt.drop || type->decl->file->package->is_library) continue;
        if (map_get(&limits->collected, type->decl) || !reaches_gc(worker, type)) continue;
        map_put(worker->scratch, &limits->collected, type->decl, type);
        Diag *diag = diag_report(worker->diags, DIAG_GC_DROP_REACHES_GC, node_user_span(node, SPAN_NONE),
                                 "`%s` cannot be collected: the `drop` block of `%s` can reach a `Gc`",
                                 type_name(worker->scratch, contents), type->decl->name->text);
        diag_label(diag, type->decl->span, "this can own a `Gc`");
        diag_label(diag, type->decl->adt.drop->span, "in a cycle, this could see an object that is already destroyed");
        diag_note(diag, "move the `drop` block to a field whose type holds no `Gc`");
    }
}

static void check_type(Limits *limits, const Node *node, const Type *type, Span span) {
    Worker *worker = limits->worker;
    if (type->kind < TYPE_ARRAY || type->kind > TYPE_ADT || map_get(&limits->judged, type)) return;
    map_put(worker->scratch, &limits->judged, type, type);
    if (type->kind == TYPE_ADT && type->decl->kind == DECL_STRUCT)
        check_unguarded(limits, node, span, type->decl, type->args);
    if (limits->too_large || type->contains & TYPE_HAS_ERROR || layout_of(worker, type)->size <= TYPE_SIZE_LIMIT)
        return;
    limits->too_large = true;
    Diag *diag = diag_report(worker->diags, DIAG_TYPE_TOO_LARGE, node_user_span(node, span),
                             "`%s` is larger than the limit of 2 GiB", type_name(worker->scratch, type));
    node_label_origin(worker, diag, node);
}

bool limits_suspect_locals(Worker *worker, const Node *node) {
    for (LocalId i = 0; node->body && node_is_user_code(node) && i < node->body->locals.len; i++) {
        const Type *type = instance_type(worker, node->instance, local_type(node->body, i));
        if (type->kind < TYPE_ARRAY || type->kind > TYPE_ADT || type->contains & TYPE_HAS_ERROR) continue;
        if (layout_of(worker, type)->size > TYPE_SIZE_LIMIT) return true;
        for (uint32_t k = 0; k < type->args.len; k++)
            if (type_may_own_guard(worker, type->args.at[k])) return true;
    }
    return false;
}

static void check_node(Limits *limits, const Node *node) {
    Worker *worker = limits->worker;
    const Instance *instance = node->instance;
    const Decl *decl = instance->item.decl;
    if (!(node->origin || node->has_suspect_local) || instance->kind != INSTANCE_FUNCTION || !node->body) return;
    if (node->origin && node_is_user_code(node->origin) &&
        !check_unguarded(limits, node->origin, node->origin_span, decl, instance->item.args))
        return;
    if (!node_is_user_code(node) && instance->result) {
        const Type *made =
            type_is_lang(instance->result, LANG_RESULT) ? instance->result->args.at[0] : instance->result;
        if (type_is_lang(made, LANG_GC)) check_collected(limits, node, made->args.at[0]);
    }
    for (uint32_t i = 0; i < instance->item.args.len; i++)
        check_type(limits, node, instance->item.args.at[i], decl->span);
    for (LocalId i = 0; node->has_suspect_local && i < node->body->locals.len; i++) {
        Span span = node->body->locals.at[i].span;
        check_type(limits, node, instance_type(worker, instance, local_type(node->body, i)),
                   span.start ? span : decl->span);
    }
}

void limits_check(Worker *worker, const InstanceGraph *graph) {
    Limits limits = {.worker = worker};
    for (uint32_t i = 0; i < worker->diags->list.len; i++)
        limits.too_large |= worker->diags->list.at[i]->kind == DIAG_TYPE_TOO_LARGE;
    for (uint32_t i = 0; i < graph->nodes.len; i++) {
        check_node(&limits, graph->nodes.at[i]);
        override_check(worker, graph->nodes.at[i], &limits.overrides);
    }
}
