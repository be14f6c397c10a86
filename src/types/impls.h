// Impl selection. The index is filled while declarations are resolved, and only read afterwards.
#ifndef NOVAC_TYPES_IMPLS_H
#define NOVAC_TYPES_IMPLS_H
#include "types/program.h"

// Extends `bindings`, indexed by parameter, so that `pattern` becomes `type`. Only the parameters in `generics`
// are variables. TYPE_UNKNOWN and TYPE_ERROR in `type` match anything and bind nothing. The binders and effects
// of function types are compared only when `exact`.
bool type_match(const Type *pattern, const Type *type, const Generics *generics, const Type **bindings, bool exact);

typedef enum {
    SELECTED_NONE,
    SELECTED_AMBIGUOUS, // the holes in the bound leave several
    SELECTED_IMPL,      // `impl`
    SELECTED_PREDICATE, // `predicate`, which the scope assumes
    SELECTED_BUILTIN,   // a `dyn` for its own interface; a closure, function or erased callable for a callable
} SelectionKind;

typedef struct {
    SelectionKind kind;
    const Type *bound; // with its holes filled; for a callable, with the signature that `subject` really has
    ItemRef impl;      // its arguments are in the worker's scratch
    const Predicate *predicate;
} Selection;

// How `subject` meets the TYPE_DYN `bound`, whose arguments may hold TYPE_UNKNOWN. The bounds of an impl are part
// of the match. `scope` is NULL when the types are concrete. Callables are compared without binders or effects.
Selection impl_select(Worker *worker, const Generics *scope, const Type *subject, const Type *bound);

// What a concrete call of an interface's method runs: the impl's method, or the interface's own default.
// Gives `method` itself when `Self` is `dyn`.
ItemRef impl_resolve_method(Worker *worker, ItemRef method);

#endif
