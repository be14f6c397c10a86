#include "instance/override.h"
#include "types/impls.h"

static uint32_t count_mentions(const Type *type, const GenericParam *param) {
    if (type->kind == TYPE_PARAM) return type->param == param;
    uint32_t count = 0;
    for (uint32_t i = 0; (type->contains & TYPE_HAS_PARAM) && i < type->args.len; i++)
        count += count_mentions(type->args.at[i], param);
    return count;
}

// Whether a region in `part` is `static`, or is one that has been met.
static bool ties_region(Worker *worker, Annotated part, Map *met) {
    for (uint32_t i = 0; i < part.type->region_count; i++) {
        if (part.regions[i] == REGION_STATIC || map_get_u64(met, part.regions[i])) return true;
        map_put_u64(worker->scratch, met, part.regions[i], part.type);
    }
    return false;
}

// A bound that the subject's own declaration demands holds wherever the subject exists.
static bool subject_demands_static(const Type *subject, const GenericParam *param) {
    for (uint32_t i = 0; subject->kind == TYPE_ADT && i < subject->args.len; i++)
        if (subject->args.at[i] == param->type)
            return (subject->decl->generics.params.at[i]->bounds & BOUND_BIT(BOUND_STATIC)) != 0;
    return false;
}

static bool header_depends_on_regions(Worker *worker, ItemRef impl) {
    const Decl *decl = impl.decl;
    Map met = {0};
    if (ties_region(worker, decl->type, &met) || ties_region(worker, decl->interface, &met)) return true;
    for (uint32_t i = 0; i < decl->generics.params.len; i++) {
        const GenericParam *param = decl->generics.params.at[i];
        if (impl.args.at[i]->region_count == 0) continue;
        if ((param->bounds & BOUND_BIT(BOUND_STATIC)) && !subject_demands_static(decl->type.type, param)) return true;
        if (count_mentions(decl->type.type, param) + count_mentions(decl->interface.type, param) > 1) return true;
    }
    return false;
}

// The impl, among this one and those that meet its bounds, that holds only for some regions; or NULL.
static const Decl *find_particular(Worker *worker, ItemRef impl, bool is_root, Map *seen) {
    const Generics *generics = &impl.decl->generics;
    // The library's own overrides ask nothing of regions that their fallbacks do not.
    bool is_vouched = is_root && impl.decl->file->package->is_library;
    if (!is_vouched && header_depends_on_regions(worker, impl)) return impl.decl;
    for (uint32_t i = 0; i < generics->predicates.len; i++) {
        const Type *subject = type_substitute(worker->program, generics->predicates.at[i].subject.type, impl.args);
        const Type *bound = type_substitute(worker->program, generics->predicates.at[i].bound.type, impl.args);
        uint64_t key = hash_mix(subject->hash, bound->hash);
        if (subject->region_count + bound->region_count == 0 || map_get_u64(seen, key)) continue;
        map_put_u64(worker->scratch, seen, key, subject);
        Selection met = impl_select(worker, NULL, subject, bound);
        const Decl *found = met.kind == SELECTED_IMPL ? find_particular(worker, met.impl, false, seen)
                            : bound->region_count     ? impl.decl
                                                      : NULL;
        if (found) return found;
    }
    return NULL;
}

void override_check(Worker *worker, const Node *node, Map *reported) {
    ItemRef method = node->instance->item;
    if (!method.decl || method.decl->kind != DECL_FUNCTION || !method.decl->function.implements) return;
    const Decl *impl = method.decl->parent;
    if (DECL_IS(impl, FALLBACK) || map_get(reported, impl)) return;
    TypeList args = {method.args.at, impl->generics.params.len};
    const Type *subject = type_substitute(worker->program, impl->type.type, args);
    if (subject->region_count == 0) return;
    const Type *bound = type_substitute(worker->program, impl->interface.type, args);
    if (!impl_has_fallback(worker, subject, bound)) return;
    const Decl *particular = find_particular(worker, (ItemRef){impl, args}, true, &(Map){0});
    if (!particular) return;
    map_put(worker->scratch, reported, impl, impl);
    Diag *diag = diag_report(worker->diags, DIAG_BAD_IMPL, node_user_span(node, method.decl->span),
                             "`%s` has `%s` by default, so its own impl must hold for all regions",
                             type_name(worker->scratch, subject), bound->decl->name->text);
    if (particular != impl && !particular->file->package->is_library)
        diag_label(diag, particular->span, "it relies on this impl, which holds only for some");
    diag_note(diag, "generic code that counts on the default calls this impl too, whatever the value borrows");
}
