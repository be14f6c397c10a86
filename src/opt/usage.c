// How locals are used, and the edits that depend on nothing else: removing dead code and renaming.
#include "opt/state.h"

PlaceId holder_of(const Body *body, PlaceId place) {
    const Place *at = &body->places.at[place];
    for (; at->parent; at = &body->places.at[at->parent])
        if (at->kind == PLACE_DEREF || at->kind == PLACE_OWNED) return 0;
    return at->kind == PLACE_LOCAL ? at->root : 0;
}

// Adds `change` to the reads of the locals that lead to the place, and of its root if `with_root`.
static void count_reads(Optimiser *o, PlaceId place, bool with_root, uint32_t change) {
    const Place *at = place_of(o, place);
    for (; at->parent; at = place_of(o, at->parent))
        if (at->kind == PLACE_INDEX) o->usage[at->index].reads += change;
    if (with_root && at->kind == PLACE_LOCAL) o->usage[at->index].reads += change;
}

static void count_operands(Optimiser *o, const Inst *inst, uint32_t change) {
    for (uint32_t k = 0; k < inst->operand_count; k++) {
        Operand operand = operand_of(o, inst, k);
        if (operand.kind != OPERAND_LITERAL) count_reads(o, operand.index, true, change);
    }
    PlaceId holder =
        inst->op == OP_BORROW || inst->op == OP_SLICE ? holder_of(o->body, operand_of(o, inst, 0).index) : 0;
    if (holder) o->usage[place_of(o, holder)->index].borrowed += change;
}

static void count_write(Optimiser *o, PlaceId dest, uint32_t index) {
    PlaceId holder = holder_of(o->body, dest);
    if (!holder) return;
    Usage *usage = &o->usage[place_of(o, holder)->index];
    usage->writes += holder == dest ? 1 : 2;
    usage->writer = index;
}

void usage_adjust(Optimiser *o, const Inst *inst, int change) {
    if (inst->op == OP_NOP || inst->op == OP_DECLARE || inst->op == OP_RETIRE) return;
    if (inst->dest && place_of(o, inst->dest)->parent)
        count_reads(o, inst->dest, !holder_of(o->body, inst->dest), (uint32_t)change);
    count_operands(o, inst, (uint32_t)change);
}

void usage_count(Optimiser *o) {
    Body *body = o->body;
    o->usage_len = body->locals.len;
    o->usage = arena_alloc_raw(o->arena, o->usage_len * sizeof(Usage), _Alignof(Usage));
    o->makes_raw_pointers = false;
    for (LocalId i = 0; i < o->usage_len; i++)
        o->usage[i] = (Usage){.writes = i && i <= body->param_count, .reads = i == 0, .writer = FLOW_NONE};
    for (uint32_t i = 0; i < body->insts.len; i++) {
        const Inst *inst = inst_at(o, i);
        if (inst->dest && inst->op != OP_NOP) count_write(o, inst->dest, i);
        if (inst->op == OP_DECLARE) o->usage[place_of(o, operand_of(o, inst, 0).index)->index].writes++;
        usage_adjust(o, inst, 1);
        if (inst->op == OP_CAST && inst->kind == CAST_POINTER)
            o->makes_raw_pointers |= operand_type(body, operand_of(o, inst, 0))->kind == TYPE_REF;
    }
}

bool may_panic(const Body *body, const Inst *inst) {
    if (inst->op == OP_CHECK_INDEX || inst->op == OP_PANIC) return true;
    if (inst->flags & INST_UNCHECKED) return false;
    if (inst->op == OP_SLICE) return true;
    bool is_arithmetic =
        inst->op == OP_BINARY ? inst->kind <= BINARY_SHIFT_RIGHT : inst->op == OP_UNARY && inst->kind == UNARY_NEGATE;
    return is_arithmetic && type_is_integer(place_type(body, inst->dest));
}

static bool is_dead(const Optimiser *o, const Inst *inst) {
    const Usage *usage = inst->op == OP_NOP ? NULL : usage_of(o, inst->dest);
    if (!usage || usage->reads) return false;
    LocalKind kind = (LocalKind)o->body->locals.at[place_of(o, inst->dest)->index].kind;
    // A debugger shows the users' variables.
    if (kind != LOCAL_TEMPORARY && (kind != LOCAL_VARIABLE || !decl_in_library(o->body->decl))) return false;
    if (inst->op == OP_CALL || inst->op == OP_CALL_VALUE) return is_pure_call(o->body, inst);
    return !may_panic(o->body, inst);
}

void remove_inst(Optimiser *o, Inst *inst) {
    usage_adjust(o, inst, -1);
    *inst = (Inst){.op = OP_NOP};
    o->changed = true;
}

void remove_dead_code(Optimiser *o) {
    for (uint32_t i = o->body->insts.len; i-- > 0;)
        if (is_dead(o, inst_at(o, i))) remove_inst(o, inst_at(o, i));
    for (uint32_t i = 0; i < o->body->insts.len; i++) {
        Inst *inst = inst_at(o, i);
        if (inst->op == OP_RETIRE && !usage_of(o, operand_of(o, inst, 0).index)->borrowed) *inst = (Inst){.op = OP_NOP};
    }
    for (LocalId i = 0; i < o->usage_len; i++) {
        uint16_t *flags = &o->body->locals.at[i].flags;
        *flags = (uint16_t)(o->usage[i].borrowed ? *flags | LOCAL_BORROWED : *flags & ~LOCAL_BORROWED);
    }
}

const bool *labels_jumped_back(Optimiser *o) {
    bool *seen = ARENA_ARRAY(o->arena, bool, o->body->label_count);
    bool *jumped_back = ARENA_ARRAY(o->arena, bool, o->body->label_count);
    for (uint32_t i = 0; i < o->body->insts.len; i++) {
        const Inst *inst = inst_at(o, i);
        if (inst->op == OP_LABEL) seen[inst->detail] = true;
        if (inst->op == OP_GOTO && seen[inst->detail]) jumped_back[inst->detail] = true;
    }
    return jumped_back;
}

PlaceId repeat_step(Optimiser *o, Place step, PlaceId parent, PlaceId index) {
    uint32_t detail = step.kind == PLACE_INDEX ? place_of(o, index)->index : step.index;
    return nir_project(&o->b, parent, step.kind, step.variant, detail, step.type);
}

typedef struct {
    Optimiser *o;
    const PlaceId *by_local;
    uint32_t count;
} Renaming;

static PlaceId renamed(const Renaming *r, PlaceId place) {
    Place step = *place_of(r->o, place);
    if (step.kind == PLACE_LOCAL && step.index < r->count && r->by_local[step.index])
        return renamed(r, r->by_local[step.index]);
    if (!step.parent) return place;
    PlaceId parent = renamed(r, step.parent);
    PlaceId index = step.kind == PLACE_INDEX ? r->o->body->locals.at[step.index].place : 0;
    PlaceId new_index = index ? renamed(r, index) : 0;
    return parent == step.parent && index == new_index ? place : repeat_step(r->o, step, parent, new_index);
}

Inst rename_in(Optimiser *o, Inst inst, const PlaceId *by_local, uint32_t count) {
    if (inst.op == OP_NOP) return inst;
    Renaming r = {o, by_local, count};
    uint32_t first = o->body->operands.len;
    bool is_idle = false;
    if (inst.dest) inst.dest = renamed(&r, inst.dest);
    for (uint32_t k = 0; k < inst.operand_count; k++) {
        Operand operand = operand_of(o, &inst, k);
        if (operand.kind != OPERAND_LITERAL) {
            PlaceId place = renamed(&r, operand.index);
            is_idle |= place != operand.index && (inst.op == OP_DECLARE || inst.op == OP_RETIRE);
            is_idle |= inst.op == OP_USE && place == inst.dest;
            operand.index = place;
        }
        VEC_PUSH(o->arena, &o->body->operands, operand);
    }
    inst.first_operand = first;
    return is_idle ? (Inst){.op = OP_NOP} : inst;
}

void rename_locals(Optimiser *o, const PlaceId *by_local, uint32_t count) {
    for (uint32_t i = 0; i < o->body->insts.len; i++) *inst_at(o, i) = rename_in(o, *inst_at(o, i), by_local, count);
    o->changed = true;
    usage_count(o);
}

enum { UPDATE_SPAN_LIMIT = 256 };

// Whether the local `place` keeps its value on every way from instruction `from` to the later `to`.
static bool stays_between(const Optimiser *o, PlaceId place, uint32_t from, uint32_t to, const bool *jumped_back) {
    if (from >= to || to - from > UPDATE_SPAN_LIMIT) return false;
    for (const Inst *inst = inst_at(o, from + 1); inst < inst_at(o, to); inst++)
        if (inst->dest == place || inst->op == OP_LOOP || (inst->op == OP_LABEL && jumped_back[inst->detail]))
            return false;
    return true;
}

void rejoin_updates(Optimiser *o) {
    const bool *jumped_back = NULL;
    for (uint32_t at = 0; at < o->body->insts.len; at++) {
        const Inst *update = inst_at(o, at);
        if (update->op != OP_BINARY || !usage_of(o, update->dest) || is_in_memory(o, update->dest)) continue;
        Operand old = operand_of(o, update, 0);
        if (old.kind == OPERAND_LITERAL || !is_constant_local(o, old.index)) continue;
        uint32_t saved = usage_of(o, old.index)->writer;
        if (saved == FLOW_NONE || inst_at(o, saved)->op != OP_USE ||
            !is_place(operand_of(o, inst_at(o, saved), 0), update->dest))
            continue;
        if (!jumped_back) jumped_back = labels_jumped_back(o);
        if (!stays_between(o, update->dest, saved, at, jumped_back)) continue;
        usage_adjust(o, update, -1);
        o->body->operands.at[update->first_operand] = nir_copy(&o->b, update->dest);
        usage_adjust(o, update, 1);
        if (!usage_of(o, old.index)->reads) remove_inst(o, inst_at(o, saved));
        o->changed = true;
    }
}
