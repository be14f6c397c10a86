// What follows from a type's structure. A type parameter answers by its bounds, assuming the worst.
// Answers are cached in the type, and may be asked for on any thread.
#ifndef NOVAC_TYPES_PROPERTIES_H
#define NOVAC_TYPES_PROPERTIES_H
#include "types/program.h"

bool type_is_copy(Worker *worker, const Type *type);
bool type_needs_drop(Worker *worker, const Type *type); // true for linear types too
bool type_is_linear(Worker *worker, const Type *type);
bool type_is_pinned(Worker *worker, const Type *type);             // `dyn` counts
bool type_has_cell(Worker *worker, const Type *type);              // holds an `UnsafeCell` by value
bool type_has_mutable_reference(Worker *worker, const Type *type); // by value
// Owns a guard at any depth. A struct with a `drop` block is taken to own its type arguments.
bool type_may_own_guard(Worker *worker, const Type *type);
// Holds or refers to a `Formatter` at any depth, or to a `borrow fn`, which may have captured one.
bool type_may_reach_formatter(Worker *worker, const Type *type);

// BOUND_STATIC holds for any type whose parameters have it: the regions are for the borrow checker to judge.
// BOUND_UNGUARDED holds for every parameter: it is checked again for each instance. An error or a hole meets any bound.
bool type_meets(Worker *worker, const Type *type, BuiltinBound bound);

// The part that keeps a type from meeting a bound, or that needs its relaxation, for a diagnostic.
const Type *type_blame(Worker *worker, const Type *type, BuiltinBound bound);

// For a struct or enum: one entry for each declared region, then one for each generic parameter. None is unused.
const Variance *adt_variances(Worker *worker, const Decl *adt);

#endif
