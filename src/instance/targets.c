#include "instance/targets.h"
#include "types/impls.h"
#include "types/properties.h"

ItemRef instance_item(Worker *worker, const Instance *instance, ItemRef item) {
    if (instance->item.args.len && item.args.len)
        item.args = type_list_substitute(worker->program, worker->scratch, item.args, instance->item.args);
    return item;
}

const Type *type_pointee(Worker *worker, const Type *pointer) {
    return pointer->kind == TYPE_ADT ? type_owned(worker, pointer) : pointer->args.at[0];
}

static bool has_fields(const Type *type) {
    return type->kind == TYPE_ADT || type->kind == TYPE_TUPLE || type->kind == TYPE_CLOSURE;
}

static bool any_field(Worker *worker, const Type *type, bool (*holds)(Worker *worker, const Type *type)) {
    if (type->kind == TYPE_ARRAY) return type->args.at[1]->value && holds(worker, type->args.at[0]);
    for (uint32_t variant = 0; has_fields(type) && variant < type_variant_count(worker, type); variant++)
        for (uint32_t i = 0; i < type_field_count(worker, type, variant); i++)
            if (holds(worker, type_field(worker, type, variant, i))) return true;
    return false;
}

bool drop_block_is_guarded(Worker *worker, const Type *type) {
    if (!type_may_own_guard(worker, type)) return false;
    for (uint32_t i = 0; i < type->args.len && !DECL_IS(type->decl, OWNER); i++)
        if (type_may_own_guard(worker, type->args.at[i])) return true;
    return any_field(worker, type, type_may_own_guard);
}

// The `drop` block itself, when running it is all that destroying the type's own bytes takes.
static const Instance *lone_drop_block(Worker *worker, const Type *type) {
    if (type->kind != TYPE_ADT || !type->decl->adt.drop || any_field(worker, type, type_needs_drop) ||
        drop_block_is_guarded(worker, type))
        return NULL;
    return instance_of(worker, (ItemRef){type->decl->adt.drop, type->args});
}

const Instance *free_target(Worker *worker, const Type *owner) {
    const Instance *block = lone_drop_block(worker, owner);
    return block ? block : instance_glue(worker, INSTANCE_FREE, owner, NULL);
}

const Instance *drop_target(Worker *worker, const Type *type, bool unplaced) {
    if (type->kind == TYPE_DYN) return type->flags & TYPE_BORROWS ? NULL : instance_virtual(worker, type, SLOT_DROP);
    if (!type_needs_drop(worker, type)) return NULL;
    if (unplaced && type_is_pinned(worker, type)) return instance_glue(worker, INSTANCE_DROP_UNPLACED, type, NULL);
    const Type *contents = type_owned(worker, type);
    const Instance *block = contents && type_needs_drop(worker, contents) ? NULL : lone_drop_block(worker, type);
    return block ? block : instance_glue(worker, INSTANCE_DROP, type, NULL);
}

static bool has_placed_method(Worker *worker, const Type *type) {
    return type_is_pinned(worker, type) &&
           ((type->kind == TYPE_ADT && type->decl->adt.placed) || any_field(worker, type, has_placed_method));
}

const Instance *placed_target(Worker *worker, const Type *type) {
    return has_placed_method(worker, type) ? instance_glue(worker, INSTANCE_PLACED, type, NULL) : NULL;
}

static const Decl *trace_impl(Worker *worker, const Type *type) {
    const Decl *trace = worker->program->lang[LANG_TRACE];
    if (!trace || type->kind != TYPE_ADT) return NULL;
    Selection selection = impl_select(worker, NULL, type, type_dyn(worker->program, trace, (TypeList){0}, 0));
    return selection.kind == SELECTED_IMPL ? selection.impl.decl : NULL;
}

// The library's containers are known to trace nothing but their type arguments.
bool type_may_trace(Worker *worker, const Type *type) {
    enum { SEARCH_LIMIT = 10000 };
    Map seen = {0};
    VEC(const Type *) pending = {0};
    VEC_PUSH(worker->scratch, &pending, type);
    while (pending.len) {
        const Type *next = VEC_POP(&pending);
        if (map_get(&seen, next) || !type_needs_drop(worker, next)) continue;
        map_put(worker->scratch, &seen, next, next);
        const Decl *impl = trace_impl(worker, next);
        if (type_is_lang(next, LANG_GC) || (impl && !impl->file->package->is_library) || seen.used > SEARCH_LIMIT)
            return true;
        if (impl || next->kind == TYPE_ARRAY)
            for (uint32_t i = 0; i < next->args.len; i++) VEC_PUSH(worker->scratch, &pending, next->args.at[i]);
        if (type_owned(worker, next)) VEC_PUSH(worker->scratch, &pending, type_owned(worker, next));
        for (uint32_t variant = 0; has_fields(next) && variant < type_variant_count(worker, next); variant++)
            for (uint32_t i = 0; i < type_field_count(worker, next, variant); i++)
                VEC_PUSH(worker->scratch, &pending, type_field(worker, next, variant, i));
    }
    return false;
}

const Instance *trace_target(Worker *worker, const Type *type) {
    if (!type_may_trace(worker, type)) return NULL;
    if (!trace_impl(worker, type)) return instance_glue(worker, INSTANCE_TRACE, type, NULL);
    return instance_of(worker, (ItemRef){worker->program->lang[LANG_TRACE]->members.at[0], {&type, 1}});
}

const Type *callable_core(Worker *worker, const Type *type) {
    while (type->kind == TYPE_REF || type->kind == TYPE_ADT) type = type_pointee(worker, type);
    return type;
}

const Instance *callable_target(Worker *worker, const Type *core) {
    if (core->kind == TYPE_DYN) return instance_virtual(worker, core, SLOT_FIRST_METHOD);
    if (core->kind == TYPE_CLOSURE)
        return instance_of(worker, (ItemRef){core->decl, {core->args.at + 2, core->args.len - 2}});
    return NULL;
}

static const Type *param_type(Worker *worker, ItemRef function, uint32_t index) {
    return type_substitute(worker->program, function.decl->function.params.at[index].type.type, function.args);
}

const Instance *intrinsic_target(Worker *worker, ItemRef intrinsic) {
    switch (intrinsic.decl->function.intrinsic) {
    case INTRINSIC_PLACE: return placed_target(worker, param_type(worker, intrinsic, 1));
    case INTRINSIC_DROP_IN_PLACE: return drop_target(worker, param_type(worker, intrinsic, 0)->args.at[0], false);
    case INTRINSIC_TRACE: return trace_target(worker, param_type(worker, intrinsic, 0)->args.at[0]);
    default: return NULL;
    }
}
