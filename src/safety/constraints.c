// From instructions to loans and edges.
#include "safety/borrows.h"
#include "types/properties.h"

enum { DROP_DEPTH_LIMIT = 64 }; // a type that owns ever larger versions of itself is taken to use every region

static Annotated value_of(Borrows *b, PlaceId id);

static const Var *slots_of_step(Borrows *b, const Place *place) {
    Regions *r = &b->regions;
    if (!place->parent) return ARENA_ARRAY(r->arena, Var, place->type->region_count); // all static
    Annotated parent = value_of(b, place->parent);
    if (place->kind == PLACE_FIELD || place->kind == PLACE_PAYLOAD)
        return field_of(r, parent, place->variant, place->index).regions;
    if (place->kind == PLACE_OWNED) parent = field_of(r, parent, 0, parent.type->decl->adt.owner_field);
    return argument_slots(parent);
}

static Annotated value_of(Borrows *b, PlaceId id) {
    const Place *place = &b->body->places.at[id];
    if (place->type->region_count && !b->slots[id]) b->slots[id] = slots_of_step(b, place);
    return (Annotated){place->type, b->slots[id]};
}

static Annotated operand_value(Borrows *b, Operand operand) {
    if (operand.kind != OPERAND_LITERAL) return value_of(b, operand.index);
    const Type *type = operand_type(b->body, operand);
    return (Annotated){type, type->region_count ? ARENA_ARRAY(b->regions.arena, Var, type->region_count) : NULL};
}

static void pass(Borrows *b, Operand operand, Annotated to) {
    if (operand.span.start) b->regions.span = operand.span;
    relate(&b->regions, operand_value(b, operand), to, VARIANCE_CO);
}

// Destruction.

typedef struct {
    Regions *r;
    Vars *used;
    Map seen;
} DropWalk;

static void use_slots(DropWalk *walk, const Var *slots, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) VEC_PUSH(walk->r->arena, walk->used, slots[i]);
}

static bool is_first_visit(DropWalk *walk, Annotated value) {
    uint64_t key = value.type->hash;
    for (uint32_t i = 0; i < value.type->region_count; i++) key = hash_mix(key, value.regions[i]);
    if (map_get_u64(&walk->seen, key)) return false;
    map_put_u64(walk->r->arena, &walk->seen, key, value.type);
    return true;
}

static void walk_drop(DropWalk *walk, Annotated value, uint32_t depth) {
    const Type *type = value.type;
    Worker *worker = walk->r->worker;
    if (!type->region_count || !type_needs_drop(worker, type) || (depth > 1 && !is_first_visit(walk, value))) return;
    if (type->kind == TYPE_DYN || depth > DROP_DEPTH_LIMIT) {
        use_slots(walk, value.regions, type->region_count);
    } else if (type->kind == TYPE_ARRAY || type->kind == TYPE_ELEMENTS) {
        walk_drop(walk, argument_of(value, 0), depth + 1);
    } else if (type->kind == TYPE_ADT && (type->decl->adt.drop || DECL_IS(type->decl, OWNER))) {
        const Decl *adt = type->decl;
        const Type *contents =
            DECL_IS(adt, OWNER) ? adt->adt.variants.at[0].fields.at[adt->adt.owner_field].type.type->args.at[0] : NULL;
        use_slots(walk, value.regions, adt->region_count);
        const Var *slots = argument_slots(value);
        for (uint32_t i = 0; i < type->args.len; i++) {
            Annotated argument = next_argument(type, i, &slots);
            if (adt->generics.params.at[i]->may_dangle || adt->generics.params.at[i]->type == contents)
                walk_drop(walk, argument, depth + 1);
            else
                use_slots(walk, argument.regions, argument.type->region_count);
        }
    } else {
        for (uint32_t variant = 0; variant < type_variant_count(worker, type); variant++)
            for (uint32_t i = 0; i < type_field_count(worker, type, variant); i++)
                walk_drop(walk, field_of(walk->r, value, variant, i), depth + 1);
    }
}

static void note_drop(Borrows *b, PlaceId id) {
    if (b->drop_uses[id]) return;
    DropWalk walk = {&b->regions, ARENA_NEW(b->regions.arena, Vars), {0}};
    walk_drop(&walk, value_of(b, id), 0);
    // Reaching the place uses what leads to it.
    for (const Place *step = &b->body->places.at[id]; step->parent; step = &b->body->places.at[step->parent]) {
        Annotated holder = value_of(b, step->parent);
        if (step->kind == PLACE_DEREF || step->kind == PLACE_OWNED)
            use_slots(&walk, holder.regions, holder.type->region_count);
    }
    b->drop_uses[id] = walk.used;
}

// Instructions.

// The use that an instruction makes of the place that it borrows.
static const Use *borrowing_use(const Borrows *b) {
    const Use *use = &b->line->uses.at[b->line->first_use[b->regions.point]];
    while (use->kind != USE_BORROW && use->kind != USE_BORROW_MUT) use++;
    return use;
}

// The temporaries of a constant's initialiser become static data, and a function as a value has no storage to lose.
static bool is_lasting(const Borrows *b, const Place *local) {
    if (b->body->locals.at[local->index].name) return false;
    DeclKind kind = b->body->decl->kind;
    return kind == DECL_CONST || kind == DECL_STATIC ||
           (local->type->kind == TYPE_CLOSURE && local->type->args.at[1]->args.len == 0);
}

// A `drop` block relies on the bounds of its type, and no call checks them: they must hold whenever a field is set.
static void keep_drop_bounds(Borrows *b, PlaceId id) {
    Regions *r = &b->regions;
    const Type *type = place_type(b->body, id);
    if (type->kind != TYPE_ADT || !type->decl->adt.drop || type_is_inert(type)) return;
    Annotated value = value_of(b, id);
    Frame frame = frame_new(r, &type->decl->generics, type->args);
    for (uint32_t i = 0; i < type->decl->region_count; i++) frame.regions[i + 1] = value.regions[i];
    for (uint32_t i = 0; i < type->args.len; i++) frame.slots[i] = (Var *)argument_of(value, i).regions;
    uint32_t first = r->edges.len;
    require_bounds(r, &frame);
    for (uint32_t i = first; i < r->edges.len; i++)
        if (r->vars.at[r->edges.at[i].from].kind == VAR_LOCAL) r->vars.at[r->edges.at[i].from].kind = VAR_ALIASED;
}

static void constrain_change(Borrows *b, PlaceId id) {
    if (type_is_inert(place_type(b->body, id))) return;
    for (const Place *step = &b->body->places.at[id]; step->parent; step = &b->body->places.at[step->parent])
        if (step->kind == PLACE_FIELD) keep_drop_bounds(b, step->parent);
}

static void constrain_borrow(Borrows *b, Annotated reference, PlaceId id) {
    Regions *r = &b->regions;
    Annotated place = value_of(b, id), referent = argument_of(reference, 0);
    if (place.type->kind == TYPE_ARRAY && referent.type->kind == TYPE_ELEMENTS) {
        place = argument_of(place, 0);
        referent = argument_of(referent, 0);
    }
    relate(r, place, referent, type_is_mut(reference.type) ? VARIANCE_INVARIANT : VARIANCE_CO);
    if (type_is_mut(reference.type)) constrain_change(b, id);
    // A reference holds its referent's loans too: what it leads to may depend on them, and no `drop` need follow.
    Loan loan = {.region = reference.regions[0], .is_owned = true};
    for (uint32_t i = 0; i < place.type->region_count; i++) edge_add(r, place.regions[i], loan.region, CAUSE_FLOW);
    const Place *step = &b->body->places.at[id];
    for (; step->parent; step = &b->body->places.at[step->parent]) {
        if (step->kind != PLACE_DEREF && step->kind != PLACE_OWNED) continue;
        Annotated holder = value_of(b, step->parent);
        uint32_t count = step->kind == PLACE_OWNED ? holder.type->region_count : 1;
        for (uint32_t i = 0; i < count; i++) edge_add(r, holder.regions[i], loan.region, CAUSE_FLOW);
        if (step->kind == PLACE_OWNED) continue;
        if (!type_is_mut(holder.type)) return;
        loan.is_owned = false;
    }
    if (step->kind != PLACE_LOCAL || is_lasting(b, step) || timeline_inst(b->line, r->point)->flags & INST_DISTINCT)
        return;
    loan.use = borrowing_use(b);
    VEC_PUSH(r->arena, &b->loans, loan);
}

static void constrain_erasure(Borrows *b, Annotated from, Annotated to) {
    Regions *r = &b->regions;
    if (to.type->kind == TYPE_REF) {
        edge_add(r, from.regions[0], to.regions[0], CAUSE_FLOW);
        Annotated erased = argument_of(from, 0), bound = argument_of(to, 0);
        if (bound.type->flags & TYPE_BORROWS)
            flow_all(r, erased, to.regions[0], CAUSE_FLOW);
        else if (erased.type->kind != TYPE_DYN)
            flow_all(r, erased, REGION_STATIC, CAUSE_STATIC);
        require(r, erased, bound);
        return;
    }
    const Decl *owner = to.type->decl;
    for (uint32_t i = 0; i < owner->adt.variants.at[0].fields.len; i++) {
        Annotated given = field_of(r, from, 0, i), wanted = field_of(r, to, 0, i);
        if (i != owner->adt.owner_field) {
            relate(r, given, wanted, VARIANCE_CO);
            continue;
        }
        Annotated erased = argument_of(given, 0);
        if (erased.type->kind != TYPE_DYN) flow_all(r, erased, REGION_STATIC, CAUSE_STATIC);
        require(r, erased, argument_of(wanted, 0));
    }
}

static bool points_at_dyn(Worker *worker, const Type *type) {
    const Type *pointee = type->kind == TYPE_REF ? type->args.at[0] : type_owned(worker, type);
    return pointee && pointee->kind == TYPE_DYN;
}

static void constrain_cast(Borrows *b, CastKind kind, Annotated from, Annotated to) {
    if (kind == CAST_NUMBER || kind == CAST_POINTER || from.type->kind == TYPE_NEVER) return;
    if (kind == CAST_FUNCTION)
        require_signature(&b->regions, from, to);
    else if (points_at_dyn(b->regions.worker, to.type))
        constrain_erasure(b, from, to);
    else
        relate(&b->regions, from, to, VARIANCE_CO);
}

static bool item_is_inert(ItemRef item) {
    const FunctionInfo *function = &item.decl->function;
    if (item.decl->generics.regions.len > 1 || !type_is_inert(function->result.type)) return false;
    for (uint32_t i = 0; i < function->params.len; i++)
        if (!type_is_inert(function->params.at[i].type.type)) return false;
    for (uint32_t i = 0; i < item.args.len; i++)
        if (!type_is_inert(item.args.at[i])) return false;
    return item.decl->generics.predicates.len == 0;
}

static void constrain_call(Borrows *b, const Inst *inst) {
    Regions *r = &b->regions;
    const Operand *args = inst_operands(b->body, inst);
    uint32_t count = inst->operand_count;
    Signature signature;
    if (inst->op == OP_CALL) {
        ItemRef callee = b->body->items.at[inst->detail].ref;
        if (item_is_inert(callee)) return;
        signature = signature_of_item(r, callee);
    } else {
        signature = signature_of_callable(r, operand_value(b, *args++));
        count--;
    }
    for (uint32_t i = 0; i + 1 < signature.count && i < count; i++) pass(b, args[i], signature.parts[i]);
    if (inst->dest && signature.count)
        relate(r, signature.parts[signature.count - 1], value_of(b, inst->dest), VARIANCE_CO);
}

static void constrain_aggregate(Borrows *b, const Inst *inst) {
    Annotated whole = value_of(b, inst->dest);
    keep_drop_bounds(b, inst->dest);
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        Operand part = inst_operands(b->body, inst)[i];
        if (type_is_inert(operand_type(b->body, part))) continue;
        pass(b, part,
             whole.type->kind == TYPE_ARRAY ? argument_of(whole, 0) : field_of(&b->regions, whole, inst->detail, i));
    }
}

static void constrain(Borrows *b, const Inst *inst) {
    const Operand *operands = inst_operands(b->body, inst);
    b->regions.span = inst->span;
    if (inst->dest && b->body->places.at[inst->dest].parent) constrain_change(b, inst->dest);
    switch ((Op)inst->op) {
    case OP_USE: pass(b, operands[0], value_of(b, inst->dest)); break;
    case OP_REPEAT: pass(b, operands[0], argument_of(value_of(b, inst->dest), 0)); break;
    case OP_CAST: constrain_cast(b, inst->kind, operand_value(b, operands[0]), value_of(b, inst->dest)); break;
    case OP_BORROW:
    case OP_SLICE: constrain_borrow(b, value_of(b, inst->dest), operands[0].index); break;
    case OP_AGGREGATE: constrain_aggregate(b, inst); break;
    case OP_CALL:
    case OP_CALL_VALUE: constrain_call(b, inst); break;
    case OP_DROP:
    case OP_FREE: note_drop(b, operands[0].index); break;
    default: break;
    }
}

// The body's own signature.

// Universal variables for the result and the parameters, in the order of the locals.
static Annotated *interface_of_closure(Borrows *b) {
    Regions *r = &b->regions;
    const Body *body = b->body;
    const Type *closure = body->decl->function.closure, *function = closure->args.at[0];
    const Var *captures = vars_new(r, closure->args.at[1]->region_count, VAR_UNIVERSAL);
    const Var *slots = vars_new(r, type_binder_count(function), VAR_UNIVERSAL);
    Annotated *parts = ARENA_ARRAY(r->arena, Annotated, body->param_count + 1);
    uint32_t first = body->param_count + 2 - function->args.len;
    for (uint32_t i = 0; i < function->args.len; i++)
        parts[i + 1 < function->args.len ? first + i : 0] = next_argument(function, i, &slots);
    if (first == 1) return parts;

    const Type *type = local_type(body, 1);
    Var *own = ARENA_ARRAY(r->arena, Var, type->region_count), *next = own;
    if (type->kind == TYPE_REF) b->environment = *next++ = *vars_new(r, 1, VAR_UNIVERSAL);
    for (uint32_t i = 0; i < closure->args.at[1]->region_count; i++) next[function->region_count + i] = captures[i];
    parts[1] = (Annotated){type, own};
    return parts;
}

static Annotated *interface_of(Borrows *b) {
    const Decl *decl = b->body->decl;
    if (decl->kind == DECL_CLOSURE) return interface_of_closure(b);
    Arena *arena = b->regions.arena;
    Annotated *parts = ARENA_ARRAY(arena, Annotated, b->body->param_count + 1);
    if (decl->kind != DECL_FUNCTION) {
        parts[0] = (Annotated){local_type(b->body, 0), ARENA_ARRAY(arena, Var, local_type(b->body, 0)->region_count)};
        return parts;
    }
    parts[0] = decl->function.result;
    for (uint32_t i = 0; i < b->body->param_count; i++) parts[i + 1] = decl->function.params.at[i].type;
    b->facts = facts_of_function(b->regions.worker, decl);
    return parts;
}

static void give_slots(Borrows *b, LocalId id) {
    Regions *r = &b->regions;
    const Local *local = &b->body->locals.at[id];
    const Type *type = place_type(b->body, local->place);
    Var *slots = vars_new(r, type->region_count, VAR_LOCAL);
    for (uint32_t i = 0; i < type->region_count; i++) {
        r->vars.at[slots[i]].local = id;
        if (local->regions && local->regions[i] != REGION_INFERRED) slots[i] = local->regions[i];
    }
    b->slots[local->place] = slots;
    mark_aliased(r, (Annotated){type, slots}, true);
}

void constraints_collect(Borrows *b) {
    Regions *r = &b->regions;
    const Body *body = b->body;
    b->slots = ARENA_ARRAY(r->arena, const Var *, body->places.len);
    b->drop_uses = ARENA_ARRAY(r->arena, const Vars *, body->places.len);
    const Annotated *interface = interface_of(b);
    b->universal_count = r->vars.len;
    for (LocalId local = 0; local < body->locals.len; local++)
        if (local_type(body, local)->region_count) give_slots(b, local);
    for (LocalId param = 1; param <= body->param_count; param++)
        relate(r, interface[param], value_of(b, body->locals.at[param].place), VARIANCE_CO);
    for (r->point = 1; r->point < b->line->point_count; r->point++) {
        const Inst *inst = timeline_inst(b->line, r->point);
        if (inst->op == OP_RETURN) relate(r, value_of(b, body->locals.at[0].place), interface[0], VARIANCE_CO);
        if (inst->operand_count) constrain(b, inst);
    }
}
