// Variables, edges, and the subtyping of types with regions.
#include "safety/regions.h"
#include "types/properties.h"

Regions regions_begin(Worker *worker, const Generics *scope, VarKind kind) {
    Regions r = {.worker = worker, .arena = worker->scratch, .scope = scope};
    VEC_RESERVE(r.arena, &r.vars, 128);
    VEC_RESERVE(r.arena, &r.edges, 128);
    vars_new(&r, ambient_count(scope), kind);
    r.vars.at[REGION_STATIC].kind = VAR_UNIVERSAL;
    return r;
}

static Var *slots_new(Regions *r, uint32_t count) {
    return arena_alloc_raw(r->arena, count * sizeof(Var), _Alignof(Var));
}

Var *vars_new(Regions *r, uint32_t count, VarKind kind) {
    if (count == 0) return NULL;
    Var *vars = slots_new(r, count);
    VEC_RESERVE(r->arena, &r->vars, (size_t)r->vars.len + count);
    for (uint32_t i = 0; i < count; i++) {
        vars[i] = r->vars.len;
        r->vars.at[r->vars.len++] = (VarInfo){kind, NO_INDEX};
    }
    return vars;
}

void edge_add(Regions *r, Var from, Var to, Cause cause) {
    // An edge from a local's region to itself matters: it keeps the loans across `x = x`.
    if (from != REGION_STATIC) VEC_PUSH(r->arena, &r->edges, (Edge){from, to, r->point, cause});
}

static bool is_repeat(const Type *type, uint32_t index) {
    return index && type->args.at[index] == type->args.at[index - 1];
}

static void flow_params(Regions *r, const Type *type, Var to, Cause cause) {
    if (!(type->contains & TYPE_HAS_PARAM) || type->kind == TYPE_FN) return;
    if (type->kind == TYPE_PARAM && !type->param->const_type && !(type->param->bounds & BOUND_BIT(BOUND_STATIC)))
        edge_add(r, ambient_of_param(r->scope, type->param->index), to, cause);
    for (uint32_t i = 0; i < type->args.len; i++)
        if (!is_repeat(type, i) && (type->kind != TYPE_CLOSURE || i == 1)) flow_params(r, type->args.at[i], to, cause);
}

void flow_all(Regions *r, Annotated value, Var to, Cause cause) {
    for (uint32_t i = 0; i < value.type->region_count; i++) edge_add(r, value.regions[i], to, cause);
    // The body checker has already asked parameters for a `static` bound.
    if (cause != CAUSE_STATIC) flow_params(r, value.type, to, cause);
}

bool type_is_inert(const Type *type) {
    if (type->region_count || type->kind == TYPE_FN) return false;
    for (uint32_t i = 0; i < type->args.len; i++)
        if (!is_repeat(type, i) && !type_is_inert(type->args.at[i])) return false;
    return true;
}

Annotated argument_of(Annotated value, uint32_t index) {
    const Var *slots = argument_slots(value);
    for (uint32_t i = 0; slots && i < index; i++) slots += value.type->args.at[i]->region_count;
    return (Annotated){value.type->args.at[index], slots};
}

Annotated field_of(Regions *r, Annotated value, uint32_t variant, uint32_t field) {
    if (value.type->kind != TYPE_ADT)
        return argument_of(value.type->kind == TYPE_CLOSURE ? argument_of(value, 1) : value, field);
    Annotated written = value.type->decl->adt.variants.at[variant].fields.at[field].type;
    if (written.type->kind == TYPE_PARAM) return argument_of(value, written.type->param->index);
    const Type *type = type_field(r->worker, value.type, variant, field);
    if (type->region_count == 0) return (Annotated){type, NULL};
    const SlotOrigin *origins =
        type == written.type ? NULL : type_slot_origins(r->arena, written.type, value.type->args);
    Var *slots = slots_new(r, type->region_count);
    for (uint32_t i = 0; i < type->region_count; i++) {
        SlotOrigin origin = origins ? origins[i] : (SlotOrigin){ORIGIN_OWN, i};
        if (origin.param != ORIGIN_OWN)
            slots[i] = argument_of(value, origin.param).regions[origin.slot];
        else
            slots[i] = written.regions[origin.slot] ? value.regions[written.regions[origin.slot] - 1] : REGION_STATIC;
    }
    return (Annotated){type, slots};
}

// Entries are the type's own slots and then its arguments. Nothing reads a closure's slots but those of its captures.
static Variance variance_of_entry(Worker *worker, const Type *type, uint32_t entry) {
    switch (type->kind) {
    case TYPE_ADT: return adt_variances(worker, type->decl)[entry];
    case TYPE_DYN: return VARIANCE_INVARIANT;
    case TYPE_CLOSURE: return entry == 1 ? VARIANCE_CO : VARIANCE_UNUSED;
    case TYPE_REF: return entry == 1 && type_is_mut(type) ? VARIANCE_INVARIANT : VARIANCE_CO;
    default: return type_is_mut(type) ? VARIANCE_INVARIANT : VARIANCE_CO;
    }
}

static Variance compose(Variance outer, Variance inner) {
    if (outer == VARIANCE_CO || inner == VARIANCE_UNUSED || inner == VARIANCE_INVARIANT) return inner;
    return outer == VARIANCE_CONTRA && inner == VARIANCE_CONTRA ? VARIANCE_CO : outer;
}

static void relate_vars(Regions *r, Var from, Var to, Variance variance) {
    if (variance & VARIANCE_CO) edge_add(r, from, to, CAUSE_FLOW);
    if (variance & VARIANCE_CONTRA) edge_add(r, to, from, CAUSE_FLOW);
}

void relate(Regions *r, Annotated from, Annotated to, Variance variance) {
    const Type *type = from.type;
    if (variance == VARIANCE_UNUSED || (type == to.type && type->region_count == 0)) return;
    if (type->kind != to.type->kind || type->args.len != to.type->args.len) return; // `never`
    if (type == to.type && variance == VARIANCE_INVARIANT) {
        for (uint32_t i = 0; i < type->region_count; i++) relate_vars(r, from.regions[i], to.regions[i], variance);
    } else if (type->kind == TYPE_FN) {
        if (variance & VARIANCE_CO) require_signature(r, from, to);
        if (variance & VARIANCE_CONTRA) require_signature(r, to, from);
    } else {
        uint32_t own = type_own_slots(type);
        for (uint32_t i = 0; i < own; i++)
            relate_vars(r, from.regions[i], to.regions[i], compose(variance, variance_of_entry(r->worker, type, i)));
        const Var *from_slots = argument_slots(from), *to_slots = argument_slots(to);
        for (uint32_t i = 0; i < type->args.len; i++) {
            Annotated left = next_argument(type, i, &from_slots), right = next_argument(to.type, i, &to_slots);
            if (left.type != right.type || left.type->region_count)
                relate(r, left, right, compose(variance, variance_of_entry(r->worker, type, own + i)));
        }
    }
}

void mark_aliased(Regions *r, Annotated value, bool is_covariant) {
    const Type *type = value.type;
    bool whole = !is_covariant || type->kind == TYPE_FN;
    uint32_t own = whole ? type->region_count : type_own_slots(type);
    for (uint32_t i = 0; i < own; i++) {
        VarInfo *info = &r->vars.at[value.regions[i]];
        if (info->kind == VAR_LOCAL && (whole || variance_of_entry(r->worker, type, i) != VARIANCE_CO))
            info->kind = VAR_ALIASED;
    }
    if (own == type->region_count) return;
    const Var *slots = argument_slots(value);
    for (uint32_t i = 0; i < type->args.len; i++) {
        Annotated argument = next_argument(type, i, &slots);
        if (argument.type->region_count)
            mark_aliased(r, argument, variance_of_entry(r->worker, type, own + i) == VARIANCE_CO);
    }
}

Frame frame_new(Regions *r, const Generics *generics, TypeList args) {
    uint32_t count = ambient_of_param(generics, 0);
    Frame frame = {generics, args, vars_new(r, count, VAR_PASSING), ARENA_ARRAY(r->arena, Var *, args.len)};
    frame.regions[REGION_STATIC] = REGION_STATIC;
    for (uint32_t i = 0; i < args.len; i++) frame.slots[i] = vars_new(r, args.at[i]->region_count, VAR_PASSING);
    return frame;
}

Annotated frame_apply(Regions *r, const Frame *frame, Annotated written) {
    if (written.type->kind == TYPE_PARAM)
        return (Annotated){frame->args.at[written.type->param->index], frame->slots[written.type->param->index]};
    const Type *type = type_substitute(r->worker->program, written.type, frame->args);
    if (type->region_count == 0) return (Annotated){type, NULL};
    bool gains_slots = type->region_count != written.type->region_count;
    const SlotOrigin *origins = gains_slots ? type_slot_origins(r->arena, written.type, frame->args) : NULL;
    Var *slots = slots_new(r, type->region_count);
    for (uint32_t i = 0; i < type->region_count; i++) {
        SlotOrigin origin = origins ? origins[i] : (SlotOrigin){ORIGIN_OWN, i};
        slots[i] = origin.param == ORIGIN_OWN ? frame->regions[written.regions[origin.slot]]
                                              : frame->slots[origin.param][origin.slot];
    }
    return (Annotated){type, slots};
}
