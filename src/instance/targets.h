// Which instance an instruction reaches once its types are concrete. Shared by expansion and the instance graph.
#ifndef NOVAC_INSTANCE_TARGETS_H
#define NOVAC_INSTANCE_TARGETS_H
#include "instance/instance.h"

// The instance of glue, or the virtual call, with this key.
const Instance *instance_glue(Worker *worker, InstanceKind kind, const Type *type, const Type *erased);
const Instance *instance_virtual(Worker *worker, const Type *erased, uint32_t slot);

// Each of these takes a reference to the type, and is NULL when there is nothing to do.
const Instance *drop_target(Worker *worker, const Type *type, bool unplaced);
const Instance *free_target(Worker *worker, const Type *owner);
const Instance *placed_target(Worker *worker, const Type *type);
const Instance *trace_target(Worker *worker, const Type *type);

bool type_may_trace(Worker *worker, const Type *type);
// Whether a guard can outlast the type's `drop` block, in a field or in what the type owns through pointers.
bool drop_block_is_guarded(Worker *worker, const Type *type);

// What is behind any references to and owners of a callable: a closure, a function pointer or a `dyn`.
const Type *callable_core(Worker *worker, const Type *type);
// What calling it runs; NULL for a function pointer.
const Instance *callable_target(Worker *worker, const Type *core);

// What a reference, raw pointer or owner points at.
const Type *type_pointee(Worker *worker, const Type *pointer);

// The body that an instance is made from: its function's, which may be packed, or glue built in the worker's scratch.
// May be NULL.
const Body *instance_template(Worker *worker, const Instance *instance);

static inline const Type *instance_type(Worker *worker, const Instance *instance, const Type *type) {
    return type->contains & TYPE_HAS_PARAM ? type_substitute(worker->program, type, instance->item.args) : type;
}
// Its arguments are in the worker's scratch.
ItemRef instance_item(Worker *worker, const Instance *instance, ItemRef item);

// The glue that a call of `place`, `dropInPlace` or `trace` runs; NULL for any other intrinsic.
const Instance *intrinsic_target(Worker *worker, ItemRef intrinsic);

#endif
