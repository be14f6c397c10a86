// The index of impls, and selection.
//
// An impl without parameters is found by its exact header, so any number of them cost nothing. Only generic impls for
// the subject's head, and blanket ones, are tried one by one.
#include "types/impls.h"

#include "types/properties.h"

enum { SELECTION_DEPTH_LIMIT = 64 }; // beyond the depth of the subject

typedef enum {
    SHELF_GENERIC, // by interface and head
    SHELF_HEAD,    // concrete, by interface and head
    SHELF_SUBJECT, // concrete, by interface and subject
    SHELF_EXACT,   // concrete, by bound and subject
    SHELF_METHOD,  // by impl and the interface's method
} Shelf;

struct ImplIndex {
    Map shelves; // to DeclLink; keys may collide
    bool is_sealed;
    InternTable answers;
};

// A selection for concrete types.
typedef struct {
    const Type *subject, *bound;
    ItemRef impl;
} Answer;

ImplIndex *impl_index_create(Arena *arena) {
    ImplIndex *index = ARENA_NEW(arena, ImplIndex);
    intern_table_init(&index->answers);
    return index;
}

void impl_index_free(ImplIndex *index) { intern_table_free(&index->answers); }
void impl_index_seal(ImplIndex *index) { index->is_sealed = true; }

uint64_t type_head(const Type *type) {
    if (type->kind == TYPE_PARAM) return 0;
    if ((type->kind == TYPE_ADT || type->kind == TYPE_DYN) && type->decl) return (uintptr_t)type->decl;
    return 1u + (type_is_view(type) ? type->args.at[0]->kind : type->kind) * 2u + type_is_mut(type);
}

static uint64_t shelf_key(Shelf shelf, const void *first, uint64_t second) {
    return hash_mix(hash_mix(shelf, (uintptr_t)first), second);
}

static const DeclLink *shelf_get(const Worker *worker, Shelf shelf, const void *first, uint64_t second) {
    return map_get_u64(&worker->program->impls->shelves, shelf_key(shelf, first, second));
}

static void shelf_add(Worker *worker, Shelf shelf, const void *first, uint64_t second, const Decl *decl) {
    DeclLink *link = ARENA_NEW(worker->keep, DeclLink);
    *link = (DeclLink){decl, shelf_get(worker, shelf, first, second)};
    map_put_u64(worker->keep, &worker->program->impls->shelves, shelf_key(shelf, first, second), link);
}

bool impl_index_add(Worker *worker, const Decl *impl) {
    const Type *subject = impl->type.type, *bound = impl->interface.type;
    uint64_t head = type_head(subject);
    bool is_first =
        !shelf_get(worker, SHELF_GENERIC, bound->decl, head) && !shelf_get(worker, SHELF_HEAD, bound->decl, head);
    if (impl->generics.params.len > 0 || ((subject->contains | bound->contains) & TYPE_HAS_ERROR)) {
        shelf_add(worker, SHELF_GENERIC, bound->decl, head, impl);
    } else {
        shelf_add(worker, SHELF_HEAD, bound->decl, head, impl);
        if (bound->args.len > 0) shelf_add(worker, SHELF_SUBJECT, bound->decl, (uintptr_t)subject, impl);
        shelf_add(worker, SHELF_EXACT, bound, (uintptr_t)subject, impl);
    }
    for (uint32_t i = 0; i < impl->members.len; i++) {
        const Decl *member = impl->members.at[i];
        if (member->kind == DECL_FUNCTION && member->function.implements)
            shelf_add(worker, SHELF_METHOD, impl, (uintptr_t)member->function.implements, member);
    }
    return is_first;
}

static bool has_holes(const Type *type) { return type->contains & (TYPE_HAS_UNKNOWN | TYPE_HAS_ERROR); }

enum { CANDIDATE_LISTS = 3 };

static void find_candidates(const Worker *worker, const Type *subject, const Type *bound,
                            const DeclLink *lists[CANDIDATE_LISTS]) {
    uint64_t head = type_head(subject);
    lists[0] = has_holes(subject) ? shelf_get(worker, SHELF_HEAD, bound->decl, head)
               : has_holes(bound) ? shelf_get(worker, SHELF_SUBJECT, bound->decl, (uintptr_t)subject)
                                  : shelf_get(worker, SHELF_EXACT, bound, (uintptr_t)subject);
    lists[1] = head ? shelf_get(worker, SHELF_GENERIC, bound->decl, head) : NULL;
    lists[2] = shelf_get(worker, SHELF_GENERIC, bound->decl, 0);
}

const Decl *impl_find_overlap(Worker *worker, const Decl *impl) {
    const DeclLink *lists[CANDIDATE_LISTS];
    find_candidates(worker, impl->type.type, impl->interface.type, lists);
    for (unsigned i = 0; i < CANDIDATE_LISTS; i++) {
        for (const DeclLink *link = lists[i]; link; link = link->next) {
            const Decl *other = link->decl;
            if (other == impl || DECL_IS(other, FALLBACK) != DECL_IS(impl, FALLBACK)) continue;
            if (has_holes(other->type.type) || has_holes(other->interface.type)) continue;
            if (impls_overlap(worker, impl, other)) return other;
        }
    }
    return NULL;
}

// Selection.

typedef struct {
    Worker *worker;
    const Generics *scope;
    uint32_t fuel; // how much deeper it may go
} Selector;

static Selection select_impl(Selector selector, const Type *subject, const Type *bound);

bool param_admits(Worker *worker, const GenericParam *param, const Type *type, BuiltinBound *unmet) {
    if (param->const_type) return true;
    // Each of these comes before the bounds that it implies, so that a message names the one that was written.
    static const BuiltinBound order[] = {BOUND_INTEGER,   BOUND_FLOAT,  BOUND_NUMBER,   BOUND_UNIT_ENUM,
                                         BOUND_STATELESS, BOUND_COPY,   BOUND_PLAIN,    BOUND_SEND,
                                         BOUND_SHARE,     BOUND_STATIC, BOUND_UNGUARDED};
    for (unsigned i = 0; param->bounds && i < COUNT_OF(order); i++) {
        *unmet = order[i];
        if ((param->bounds & BOUND_BIT(order[i])) && !type_meets(worker, type, order[i])) return false;
    }
    *unmet = BOUND_MAYBE_LINEAR;
    if (!(param->bounds & BOUND_BIT(BOUND_MAYBE_LINEAR)) && type_is_linear(worker, type)) return false;
    *unmet = BOUND_MAYBE_PINNED;
    return (param->bounds & BOUND_BIT(BOUND_MAYBE_PINNED)) || !type_is_pinned(worker, type);
}

static uint32_t count_known(const Type **bindings, uint32_t count) {
    uint32_t known = 0;
    for (uint32_t i = 0; i < count; i++)
        if (bindings[i] && bindings[i]->kind != TYPE_UNKNOWN) known += bindings[i]->contains & TYPE_HAS_UNKNOWN ? 1 : 2;
    return known;
}

static bool solve(Selector selector, const Generics *generics, const Type **bindings) {
    Program *program = selector.worker->program;
    TypeList args = {bindings, generics->params.len};
    for (;;) {
        uint32_t known = count_known(bindings, args.len);
        for (uint32_t i = 0; i < generics->predicates.len; i++) {
            const Predicate *predicate = &generics->predicates.at[i];
            const Type *bound = type_substitute(program, predicate->bound.type, args);
            Selection found = select_impl(selector, type_substitute(program, predicate->subject.type, args), bound);
            if (found.kind == SELECTED_NONE) return false;
            if (found.kind != SELECTED_AMBIGUOUS && (bound->contains & TYPE_HAS_UNKNOWN))
                type_match(predicate->bound.type, found.bound, generics, bindings, false);
        }
        if (count_known(bindings, args.len) == known) return true;
    }
}

bool predicates_solve(Worker *worker, const Generics *scope, const Decl *decl, const Type **bindings) {
    uint32_t depth = 0;
    for (uint32_t i = 0; i < decl->generics.params.len; i++)
        if (bindings[i] && bindings[i]->depth > depth) depth = bindings[i]->depth;
    return solve((Selector){worker, scope, SELECTION_DEPTH_LIMIT + depth}, &decl->generics, bindings);
}

static bool params_admit(Worker *worker, const Generics *generics, const Type **bindings) {
    BuiltinBound unmet;
    for (uint32_t i = 0; i < generics->params.len; i++)
        if (bindings[i] && !param_admits(worker, generics->params.at[i], bindings[i], &unmet)) return false;
    return true;
}

static bool try_impl(Selector selector, const Decl *impl, const Type *subject, const Type *bound, Selection *out) {
    Worker *worker = selector.worker;
    const Generics *generics = &impl->generics;
    const Type **bindings = ARENA_ARRAY(worker->scratch, const Type *, generics->params.len);
    if (!type_match(impl->type.type, subject, generics, bindings, true) ||
        !type_match(impl->interface.type, bound, generics, bindings, true))
        return false;
    decl_resolved(worker, impl);
    selector.fuel--;
    if (!params_admit(worker, generics, bindings)) return false;
    if (generics->predicates.len > 0 &&
        !(solve(selector, generics, bindings) && params_admit(worker, generics, bindings)))
        return false;
    for (uint32_t i = 0; i < generics->params.len; i++)
        if (!bindings[i]) bindings[i] = type_primitive(worker->program, TYPE_UNKNOWN);
    TypeList args = {bindings, generics->params.len};
    if (bound->contains & TYPE_HAS_UNKNOWN) bound = type_substitute(worker->program, impl->interface.type, args);
    *out = (Selection){.kind = SELECTED_IMPL, .bound = bound, .impl = {impl, args}};
    return true;
}

static Selection search_impls(Selector selector, const Type *subject, const Type *bound) {
    const DeclLink *lists[CANDIDATE_LISTS];
    find_candidates(selector.worker, subject, bound, lists);
    bool is_open = (subject->contains | bound->contains) & TYPE_HAS_UNKNOWN;
    Selection found = {.kind = SELECTED_NONE, .bound = bound};
    for (unsigned fallback = 0; fallback < 2 && found.kind == SELECTED_NONE; fallback++) {
        for (unsigned i = 0; i < CANDIDATE_LISTS; i++) {
            for (const DeclLink *link = lists[i]; link; link = link->next) {
                Selection next;
                if (DECL_IS(link->decl, FALLBACK) != fallback || !try_impl(selector, link->decl, subject, bound, &next))
                    continue;
                if (!is_open) return next;
                if (found.kind != SELECTED_NONE) return (Selection){.kind = SELECTED_AMBIGUOUS, .bound = bound};
                found = next;
            }
        }
    }
    return found;
}

bool impl_has_fallback(Worker *worker, const Type *subject, const Type *bound) {
    Selector selector = {worker, NULL, SELECTION_DEPTH_LIMIT + subject->depth};
    Selection unused;
    for (const DeclLink *link = shelf_get(worker, SHELF_GENERIC, bound->decl, 0); link; link = link->next)
        if (DECL_IS(link->decl, FALLBACK) && try_impl(selector, link->decl, subject, bound, &unused)) return true;
    return false;
}

static bool answer_equal(const void *record, const void *key) {
    const Answer *a = record, *b = key;
    return a->subject == b->subject && a->bound == b->bound;
}

static void *answer_create(Arena *arena, const void *key) {
    Answer *answer = arena_copy(arena, key, sizeof(Answer));
    answer->impl.args.at = arena_copy(arena, answer->impl.args.at, answer->impl.args.len * sizeof(const Type *));
    return answer;
}

static Selection search_or_recall(Selector selector, const Type *subject, const Type *bound) {
    ImplIndex *index = selector.worker->program->impls;
    if (!index->is_sealed || ((subject->contains | bound->contains) & ~TYPE_HAS_FLOAT))
        return search_impls(selector, subject, bound);
    Answer key = {.subject = subject, .bound = bound};
    uint64_t hash = hash_mix(subject->hash, bound->hash);
    const Answer *answer = intern_table_find(&index->answers, hash, &key, answer_equal);
    if (answer) return (Selection){.kind = SELECTED_IMPL, .bound = bound, .impl = answer->impl};
    selector.scope = NULL;
    Selection found = search_impls(selector, subject, bound);
    key.impl = found.impl;
    if (found.kind == SELECTED_IMPL) intern_table_intern(&index->answers, hash, &key, answer_equal, answer_create);
    return found;
}

const Type *callable_signature(const Type *type, unsigned *kind) {
    *kind = 0;
    if (type->kind == TYPE_FN) return type->flags & TYPE_C_ABI ? NULL : type;
    if (type->kind == TYPE_REF && type->args.at[0]->kind == TYPE_DYN) {
        if (type_is_mut(type->args.at[0]) && !type_is_mut(type)) return NULL;
        type = type->args.at[0];
    }
    if (type->kind != TYPE_CLOSURE && (type->kind != TYPE_DYN || type->decl)) return NULL;
    *kind = type->flags & TYPE_ONCE ? TYPE_ONCE : type->flags & TYPE_MUT;
    return type->args.at[0];
}

// A callable that asks less of its caller than the bound allows, with the same parameters and result.
static bool callable_meets(const Type *callable, const Type *bound) {
    unsigned kind, allowed;
    const Type *given = callable_signature(callable, &kind), *wanted = callable_signature(bound, &allowed);
    if (!given || kind > allowed || given->args.len != wanted->args.len) return false;
    for (uint32_t i = 0; i < given->args.len; i++)
        if (!type_match(given->args.at[i], wanted->args.at[i], NULL, NULL, true)) return false;
    return true;
}

// The bound as `provider` fills it in, if `provider` gives it: an assumed bound, a `dyn` or a callable.
static const Type *provided_bound(Program *program, const Type *provider, const Type *bound) {
    unsigned kind;
    if (!bound->decl)
        return callable_meets(provider, bound)
                   ? type_dyn(program, NULL, (TypeList){&(const Type *){callable_signature(provider, &kind)}, 1},
                              bound->flags)
                   : NULL;
    if (provider->kind != TYPE_DYN || provider->decl != bound->decl) return NULL;
    if (provider->flags) provider = type_dyn(program, provider->decl, provider->args, 0);
    return type_match(provider, bound, NULL, NULL, true) ? provider : NULL;
}

static Selection search_assumptions(Selector selector, const Type *subject, const Type *bound) {
    Selection found = {.kind = SELECTED_NONE, .bound = bound};
    for (uint32_t i = 0; selector.scope && i < selector.scope->predicates.len; i++) {
        const Predicate *predicate = &selector.scope->predicates.at[i];
        if (predicate->subject.type != subject) continue;
        const Type *filled = provided_bound(selector.worker->program, predicate->bound.type, bound);
        if (!filled || (found.kind != SELECTED_NONE && filled == found.bound)) continue;
        if (found.kind != SELECTED_NONE) return (Selection){.kind = SELECTED_AMBIGUOUS, .bound = bound};
        found = (Selection){.kind = SELECTED_PREDICATE, .bound = filled, .predicate = predicate};
        if (!(bound->contains & TYPE_HAS_UNKNOWN)) break;
    }
    return found;
}

static Selection select_impl(Selector selector, const Type *subject, const Type *bound) {
    if (subject->kind == TYPE_ERROR) return (Selection){.kind = SELECTED_BUILTIN, .bound = bound};
    if (subject->kind == TYPE_UNKNOWN) return (Selection){.kind = SELECTED_AMBIGUOUS, .bound = bound};
    Selection found = search_assumptions(selector, subject, bound);
    if (found.kind != SELECTED_NONE) return found;
    const Type *filled = provided_bound(selector.worker->program, subject, bound);
    if (filled) return (Selection){.kind = SELECTED_BUILTIN, .bound = filled};
    return bound->decl && selector.fuel > 0 ? search_or_recall(selector, subject, bound) : found;
}

Selection impl_select(Worker *worker, const Generics *scope, const Type *subject, const Type *bound) {
    return select_impl((Selector){worker, scope, SELECTION_DEPTH_LIMIT + subject->depth}, subject, bound);
}

ItemRef impl_resolve_method(Worker *worker, ItemRef method) {
    const Decl *interface = method.decl->parent;
    uint32_t inherited = interface->generics.params.len;
    const Type *bound = type_dyn(worker->program, interface, (TypeList){method.args.at + 1, inherited - 1}, 0);
    Selection found = impl_select(worker, NULL, method.args.at[0], bound);
    if (found.kind != SELECTED_IMPL) return method;
    const DeclLink *link = shelf_get(worker, SHELF_METHOD, found.impl.decl, (uintptr_t)method.decl);
    while (link && (link->decl->parent != found.impl.decl || link->decl->function.implements != method.decl))
        link = link->next;
    if (!link) return method;

    uint32_t own = method.args.len - inherited, count = found.impl.args.len;
    const Type **args = ARENA_ARRAY(worker->scratch, const Type *, count + own);
    for (uint32_t i = 0; i < count + own; i++)
        args[i] = i < count ? found.impl.args.at[i] : method.args.at[inherited + i - count];
    return (ItemRef){decl_resolved(worker, link->decl), {args, count + own}};
}
