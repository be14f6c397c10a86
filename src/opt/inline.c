// The inliner. The C compiler inlines well, so this takes only what later passes need to see through: the library's
// accessors, small leaves in loops, closures in the generic code that calls them, and `@inPlace` calls of huge values.
// It also flattens the library's thin layers, since every function costs the C compiler time.
#include "nir/tidy.h"
#include "opt/state.h"
#include "types/layout.h"

enum {
    ACCESSOR_SIZE = 8,
    LOOP_LEAF_SIZE = 32,
    LAYER_SIZE = 32,
    WRAPPER_SIZE = 16,
    CLOSURE_SIZE = 64,
    ADAPTER_SIZE = 128
};
enum { DEPTH_LIMIT = 3, IN_PLACE_DEPTH_LIMIT = 16, ADAPTER_TYPE_LIMIT = 64 };

// A body that is ready to be copied in, with its own calls inlined. That of a library function depends on nothing
// but its instance, and is shared by all threads.
typedef struct Callee {
    const Instance *instance;
    const Body *body; // NULL if it is not to be inlined
    const Usage *usage;
    bool is_leaf;     // it has no loop, and calls nothing that returns but intrinsics
    bool only_reads;  // it writes nothing but its own locals
    bool is_straight; // it has no branch
    bool has_loop;
    bool is_ready;
    bool meets_cycle; // what was inlined into it may then depend on where the search began
} Callee;

typedef struct {
    Optimiser *o;
    Map *callees; // two, indexed by `is_shared`, of Callee by Instance; the same at all depths
    uint32_t depth;
    bool in_loop;
    bool is_shared; // the result will be, so only the library may go into it
    bool meets_cycle;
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
    const Body *body = callee->body;
    callee->is_leaf = callee->only_reads = callee->is_straight = true;
    for (uint32_t i = 0; i < body->insts.len; i++) {
        const Inst *inst = &body->insts.at[i];
        bool is_opaque = is_opaque_call(body, inst);
        if ((is_opaque && !intrinsic_of(body, inst)) || inst->op == OP_LOOP) callee->is_leaf = false;
        if (is_opaque || (inst->dest && !holder_of(body, inst->dest))) callee->only_reads = false;
        if (inst->op == OP_IF) callee->is_straight = false;
        if (inst->op == OP_LOOP) callee->has_loop = true;
    }
}

static bool is_library_function(const Decl *decl) { return decl_in_library(decl) && decl->kind == DECL_FUNCTION; }

static bool names_closure(TypeList types, uint32_t *budget) {
    for (uint32_t i = 0; i < types.len && *budget; i++) {
        --*budget;
        if (types.at[i]->kind == TYPE_CLOSURE || names_closure(types.at[i]->args, budget)) return true;
    }
    return false;
}

// A function of the library that is given a closure and called in a loop, such as the `next` of a `map`. It may be a
// leaf once the closure is inlined, which rules out sharing it.
static bool is_adapter(const Inliner *inliner, const Instance *instance) {
    uint32_t budget = ADAPTER_TYPE_LIMIT;
    return inliner->in_loop && !inliner->is_shared && !inliner->o->options->debug &&
           is_library_function(instance->item.decl) && names_closure(instance->item.args, &budget);
}

static const Callee *callee_prepare(Inliner *inliner, const Instance *instance, bool is_shared) {
    Optimiser *o = inliner->o;
    Callee *callee = map_get(&inliner->callees[is_shared], instance);
    if (callee) return callee; // it has no body yet if it calls itself
    callee = ARENA_NEW(o->arena, Callee);
    callee->instance = instance;
    map_put(o->arena, &inliner->callees[is_shared], instance, callee);
    Body *body = instance_body(o->worker, instance);
    callee->is_ready = !body;
    if (!body) return callee;
    Optimiser inner = optimiser_begin(o->worker, instance, body);
    uint32_t depth = is_shared ? 0 : inliner->depth + !is_adapter(inliner, instance);
    Inliner nested = {&inner, inliner->callees, depth, is_shared || inliner->in_loop, is_shared, false};
    fold_branches(&inner);
    inline_into(&nested);
    callee->is_ready = true;
    callee->meets_cycle = nested.meets_cycle;
    if (inner.changed) {
        nir_tidy(o->worker, body);
        usage_count(&inner);
    }
    callee->body = body;
    callee->usage = inner.usage;
    summarise(callee);
    return callee;
}

// A function of the library that is inlined into the library's others, and into glue. In a release build one with a
// branch is left to the C compiler, which would otherwise find its caller too large to inline.
static bool is_layer(const Options *options, const Callee *callee) {
    const Body *body = callee->body;
    if (!body || callee->has_loop) return false;
    if (callee->is_straight && body->insts.len <= WRAPPER_SIZE) return true;
    return options->debug && DECL_IS(body->decl, INLINE) && body->insts.len <= LAYER_SIZE;
}

static const Callee *library_callee(Inliner *inliner, const Instance *instance) {
    const Callee *known = atomic_load_explicit(&instance->callee, memory_order_acquire);
    if (known) return known;
    Arena *keep = inliner->o->worker->keep;
    Callee *callee = arena_copy(keep, callee_prepare(inliner, instance, true), sizeof *callee);
    callee->meets_cycle |= !callee->is_ready;
    const Body *body = callee->body;
    bool has_use = body && !callee->meets_cycle &&
                   (is_layer(inliner->o->options, callee) || (callee->is_leaf && body->insts.len <= LOOP_LEAF_SIZE));
    callee->body = has_use ? body_copy(keep, body) : NULL;
    callee->usage = callee->body ? arena_copy(keep, callee->usage, body->locals.len * sizeof(Usage)) : NULL;
    atomic_store_explicit(&((Instance *)instance)->callee, callee, memory_order_release);
    return callee;
}

static bool takes_huge_in_place(Optimiser *o, const Instance *instance) {
    const Decl *decl = instance->item.decl;
    for (uint32_t i = 0; decl->kind == DECL_FUNCTION && i < decl->function.params.len; i++)
        if (decl->function.params.at[i].in_place && is_huge(o, instance->params.at[i])) return true;
    return false;
}

// An export or callback may ask who called it.
static bool is_kept_apart(const Options *options, const Decl *decl) {
    uint64_t flags = DECL_FLAG(NOINLINE) | DECL_FLAG(COLD) | DECL_FLAG(EXPORT) | DECL_FLAG(CALLBACK);
    return options->no_inline || decl->flags & flags || decl->c.section;
}

static uint32_t size_limit(const Inliner *inliner, const Decl *decl) {
    const Options *options = inliner->o->options;
    if (DECL_IS(decl, DROP_BLOCK)) return 0;
    bool is_library = is_library_function(decl);
    if (options->debug) return is_library ? ACCESSOR_SIZE : 0;
    if (!is_library && (inliner->is_shared || inliner->depth >= DEPTH_LIMIT)) return 0;
    if (decl->kind == DECL_CLOSURE) return CLOSURE_SIZE;
    return inliner->in_loop ? LOOP_LEAF_SIZE : is_library ? ACCESSOR_SIZE : 0;
}

static bool is_worth_inlining(const Callee *callee, uint32_t limit) {
    if (!callee->body || callee->body->insts.len > limit) return false;
    const Decl *decl = callee->body->decl;
    return decl->kind == DECL_CLOSURE || (callee->is_leaf && (callee->is_straight || limit > ACCESSOR_SIZE));
}

// The callee, if the call is to be inlined.
static const Callee *choose(Inliner *inliner, const Inst *call) {
    Optimiser *o = inliner->o;
    const Instance *instance = callee_of(o->body, call);
    if (instance->kind != INSTANCE_FUNCTION || instance == o->instance) return NULL;
    const Decl *decl = instance->item.decl;
    if (takes_huge_in_place(o, instance)) {
        if (inliner->is_shared || inliner->depth >= IN_PLACE_DEPTH_LIMIT) return NULL;
        const Callee *callee = callee_prepare(inliner, instance, false);
        return callee->body ? callee : NULL;
    }
    if (is_kept_apart(o->options, decl)) return NULL;
    uint32_t limit = size_limit(inliner, decl);
    bool flattens = is_library_function(decl) && (!o->body->decl || decl_in_library(o->body->decl));
    const Body *template = limit || flattens ? o->worker->program->requests.body(o->worker, decl) : NULL;
    if (!template || (template->insts.len > limit && (!flattens || template->insts.len > LAYER_SIZE))) return NULL;
    bool adapts = template->insts.len <= limit && is_adapter(inliner, instance);
    const Callee *callee = is_library_function(decl) && !adapts ? library_callee(inliner, instance)
                                                                : callee_prepare(inliner, instance, false);
    inliner->meets_cycle |= callee->meets_cycle;
    if (flattens && !adapts && is_layer(o->options, callee)) return callee;
    return is_worth_inlining(callee, adapts ? ADAPTER_SIZE : limit) ? callee : NULL;
}

static PlaceId map_place(Expansion *e, PlaceId place) {
    if (!place || e->places[place]) return e->places[place];
    Builder *b = &e->o->b;
    const Body *from = e->callee->body;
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
    const Body *from = e->callee->body;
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
    const Usage *given = usage_of(e->o, argument.index), *inside = &e->callee->usage[param];
    if (!given || place_of(e->o, argument.index)->type != local_type(e->callee->body, param)) return false;
    // Only an exit's cleanup can borrow a temporary that is moved into a call.
    const Local *local = &e->o->body->locals.at[place_of(e->o, argument.index)->index];
    bool is_spent = local->kind == LOCAL_TEMPORARY &&
                    (argument.kind == OPERAND_MOVE || is_huge(e->o, local_type(e->callee->body, param)));
    return is_spent || (!given->borrowed && inside->writes == 1 && !inside->borrowed) ||
           (argument.kind == OPERAND_MOVE && e->callee->body->locals.at[param].flags & LOCAL_IN_PLACE);
}

static void pass_arguments(Expansion *e) {
    Optimiser *o = e->o;
    const Body *from = e->callee->body;
    uint32_t end = o->body->insts.len;
    for (LocalId param = 1; param <= from->param_count; param++) {
        Operand argument = operand_of(o, &e->call, param - 1);
        PlaceId place = from->locals.at[param].place;
        bool is_constant = e->callee->usage[param].writes == 1 && !e->callee->usage[param].borrowed;
        bool is_literal = argument.kind == OPERAND_LITERAL;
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
    const Body *from = e->callee->body;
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
    bool reports_call = DECL_IS(from->decl, TRACK_CALLER) && !(inst.flags & INST_OWN_POINT);
    if (reports_call) inst.point = e->call.point;
    inst.flags |= reports_call ? e->call.flags & INST_OWN_POINT : INST_OWN_POINT;
    if (!(inst.flags & (INST_LIBRARY | INST_USERS)))
        inst.flags |= decl_in_library(from->decl) ? INST_LIBRARY : INST_USERS;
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
    const Body *from = callee->body;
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
    bool jumps = false, builds_in_place = takes_huge_in_place(o, callee->instance);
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
    if (last && last->op == OP_USE && last->dest == call->dest && counts_elements(o, callee->instance))
        last->flags |= INST_COUNTS;
}

// What a call's argument refers to, looking through a borrow among the two instructions before the call.
static PlaceId referent_of(Optimiser *o, uint32_t call, uint32_t argument) {
    PlaceId reference = operand_of(o, inst_at(o, call), argument).index;
    for (uint32_t at = call; at-- > 0 && at + 2 >= call && inst_at(o, at)->op == OP_BORROW;)
        if (inst_at(o, at)->dest == reference) return operand_of(o, inst_at(o, at), 0).index;
    return nir_deref(&o->b, reference);
}

// Generic code writes `a < b` as `a.compare(b) < 0`; for integers it becomes the operator again.
static void compare_directly(Optimiser *o) {
    bool found = false;
    for (uint32_t at = 0; at + 1 < o->body->insts.len; at++) {
        Inst *call = inst_at(o, at), *test = call + 1;
        if (call->op != OP_CALL || test->op != OP_BINARY || test->kind < BINARY_EQUAL) continue;
        const Instance *callee = callee_of(o->body, call);
        const Decl *method = callee->kind == INSTANCE_FUNCTION && callee->item.decl->kind == DECL_FUNCTION
                                 ? callee->item.decl->function.implements
                                 : NULL;
        if (!method || method->parent->lang != LANG_COMPARE || !type_is_integer(callee->params.at[0]->args.at[0]))
            continue;
        Operand zero = operand_of(o, test, 1);
        if (!is_place(operand_of(o, test, 0), call->dest) || !usage_of(o, call->dest) ||
            usage_of(o, call->dest)->reads != 1)
            continue;
        if (zero.kind != OPERAND_LITERAL || o->body->literals.at[zero.index].bits) continue;
        for (uint32_t k = 0; k < 2; k++)
            o->body->operands.at[test->first_operand + k] = nir_copy(&o->b, referent_of(o, at, k));
        *call = (Inst){.op = OP_NOP};
        found = o->changed = true;
    }
    if (!found) return;
    usage_count(o);
    remove_dead_code(o);
}

// Appends an instruction of the caller. The length of a view that has just been made is what it was made from.
static void append_own(Optimiser *o, const Inst *inst) {
    const Inst *made = inst->op == OP_LENGTH && o->body->insts.len ? &VEC_LAST(&o->body->insts) : NULL;
    if (made && intrinsic_of(o->body, made) == INTRINSIC_VIEW_FROM_RAW &&
        place_of(o, operand_of(o, inst, 0).index)->parent == made->dest && is_constant_local(o, made->dest)) {
        o->b.span = inst->span;
        nir_emit1(&o->b, OP_USE, inst->dest, operand_of(o, made, 1));
    } else {
        nir_append(&o->b, *inst);
    }
}

static void inline_into(Inliner *inliner) {
    Optimiser *o = inliner->o;
    if (!o->options->no_inline && !o->options->debug) compare_directly(o);
    InstList old = {o->body->insts.at, o->body->insts.len};
    bool restarted = false;
    uint32_t depth = 0, outermost_loop = 0;
    bool around = inliner->in_loop;
    for (uint32_t i = 0; i < old.len; i++) {
        const Inst *inst = &old.at[i];
        if (inst->op == OP_BLOCK || inst->op == OP_IF || inst->op == OP_LOOP) depth++;
        if (inst->op == OP_LOOP && !outermost_loop) outermost_loop = depth;
        if (inst->op == OP_END && depth-- == outermost_loop) outermost_loop = 0;
        inliner->in_loop = around || outermost_loop;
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
            append_own(o, inst);
    }
    if (!restarted) return;
    usage_count(o);
    remove_dead_code(o);
    fold_branches(o);
}

void inline_calls(Optimiser *o) {
    Map callees[2] = {0};
    inline_into(&(Inliner){.o = o, .callees = callees});
}
