// Members: filed by the head of their type and their name, so a lookup tries only those that could fit.
#include "check/decl/internal.h"

static uint64_t table_key(uint64_t head, uintptr_t key) { return hash_mix(hash_mix(1, head), key); }

static const DeclLink *filed(const Map *table, uint64_t head, uintptr_t key) {
    return map_get_u64(table, table_key(head, key));
}

static void file_under(Worker *worker, Map *table, uint64_t head, uintptr_t key, const Decl *decl) {
    DeclLink *link = ARENA_NEW(worker->keep, DeclLink);
    *link = (DeclLink){decl, filed(table, head, key)};
    map_put_u64(worker->keep, table, table_key(head, key), link);
}

// Accessors are also filed under a small number, which no Symbol can equal.
static uintptr_t accessor_key(AccessorKind kind, bool is_mut) { return 1u + kind * 2u + is_mut; }

static uintptr_t accessor_key_of(const Decl *member) {
    if (!(member->flags & (DECL_FLAG(DEREF) | DECL_FLAG(VIEW) | DECL_FLAG(INDEX)))) return 0;
    AccessorKind kind = DECL_IS(member, DEREF)  ? ACCESSOR_DEREF
                        : DECL_IS(member, VIEW) ? ACCESSOR_VIEW
                                                : ACCESSOR_INDEX;
    return accessor_key(kind, member->ast->function.receiver == AST_RECEIVER_BORROW_MUT);
}

// The key under which every member of a head is filed, for suggestions.
enum { KEY_OWNERS = 0 };

// Last first, so that a list begins with an owner's earliest member of that name.
void members_file(Worker *worker, uint64_t head, const Decl *owner) {
    Map *table = &tables_of(worker)->members;
    if (owner->members.len > 0) file_under(worker, table, head, KEY_OWNERS, owner);
    for (uint32_t i = owner->members.len; i-- > 0;) {
        const Decl *member = owner->members.at[i];
        if (DECL_IS(member, DROP_BLOCK)) continue;
        file_under(worker, table, head, (uintptr_t)member->name, member);
        if (accessor_key_of(member)) file_under(worker, table, head, accessor_key_of(member), member);
    }
}

void members_file_interface(Worker *worker, uint64_t head, const Decl *interface) {
    Map *table = &tables_of(worker)->methods;
    file_under(worker, table, head, KEY_OWNERS, interface);
    for (uint32_t i = interface->members.len; i-- > 0;)
        file_under(worker, table, head, (uintptr_t)interface->members.at[i]->name, interface->members.at[i]);
}

const Decl *interface_find_method(const Worker *worker, const Decl *interface, Symbol name) {
    for (const DeclLink *link = filed(&tables_of(worker)->members, (uintptr_t)interface, (uintptr_t)name); link;
         link = link->next)
        if (link->decl->parent == interface) return link->decl;
    return NULL;
}

// Lookup.

static const Type **open_arguments(Worker *worker, const Decl *member) {
    generics_prepare(worker, member);
    return ARENA_ARRAY(worker->scratch, const Type *, member->generics.params.len);
}

static ItemRef close_arguments(Worker *worker, const Decl *member, const Type **args) {
    for (uint32_t i = 0; i < member->generics.params.len; i++)
        if (!args[i]) args[i] = unknown_type(worker);
    return (ItemRef){member, {args, member->generics.params.len}};
}

static ItemRef method_of_bound(Worker *worker, const Decl *method, const Type *subject, const Type *bound) {
    const Type **args = open_arguments(worker, method);
    args[0] = subject;
    for (uint32_t i = 0; i < bound->args.len; i++) args[i + 1] = bound->args.at[i];
    return close_arguments(worker, method, args);
}

static bool owner_admits(const Scope *scope, const Decl *owner, const Type **args) {
    BuiltinBound unmet;
    for (uint32_t i = 0; i < owner->generics.params.len; i++)
        if (args[i] && !param_admits(scope->worker, owner->generics.params.at[i], args[i], &unmet)) return false;
    return owner->generics.predicates.len == 0 || predicates_solve(scope->worker, &scope->decl->generics, owner, args);
}

typedef enum { FIT_NONE, FIT_HIDDEN, FIT_UNMET_BOUNDS, FIT_FOREIGN_INTERFACE, FIT_FULL } Fit;

typedef struct {
    Fit fit;
    ItemRef item;
    const Decl *rival;
} Best;

static void consider(Best *best, Fit fit, ItemRef item) {
    if (fit > best->fit) *best = (Best){fit, item, NULL};
    if (fit == best->fit && fit > FIT_UNMET_BOUNDS && item.decl->parent != best->item.decl->parent)
        best->rival = item.decl;
}

static void consider_own(const Scope *scope, const Type *type, const Decl *member, Best *best) {
    Worker *worker = scope->worker;
    const Decl *owner = member->parent;
    if (owner->kind == DECL_INTERFACE) {
        consider(best, FIT_FULL, method_of_bound(worker, member, type, type));
        return;
    }
    const Type **args = open_arguments(worker, member);
    Fit fit = FIT_FULL;
    if (owner->kind != DECL_IMPL)
        for (uint32_t i = 0; i < type->args.len; i++) args[i] = type->args.at[i];
    else if (!type_match(owner->type.type, type, &owner->generics, args, true))
        return;
    else if (!owner_admits(scope, owner, args))
        fit = owner->type.type->kind == TYPE_PARAM ? FIT_NONE : FIT_UNMET_BOUNDS;
    if (fit != FIT_NONE)
        consider(best, access_allows(scope, member, member->access) ? fit : FIT_HIDDEN,
                 close_arguments(worker, member, args));
}

// Members for the type's own head come before blanket ones. Two that fit a known type were reported as duplicates.
static Best find_own(const Scope *scope, const Type *type, uintptr_t key) {
    impls_file(scope->worker);
    const Map *table = &tables_of(scope->worker)->members;
    uint64_t head = type_head(type);
    Best best = {0};
    for (const DeclLink *link = head ? filed(table, head, key) : NULL; link; link = link->next)
        consider_own(scope, type, link->decl, &best);
    for (const DeclLink *link = best.fit < FIT_FULL ? filed(table, 0, key) : NULL; link; link = link->next)
        consider_own(scope, type, link->decl, &best);
    if (!(type->contains & TYPE_HAS_UNKNOWN)) best.rival = NULL;
    return best;
}

static const Type *open_bound(Worker *worker, const Decl *interface) {
    generics_prepare(worker, interface);
    const Type *bound = interface->generics.predicates.at[0].bound.type;
    uint32_t count = interface->generics.params.len;
    return bound->args.len == 0 ? bound
                                : type_substitute(worker->program, bound,
                                                  (TypeList){ARENA_ARRAY(worker->scratch, const Type *, count), count});
}

const Type *bound_of_lang(Worker *worker, LangItem interface) {
    return open_bound(worker, worker->program->lang[interface]);
}

static void consider_method(const Scope *scope, const Type *type, const Decl *method, Best *best) {
    const Decl *interface = method->parent;
    bool is_ours = interface->file->package == scope->decl->file->package;
    bool is_visible = access_allows(scope, interface, interface->access);
    if (!is_visible && in_library(interface)) return;
    Selection found = impl_select(scope->worker, &scope->decl->generics, type, open_bound(scope->worker, interface));
    // `r.clone()` means a copy of what `r` refers to, and never of the reference.
    bool is_reference = type->kind == TYPE_REF && !type_is_view(type);
    if (is_reference && found.kind == SELECTED_IMPL && DECL_IS(found.impl.decl, FALLBACK)) return;
    if (found.kind != SELECTED_NONE)
        consider(best,
                 !is_visible ? FIT_HIDDEN
                 : is_ours   ? FIT_FULL
                             : FIT_FOREIGN_INTERFACE,
                 method_of_bound(scope->worker, method, type, found.bound));
}

// What a bound in scope provides comes before what a blanket impl happens to provide too.
static Best find_in_interfaces(const Scope *scope, const Type *type, Symbol name) {
    const Generics *generics = &scope->decl->generics;
    Best best = {0};
    for (const Predicate *it = generics->predicates.at; it < LIST_END(generics->predicates); it++) {
        if (it->subject.type != type || !it->bound.type->decl) continue;
        const Decl *method = interface_find_method(scope->worker, it->bound.type->decl, name);
        if (method) consider_method(scope, type, method, &best);
    }
    if (best.fit > FIT_HIDDEN) return best;
    const Map *table = &tables_of(scope->worker)->methods;
    uint64_t head = type_head(type);
    for (const DeclLink *link = head ? filed(table, head, (uintptr_t)name) : NULL; link; link = link->next)
        consider_method(scope, type, link->decl, &best);
    for (const DeclLink *link = filed(table, 0, (uintptr_t)name); link; link = link->next)
        consider_method(scope, type, link->decl, &best);
    return best;
}

static Member hand_out(Worker *worker, Best best) {
    if (best.fit == FIT_NONE || !decl_require_signature(worker, best.item.decl, SPAN_NONE))
        return (Member){.kind = MEMBER_NONE};
    return (Member){best.fit == FIT_HIDDEN ? MEMBER_HIDDEN
                    : best.rival           ? MEMBER_AMBIGUOUS
                                           : MEMBER_FOUND,
                    best.item, best.rival};
}

Member member_find(const Scope *scope, const Type *type, Symbol name) {
    if (type->kind == TYPE_ERROR || type->kind == TYPE_UNKNOWN) return (Member){.kind = MEMBER_NONE};
    Best best = find_own(scope, type, (uintptr_t)name);
    if (best.fit == FIT_FULL) return hand_out(scope->worker, best);
    Best provided = find_in_interfaces(scope, type, name);
    return hand_out(scope->worker, provided.fit > best.fit ? provided : best);
}

Member member_find_in_interface(const Scope *scope, const Type *bound, Symbol name) {
    Worker *worker = scope->worker;
    impls_file(worker);
    const Decl *method = bound->decl ? interface_find_method(worker, bound->decl, name) : NULL;
    return hand_out(worker, method ? (Best){FIT_FULL, method_of_bound(worker, method, NULL, bound), NULL} : (Best){0});
}

ItemRef accessor_find(const Scope *scope, const Type *type, AccessorKind kind, bool is_mut) {
    if (type->kind != TYPE_ADT) return (ItemRef){0};
    Member member = hand_out(scope->worker, find_own(scope, type, accessor_key(kind, is_mut)));
    return member.kind == MEMBER_FOUND && accessor_is_well_formed(member.item.decl) ? member.item : (ItemRef){0};
}

bool accessor_is_well_formed(const Decl *method) {
    AstReceiver receiver = method->ast->function.receiver;
    const Type *result = method->function.result.type;
    if (receiver != AST_RECEIVER_BORROW && receiver != AST_RECEIVER_BORROW_MUT) return false;
    if (method->function.params.len != 1u + DECL_IS(method, INDEX) || DECL_IS(method, UNSAFE)) return false;
    if (!DECL_IS(method, INDEX) && method->generics.params.len != method->generics.inherited) return false;
    if (DECL_IS(method, DEREF) + DECL_IS(method, VIEW) + DECL_IS(method, INDEX) != 1) return false;
    return result->kind == TYPE_REF && type_is_mut(result) == (receiver == AST_RECEIVER_BORROW_MUT) &&
           type_is_view(result) == DECL_IS(method, VIEW);
}

static void offer_members(const Scope *scope, const Type *type, const Decl *owner, Suggestion *suggestion) {
    for (uint32_t i = 0; i < owner->members.len; i++) {
        Symbol name = owner->members.at[i]->name;
        Suggestion trial = *suggestion;
        if (suggestion_offer(&trial, symbol_str(name)) && member_find(scope, type, name).kind == MEMBER_FOUND)
            *suggestion = trial;
    }
}

void member_suggest(const Scope *scope, const Type *type, Suggestion *suggestion) {
    const Declarations *tables = tables_of(scope->worker);
    const DeclLink *lists[] = {
        filed(&tables->members, type_head(type), KEY_OWNERS), filed(&tables->members, 0, KEY_OWNERS),
        filed(&tables->methods, type_head(type), KEY_OWNERS), filed(&tables->methods, 0, KEY_OWNERS)};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const DeclLink *link = lists[i]; link; link = link->next)
            offer_members(scope, type, link->decl, suggestion);
    const Generics *generics = &scope->decl->generics;
    for (const Predicate *it = generics->predicates.at; it < LIST_END(generics->predicates); it++)
        if (it->subject.type == type && it->bound.type->decl)
            offer_members(scope, type, it->bound.type->decl, suggestion);
}

void member_excuse(Worker *worker, uint64_t head, const Decl *member) {
    file_under(worker, &tables_of(worker)->excused, head, (uintptr_t)member->name, member);
}

bool member_absence_is_reported(const Scope *scope, const Type *type, AstName name) {
    const Declarations *tables = tables_of(scope->worker);
    if (filed(&tables->excused, type_head(type), (uintptr_t)name.symbol) ||
        filed(&tables->excused, 0, (uintptr_t)name.symbol) ||
        (type->kind == TYPE_PARAM && DECL_IS(scope->decl, BROKEN)))
        return true;
    if (!type_is_float(type) || !map_get(&tables->hosted_members, name.symbol)) return false;
    diag_report(scope->worker->diags, DIAG_HOSTED_ONLY, name.span, "`%s` is not available in a freestanding program",
                name.symbol->text);
    return true;
}

// Duplicates.

void report_duplicate_member(Worker *worker, const Decl *member, Span first) {
    diag_label(diag_report(worker->diags, DIAG_DUPLICATE_MEMBER, member->span, "`%s` is declared twice",
                           decl_name(worker->scratch, member)),
               first, "also declared here");
}

// An earlier member under the same key that some type has as well, or NULL.
static const Decl *find_earlier(Worker *worker, const Decl *member, uint64_t head, uintptr_t key) {
    for (const DeclLink *link = filed(&tables_of(worker)->members, head, key); link; link = link->next) {
        const Decl *other = link->decl;
        if (other->span.start >= member->span.start) continue;
        if (other->parent == member->parent || other->parent->kind == DECL_INTERFACE ||
            member->parent->kind == DECL_INTERFACE || impls_overlap(worker, other->parent, member->parent))
            return other;
    }
    return NULL;
}

// Parentheses tell a function from a field. The library may also pair a private field with a public property of the
// same name.
void member_validate_unique(Worker *worker, const Decl *member) {
    const Type *type = member->parent->type.type;
    if (DECL_IS(member, DROP_BLOCK) || DECL_IS(member->parent, BROKEN)) return;
    uint64_t head = member->parent->kind == DECL_IMPL ? type_head(type) : (uintptr_t)member->parent;
    bool may_clash = type->kind == TYPE_ADT && !in_library(member) &&
                     (type->decl->kind == DECL_ENUM || member->kind != DECL_FUNCTION || DECL_IS(member, PROPERTY));
    uint32_t part = may_clash ? adt_find_part(type->decl, member->name) : INDEX_NONE;
    const Decl *earlier = find_earlier(worker, member, head, (uintptr_t)member->name);
    if (earlier || part != INDEX_NONE) {
        report_duplicate_member(worker, member, earlier ? earlier->span : adt_part_span(type->decl, part));
    } else if (accessor_key_of(member) && (earlier = find_earlier(worker, member, head, accessor_key_of(member)))) {
        diag_label(diag_report(worker->diags, DIAG_BAD_ATTRIBUTE, member->span, "`%s` has two accessors of one kind",
                               shown(worker, type)),
                   earlier->span, "the other is here");
    }
}
