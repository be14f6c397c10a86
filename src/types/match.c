// Matching a type against a pattern, and unifying the headers of two impls.
#include "types/impls.h"
#include "types/properties.h"

static bool is_wild(const Type *type) { return type->kind == TYPE_UNKNOWN || type->kind == TYPE_ERROR; }
static bool has_wild(const Type *type) { return type->contains & (TYPE_HAS_UNKNOWN | TYPE_HAS_ERROR); }

// Whether the two could be equal if their arguments were.
static bool same_constructor(const Type *a, const Type *b) {
    if (a->kind != b->kind || a->flags != b->flags || a->args.len != b->args.len) return false;
    if (a->kind == TYPE_PARAM || a->kind == TYPE_VALUE) return a == b;
    return a->kind == TYPE_FN || a->decl == b->decl;
}

// Substitution adds only free slots, so the slots that a function type binds must come in the same order.
static bool same_binders(const Type *pattern, const Type *type) {
    if (!(pattern->contains & TYPE_HAS_PARAM) && !has_wild(pattern) && !has_wild(type)) return pattern == type;
    uint32_t next = 0, pattern_count = type_binder_count(pattern), count = type_binder_count(type);
    if (has_wild(pattern) || has_wild(type)) return true;
    for (uint32_t i = 0; i < count; i++) {
        if (type->binders[i] == BINDER_FREE) continue;
        while (next < pattern_count && pattern->binders[next] == BINDER_FREE) next++;
        if (next == pattern_count || pattern->binders[next++] != type->binders[i]) return false;
    }
    return count - type->region_count == pattern_count - pattern->region_count;
}

static bool bind(const Type **binding, const Type *type, bool exact) {
    if (type_is_sequence(type)) return false;
    if (*binding && !type_match(*binding, type, NULL, NULL, exact)) return false;
    if (!*binding || (has_wild(*binding) && (is_wild(*binding) || !has_wild(type)))) *binding = type;
    return true;
}

bool type_match(const Type *pattern, const Type *type, const Generics *generics, const Type **bindings, bool exact) {
    if (is_wild(type) || is_wild(pattern)) return true;
    if (pattern == type && !(generics && (pattern->contains & TYPE_HAS_PARAM))) return true;
    if (pattern->kind == TYPE_PARAM && generics) {
        uint32_t index = pattern->param->index;
        if (index < generics->params.len && generics->params.at[index] == pattern->param)
            return bind(&bindings[index], type, exact);
    }
    if (!same_constructor(pattern, type)) return false;
    for (uint32_t i = 0; i < type->args.len; i++) {
        const Type *const *wanted = pattern->args.at, *const *given = type->args.at;
        if (i > 0 && wanted[i] == wanted[i - 1] && given[i] == given[i - 1]) continue;
        if (!type_match(wanted[i], given[i], generics, bindings, exact)) return false;
    }
    return type->kind != TYPE_FN || !exact || (pattern->effects == type->effects && same_binders(pattern, type));
}

// Overlap.

// A type whose parameters are those of the first or the second declaration.
typedef struct {
    const Type *type;
    unsigned side;
} Term;

typedef struct {
    Worker *worker;
    const Decl *decls[2];
    Term *bindings[2];
} Unifier;

static Term term_resolve(const Unifier *unifier, Term term) {
    while (term.type->kind == TYPE_PARAM && unifier->bindings[term.side][term.type->param->index].type)
        term = unifier->bindings[term.side][term.type->param->index];
    return term;
}

static bool term_contains(const Unifier *unifier, Term term, Term variable) {
    term = term_resolve(unifier, term);
    if (term.type == variable.type && term.side == variable.side) return true;
    for (uint32_t i = 0; (term.type->contains & TYPE_HAS_PARAM) && i < term.type->args.len; i++)
        if (term_contains(unifier, (Term){term.type->args.at[i], term.side}, variable)) return true;
    return false;
}

static bool classes_disjoint(const GenericParam *a, const GenericParam *b) {
    const uint32_t classes =
        BOUND_BIT(BOUND_INTEGER) | BOUND_BIT(BOUND_FLOAT) | BOUND_BIT(BOUND_UNIT_ENUM) | BOUND_BIT(BOUND_STATELESS);
    const uint32_t numbers = BOUND_BIT(BOUND_INTEGER) | BOUND_BIT(BOUND_FLOAT);
    uint32_t of_a = a->bounds & classes, of_b = b->bounds & classes;
    if (!of_a && (a->bounds & BOUND_BIT(BOUND_NUMBER))) of_a = numbers;
    if (!of_b && (b->bounds & BOUND_BIT(BOUND_NUMBER))) of_b = numbers;
    return of_a && of_b && !(of_a & of_b);
}

static bool unify(Unifier *unifier, Term a, Term b) {
    a = term_resolve(unifier, a);
    b = term_resolve(unifier, b);
    if (a.type == b.type && (a.side == b.side || !(a.type->contains & TYPE_HAS_PARAM))) return true;
    if (a.type->kind != TYPE_PARAM && b.type->kind == TYPE_PARAM) return unify(unifier, b, a);
    if (a.type->kind == TYPE_PARAM) {
        if (type_is_sequence(b.type) || term_contains(unifier, b, a)) return false;
        if (b.type->kind == TYPE_PARAM && classes_disjoint(a.type->param, b.type->param)) return false;
        unifier->bindings[a.side][a.type->param->index] = b;
        return true;
    }
    if (!same_constructor(a.type, b.type) || a.type->effects != b.type->effects) return false;
    for (uint32_t i = 0; i < a.type->args.len; i++)
        if (!unify(unifier, (Term){a.type->args.at[i], a.side}, (Term){b.type->args.at[i], b.side})) return false;
    return true;
}

// With a hole for each parameter that is still free.
static const Type *term_type(const Unifier *unifier, Term term) {
    term = term_resolve(unifier, term);
    Worker *worker = unifier->worker;
    const Generics *generics = &unifier->decls[term.side]->generics;
    const Type **args = ARENA_ARRAY(worker->scratch, const Type *, generics->params.len);
    for (uint32_t i = 0; term.type->kind != TYPE_PARAM && i < generics->params.len; i++)
        if (type_mentions(term.type, generics->params.at[i]))
            args[i] = term_type(unifier, (Term){generics->params.at[i]->type, term.side});
    return type_substitute(worker->program, term.type, (TypeList){args, generics->params.len});
}

static bool bounds_possible(const Unifier *unifier, unsigned side) {
    Worker *worker = unifier->worker;
    const Decl *decl = unifier->decls[side];
    const Type **args = ARENA_ARRAY(worker->scratch, const Type *, decl->generics.params.len);
    for (uint32_t i = 0; i < decl->generics.params.len; i++) {
        BuiltinBound unmet;
        args[i] = term_type(unifier, (Term){decl->generics.params.at[i]->type, side});
        if (!param_admits(worker, decl->generics.params.at[i], args[i], &unmet)) return false;
    }
    return predicates_solve(worker, NULL, decl, args);
}

bool impls_overlap(Worker *worker, const Decl *first, const Decl *second) {
    ArenaMark mark = arena_mark(worker->scratch);
    Unifier unifier = {worker, {decl_resolved(worker, first), decl_resolved(worker, second)}, {NULL, NULL}};
    for (unsigned side = 0; side < 2; side++)
        unifier.bindings[side] = ARENA_ARRAY(worker->scratch, Term, unifier.decls[side]->generics.params.len);
    bool overlaps = unify(&unifier, (Term){first->type.type, 0}, (Term){second->type.type, 1}) &&
                    (!first->interface.type ||
                     unify(&unifier, (Term){first->interface.type, 0}, (Term){second->interface.type, 1})) &&
                    bounds_possible(&unifier, 0) && bounds_possible(&unifier, 1);
    arena_rewind(worker->scratch, mark);
    return overlaps;
}
