// What follows from a type's structure.
//
// Facts about what a type holds by value are folded over its fields. Send, Share and guards reach through pointers,
// where types are cyclic, so they are a search for a part that breaks the rule.
#include "types/properties.h"

enum { // Type.properties
    FACTS_KNOWN = 1,
    FACT_MOVES = 2,
    FACT_DROPS = 4,
    FACT_LINEAR = 8,
    FACT_PINNED = 16,
    FACT_CELL = 32,
    FACT_MUTABLE_REFERENCE = 64,
    FIRST_GOAL_BIT = 128, // then two bits for each Goal
};

static uint32_t cached(const Type *type) { return atomic_load_explicit(&type->properties, memory_order_relaxed); }
static void remember(const Type *type, uint32_t bits) {
    atomic_fetch_or_explicit(&((Type *)type)->properties, bits, memory_order_relaxed);
}

static bool param_has(const Type *type, BuiltinBound bound) { return (type->param->bounds & BOUND_BIT(bound)) != 0; }
static bool is_aggregate(const Type *type) {
    return type->kind == TYPE_ADT || type->kind == TYPE_TUPLE || type->kind == TYPE_CLOSURE;
}

static uint32_t facts_of(Worker *worker, const Type *type);

static uint32_t facts_of_param(const Type *type) {
    if (type->param->const_type || param_has(type, BOUND_COPY)) return 0;
    uint32_t facts = FACT_MOVES | (param_has(type, BOUND_MAYBE_PINNED) ? FACT_PINNED : 0);
    if (param_has(type, BOUND_PLAIN)) return facts;
    return facts | FACT_DROPS | (param_has(type, BOUND_MAYBE_LINEAR) ? FACT_LINEAR : 0);
}

static uint32_t facts_declared(const Decl *adt) {
    uint32_t facts = adt->lang == LANG_UNSAFE_CELL ? FACT_CELL | FACT_MOVES : 0;
    if (DECL_IS(adt, NONCOPY)) facts |= FACT_MOVES;
    if (adt->adt.drop || DECL_IS(adt, OWNER)) facts |= FACT_MOVES | FACT_DROPS;
    if (DECL_IS(adt, LINEAR)) facts |= FACT_MOVES | FACT_DROPS | FACT_LINEAR;
    if (adt->adt.placed || DECL_IS(adt, EXTERN)) facts |= FACT_MOVES | FACT_PINNED;
    return facts;
}

static uint32_t facts_compute(Worker *worker, const Type *type) {
    switch (type->kind) {
    case TYPE_REF: return type_is_mut(type) ? FACT_MOVES | FACT_MUTABLE_REFERENCE : 0;
    case TYPE_ARRAY:
    case TYPE_ELEMENTS: return facts_of(worker, type->args.at[0]);
    case TYPE_DYN: return FACT_MOVES | FACT_DROPS | FACT_PINNED;
    case TYPE_PARAM: return facts_of_param(type) | (type->param->bounds & BOUND_BIT(BOUND_COPY) ? 0 : FACT_CELL);
    default: break;
    }
    if (!is_aggregate(type) || (type->kind == TYPE_ADT && !adt_complete(worker, type->decl))) return 0;
    uint32_t facts = type->kind == TYPE_ADT ? facts_declared(type->decl) : 0;
    for (uint32_t variant = 0; variant < type_variant_count(worker, type); variant++)
        for (uint32_t field = 0; field < type_field_count(worker, type, variant); field++)
            facts |= facts_of(worker, type_field(worker, type, variant, field));
    return facts;
}

static uint32_t facts_of(Worker *worker, const Type *type) {
    uint32_t facts = cached(type);
    if (!(facts & FACTS_KNOWN)) remember(type, facts = facts_compute(worker, type) | FACTS_KNOWN);
    return facts & (FIRST_GOAL_BIT - 1);
}

bool type_is_copy(Worker *worker, const Type *type) { return !(facts_of(worker, type) & FACT_MOVES); }
bool type_needs_drop(Worker *worker, const Type *type) { return facts_of(worker, type) & FACT_DROPS; }
bool type_is_linear(Worker *worker, const Type *type) { return facts_of(worker, type) & FACT_LINEAR; }
bool type_is_pinned(Worker *worker, const Type *type) { return facts_of(worker, type) & FACT_PINNED; }
bool type_has_cell(Worker *worker, const Type *type) { return facts_of(worker, type) & FACT_CELL; }
bool type_has_mutable_reference(Worker *worker, const Type *type) {
    return facts_of(worker, type) & FACT_MUTABLE_REFERENCE;
}

// The search.

typedef enum {
    GOAL_SEND,
    GOAL_SHARE,
    GOAL_UNGUARDED,        // parameters pass
    GOAL_SURELY_UNGUARDED, // parameters pass only by their bounds
    GOAL_NO_FORMATTER,
} Goal;

static uint32_t goal_holds(Goal goal) { return (uint32_t)FIRST_GOAL_BIT << 2 * goal; }
static uint32_t goal_fails(Goal goal) { return goal_holds(goal) << 1; }

typedef struct {
    const Type *type;
    const Type *shown; // what a message blames if this fails: the outermost library type on the way, else itself
    Goal goal;
} Obligation;

typedef struct {
    Worker *worker;
    Obligation current;
    VEC(Obligation) pending, passed;
    Map seen;
} Search;

static void require(Search *search, const Type *type, Goal goal) {
    uint64_t key = (uintptr_t)type + goal;
    if (cached(type) & goal_holds(goal) || map_get_u64(&search->seen, key)) return;
    map_put_u64(search->worker->scratch, &search->seen, key, type);
    const Type *outer = search->current.shown;
    bool is_opaque =
        outer && outer->kind == TYPE_ADT && outer->decl->kind == DECL_STRUCT && outer->decl->file->package->is_library;
    for (uint32_t i = 0; is_opaque && i < outer->args.len; i++) is_opaque = outer->args.at[i] != type;
    VEC_PUSH(search->worker->scratch, &search->pending, (Obligation){type, is_opaque ? outer : type, goal});
}

static void require_fields(Search *search, const Type *type, Goal goal) {
    Worker *worker = search->worker;
    for (uint32_t variant = type_variant_count(worker, type); variant-- > 0;)
        for (uint32_t field = type_field_count(worker, type, variant); field-- > 0;)
            require(search, type_field(worker, type, variant, field), goal);
}

// Each argument in the header of an override is a parameter of its own, whose built-in bounds are the conditions.
static bool require_override(Search *search, const Type *type, const Decl *impl) {
    for (uint32_t i = 0; i < type->args.len; i++) {
        const GenericParam *param = impl->type.type->args.at[i]->param;
        const Type *arg = type->args.at[i];
        for (BuiltinBound bound = 0; bound <= BOUND_UNIT_ENUM; bound++) {
            if (!(param->bounds & BOUND_BIT(bound))) continue;
            if (bound == BOUND_SEND || bound == BOUND_SHARE)
                require(search, arg, bound == BOUND_SEND ? GOAL_SEND : GOAL_SHARE);
            else if (!type_meets(search->worker, arg, bound))
                return false;
        }
    }
    return true;
}

static bool step_thread_adt(Search *search, const Type *type, Goal goal) {
    const Decl *adt = type->decl;
    const Decl *override = goal == GOAL_SEND ? adt->adt.send : adt->adt.share;
    if (goal == GOAL_SEND && DECL_IS(adt, CONTEXT_ATOMIC)) return false;
    if (override) return require_override(search, type, override);
    if (DECL_IS(adt, THREAD_SAFE)) return true;
    if (DECL_IS(adt, EXTERN) || (goal == GOAL_SHARE && adt->lang == LANG_UNSAFE_CELL)) return false;
    require_fields(search, type, goal);
    return true;
}

static bool step_thread(Search *search, const Type *type, Goal goal) {
    switch (type->kind) {
    case TYPE_POINTER: return false;
    case TYPE_DYN: return type->flags & (goal == GOAL_SEND ? TYPE_SEND : TYPE_SHARE);
    case TYPE_PARAM: return param_has(type, goal == GOAL_SEND ? BOUND_SEND : BOUND_SHARE);
    case TYPE_REF: require(search, type->args.at[0], type_is_mut(type) ? goal : GOAL_SHARE); return true;
    case TYPE_ADT: return step_thread_adt(search, type, goal);
    default: return true;
    }
}

static bool step_guard(Search *search, const Type *type, Goal goal) {
    if (type->kind == TYPE_PARAM)
        return goal == GOAL_UNGUARDED || type->param->const_type || param_has(type, BOUND_UNGUARDED);
    if (type->kind != TYPE_ADT) return true;
    if (DECL_IS(type->decl, CONTEXT_ATOMIC)) return false;
    require_fields(search, type, goal);
    if (type->decl->adt.drop || DECL_IS(type->decl, OWNER))
        for (uint32_t i = 0; i < type->args.len; i++) require(search, type->args.at[i], goal);
    return true;
}

static bool step_formatter(Search *search, const Type *type, Goal goal) {
    if (type->kind == TYPE_DYN) return !(type->flags & TYPE_BORROWS);
    if (type_is_lang(type, LANG_FORMATTER)) return false;
    if (type->kind == TYPE_REF || type->kind == TYPE_POINTER) require(search, type->args.at[0], goal);
    if (type->kind != TYPE_ADT) return true;
    require_fields(search, type, goal);
    for (uint32_t i = 0; i < type->args.len; i++) require(search, type->args.at[i], goal);
    return true;
}

// Says whether the type itself passes, and requires of its parts what they owe.
static bool step(Search *search, const Type *type, Goal goal) {
    if (type->kind == TYPE_ARRAY || type->kind == TYPE_ELEMENTS) require(search, type->args.at[0], goal);
    if (type->kind == TYPE_TUPLE || type->kind == TYPE_CLOSURE) require_fields(search, type, goal);
    if (goal == GOAL_NO_FORMATTER) return step_formatter(search, type, goal);
    return goal <= GOAL_SHARE ? step_thread(search, type, goal) : step_guard(search, type, goal);
}

// NULL if the goal holds.
static const Type *find_culprit(Worker *worker, const Type *root, Goal goal) {
    ArenaMark mark = arena_mark(worker->scratch);
    Search search = {.worker = worker};
    const Type *culprit = NULL;
    require(&search, root, goal);
    while (search.pending.len > 0 && !culprit) {
        Obligation next = search.current = VEC_POP(&search.pending);
        // A type that points at ever larger versions of itself has no end.
        bool is_endless = next.type->depth > root->depth + 2 * AST_NESTING_LIMIT;
        if (is_endless || !step(&search, next.type, next.goal)) culprit = is_endless ? root : next.shown;
        VEC_PUSH(worker->scratch, &search.passed, next);
    }
    for (uint32_t i = 0; !culprit && i < search.passed.len; i++)
        remember(search.passed.at[i].type, goal_holds(search.passed.at[i].goal));
    if (culprit) remember(root, goal_fails(goal));
    arena_rewind(worker->scratch, mark);
    return culprit;
}

static bool reaches_goal(Worker *worker, const Type *type, Goal goal) {
    uint32_t known = cached(type);
    if (known & (goal_holds(goal) | goal_fails(goal))) return known & goal_holds(goal);
    return !find_culprit(worker, type, goal);
}

bool type_may_own_guard(Worker *worker, const Type *type) {
    return !reaches_goal(worker, type, type->contains & TYPE_HAS_PARAM ? GOAL_SURELY_UNGUARDED : GOAL_UNGUARDED);
}

bool type_may_reach_formatter(Worker *worker, const Type *type) {
    return !reaches_goal(worker, type, GOAL_NO_FORMATTER);
}

// Bounds.

// A part that may hold loans whatever the regions are, or NULL.
static const Type *find_unbounded(const Type *type) {
    if (type->kind == TYPE_DYN && (type->flags & TYPE_BORROWS)) return type;
    if (!(type->contains & TYPE_HAS_PARAM)) return NULL;
    if (type->kind == TYPE_PARAM) return type->param->const_type || param_has(type, BOUND_STATIC) ? NULL : type;
    if (type->kind == TYPE_CLOSURE) return find_unbounded(type->args.at[1]);
    for (uint32_t i = 0; i < type->args.len; i++) {
        const Type *arg = type->args.at[i];
        if ((i > 0 && arg == type->args.at[i - 1]) || !(arg->contains & TYPE_HAS_PARAM)) continue;
        const Type *found = find_unbounded(arg->kind == TYPE_DYN && !arg->decl ? arg->args.at[0] : arg);
        if (found) return found;
    }
    return NULL;
}

static bool is_fieldless(Worker *worker, const Type *type, DeclKind kind) {
    if (type->kind != TYPE_ADT || type->decl->kind != kind || DECL_IS(type->decl, CONTEXT_ATOMIC)) return false;
    for (uint32_t variant = 0; variant < type_variant_count(worker, type); variant++)
        if (type_field_count(worker, type, variant) > 0) return false;
    return type_is_copy(worker, type);
}

bool type_meets(Worker *worker, const Type *type, BuiltinBound bound) {
    if (type->kind == TYPE_ERROR || type->kind == TYPE_UNKNOWN) return true;
    if (type->kind == TYPE_PARAM && param_has(type, bound)) return true;
    switch (bound) {
    case BOUND_COPY: return type_is_copy(worker, type);
    case BOUND_SEND: return reaches_goal(worker, type, GOAL_SEND);
    case BOUND_SHARE: return reaches_goal(worker, type, GOAL_SHARE);
    case BOUND_STATIC: return !find_unbounded(type);
    case BOUND_PLAIN: return !type_needs_drop(worker, type);
    case BOUND_STATELESS: return is_fieldless(worker, type, DECL_STRUCT);
    case BOUND_MAYBE_LINEAR:
    case BOUND_MAYBE_PINNED: return true;
    case BOUND_UNGUARDED: return reaches_goal(worker, type, GOAL_UNGUARDED);
    case BOUND_INTEGER: return type_is_integer(type);
    case BOUND_FLOAT: return type_is_float(type);
    case BOUND_NUMBER: return type_is_integer(type) || type_is_float(type);
    case BOUND_UNIT_ENUM: return is_fieldless(worker, type, DECL_ENUM);
    }
    UNREACHABLE();
}

// The innermost part that has the fact and is not inside a struct of the library.
static const Type *blame_fact(Worker *worker, const Type *type, uint32_t fact) {
    if (type->kind == TYPE_ARRAY) return blame_fact(worker, type->args.at[0], fact);
    if (!is_aggregate(type)) return type;
    if (type->kind == TYPE_ADT && (facts_declared(type->decl) & fact ||
                                   (type->decl->kind == DECL_STRUCT && type->decl->file->package->is_library)))
        return type;
    for (uint32_t variant = 0; variant < type_variant_count(worker, type); variant++) {
        for (uint32_t field = 0; field < type_field_count(worker, type, variant); field++) {
            const Type *part = type_field(worker, type, variant, field);
            if (facts_of(worker, part) & fact) return blame_fact(worker, part, fact);
        }
    }
    return type;
}

const Type *type_blame(Worker *worker, const Type *type, BuiltinBound bound) {
    const Type *part = NULL;
    switch (bound) {
    case BOUND_COPY: return blame_fact(worker, type, FACT_MOVES);
    case BOUND_PLAIN: return blame_fact(worker, type, FACT_DROPS);
    case BOUND_MAYBE_LINEAR: return blame_fact(worker, type, FACT_LINEAR);
    case BOUND_MAYBE_PINNED: return blame_fact(worker, type, FACT_PINNED);
    case BOUND_SEND: part = find_culprit(worker, type, GOAL_SEND); break;
    case BOUND_SHARE: part = find_culprit(worker, type, GOAL_SHARE); break;
    case BOUND_UNGUARDED: part = find_culprit(worker, type, GOAL_UNGUARDED); break;
    case BOUND_STATIC: part = find_unbounded(type); break;
    case BOUND_STATELESS:
    case BOUND_INTEGER:
    case BOUND_FLOAT:
    case BOUND_NUMBER:
    case BOUND_UNIT_ENUM: break;
    }
    return part ? part : type;
}
