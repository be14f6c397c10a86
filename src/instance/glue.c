// The bodies that the compiler writes for types. They are elaborated NIR, and are expanded like any other.
#include "instance/targets.h"
#include "nir/build.h"
#include "types/properties.h"

typedef struct Glue Glue;
// Does the glue's work on one part. `last` says that no later part of the same value needs any.
typedef void PartAction(Glue *glue, PlaceId part, bool last);

// An owner type in a chain that is destroyed by a loop.
typedef struct {
    PlaceId holder;
    uint32_t label;
} Link;

struct Glue {
    Builder b;
    const Instance *instance;
    bool (*matters)(Worker *worker, const Type *type);
    Map chain; // from each type through which the chain leads on, to its Link, or to itself if it is no owner
    VEC(const Type *) links;
    PlaceId current; // the owner whose contents are being destroyed
};

static const Type *type_at(const Glue *glue, PlaceId place) { return place_type(glue->b.body, place); }
static PlaceId param(const Glue *glue, uint32_t index) { return glue->b.body->locals.at[index + 1].place; }

static void call_on(Glue *glue, const Instance *callee, PlaceId place) {
    Builder *b = &glue->b;
    PlaceId reference = nir_temporary(b, callee->params.at[0]);
    nir_emit_on(b, OP_BORROW, reference, place);
    Operand args[] = {nir_move(b, reference), nir_copy(b, callee->params.len > 1 ? param(glue, 1) : reference)};
    uint32_t item = nir_item(b, callee->item, callee);
    nir_emit(b, OP_CALL, 0, args, callee->params.len)->detail = item;
}

// Says that `place` is still alive during the instructions from `first` on.
static void hold_since(Glue *glue, uint32_t first, PlaceId place) {
    Body *body = glue->b.body;
    for (uint32_t i = first; i < body->insts.len; i++) VEC_PUSH(glue->b.worker->scratch, &body->held, (Held){i, place});
}

static void each_element(Glue *glue, PlaceId array, PartAction *act) {
    Builder *b = &glue->b;
    Program *program = b->worker->program;
    uint64_t length = type_at(glue, array)->args.at[1]->value;
    PlaceId index = nir_temporary(b, type_primitive(program, TYPE_USIZE)),
            done = nir_temporary(b, type_primitive(program, TYPE_BOOL));
    uint32_t end = nir_new_label(b), first = b->body->insts.len;
    nir_emit1(b, OP_USE, index, nir_usize(b, 0));
    nir_emit0(b, OP_LOOP);
    nir_emit2(b, OP_BINARY, done, nir_copy(b, index), nir_usize(b, length))->kind = BINARY_EQUAL;
    nir_if(b, nir_copy(b, done), false);
    nir_goto(b, end);
    nir_emit0(b, OP_END);
    act(glue, nir_index(b, array, index), false);
    Inst *step = nir_emit2(b, OP_BINARY, index, nir_copy(b, index), nir_usize(b, 1));
    step->kind = BINARY_ADD;
    step->flags = INST_UNCHECKED;
    nir_emit0(b, OP_END);
    nir_label(b, end);
    if (length > 1 && type_may_own_guard(b->worker, type_at(glue, array))) hold_since(glue, first, array);
}

// One past the last field of the variant that passes the test.
static uint32_t fields_end(Worker *worker, const Type *type, uint32_t variant,
                           bool (*test)(Worker *worker, const Type *type)) {
    uint32_t end = type_field_count(worker, type, variant);
    while (end && !test(worker, type_field(worker, type, variant, end - 1))) end--;
    return end;
}

static void each_part(Glue *glue, PlaceId whole, PartAction *act) {
    Builder *b = &glue->b;
    Worker *worker = b->worker;
    const Type *type = type_at(glue, whole);
    if (type->kind == TYPE_ARRAY) {
        each_element(glue, whole, act);
        return;
    }
    bool is_enum = type->kind == TYPE_ADT && type->decl->kind == DECL_ENUM;
    uint32_t after = is_enum ? nir_new_label(b) : 0;
    for (uint32_t variant = 0; variant < type_variant_count(worker, type); variant++) {
        uint32_t end = fields_end(worker, type, variant, glue->matters),
                 guard_end = fields_end(worker, type, variant, type_may_own_guard);
        if (end == 0) continue;
        if (is_enum) {
            PlaceId holds = nir_temporary(b, type_primitive(worker->program, TYPE_BOOL));
            nir_emit_on(b, OP_IS_VARIANT, holds, whole)->detail = variant;
            nir_if(b, nir_copy(b, holds), false);
        }
        for (uint32_t i = 0; i < end; i++) {
            if (!glue->matters(worker, type_field(worker, type, variant, i))) continue;
            uint32_t first = b->body->insts.len;
            act(glue, is_enum ? nir_payload(b, whole, variant, i) : nir_field(b, whole, i), i + 1 == end);
            if (i + 1 < guard_end) hold_since(glue, first, whole);
        }
        if (is_enum) {
            nir_goto(b, after);
            nir_emit0(b, OP_END);
        }
    }
    if (is_enum) nir_label(b, after);
}

static void run_drop_block(Glue *glue, PlaceId place) {
    const Type *type = type_at(glue, place);
    if (type->kind != TYPE_ADT || !type->decl->adt.drop) return;
    uint32_t first = glue->b.body->insts.len;
    call_on(glue, instance_of(glue->b.worker, (ItemRef){type->decl->adt.drop, type->args}), place);
    if (drop_block_is_guarded(glue->b.worker, type)) hold_since(glue, first, place);
}

static void drop_part(Glue *glue, PlaceId part, bool last) {
    Builder *b = &glue->b;
    const Type *type = type_at(glue, part);
    const Link *link = last ? map_get(&glue->chain, type) : NULL;
    if (!link) {
        nir_emit_on(b, OP_DROP, 0, part)->flags = glue->instance->kind == INSTANCE_DROP_UNPLACED ? INST_UNPLACED : 0;
    } else if (!type_owned(b->worker, type)) {
        run_drop_block(glue, part);
        each_part(glue, part, drop_part);
    } else {
        PlaceId next = nir_temporary(b, type);
        nir_emit1(b, OP_USE, next, nir_move(b, part));
        nir_emit_on(b, OP_FREE, 0, glue->current);
        nir_emit1(b, OP_USE, link->holder, nir_move(b, next));
        nir_goto(b, link->label);
    }
}

typedef struct {
    const Type *from, *to;
} TailEdge;
typedef VEC(TailEdge) TailEdges;

// Every step from a type to what is destroyed last in it, breadth first from `start`.
static TailEdges tail_edges(Worker *worker, const Type *start) {
    enum { EDGE_LIMIT = 4096, GROWTH_LIMIT = 32 };
    TailEdges edges = {0};
    Map seen = {0};
    VEC_PUSH(worker->scratch, &edges, (TailEdge){NULL, start});
    for (uint32_t i = 0; i < edges.len && i < EDGE_LIMIT; i++) {
        const Type *type = edges.at[i].to, *contents = type_owned(worker, type);
        bool has_fields = type->kind == TYPE_ADT || type->kind == TYPE_TUPLE;
        if (!has_fields || map_get(&seen, type) || type->depth > start->depth + GROWTH_LIMIT) continue;
        map_put(worker->scratch, &seen, type, type);
        if (contents) VEC_PUSH(worker->scratch, &edges, (TailEdge){type, contents});
        for (uint32_t variant = 0; !contents && variant < type_variant_count(worker, type); variant++) {
            uint32_t end = fields_end(worker, type, variant, type_needs_drop);
            if (end) VEC_PUSH(worker->scratch, &edges, (TailEdge){type, type_field(worker, type, variant, end - 1)});
        }
    }
    return edges;
}

// Finds the types through which destroying `owner` can end in destroying another of its kind.
static void find_chain(Glue *glue, const Type *owner) {
    Builder *b = &glue->b;
    Arena *scratch = b->worker->scratch;
    TailEdges edges = tail_edges(b->worker, owner);
    for (bool grew = true; grew;) {
        grew = false;
        for (uint32_t i = edges.len - 1; i > 0; i--) {
            TailEdge edge = edges.at[i];
            if (map_get(&glue->chain, edge.from) || (edge.to != owner && !map_get(&glue->chain, edge.to))) continue;
            Link *link = ARENA_NEW(scratch, Link);
            if (type_owned(b->worker, edge.from)) {
                *link = (Link){nir_temporary(b, edge.from), nir_new_label(b)};
                VEC_PUSH(scratch, &glue->links, edge.from);
            }
            map_put(scratch, &glue->chain, edge.from, link);
            grew = true;
        }
    }
}

static void drop_owner(Glue *glue, PlaceId owner) {
    Builder *b = &glue->b;
    find_chain(glue, type_at(glue, owner));
    const Link *first = map_get(&glue->chain, type_at(glue, owner));
    if (!first) {
        nir_emit_on(b, OP_DROP, 0, nir_owned(b, owner));
        nir_emit_on(b, OP_FREE, 0, owner);
        return;
    }
    nir_emit1(b, OP_USE, first->holder, nir_move(b, owner));
    nir_goto(b, first->label);
    for (uint32_t i = glue->links.len; i-- > 0;) {
        const Link *link = map_get(&glue->chain, glue->links.at[i]);
        nir_label(b, link->label);
        glue->current = link->holder;
        drop_part(glue, nir_owned(b, link->holder), true);
        nir_emit_on(b, OP_FREE, 0, link->holder);
        nir_emit0(b, OP_RETURN);
    }
}

static void place_part(Glue *glue, PlaceId part, bool last) {
    (void)last;
    nir_emit_on(&glue->b, OP_PLACED, 0, part);
}

static void trace_part(Glue *glue, PlaceId part, bool last) {
    (void)last;
    const Instance *target = trace_target(glue->b.worker, type_at(glue, part));
    if (target) call_on(glue, target, part);
}

static void call_callable(Glue *glue) {
    Builder *b = &glue->b;
    uint32_t count = glue->instance->params.len;
    Operand *args = ARENA_ARRAY(b->worker->scratch, Operand, count);
    for (uint32_t i = 0; i < count; i++) args[i] = nir_move(b, param(glue, i));
    nir_emit(b, OP_CALL_VALUE, b->body->locals.at[0].place, args, count);
}

const Body *instance_template(Worker *worker, const Instance *instance) {
    if (instance->kind == INSTANCE_FUNCTION) {
        const Decl *decl = instance->item.decl;
        return decl->kind == DECL_FUNCTION && !DECL_IS(decl, HAS_BODY) ? NULL
                                                                       : worker->program->requests.body(worker, decl);
    }
    if (instance->kind < INSTANCE_DROP) return NULL;
    Glue glue = {.b = nir_begin(worker, NULL, instance->result), .instance = instance, .matters = type_needs_drop};
    for (uint32_t i = 0; i < instance->params.len; i++)
        nir_local(&glue.b, LOCAL_PARAM, instance->params.at[i], NULL, SPAN_NONE);
    const Type *type = instance->type;
    PlaceId self = nir_deref(&glue.b, param(&glue, 0));
    bool is_owner = type_owned(worker, type) != NULL;
    if (instance->kind == INSTANCE_CALL) {
        call_callable(&glue);
    } else if (instance->kind == INSTANCE_TRACE) {
        if (is_owner) trace_part(&glue, nir_owned(&glue.b, self), false);
        glue.matters = type_may_trace;
        each_part(&glue, self, trace_part);
    } else if (instance->kind == INSTANCE_PLACED) {
        glue.matters = type_is_pinned;
        each_part(&glue, self, place_part);
        if (type->kind == TYPE_ADT && type->decl->adt.placed)
            call_on(&glue, instance_of(worker, (ItemRef){type->decl->adt.placed, type->args}), self);
    } else if (instance->kind == INSTANCE_DROP && is_owner) {
        drop_owner(&glue, self);
    } else {
        if (instance->kind != INSTANCE_DROP_UNPLACED) run_drop_block(&glue, self);
        each_part(&glue, self, drop_part);
    }
    nir_emit0(&glue.b, OP_RETURN);
    return glue.b.body;
}
