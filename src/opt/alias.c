// Which instructions can change a place.
//
// A call that is not understood, and a write through a raw pointer, may change all memory. A write through a reference
// is judged by what it writes: safe code cannot make an element, or one struct's field, the field of another.
#include "opt/state.h"

bool is_pure_call(const Body *body, const Inst *inst) {
    Intrinsic which = intrinsic_of(body, inst);
    if (which == INTRINSIC_TRUNCATE) return !type_is_float(operand_type(body, inst_operands(body, inst)[0]));
    return (which >= INTRINSIC_ROUND && which <= INTRINSIC_IS_NULL) || which == INTRINSIC_POINTER_ADD ||
           which == INTRINSIC_POINTER_SUB || which == INTRINSIC_UNLIKELY;
}

bool is_opaque_call(const Body *body, const Inst *inst) {
    if (inst->op != OP_CALL) return inst->op == OP_CALL_VALUE;
    if (callee_of(body, inst)->result->kind == TYPE_NEVER || is_pure_call(body, inst)) return false;
    Intrinsic which = intrinsic_of(body, inst);
    return which != INTRINSIC_TRUNCATE && which != INTRINSIC_READ && which != INTRINSIC_READ_UNALIGNED &&
           which != INTRINSIC_COMPARE_BYTES && which != INTRINSIC_DISCRIMINANT;
}

static bool is_raw_step(const Optimiser *o, const Place *step) {
    return step->kind == PLACE_DEREF && place_of(o, step->parent)->type->kind == TYPE_POINTER;
}

bool is_trackable(Optimiser *o, PlaceId place) {
    const Place *at = place_of(o, place);
    for (; at->parent; at = place_of(o, at->parent)) {
        const Type *whole = place_of(o, at->parent)->type;
        if (is_raw_step(o, at) || type_is_lang(whole, LANG_UNSAFE_CELL)) return false;
        if (whole->kind == TYPE_ADT && DECL_IS(whole->decl, EXTERN)) return false;
    }
    return at->kind != PLACE_STATIC;
}

bool is_in_memory(const Optimiser *o, PlaceId place) {
    const Usage *holder = usage_of(o, holder_of(o->body, place));
    return !holder || holder->borrowed;
}

// The steps of a place that follow its last pointer.
typedef struct {
    const Place *base; // the DEREF or OWNED, else the root
    uint32_t depth;
    bool has_index;
} Tail;

static Tail tail_of(const Optimiser *o, PlaceId place) {
    Tail tail = {.base = place_of(o, place)};
    for (; tail.base->parent && tail.base->kind != PLACE_DEREF && tail.base->kind != PLACE_OWNED; tail.depth++) {
        tail.has_index |= tail.base->kind == PLACE_INDEX;
        tail.base = place_of(o, tail.base->parent);
    }
    return tail;
}

// For two places in one object: whether they part at different fields.
static bool are_apart(const Optimiser *o, const Place *a, uint32_t a_depth, const Place *b, uint32_t b_depth) {
    for (; a_depth > b_depth; a_depth--) a = place_of(o, a->parent);
    for (; b_depth > a_depth; b_depth--) b = place_of(o, b->parent);
    bool apart = false;
    for (; a_depth; a_depth--, a = place_of(o, a->parent), b = place_of(o, b->parent)) {
        if (a->variant != b->variant)
            apart = false; // payloads share their bytes
        else if (a->kind != PLACE_INDEX && a->index != b->index)
            apart = true;
    }
    return apart;
}

static bool type_holds(Optimiser *o, const Type *whole, const Type *part, uint32_t *budget) {
    if (whole == part || *budget == 0) return true;
    --*budget;
    if (whole->kind == TYPE_ARRAY) return type_holds(o, whole->args.at[0], part, budget);
    if (whole->kind != TYPE_ADT && whole->kind != TYPE_TUPLE && whole->kind != TYPE_CLOSURE) return false;
    for (uint32_t variant = type_variant_count(o->worker, whole); variant-- > 0;)
        for (uint32_t i = type_field_count(o->worker, whole, variant); i-- > 0;)
            if (type_holds(o, type_field(o->worker, whole, variant, i), part, budget)) return true;
    return false;
}

static bool types_may_overlap(Optimiser *o, const Place *written, const Place *read) {
    if (written->type == read->type && written->kind == PLACE_FIELD && read->kind == PLACE_FIELD)
        return written->index == read->index && place_of(o, written->parent)->type == place_of(o, read->parent)->type;
    if (written->type == read->type)
        return written->kind == read->kind || (written->kind != PLACE_INDEX && read->kind != PLACE_INDEX) ||
               written->kind == PLACE_DEREF || read->kind == PLACE_DEREF;
    uint32_t budget = 64;
    return type_holds(o, written->type, read->type, &budget) || type_holds(o, read->type, written->type, &budget);
}

// Whether a write may overlap the bytes of `read`.
static bool may_overlap(Optimiser *o, PlaceId written, PlaceId read) {
    Tail w = tail_of(o, written), r = tail_of(o, read);
    if (r.base->kind == PLACE_CONST) return false;
    if (w.base == r.base) return !are_apart(o, place_of(o, written), w.depth, place_of(o, read), r.depth);
    if (!w.base->parent && !r.base->parent) return false;
    if (!is_in_memory(o, written) || !is_in_memory(o, read)) return false;
    if (is_raw_step(o, w.base) || o->makes_raw_pointers) return true;
    return types_may_overlap(o, place_of(o, written), place_of(o, read));
}

static bool changes_bytes(Optimiser *o, const Inst *inst, bool is_opaque, PlaceId place) {
    if (is_opaque && is_in_memory(o, place) && place_of(o, place_of(o, place)->root)->kind != PLACE_CONST) return true;
    return inst->dest && may_overlap(o, inst->dest, place);
}

bool may_change(Optimiser *o, const Inst *inst, PlaceId place) {
    bool is_opaque = is_opaque_call(o->body, inst);
    if (changes_bytes(o, inst, is_opaque, place)) return true;
    for (const Place *at = place_of(o, place); at->parent; at = place_of(o, at->parent)) {
        if (at->kind == PLACE_FIELD || at->kind == PLACE_PAYLOAD) continue;
        PlaceId locator = at->kind == PLACE_INDEX ? o->body->locals.at[at->index].place : at->parent;
        if (changes_bytes(o, inst, is_opaque, locator)) return true;
    }
    return false;
}
