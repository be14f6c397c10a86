// What signatures and bounds ask of regions, and the comparison of one signature with another.
#include "base/bitset.h"
#include "safety/regions.h"
#include "safety/safety.h"
#include "types/impls.h"

// Facts.

typedef struct Visit Visit;
struct Visit {
    const Decl *adt;
    const Visit *outer;
};

static void imply(Regions *r, Annotated value, const Visit *visiting);

// An iterator or guard of the library keeps a raw pointer in place of a reference with its region.
static void imply_by_fields(Regions *r, Annotated value, const Visit *visiting) {
    const Decl *adt = value.type->decl;
    for (const Visit *visit = visiting; visit; visit = visit->outer)
        if (visit->adt == adt) return;
    for (uint32_t variant = 0; variant < adt->adt.variants.len; variant++) {
        for (uint32_t i = 0; i < adt->adt.variants.at[variant].fields.len; i++) {
            Annotated field = field_of(r, value, variant, i);
            if (field.type->kind == TYPE_POINTER && adt->file->package->is_library && adt->region_count == 1)
                flow_all(r, field, value.regions[0], CAUSE_FLOW);
            imply(r, field, &(Visit){adt, visiting});
        }
    }
}

static void imply(Regions *r, Annotated value, const Visit *visiting) {
    const Type *type = value.type;
    if (type->region_count == 0 || (type->region_count == 1 && !(type->contains & TYPE_HAS_PARAM))) return;
    if (type->kind == TYPE_FN || type->kind == TYPE_CLOSURE) return;
    if (type->kind == TYPE_REF) flow_all(r, argument_of(value, 0), value.regions[0], CAUSE_FLOW);
    if (type->kind == TYPE_ADT && type->decl->region_count) imply_by_fields(r, value, visiting);
    const Var *slots = argument_slots(value);
    for (uint32_t i = 0; i < type->args.len; i++) imply(r, next_argument(type, i, &slots), visiting);
}

// Turns the edges from `first` on into facts.
static void assume_edges(Regions *r, uint32_t first, Facts *facts) {
    for (uint32_t i = first; i < r->edges.len; i++)
        VEC_PUSH(r->arena, facts, (Outlives){r->edges.at[i].from, r->edges.at[i].to});
    r->edges.len = first;
}

void facts_of_type(Regions *r, Annotated value, Facts *facts) {
    uint32_t first = r->edges.len;
    imply(r, value, NULL);
    assume_edges(r, first, facts);
}

Facts facts_of_function(Worker *worker, const Decl *function) {
    Regions r = {.worker = worker, .arena = worker->scratch, .scope = &function->generics};
    Facts facts = {0};
    for (uint32_t i = 0; i < function->generics.outlives.len; i++)
        VEC_PUSH(r.arena, &facts, function->generics.outlives.at[i]);
    for (uint32_t i = 0; i < function->function.params.len; i++)
        facts_of_type(&r, function->function.params.at[i].type, &facts);
    facts_of_type(&r, function->function.result, &facts);
    return facts;
}

bool facts_imply(Arena *arena, const Facts *facts, Var longer, Var shorter) {
    ArenaMark mark = arena_mark(arena);
    Bitset used = bitset_new(arena, facts->len);
    Var *pending = ARENA_ARRAY(arena, Var, facts->len + 1);
    uint32_t count = 1;
    pending[0] = longer;
    while (count && pending[count - 1] != shorter && pending[count - 1] != REGION_STATIC) {
        Var next = pending[--count];
        for (uint32_t i = 0; i < facts->len; i++) {
            if (facts->at[i].longer != next || bitset_has(used, i)) continue;
            bitset_add(used, i);
            pending[count++] = facts->at[i].shorter;
        }
    }
    arena_rewind(arena, mark);
    return count > 0;
}

static void impose(Regions *r, const Frame *frame, Facts facts) {
    Var first_param = ambient_of_param(frame->generics, 0);
    for (uint32_t i = 0; i < facts.len; i++) {
        Var longer = facts.at[i].longer, shorter = frame->regions[facts.at[i].shorter];
        if (longer < first_param)
            edge_add(r, frame->regions[longer], shorter, CAUSE_FLOW);
        else
            flow_all(r, (Annotated){frame->args.at[longer - first_param], frame->slots[longer - first_param]}, shorter,
                     CAUSE_FLOW);
    }
}

// Bounds.

void require_bounds(Regions *r, const Frame *frame) {
    const Generics *generics = frame->generics;
    for (uint32_t i = 0; i < frame->args.len; i++)
        if (generics->params.at[i]->bounds & BOUND_BIT(BOUND_STATIC))
            flow_all(r, (Annotated){frame->args.at[i], frame->slots[i]}, REGION_STATIC, CAUSE_STATIC);
    for (uint32_t i = 0; i < generics->predicates.len; i++) {
        const Predicate *predicate = &generics->predicates.at[i];
        require(r, frame_apply(r, frame, predicate->subject), frame_apply(r, frame, predicate->bound));
    }
}

// Makes the frame's variables for a type of an impl's header those of `actual`. Variables from `first_new` are unbound.
static void bind_header(Regions *r, Frame *frame, Var first_new, Annotated written, Annotated actual) {
    const SlotOrigin *origins =
        actual.type->region_count ? type_slot_origins(r->arena, written.type, frame->args) : NULL;
    for (uint32_t i = 0; i < actual.type->region_count; i++) {
        SlotOrigin origin = origins[i];
        Var *var = origin.param == ORIGIN_OWN ? &frame->regions[written.regions[origin.slot]]
                                              : &frame->slots[origin.param][origin.slot];
        if (*var >= first_new) *var = actual.regions[i];
        if (*var == actual.regions[i]) continue;
        edge_add(r, *var, actual.regions[i], CAUSE_FLOW);
        edge_add(r, actual.regions[i], *var, CAUSE_FLOW);
    }
}

static void require_impl(Regions *r, ItemRef impl, Annotated subject, Annotated bound) {
    Var first_new = r->vars.len;
    Frame frame = frame_new(r, &impl.decl->generics, impl.args);
    bind_header(r, &frame, first_new, impl.decl->type, subject);
    bind_header(r, &frame, first_new, impl.decl->interface, bound);
    imply(r, bound, NULL);
    require_bounds(r, &frame);
}

void require(Regions *r, Annotated subject, Annotated bound) {
    if (!bound.type->decl) {
        require_signature(r, subject, argument_of(bound, 0));
        return;
    }
    if (type_is_inert(subject.type) && type_is_inert(bound.type)) return;
    if (bound.type->flags) bound.type = type_dyn(r->worker->program, bound.type->decl, bound.type->args, 0);
    Selection found = impl_select(r->worker, r->scope, subject.type, bound.type);
    if (found.kind == SELECTED_IMPL) require_impl(r, found.impl, subject, bound);
    if (found.kind == SELECTED_BUILTIN) relate(r, subject, bound, VARIANCE_INVARIANT);
    if (found.kind != SELECTED_PREDICATE) return;
    relate(r, subject, found.predicate->subject, VARIANCE_INVARIANT);
    relate(r, bound, found.predicate->bound, VARIANCE_INVARIANT);
}

// Calls.

static Signature signature_new(Regions *r, uint32_t count) {
    return (Signature){ARENA_ARRAY(r->arena, Annotated, count), count};
}

static Signature signature_in_frame(Regions *r, const Frame *frame, const Decl *function) {
    Signature signature = signature_new(r, function->function.params.len + 1);
    for (uint32_t i = 0; i < signature.count; i++)
        signature.parts[i] = frame_apply(
            r, frame, i + 1 < signature.count ? function->function.params.at[i].type : function->function.result);
    return signature;
}

Signature signature_of_item(Regions *r, ItemRef function) {
    Frame frame = frame_new(r, &function.decl->generics, function.args);
    impose(r, &frame, facts_of_function(r->worker, function.decl));
    require_bounds(r, &frame);
    return signature_in_frame(r, &frame, function.decl);
}

static Signature signature_of_slots(Regions *r, const Type *function, const Var *slots) {
    Signature signature = signature_new(r, function->args.len);
    for (uint32_t i = 0; i < signature.count; i++) signature.parts[i] = next_argument(function, i, &slots);
    return signature;
}

// Chooses the bound regions of a function type as new variables of `kind`, and adds the edges that it promises.
static Signature signature_of_type(Regions *r, Annotated function, VarKind kind) {
    const Type *type = function.type;
    uint32_t count = type_binder_count(type), next_free = 0;
    uint32_t param_slots = count - type->args.at[type->args.len - 1]->region_count;
    Var *slots = ARENA_ARRAY(r->arena, Var, count), *chosen = ARENA_ARRAY(r->arena, Var, count + BINDER_FIRST);
    for (uint32_t i = 0; i < count; i++) {
        Binder binder = type->binders[i];
        if (binder != BINDER_FREE && !chosen[binder]) chosen[binder] = *vars_new(r, 1, kind);
        slots[i] = binder == BINDER_FREE ? function.regions[next_free++] : chosen[binder];
    }
    for (uint32_t i = 0; chosen[BINDER_RESULT] && i < param_slots; i++)
        edge_add(r, slots[i], chosen[BINDER_RESULT], CAUSE_FLOW);
    Signature signature = signature_of_slots(r, type, slots);
    for (uint32_t i = 0; i < signature.count; i++) imply(r, signature.parts[i], NULL);
    return signature;
}

// A closure is as general as its body allows, whatever its type's signature says.
static Signature signature_of_closure(Regions *r, Annotated closure) {
    const Type *function = closure.type->args.at[0];
    Annotated captures = argument_of(closure, 1);
    uint32_t ambient = ambient_count(r->scope), outer = ambient + captures.type->region_count;
    const Var *slots = vars_new(r, type_binder_count(function), VAR_PASSING);
    const Body *body = r->worker->program->requests.body(r->worker, closure.type->decl);
    for (uint32_t i = 0; body && body->needs && i < body->needs->count; i++) {
        Edge edge = body->needs->edges[i];
        Var ends[2] = {edge.from, edge.to};
        for (uint32_t k = 0; k < 2; k++)
            if (ends[k] >= ambient)
                ends[k] = ends[k] < outer ? captures.regions[ends[k] - ambient] : slots[ends[k] - outer];
        edge_add(r, ends[0], ends[1], edge.cause);
    }
    return signature_of_slots(r, function, slots);
}

Signature signature_of_callable(Regions *r, Annotated callable) {
    const Type *type = callable.type;
    if (type->kind == TYPE_FN) return signature_of_type(r, callable, VAR_PASSING);
    if (type->kind == TYPE_CLOSURE && type->decl->kind == DECL_CLOSURE) return signature_of_closure(r, callable);
    if (type->kind == TYPE_CLOSURE)
        return signature_of_item(r, (ItemRef){type->decl, {type->args.at + 2, type->args.len - 2}});
    for (uint32_t i = 0; i < r->scope->predicates.len; i++) {
        const Predicate *predicate = &r->scope->predicates.at[i];
        if (predicate->subject.type == type && !predicate->bound.type->decl)
            return signature_of_callable(r, predicate->bound);
    }
    if (type->kind == TYPE_ADT && DECL_IS(type->decl, OWNER))
        callable = field_of(r, callable, 0, type->decl->adt.owner_field);
    return callable.type->args.len ? signature_of_callable(r, argument_of(callable, 0)) : (Signature){0};
}

// Comparing signatures. The wanted one's regions are placeholders: all that is known of them is `facts`.

typedef struct {
    Regions *r;
    Var first_var; // earlier variables are outside the comparison
    uint32_t first_edge;
    Facts facts;
    Annotated result; // of the wanted signature
    bool fails, fails_in_result;
} Comparison;

static void compare_ends(Comparison *c, Var from, Var to) {
    Regions *r = c->r;
    if ((from < c->first_var && to < c->first_var) || facts_imply(r->arena, &c->facts, from, to)) return;
    if (from < c->first_var) {
        edge_add(r, from, REGION_STATIC, CAUSE_CALLABLE);
        return;
    }
    c->fails = true;
    for (uint32_t i = 0; i < c->result.type->region_count; i++) c->fails_in_result |= c->result.regions[i] == to;
}

static bool is_fixed(const Comparison *c, Var var) {
    return var < c->first_var || c->r->vars.at[var].kind == VAR_PLACEHOLDER;
}

// Follows each edge that leaves a fixed variable to the fixed variables that it leads to.
static void compare_edges(Comparison *c) {
    Regions *r = c->r;
    uint32_t end = r->edges.len;
    uint32_t *seen_by = ARENA_ARRAY(r->arena, uint32_t, r->vars.len - c->first_var);
    VEC(Var) pending = {0};
    for (uint32_t start = c->first_edge; start < end; start++) {
        Var from = r->edges.at[start].from;
        if (is_fixed(c, from)) VEC_PUSH(r->arena, &pending, r->edges.at[start].to);
        while (pending.len) {
            Var var = VEC_POP(&pending);
            if (is_fixed(c, var)) {
                compare_ends(c, from, var);
            } else if (seen_by[var - c->first_var] != start + 1) {
                seen_by[var - c->first_var] = start + 1;
                for (uint32_t i = c->first_edge; i < end; i++)
                    if (r->edges.at[i].from == var) VEC_PUSH(r->arena, &pending, r->edges.at[i].to);
            }
        }
    }
    for (Var var = c->first_var; var < r->vars.len; var++) r->vars.at[var].kind = VAR_PASSING;
}

static void compare_signatures(Comparison *c, Signature given, Signature wanted) {
    c->result = wanted.parts[wanted.count - 1];
    for (uint32_t i = 0; i < given.count && given.count == wanted.count; i++)
        relate(c->r, given.parts[i], wanted.parts[i], i + 1 < given.count ? VARIANCE_CONTRA : VARIANCE_CO);
    compare_edges(c);
}

void require_signature(Regions *r, Annotated callable, Annotated wanted) {
    Comparison c = {r, r->vars.len, r->edges.len, .facts = {0}};
    Signature promised = signature_of_type(r, wanted, VAR_PLACEHOLDER);
    assume_edges(r, c.first_edge, &c.facts);
    compare_signatures(&c, signature_of_callable(r, callable), promised);
    if (!c.fails || r->refused.start == r->span.start) return;
    r->refused = r->span;
    Diag *diag =
        diag_report(r->worker->diags, c.fails_in_result ? DIAG_RESULT_BORROWS_TOO_MUCH : DIAG_STORES_LOAN, r->span,
                    c.fails_in_result ? "the result of this function borrows more than `%s` allows"
                                      : "this function keeps a parameter for longer than `%s` allows",
                    type_name(r->arena, wanted.type));
    diag_note(diag, "what a function type's parameter borrows lasts for one call, and only a result whose region is "
                    "omitted may borrow it");
}

// The interface's method as the impl's header sees it. Its own regions are new placeholders.
static Frame frame_of_interface(Regions *r, const Decl *method) {
    const Decl *impl = method->parent, *declared = method->function.implements;
    uint32_t inherited = declared->generics.inherited, count = declared->generics.params.len;
    const Type **args = ARENA_ARRAY(r->arena, const Type *, count);
    Frame frame = {&declared->generics, {args, count}, NULL, ARENA_ARRAY(r->arena, Var *, count)};
    frame.regions = vars_new(r, ambient_of_param(&declared->generics, 0), VAR_PLACEHOLDER);
    frame.regions[REGION_STATIC] = REGION_STATIC;
    for (uint32_t i = 0; i < type_own_slots(impl->interface.type); i++)
        frame.regions[i + 1] = impl->interface.regions[i];
    for (uint32_t i = 0; i < count; i++) {
        Annotated arg =
            i == 0 ? impl->type
            : i < inherited
                ? argument_of(impl->interface, i - 1)
                : (Annotated){method->generics.identity.at[method->generics.inherited + i - inherited], NULL};
        args[i] = arg.type;
        frame.slots[i] = (Var *)arg.regions;
    }
    return frame;
}

// The method's own predicates may ask no more than those of the interface's.
static void compare_predicates(Regions *r, const Frame *given, const Frame *wanted, uint32_t inherited) {
    for (uint32_t i = inherited; i < given->generics->predicates.len; i++) {
        Annotated subject = frame_apply(r, given, given->generics->predicates.at[i].subject);
        Annotated bound = frame_apply(r, given, given->generics->predicates.at[i].bound);
        for (uint32_t k = 0; k < wanted->generics->predicates.len; k++) {
            Annotated known = frame_apply(r, wanted, wanted->generics->predicates.at[k].subject);
            Annotated promise = frame_apply(r, wanted, wanted->generics->predicates.at[k].bound);
            if (known.type != subject.type || promise.type->decl != bound.type->decl) continue;
            if (bound.type->decl && promise.type != bound.type) continue;
            relate(r, known, subject, VARIANCE_INVARIANT);
            if (bound.type->decl)
                relate(r, promise, bound, VARIANCE_INVARIANT);
            else
                require(r, promise, bound);
            break;
        }
    }
}

void safety_check_impl_method(Worker *worker, const Decl *method) {
    const Decl *impl = method->parent, *declared = decl_resolved(worker, method->function.implements);
    uint32_t own = method->generics.params.len - method->generics.inherited;
    if (DECL_IS(impl, BROKEN) || DECL_IS(declared, BROKEN) ||
        own != declared->generics.params.len - declared->generics.inherited)
        return;
    ArenaMark mark = arena_mark(worker->scratch);
    Regions r = regions_begin(worker, &method->generics, VAR_PLACEHOLDER);
    r.span = method->span;
    Comparison c = {.r = &r, .first_var = REGION_STATIC + 1};
    Frame theirs = frame_of_interface(&r, method), ours = frame_new(&r, &method->generics, method->generics.identity);
    for (Region i = 0; i < impl->generics.regions.len; i++) ours.regions[i] = i;
    Signature wanted = signature_in_frame(&r, &theirs, declared);
    impose(&r, &theirs, facts_of_function(worker, declared));
    for (uint32_t i = 0; i < wanted.count; i++) imply(&r, wanted.parts[i], NULL);
    imply(&r, impl->interface, NULL);
    assume_edges(&r, 0, &c.facts);

    impose(&r, &ours, facts_of_function(worker, method));
    compare_predicates(&r, &ours, &theirs, impl->generics.predicates.len);
    compare_signatures(&c, signature_in_frame(&r, &ours, method), wanted);
    if (c.fails) {
        Diag *diag = diag_report(worker->diags, DIAG_BAD_IMPL, method->span, "the regions of `%s` do not fit `%s`",
                                 method->name->text, decl_name(r.arena, declared));
        diag_primary(diag, c.fails_in_result ? "its result borrows what the interface does not let it borrow"
                                             : "it needs a parameter to live longer than the interface promises");
        diag_label(diag, declared->span, "callers see only this signature");
        if (c.fails_in_result)
            diag_note(diag, "a result's omitted regions borrow from the receiver; to return what the type itself "
                            "borrows, name that region in the `impl` header and in the result");
    }
    arena_rewind(worker->scratch, mark);
}
