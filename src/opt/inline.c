// The inliner. The C compiler inlines well, so this takes only what later passes need to see through: the library's
// accessors, small leaves in loops, closures in the generic code that calls them, and `@inPlace` calls of huge values.
#include "opt/state.h"
#include "types/layout.h"

enum { ACCESSOR_SIZE = 8, LOOP_LEAF_SIZE = 32, CLOSURE_SIZE = 64, DEPTH_LIMIT = 4, IN_PLACE_DEPTH_LIMIT = 16 };

// A body that is ready to be copied in, with its own calls inlined.
typedef struct {
    Optimiser o;
    bool is_leaf;     // it calls nothing that returns, but intrinsics
    bool only_reads;  // it writes nothing but its own locals
    bool has_checks;  // or calls: something that depends on whose position is reported
    bool is_straight; // it has no branch
} Callee;

typedef struct {
    Optimiser *o;
    Map *callees; // by Instance; shared by all depths
    uint32_t depth, loop_depth;
} Inliner;

// One call being replaced.
typedef struct {
    Optimiser *o;
    const Callee *callee;
    Inst call;
    PlaceId *places;    // by the callee's place; 0 until needed
    Operand *literals;  // by parameter: the literal that stands for it, if `kind` says so
    PlaceId *referents; // by parameter: what it is known to refer to
    uint32_t first_label;
} Expansion;

static void inline_into(Inliner *inliner);

static void summarise(Callee *callee) {
    const Body *body = callee->o.body;
    callee->is_leaf = callee->only_reads = callee->is_straight = true;
    for (uint32_t i = 0; i < body->insts.len; i++) {
        const Inst *inst = &body->insts.at[i];
        bool is_opaque = is_opaque_call(body, inst), is_call = inst->op == OP_CALL || inst->op == OP_CALL_VALUE;
        if ((is_opaque && !intrinsic_of(body, inst)) || inst->op == OP_LOOP) callee->is_leaf = false;
        if (is_opaque || (inst->dest && !holder_of(body, inst->dest))) callee->only_reads = false;
        if (may_panic(body, inst) || (is_call && !is_pure_call(body, inst))) callee->has_checks = true;
        if (inst->op == OP_IF) callee->is_straight = false;
    }
}

static const Callee *callee_prepare(Inliner *inliner, const Instance *instance) {
    Optimiser *o = inliner->o;
    Callee *callee = map_get(inliner->callees, instance);
    if (callee) return callee->o.usage ? callee : NULL; // or it is being prepared further out
    callee = ARENA_NEW(o->arena, Callee);
    map_put(o->arena, inliner->callees, instance, callee);
    Body *body = instance_body(o->worker, instance);
    if (!body) return NULL;
    Optimiser inner = {.b = {.worker = o->worker, .body = body}, .worker = o->worker, .arena = o->arena, .body = body};
    inner.instance = instance;
    inner.options = o->options;
    usage_count(&inner);
    inline_into(&(Inliner){&inner, inliner->callees, inliner->depth + 1, inliner->loop_depth});
    callee->o = inner;
    summarise(callee);
    return callee;
}

static bool takes_huge_in_place(Optimiser *o, const Instance *instance) {
    const Decl *decl = instance->item.decl;
    for (uint32_t i = 0; decl->kind == DECL_FUNCTION && i < decl->function.params.len; i++)
        if (decl->function.params.at[i].in_place && is_huge(o, instance->params.at[i])) return true;
    return false;
}

static uint32_t size_limit(const Inliner *inliner, const Decl *decl) {
    const Optimiser *o = inliner->o;
    if (o->options->no_inline || inliner->depth >= DEPTH_LIMIT) return 0;
    if (decl->flags & (DECL_FLAG(NOINLINE) | DECL_FLAG(COLD) | DECL_FLAG(DROP_BLOCK)) || decl->c.section) return 0;
    if (DECL_IS(decl, EXPORT) || DECL_IS(decl, CALLBACK)) return 0; // they may ask who called them
    if (!o->options->debug && decl->kind == DECL_CLOSURE) return CLOSURE_SIZE;
    if (!o->options->debug && inliner->loop_depth) return LOOP_LEAF_SIZE;
    return decl_in_library(decl) ? ACCESSOR_SIZE : 0;
}

// The callee, if the call is to be inlined.
static const Callee *choose(Inliner *inliner, const Inst *call) {
    Optimiser *o = inliner->o;
    const Instance *instance = callee_of(o->body, call);
    if (instance->kind != INSTANCE_FUNCTION || instance == o->instance) return NULL;
    const Decl *decl = instance->item.decl;
    if (inliner->depth < IN_PLACE_DEPTH_LIMIT && takes_huge_in_place(o, instance)) {
        o->has_huge_argument = true;
        return callee_prepare(inliner, instance);
    }
    uint32_t limit = size_limit(inliner, decl);
    const Body *template = limit ? o->worker->program->requests.body(o->worker, decl) : NULL;
    if (!template || template->insts.len > limit) return NULL;
    const Callee *callee = callee_prepare(inliner, instance);
    if (!callee || callee->o.body->insts.len > limit) return NULL;
    bool tracks = o->body->decl && DECL_IS(o->body->decl, TRACK_CALLER);
    if (tracks && callee->has_checks && !DECL_IS(decl, TRACK_CALLER)) return NULL;
    if (decl->kind == DECL_CLOSURE) return callee;
    return callee->is_leaf && (callee->is_straight || limit > ACCESSOR_SIZE) ? callee : NULL;
}

static PlaceId map_place(Expansion *e, PlaceId place) {
    if (!place || e->places[place]) return e->places[place];
    Builder *b = &e->o->b;
    const Body *from = e->callee->o.body;
    Place step = from->places.at[place];
    const Place *parent = &from->places.at[step.parent];
    PlaceId mapped;
    if (step.kind == PLACE_LOCAL) {
        const Local *local = &from->locals.at[step.index];
        mapped =
            nir_local(b, local->kind == LOCAL_DROP_FLAG ? LOCAL_DROP_FLAG : LOCAL_TEMPORARY, step.type, NULL, b->span);
    } else if (!step.parent) {
        mapped = nir_global(b, step.kind, from->items.at[step.index].ref, step.type);
    } else if (step.kind == PLACE_DEREF && parent->kind == PLACE_LOCAL && parent->index <= from->param_count &&
               e->referents[parent->index]) {
        mapped = e->referents[parent->index];
    } else {
        PlaceId index = step.kind == PLACE_INDEX ? map_place(e, from->locals.at[step.index].place) : 0;
        mapped = repeat_step(e->o, step, map_place(e, step.parent), index);
    }
    return e->places[place] = mapped;
}

static Operand map_operand(Expansion *e, Operand operand) {
    const Body *from = e->callee->o.body;
    if (operand.kind == OPERAND_LITERAL) return nir_literal(&e->o->b, from->literals.at[operand.index]);
    const Place *place = &from->places.at[operand.index];
    bool is_param = place->kind == PLACE_LOCAL && place->index <= from->param_count;
    if (is_param && operand.kind != OPERAND_PLACE && e->literals[place->index].kind == OPERAND_LITERAL)
        return e->literals[place->index];
    return (Operand){operand.kind, map_place(e, operand.index), e->call.span};
}

// Whether nothing that the callee does can move the place.
static bool stays_put(const Expansion *e, PlaceId place) {
    if (e->callee->only_reads) return true;
    for (const Place *at = place_of(e->o, place); at->parent; at = place_of(e->o, at->parent)) {
        if (at->kind == PLACE_FIELD || at->kind == PLACE_PAYLOAD) continue;
        if (is_in_memory(e->o, at->kind == PLACE_INDEX ? e->o->body->locals.at[at->index].place : at->parent))
            return false;
    }
    return true;
}

// The place that a reference was made to by the borrows just before the call.
static PlaceId fresh_referent(const Expansion *e, PlaceId reference, uint32_t end) {
    const Optimiser *o = e->o;
    for (uint32_t i = end; i-- > 0 && inst_at(o, i)->op == OP_BORROW && is_constant_local(o, inst_at(o, i)->dest);) {
        if (inst_at(o, i)->dest != reference) continue;
        PlaceId place = operand_of(o, inst_at(o, i), 0).index;
        return place_of(o, place)->type == place_of(o, reference)->type->args.at[0] && stays_put(e, place) ? place : 0;
    }
    return 0;
}

static bool can_stand_for(const Expansion *e, Operand argument, LocalId param) {
    const Usage *given = usage_of(e->o, argument.index), *inside = &e->callee->o.usage[param];
    if (!given || place_of(e->o, argument.index)->type != local_type(e->callee->o.body, param)) return false;
    // Only an exit's cleanup can borrow a temporary that is moved into a call.
    const Local *local = &e->o->body->locals.at[place_of(e->o, argument.index)->index];
    bool is_spent = local->kind == LOCAL_TEMPORARY &&
                    (argument.kind == OPERAND_MOVE || is_huge(e->o, local_type(e->callee->o.body, param)));
    return is_spent || (!given->borrowed && inside->writes == 1 && !inside->borrowed) ||
           (argument.kind == OPERAND_MOVE && e->callee->o.body->locals.at[param].flags & LOCAL_IN_PLACE);
}

static void pass_arguments(Expansion *e) {
    Optimiser *o = e->o;
    const Body *from = e->callee->o.body;
    uint32_t end = o->body->insts.len;
    for (LocalId param = 1; param <= from->param_count; param++) {
        Operand argument = operand_of(o, &e->call, param - 1);
        PlaceId place = from->locals.at[param].place;
        bool is_constant = is_constant_local(&e->callee->o, place), is_literal = argument.kind == OPERAND_LITERAL;
        if (is_constant && is_literal) e->literals[param] = argument;
        if (is_constant && !is_literal && operand_type(o->body, argument) == local_type(from, param))
            e->referents[param] = fresh_referent(e, argument.index, end);
        if (!is_literal && can_stand_for(e, argument, param))
            e->places[place] = argument.index;
        else
            nir_emit1(&o->b, OP_USE, map_place(e, place), argument);
    }
}

static void copy_inst(Expansion *e, Inst inst) {
    Optimiser *o = e->o;
    const Body *from = e->callee->o.body;
    if (inst.op == OP_RETIRE || inst.op == OP_DECLARE) {
        if (from->places.at[inst_operands(from, &inst)->index].index <= from->param_count) return;
    } else if (inst.op == OP_LABEL || inst.op == OP_GOTO) {
        inst.detail += e->first_label;
    } else if (inst.op == OP_RETURN) {
        inst.op = OP_GOTO;
        inst.detail = e->first_label + from->label_count;
    } else if (inst.op == OP_CALL || (inst.op == OP_CAST && inst.kind == CAST_ERASE)) {
        inst.detail = nir_item(&o->b, from->items.at[inst.detail].ref, from->items.at[inst.detail].instance);
    }
    uint32_t first = o->body->operands.len;
    for (uint32_t k = 0; k < inst.operand_count; k++)
        VEC_PUSH(o->arena, &o->body->operands, map_operand(e, inst_operands(from, &inst)[k]));
    inst.first_operand = first;
    inst.dest = map_place(e, inst.dest);
    inst.span = e->call.span;
    if (DECL_IS(from->decl, TRACK_CALLER)) inst.point = e->call.point;
    if (decl_in_library(from->decl)) inst.flags |= INST_LIBRARY;
    nir_append(&o->b, inst);
}

// The library's `length` of a collection whose elements take up memory.
static bool counts_elements(Optimiser *o, const Instance *instance) {
    const Decl *decl = instance->item.decl;
    if (!decl_in_library(decl) || !DECL_IS(decl, PROPERTY) || !symbol_is(decl->name, "length")) return false;
    const Type *element = instance->item.args.len ? instance->item.args.at[0] : NULL;
    return !element ||
           (element->kind != TYPE_VALUE && !type_is_unsized(element) && layout_of(o->worker, element)->size);
}

static void expand(Optimiser *o, const Inst *call, const Callee *callee) {
    const Body *from = callee->o.body;
    Expansion e = {.o = o, .callee = callee, .call = *call, .first_label = o->body->label_count};
    e.places = ARENA_ARRAY(o->arena, PlaceId, from->places.len);
    e.literals = ARENA_ARRAY(o->arena, Operand, from->param_count + 1);
    e.referents = ARENA_ARRAY(o->arena, PlaceId, from->param_count + 1);
    o->body->label_count += from->label_count + 1;
    o->b.span = call->span;
    o->b.point = call->point;
    pass_arguments(&e);
    if (call->dest && place_of(o, call->dest)->type == local_type(from, 0))
        e.places[from->locals.at[0].place] = call->dest;
    bool jumps = false, builds_in_place = takes_huge_in_place(o, callee->o.instance);
    if (builds_in_place)
        nir_emit0(&o->b, OP_BLOCK)->flags = INST_IN_PLACE | (decl_in_library(from->decl) ? INST_LIBRARY : 0);
    for (uint32_t i = 0; i < from->insts.len; i++) {
        const Inst *inst = &from->insts.at[i];
        if (inst->op == OP_NOP || (inst->op == OP_RETURN && i + 1 == from->insts.len)) continue;
        jumps |= inst->op == OP_RETURN;
        copy_inst(&e, *inst);
    }
    if (builds_in_place) nir_emit0(&o->b, OP_END);
    if (jumps) nir_label(&o->b, e.first_label + from->label_count);
    if (!call->dest) return;
    PlaceId result = map_place(&e, from->locals.at[0].place);
    if (result != call->dest) nir_emit1(&o->b, OP_USE, call->dest, nir_move(&o->b, result));
    Inst *last = o->body->insts.len ? &VEC_LAST(&o->body->insts) : NULL;
    if (last && last->op == OP_USE && last->dest == call->dest && counts_elements(o, callee->o.instance))
        last->flags |= INST_COUNTS;
}

static void inline_into(Inliner *inliner) {
    Optimiser *o = inliner->o;
    InstList old = {o->body->insts.at, o->body->insts.len};
    bool restarted = false;
    uint32_t depth = 0, outermost_loop = 0, around = inliner->loop_depth;
    for (uint32_t i = 0; i < old.len; i++) {
        const Inst *inst = &old.at[i];
        if (inst->op == OP_BLOCK || inst->op == OP_IF || inst->op == OP_LOOP) depth++;
        if (inst->op == OP_LOOP && !outermost_loop) outermost_loop = depth;
        if (inst->op == OP_END && depth-- == outermost_loop) outermost_loop = 0;
        inliner->loop_depth = around || outermost_loop;
        const Callee *callee = inst->op == OP_CALL ? choose(inliner, inst) : NULL;
        if (callee && !restarted) {
            nir_restart(&o->b);
            memcpy(o->body->insts.at, old.at, i * sizeof(Inst));
            o->body->insts.len = i;
            restarted = o->changed = true;
        }
        if (callee)
            expand(o, inst, callee);
        else if (restarted)
            nir_append(&o->b, *inst);
    }
    if (restarted) remove_dead_code(o);
}

void inline_calls(Optimiser *o) {
    Map callees = {0};
    inline_into(&(Inliner){.o = o, .callees = &callees});
}
