// Impl selection. The index is filled while declarations are resolved, and only read afterwards.
#ifndef NOVAC_TYPES_IMPLS_H
#define NOVAC_TYPES_IMPLS_H
#include "types/program.h"

// Extends `bindings`, indexed by parameter, so that `pattern` becomes `type`. Only the parameters in `generics`
// are variables. TYPE_UNKNOWN and TYPE_ERROR in `type` match anything and bind nothing. The binders and effects
// of function types are compared only when `exact`.
bool type_match(const Type *pattern, const Type *type, const Generics *generics, const Type **bindings, bool exact);

// Whether some choice of the two declarations' parameters makes their `type` and `interface` equal and could meet their
// bounds. Each is an impl, or a struct standing for its own members.
bool impls_overlap(Worker *worker, const Decl *first, const Decl *second);

typedef struct DeclLink DeclLink;
struct DeclLink {
    const Decl *decl;
    const DeclLink *next;
};

// What impls and members are filed under: the outermost constructor. Zero for a type parameter.
uint64_t type_head(const Type *type);

ImplIndex *impl_index_create(Arena *arena);
void impl_index_free(ImplIndex *index);
// Files an impl of an interface, whose header and whose members' `implements` are known. Says whether it is the first
// for its interface and head.
bool impl_index_add(Worker *worker, const Decl *impl);
// Ends the filling; selections are remembered from then on.
void impl_index_seal(ImplIndex *index);
// An impl that overlaps this one, or NULL. Asking for every impl finds every pair from at least one side.
const Decl *impl_find_overlap(Worker *worker, const Decl *impl);
// Whether a `@fallback` impl would give the concrete `subject` the bound if no other did.
bool impl_has_fallback(Worker *worker, const Type *subject, const Type *bound);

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

// Fills the NULL or incomplete `bindings` of `decl` that its predicates decide. False if one of them cannot be met.
bool predicates_solve(Worker *worker, const Generics *scope, const Decl *decl, const Type **bindings);

// Whether `type` may be the argument for `param`, by its built-in bounds and those that it does not relax. If not,
// `*unmet` is the bound, or the missing relaxation.
bool param_admits(Worker *worker, const GenericParam *param, const Type *type, BuiltinBound *unmet);

// The TYPE_FN with which a function pointer, closure or erased callable is called, else NULL. `*kind` is how the call
// uses it: 0, TYPE_MUT or TYPE_ONCE.
const Type *callable_signature(const Type *type, unsigned *kind);

// What a concrete call of an interface's method runs: the impl's method, or the interface's own default.
// Gives `method` itself when `Self` is `dyn`.
ItemRef impl_resolve_method(Worker *worker, ItemRef method);

#endif
