// Moves a box of the system heap to the stack when one local owns it from its creation to its destruction.
#include "instance/targets.h"
#include "opt/state.h"
#include "types/layout.h"
#include "types/properties.h"

enum { BOX_SIZE_LIMIT = 1024, FRAME_BUDGET = 4096, CALLEE_SEARCH_LIMIT = 48 };

// One `Box.create`, whose result and whose box both lead here.
typedef struct {
    PlaceId result, box, storage;
    const char *obstacle; // why it stays on the heap, or NULL
} Site;

typedef struct {
    Optimiser *o;
    Site **by_local;
} Placer;

static bool creates_box(const Optimiser *o, const Inst *inst) {
    const Instance *callee = callee_of(o->body, inst);
    if (!callee || callee->kind != INSTANCE_FUNCTION || !is_library_named(callee->item.decl, "create")) return false;
    if (!type_is_lang(callee->result, LANG_RESULT)) return false;
    const Type *box = callee->result->args.at[0];
    return is_library_type(box, "Box") && is_library_type(box->args.at[1], "SystemHeap");
}

static Site *site_of(const Placer *p, PlaceId place) {
    const Place *root = place_of(p->o, place_of(p->o, place)->root);
    return root->kind == PLACE_LOCAL && root->index < p->o->usage_len ? p->by_local[root->index] : NULL;
}

// Whether the instruction at `at` borrows a box for the next one to destroy or free.
static bool releases(const Optimiser *o, InstList insts, uint32_t at) {
    const Inst *inst = &insts.at[at];
    if (inst->op != OP_BORROW || at + 1 == insts.len || inst[1].op != OP_CALL) return false;
    const Type *box = operand_type(o->body, operand_of(o, inst, 0));
    const Instance *callee = callee_of(o->body, inst + 1);
    return (callee == drop_target(o->worker, box, false) || callee == free_target(o->worker, box)) &&
           is_place(operand_of(o, inst + 1, 0), inst->dest);
}

static void note_result_use(Placer *p, Site *site, const Inst *inst, PlaceId place) {
    const Place *at = place_of(p->o, place);
    if (inst->op == OP_IS_VARIANT || (at->kind == PLACE_PAYLOAD && at->variant == VARIANT_ERR)) return;
    const Usage *box = usage_of(p->o, inst->dest);
    if (inst->op == OP_USE && at->parent == site->result && !site->box && box && box->writes == 1 &&
        place_of(p->o, inst->dest)->index != 0) {
        site->box = inst->dest;
        p->by_local[place_of(p->o, inst->dest)->index] = site;
    } else {
        site->obstacle = "the result is passed on";
    }
}

static void note_uses(Placer *p, uint32_t at) {
    Optimiser *o = p->o;
    const Inst *inst = inst_at(o, at);
    if (inst->op == OP_NOP || inst->op == OP_DECLARE || inst->op == OP_RETIRE) return;
    for (uint32_t k = 0; k < inst->operand_count; k++) {
        Operand operand = operand_of(o, inst, k);
        Site *site = operand.kind == OPERAND_LITERAL ? NULL : site_of(p, operand.index);
        if (!site || site->obstacle) continue;
        if (place_of(o, operand.index)->root == site->result) {
            note_result_use(p, site, inst, operand.index);
        } else if (holder_of(o->body, operand.index)) {
            bool is_shared = inst->op == OP_BORROW && !type_is_mut(place_of(o, inst->dest)->type);
            if (!is_shared && !releases(o, (InstList){o->body->insts.at, o->body->insts.len}, at))
                site->obstacle = inst->op == OP_BORROW ? "the box is borrowed mutably" : "the box is moved";
        }
    }
}

// The library calls back only through its type arguments, so its instances for plain types need no search.
static bool can_call_back(const Instance *callee) {
    if (callee->kind != INSTANCE_FUNCTION || !decl_in_library(callee->item.decl)) return true;
    for (uint32_t i = 0; i < callee->params.len; i++) {
        const Type *type = callee->params.at[i];
        if (type->kind == TYPE_FN || (type->kind == TYPE_REF && type->args.at[0]->kind == TYPE_DYN)) return true;
    }
    for (uint32_t i = 0; i < callee->item.args.len; i++) {
        const Type *type = callee->item.args.at[i];
        if (type->kind > TYPE_C_CHAR && !(type->kind == TYPE_ADT && !type->args.len && decl_in_library(type->decl)))
            return true;
    }
    return false;
}

bool may_recurse(Optimiser *o) {
    VEC(const Body *) pending = {0};
    Map seen = {0};
    VEC_PUSH(o->arena, &pending, o->body);
    while (pending.len) {
        const Body *body = VEC_POP(&pending);
        for (uint32_t i = 0; body && i < body->insts.len; i++) {
            const Instance *callee = callee_of(body, &body->insts.at[i]);
            if (body->insts.at[i].op == OP_CALL_VALUE || callee == o->instance) return true;
            if (!callee || callee->kind == INSTANCE_INTRINSIC || callee->result->kind == TYPE_NEVER) continue;
            if (callee->kind == INSTANCE_EXTERN && decl_in_library(callee->item.decl)) continue;
            if (map_get(&seen, callee) || !can_call_back(callee)) continue;
            if (callee->kind == INSTANCE_VIRTUAL || callee->kind == INSTANCE_EXTERN || seen.used == CALLEE_SEARCH_LIMIT)
                return true;
            map_put(o->arena, &seen, callee, callee);
            VEC_PUSH(o->arena, &pending, instance_body(o->worker, callee));
        }
    }
    return false;
}

static const char *obstacle_of_type(Optimiser *o, const Type *contents, uint64_t *spent) {
    if (o->options->debug) return "this is a debug build";
    if (o->options->no_placement) return "--no-placement";
    if (type_is_pinned(o->worker, contents)) return "the value is pinned";
    const Layout *layout = layout_of(o->worker, contents);
    if (layout->size == 0) return "the value is empty, so nothing is allocated";
    if (layout->size > BOX_SIZE_LIMIT || *spent + layout->size > FRAME_BUDGET) return "the frame has no room for it";
    *spent += layout->size;
    return NULL;
}

static void create_on_stack(Optimiser *o, const Inst *call, const Site *site) {
    Builder *b = &o->b;
    const Type *type = place_of(o, site->box)->type;
    uint32_t count = type_field_count(o->worker, type, 0), pointer_field = type->decl->adt.owner_field;
    Operand *fields = ARENA_ARRAY(o->arena, Operand, count);
    for (uint32_t i = 0; i < count; i++) {
        PlaceId field = nir_temporary(b, type_field(o->worker, type, 0, i));
        if (i == pointer_field)
            nir_emit_on(b, OP_BORROW, field, site->storage);
        else
            nir_emit(b, OP_AGGREGATE, field, NULL, 0);
        fields[i] = nir_copy(b, field);
    }
    nir_emit1(b, OP_USE, site->storage, operand_of(o, call, 0));
    PlaceId box = nir_temporary(b, type);
    nir_emit(b, OP_AGGREGATE, box, fields, count);
    nir_emit1(b, OP_AGGREGATE, site->result, nir_move(b, box))->detail = VARIANT_OK;
}

static void rewrite(Placer *p, Site *sites, uint32_t count) {
    Optimiser *o = p->o;
    InstList old = nir_restart(&o->b);
    for (Site *site = sites; site < sites + count; site++) {
        if (site->obstacle) continue;
        site->storage = nir_temporary(&o->b, type_owned(o->worker, place_of(o, site->box)->type));
        nir_emit_on(&o->b, OP_DECLARE, 0, site->storage);
    }
    for (uint32_t at = 0; at < old.len; at++) {
        const Inst *inst = &old.at[at];
        const Site *site = inst->op == OP_CALL && inst->dest ? site_of(p, inst->dest)
                           : inst->op == OP_BORROW           ? site_of(p, operand_of(o, inst, 0).index)
                                                             : NULL;
        o->b.span = inst->span;
        o->b.point = inst->point;
        if (site && site->storage && inst->dest == site->result) {
            create_on_stack(o, inst, site);
        } else if (site && site->storage && inst->op == OP_BORROW && is_place(operand_of(o, inst, 0), site->box) &&
                   releases(o, old, at)) {
            if (callee_of(o->body, inst + 1) != free_target(o->worker, place_of(o, site->box)->type))
                emit_destruction(o, site->storage);
            at++;
        } else {
            nir_append(&o->b, *inst);
        }
    }
    o->changed = true;
    usage_count(o);
}

// Any other call of the library that can run out of memory.
static void remark_on_allocation(const Optimiser *o, const Inst *inst) {
    const Instance *callee = callee_of(o->body, inst);
    if (!callee || callee->kind != INSTANCE_FUNCTION || !decl_in_library(callee->item.decl)) return;
    const Type *error = type_is_lang(callee->result, LANG_RESULT) ? callee->result->args.at[1] : NULL;
    if (!error || !is_library_type(error, "AllocError")) return;
    bool has_buffer = false;
    for (uint32_t i = 0; i < callee->item.args.len; i++)
        has_buffer |= is_library_type(callee->item.args.at[i], "StackFirstHeap");
    remark(o, TOPIC_ALLOCATIONS, inst, "allocation kept",
           has_buffer ? "it is made only once the buffer on the stack is full"
                      : "only what a `create` of the system heap makes can be moved");
}

void place_boxes(Optimiser *o) {
    VEC(uint32_t) calls = {0};
    for (uint32_t at = 0; at < o->body->insts.len; at++) {
        if (creates_box(o, inst_at(o, at)))
            VEC_PUSH(o->arena, &calls, at);
        else if (o->options->remarks)
            remark_on_allocation(o, inst_at(o, at));
    }
    if (!calls.len) return;
    Placer p = {o, ARENA_ARRAY(o->arena, Site *, o->usage_len)};
    Site *sites = ARENA_ARRAY(o->arena, Site, calls.len);
    for (uint32_t i = 0; i < calls.len; i++) {
        PlaceId result = sites[i].result = inst_at(o, calls.at[i])->dest;
        if (is_constant_local(o, result)) p.by_local[place_of(o, result)->index] = &sites[i];
    }
    for (uint32_t at = 0; at < o->body->insts.len; at++) note_uses(&p, at);

    uint64_t spent = 0;
    for (uint32_t i = 0; i < calls.len; i++) {
        if (!sites[i].obstacle && !sites[i].box) sites[i].obstacle = "the result is passed on";
        const Type *contents = callee_of(o->body, inst_at(o, calls.at[i]))->params.at[0];
        if (!sites[i].obstacle) sites[i].obstacle = obstacle_of_type(o, contents, &spent);
    }
    bool recurses = spent && may_recurse(o);
    for (uint32_t i = 0; i < calls.len; i++) {
        if (recurses && !sites[i].obstacle) sites[i].obstacle = "the function may be recursive";
        remark(o, TOPIC_ALLOCATIONS, inst_at(o, calls.at[i]),
               sites[i].obstacle ? "allocation kept" : "allocation moved to the stack",
               sites[i].obstacle ? sites[i].obstacle : "one local owns the box until it is destroyed");
    }
    if (spent && !recurses) rewrite(&p, sites, calls.len);
}
