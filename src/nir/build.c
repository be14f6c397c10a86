// Making, editing and copying bodies.
#include "nir/build.h"
#include "nir/pack.h"

enum { FEW_CHILDREN = 8 };

// A Map holds pointers and treats NULL as absent, so ids are stored plus one.
static void id_put(Builder *b, Map *map, uint64_t key, uint32_t id) {
    map_put_u64(b->worker->scratch, map, key, (const void *)((uintptr_t)id + 1)); // NOLINT(performance-no-int-to-ptr)
}

static bool id_get(const Map *map, uint64_t key, uint32_t *id) {
    uintptr_t stored = (uintptr_t)map_get_u64(map, key);
    *id = stored ? (uint32_t)(stored - 1) : 0;
    return stored != 0;
}

Builder nir_begin(Worker *worker, const Decl *decl, const Type *result) {
    Builder b = {.worker = worker, .body = ARENA_NEW(worker->scratch, Body)};
    b.body->decl = decl;
    VEC_RESERVE(worker->scratch, &b.body->locals, 32);
    VEC_RESERVE(worker->scratch, &b.body->places, 64);
    VEC_RESERVE(worker->scratch, &b.body->insts, 128);
    VEC_RESERVE(worker->scratch, &b.body->operands, 128);
    b.body->places.at[b.body->places.len++] = (Place){0};
    nir_local(&b, LOCAL_RESULT, result, NULL, decl ? decl->span : SPAN_NONE);
    return b;
}

static PlaceId add_root(Builder *b, PlaceKind kind, uint32_t index, const Type *type) {
    PlaceId id = b->body->places.len;
    VEC_PUSH(b->worker->scratch, &b->body->places, (Place){.type = type, .kind = kind, .index = index, .root = id});
    return id;
}

PlaceId nir_local(Builder *b, LocalKind kind, const Type *type, Symbol name, Span span) {
    PlaceId place = add_root(b, PLACE_LOCAL, b->body->locals.len, type);
    VEC_PUSH(b->worker->scratch, &b->body->locals, (Local){.kind = kind, .place = place, .span = span, .name = name});
    b->body->param_count += kind == LOCAL_PARAM;
    return place;
}

PlaceId nir_temporary(Builder *b, const Type *type) { return nir_local(b, LOCAL_TEMPORARY, type, NULL, b->span); }

static TypeList type_list_copy(Arena *arena, TypeList list) {
    return (TypeList){list.len ? arena_copy(arena, list.at, list.len * sizeof(const Type *)) : NULL, list.len};
}

static bool item_is(const Item *item, ItemRef ref, const Instance *instance) {
    if (item->ref.decl != ref.decl || item->instance != instance || item->ref.args.len != ref.args.len) return false;
    for (uint32_t i = 0; i < ref.args.len; i++)
        if (item->ref.args.at[i] != ref.args.at[i]) return false;
    return true;
}

uint32_t nir_item(Builder *b, ItemRef ref, const Instance *instance) {
    uint64_t key = hash_mix((uintptr_t)ref.decl, (uintptr_t)instance);
    for (uint32_t i = 0; i < ref.args.len; i++) key = hash_mix(key, (uintptr_t)ref.args.at[i]);
    key |= (uint64_t)1 << 63; // the small keys are those of `nir_global`
    uint32_t index;
    if (id_get(&b->named, key, &index) && item_is(&b->body->items.at[index], ref, instance)) return index;
    index = b->body->items.len;
    ref.args = type_list_copy(b->worker->scratch, ref.args);
    VEC_PUSH(b->worker->scratch, &b->body->items, (Item){ref, instance});
    id_put(b, &b->named, key, index);
    return index;
}

PlaceId nir_global(Builder *b, PlaceKind kind, ItemRef item, const Type *type) {
    uint32_t index = nir_item(b, item, NULL);
    PlaceId place;
    if (id_get(&b->named, (uint64_t)index + 1, &place)) return place;
    place = add_root(b, kind, index, type);
    id_put(b, &b->named, (uint64_t)index + 1, place);
    return place;
}

static bool same_step(const Place *a, const Place *b) {
    return a->parent == b->parent && a->kind == b->kind && a->variant == b->variant && a->index == b->index;
}

static uint64_t step_key(const Place *place) {
    uint64_t key = hash_mix((uint64_t)place->parent << 32 | place->index, (uint64_t)place->variant << 8 | place->kind);
    return key | (uint64_t)1 << 63;
}

static PlaceId search_children(const Place *places, const Place *wanted, uint32_t limit, bool *complete) {
    PlaceId child = places[wanted->parent].first_child;
    for (; child && limit; child = places[child].next_sibling, limit--)
        if (same_step(&places[child], wanted)) break;
    *complete = !child || limit;
    return child;
}

static PlaceId find_child(Builder *b, const Place *wanted) {
    const Place *places = b->body->places.at;
    bool complete;
    PlaceId child = search_children(places, wanted, FEW_CHILDREN, &complete);
    if (complete) return child;

    // Under the parent's own id, the map has the newest child that it knows.
    PlaceId known, newest = places[wanted->parent].first_child;
    id_get(&b->wide, wanted->parent, &known);
    for (child = newest; child != known; child = places[child].next_sibling)
        id_put(b, &b->wide, step_key(&places[child]), child);
    id_put(b, &b->wide, wanted->parent, newest);
    if (!id_get(&b->wide, step_key(wanted), &child) || same_step(&places[child], wanted)) return child;
    return search_children(places, wanted, UINT32_MAX, &complete);
}

PlaceId nir_project(Builder *b, PlaceId parent, PlaceKind kind, uint32_t variant, uint32_t index, const Type *type) {
    Body *body = b->body;
    Place place = {.type = type, .kind = kind, .variant = variant, .index = index, .parent = parent};
    place.root = body->places.at[parent].root;
    if (kind != PLACE_INDEX) {
        PlaceId known = find_child(b, &place);
        if (known) return known;
        place.next_sibling = body->places.at[parent].first_child;
        body->places.at[parent].first_child = body->places.len;
    }
    VEC_PUSH(b->worker->scratch, &body->places, place);
    return body->places.len - 1;
}

PlaceId nir_field(Builder *b, PlaceId parent, uint32_t field) {
    return nir_project(b, parent, PLACE_FIELD, 0, field, type_field(b->worker, place_type(b->body, parent), 0, field));
}

PlaceId nir_payload(Builder *b, PlaceId parent, uint32_t variant, uint32_t field) {
    const Type *type = type_field(b->worker, place_type(b->body, parent), variant, field);
    return nir_project(b, parent, PLACE_PAYLOAD, variant, field, type);
}

PlaceId nir_deref(Builder *b, PlaceId parent) {
    return nir_project(b, parent, PLACE_DEREF, 0, 0, place_type(b->body, parent)->args.at[0]);
}

PlaceId nir_owned(Builder *b, PlaceId parent) {
    return nir_project(b, parent, PLACE_OWNED, 0, 0, type_owned(b->worker, place_type(b->body, parent)));
}

PlaceId nir_index(Builder *b, PlaceId parent, PlaceId index_local) {
    const Type *sequence = place_type(b->body, parent);
    const Type *element =
        sequence->kind == TYPE_CHARS ? type_primitive(b->worker->program, TYPE_U8) : sequence->args.at[0];
    return nir_project(b, parent, PLACE_INDEX, 0, b->body->places.at[index_local].index, element);
}

void nir_mark_borrowed(Builder *b, PlaceId place) {
    const Place *at = &b->body->places.at[place];
    while (at->parent && at->kind != PLACE_DEREF) at = &b->body->places.at[at->parent];
    if (at->kind == PLACE_LOCAL) b->body->locals.at[at->index].flags |= LOCAL_BORROWED;
}

Operand nir_literal(Builder *b, Value value) {
    VEC_PUSH(b->worker->scratch, &b->body->literals, value);
    return (Operand){OPERAND_LITERAL, b->body->literals.len - 1, b->span};
}

Operand nir_int(Builder *b, const Type *type, uint64_t bits) {
    return nir_literal(b, (Value){.kind = VALUE_INT, .type = type, .bits = bits});
}

Operand nir_bool(Builder *b, bool value) { return nir_int(b, type_primitive(b->worker->program, TYPE_BOOL), value); }

Operand nir_usize(Builder *b, uint64_t value) {
    return nir_int(b, type_primitive(b->worker->program, TYPE_USIZE), value);
}

Inst *nir_append(Builder *b, Inst inst) {
    VEC_PUSH(b->worker->scratch, &b->body->insts, inst);
    return &VEC_LAST(&b->body->insts);
}

Inst *nir_emit(Builder *b, Op op, PlaceId dest, const Operand *operands, uint32_t count) {
    Body *body = b->body;
    Inst inst = {.op = op, .dest = dest, .first_operand = body->operands.len, .operand_count = count};
    inst.point = b->point;
    inst.span = b->span;
    if (op == OP_BORROW || op == OP_SLICE) nir_mark_borrowed(b, operands[0].index);
    VEC_RESERVE(b->worker->scratch, &body->operands, (size_t)body->operands.len + count);
    for (uint32_t i = 0; i < count; i++) body->operands.at[body->operands.len++] = operands[i];
    return nir_append(b, inst);
}

InstList nir_restart(Builder *b) {
    InstList old = {b->body->insts.at, b->body->insts.len};
    b->body->insts.at = NULL;
    b->body->insts.len = b->body->insts.cap = 0;
    VEC_RESERVE(b->worker->scratch, &b->body->insts, (size_t)old.len + old.len / 4);
    return old;
}

#define VEC_CLONE(arena, vec) \
    ((vec)->at = arena_copy((arena), (vec)->at, (vec)->len * sizeof *(vec)->at), (vec)->cap = (vec)->len)

static void literal_detach(Arena *arena, Value *value) {
    if (value->kind == VALUE_TEXT) value->text = str_copy(arena, value->text);
    if (value->kind == VALUE_FUNCTION) {
        ItemRef *function = ARENA_NEW(arena, ItemRef);
        *function = (ItemRef){value->function->decl, type_list_copy(arena, value->function->args)};
        value->function = function;
    }
}

// Keeps only the operands that an instruction has, each instruction with its own.
static void operands_compact(Arena *arena, Body *copy, const Body *body) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < body->insts.len; i++) count += body->insts.at[i].operand_count;
    copy->operands.at = arena_alloc_raw(arena, count * sizeof(Operand), _Alignof(Operand));
    copy->operands.len = 0;
    copy->operands.cap = count;
    for (uint32_t i = 0; i < body->insts.len; i++) {
        const Inst *inst = &body->insts.at[i];
        copy->insts.at[i].first_operand = copy->operands.len;
        for (uint32_t k = 0; k < inst->operand_count; k++)
            copy->operands.at[copy->operands.len++] = inst_operands(body, inst)[k];
    }
}

Body body_detach(Arena *arena, Arena *lists, const Body *body) {
    Body copy = *body;
    VEC_CLONE(lists, &copy.locals);
    VEC_CLONE(lists, &copy.places);
    VEC_CLONE(lists, &copy.insts);
    VEC_CLONE(lists, &copy.literals);
    VEC_CLONE(arena, &copy.items);
    VEC_CLONE(arena, &copy.held);
    operands_compact(lists, &copy, body);
    for (LocalId i = 0; i < copy.locals.len; i++) {
        Local *local = &copy.locals.at[i];
        if (local->regions)
            local->regions = arena_copy(arena, local->regions, local_type(body, i)->region_count * sizeof(Region));
    }
    for (uint32_t i = 0; i < copy.literals.len; i++) literal_detach(arena, &copy.literals.at[i]);
    for (uint32_t i = 0; i < copy.items.len; i++)
        copy.items.at[i].ref.args = type_list_copy(arena, copy.items.at[i].ref.args);
    return copy;
}

Body *body_copy(Arena *arena, const Body *body) {
    if (body->packed) return body_unpack(arena, body);
    Body copy = body_detach(arena, arena, body);
    return arena_copy(arena, &copy, sizeof copy);
}
