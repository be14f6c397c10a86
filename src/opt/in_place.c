// Builds huge values where they will stay, so that they neither cross the stack nor are copied.
//
// The initialiser of an `@inPlace` argument sinks to where the inlined callee stores it, and a huge literal to
// where it is assigned. Any other huge temporary
// is renamed to the part that it becomes, and a local that is always the result, to the result.
#include "instance/targets.h"
#include "opt/state.h"
#include "types/layout.h"

// From this size a hosted program's stack matters more than the order of an initialiser and its allocation.
enum { UNSTACKABLE_SIZE = 256 << 10 };

typedef struct {
    Optimiser *o;
    InstList old;
    uint32_t *stores;     // by local: how often it is stored whole, other than into a local that is written once
    uint32_t *last_store; // by local
    uint32_t *drops;      // by local: how often it is borrowed to be destroyed
    bool *sinks;          // by local: its writer runs at its stores, or as part of a writer that does
} Sinker;

static LocalId local_of(const Optimiser *o, Operand operand) {
    return operand.kind != OPERAND_LITERAL && usage_of(o, operand.index) ? place_of(o, operand.index)->index : 0;
}

static LocalId stored_local(const Optimiser *o, const Inst *inst) {
    return inst->op == OP_USE && !is_constant_local(o, inst->dest) ? local_of(o, operand_of(o, inst, 0)) : 0;
}

// The local that the instruction at `at` borrows for the next one to destroy.
static LocalId dropped_local(const Optimiser *o, InstList insts, uint32_t at) {
    const Inst *inst = &insts.at[at];
    if (inst->op != OP_BORROW || at + 1 == insts.len || inst[1].op != OP_CALL) return 0;
    const Type *type = operand_type(o->body, operand_of(o, inst, 0));
    const Instance *callee = callee_of(o->body, inst + 1);
    if (callee != drop_target(o->worker, type, true) || !is_place(operand_of(o, inst + 1, 0), inst->dest)) return 0;
    return local_of(o, operand_of(o, inst, 0));
}

static bool is_private_copy(const Optimiser *o, const Inst *inst) {
    for (uint32_t k = 0; k < inst->operand_count; k++) {
        Operand operand = operand_of(o, inst, k);
        if (operand.kind != OPERAND_LITERAL && place_of(o, operand.index)->kind != PLACE_CONST &&
            is_in_memory(o, operand.index))
            return false;
    }
    return usage_of(o, inst->dest) && o->body->locals.at[place_of(o, inst->dest)->index].kind == LOCAL_TEMPORARY;
}

static bool encloses(InstList insts, uint32_t block, uint32_t at) {
    uint32_t depth = 1;
    for (uint32_t i = block + 1; i < at && depth; i++) {
        Op op = insts.at[i].op;
        depth += (uint32_t)((op == OP_BLOCK || op == OP_IF || op == OP_LOOP) - (op == OP_END));
    }
    return at > block && depth;
}

// Whether a program could tell that the instruction ran late, or not at all.
static bool is_observable(const Optimiser *o, const Inst *writer) {
    const Type *type = place_of(o, writer->dest)->type;
    return writer->op == OP_CALL || (writer->op == OP_AGGREGATE && type->kind == TYPE_ADT && type->decl->adt.drop);
}

// A call or a copy may be put off past instructions that it cannot tell from its own, to the start of the inlined
// callee. What it borrows must then be out of that callee's reach, which only the library's allocating functions
// promise.
static bool can_wait(const Sinker *s, uint32_t at, uint32_t store) {
    const Optimiser *o = s->o;
    bool borrows = s->old.at[at].op == OP_USE;
    for (uint32_t k = 0; k < s->old.at[at].operand_count; k++)
        borrows |= operand_type(o->body, operand_of(o, &s->old.at[at], k))->region_count != 0;
    for (uint32_t i = at + 1; i < s->old.len; i++) {
        const Inst *inst = &s->old.at[i];
        if (inst->op == OP_BLOCK && inst->flags & INST_IN_PLACE)
            return (!borrows || inst->flags & INST_LIBRARY) && encloses(s->old, i, store);
        bool is_idle = inst->op == OP_NOP || (inst->op == OP_BORROW && !type_is_mut(place_of(o, inst->dest)->type));
        bool only_builds = inst->op == OP_USE || inst->op == OP_AGGREGATE || inst->op == OP_REPEAT;
        if (!is_idle && !(only_builds && is_private_copy(o, inst))) return false;
    }
    return false;
}

// `uses` is how many of its reads are accounted for.
static void mark_sinking(Sinker *s, LocalId local, uint32_t uses, uint32_t store) {
    Optimiser *o = s->o;
    const Usage *usage = &o->usage[local];
    if (o->body->locals.at[local].kind != LOCAL_TEMPORARY || usage->writes != 1 || usage->reads != uses) return;
    if (!is_huge(o, local_type(o->body, local))) return;
    const Inst *writer = &s->old.at[usage->writer];
    bool only_builds = writer->op == OP_AGGREGATE || writer->op == OP_REPEAT;
    bool reads =
        writer->op == OP_USE || (writer->op == OP_CALL && callee_of(o->body, writer)->kind == INSTANCE_FUNCTION);
    if (!only_builds && !(reads && can_wait(s, usage->writer, store))) return;
    bool fits_stack =
        !o->options->freestanding && layout_of(o->worker, local_type(o->body, local))->size < UNSTACKABLE_SIZE;
    if (fits_stack && is_observable(o, writer)) return;
    s->sinks[local] = true;
    for (uint32_t k = 0; only_builds && k < writer->operand_count; k++) {
        LocalId part = local_of(o, operand_of(o, writer, k));
        if (part) mark_sinking(s, part, 1, store);
    }
}

// What stays where the writer was: the reading of its operands.
static void read_operands(Sinker *s, const Inst *writer) {
    Optimiser *o = s->o;
    for (uint32_t k = 0; writer->op != OP_USE && k < writer->operand_count; k++) {
        Operand operand = operand_of(o, writer, k);
        LocalId local = local_of(o, operand);
        if (operand.kind == OPERAND_LITERAL || (local && s->sinks[local])) continue;
        if (place_of(o, operand.index)->kind == PLACE_CONST) continue;
        if (is_constant_local(o, operand.index) && o->body->locals.at[local].kind == LOCAL_TEMPORARY) continue;
        PlaceId copy = nir_temporary(&o->b, operand_type(o->body, operand));
        nir_emit1(&o->b, OP_USE, copy, operand);
        o->body->operands.at[writer->first_operand + k].index = copy;
    }
}

static PlaceId part_of(Optimiser *o, PlaceId whole, const Inst *aggregate, uint32_t index) {
    const Type *type = place_of(o, whole)->type;
    if (type->kind == TYPE_ADT && type->decl->kind == DECL_ENUM)
        return nir_payload(&o->b, whole, aggregate->detail, index);
    if (type->kind != TYPE_ARRAY) return nir_field(&o->b, whole, index);
    PlaceId position = nir_temporary(&o->b, type_primitive(o->worker->program, TYPE_USIZE));
    nir_emit1(&o->b, OP_USE, position, nir_usize(&o->b, index));
    return nir_index(&o->b, whole, position);
}

static void build_at(Sinker *s, LocalId local, PlaceId dest) {
    Optimiser *o = s->o;
    Inst writer = s->old.at[o->usage[local].writer];
    Operand *operands = ARENA_ARRAY(o->arena, Operand, writer.operand_count);
    for (uint32_t k = 0; k < writer.operand_count; k++) {
        operands[k] = operand_of(o, &writer, k);
        LocalId part = local_of(o, operands[k]);
        if (!part || !s->sinks[part]) continue;
        operands[k].index = part_of(o, dest, &writer, k);
        build_at(s, part, operands[k].index);
    }
    Inst *built = nir_emit(&o->b, writer.op, dest, operands, writer.operand_count);
    writer.dest = dest;
    writer.first_operand = built->first_operand;
    *built = writer;
}

// A value that is never built gives up what it would have been built from.
static void abandon(Sinker *s, LocalId local) {
    Optimiser *o = s->o;
    const Inst *writer = &s->old.at[o->usage[local].writer];
    for (uint32_t k = 0; k < writer->operand_count; k++) {
        Operand operand = operand_of(o, writer, k);
        LocalId part = local_of(o, operand);
        if (part && s->sinks[part])
            abandon(s, part);
        else if (operand.kind == OPERAND_MOVE && writer->op != OP_REPEAT)
            emit_destruction(o, operand.index);
    }
}

static void sink_initialisers(Optimiser *o) {
    Sinker s = {.o = o, .old = nir_restart(&o->b), .sinks = ARENA_ARRAY(o->arena, bool, o->usage_len)};
    s.stores = ARENA_ARRAY(o->arena, uint32_t, o->usage_len);
    s.last_store = ARENA_ARRAY(o->arena, uint32_t, o->usage_len);
    s.drops = ARENA_ARRAY(o->arena, uint32_t, o->usage_len);
    for (uint32_t i = 0; i < s.old.len; i++) {
        LocalId stored = stored_local(o, &s.old.at[i]);
        s.stores[stored]++;
        s.last_store[stored] = i;
        s.drops[dropped_local(o, s.old, i)]++;
    }
    for (LocalId local = 1; local < o->usage_len; local++)
        if (s.stores[local]) mark_sinking(&s, local, s.stores[local] + s.drops[local], s.last_store[local]);
    for (uint32_t i = 0; i < s.old.len; i++) {
        const Inst *inst = &s.old.at[i];
        LocalId stored = stored_local(o, inst), dropped = dropped_local(o, s.old, i);
        o->b.span = inst->span;
        o->b.point = inst->point;
        if (usage_of(o, inst->dest) && s.sinks[place_of(o, inst->dest)->index]) {
            read_operands(&s, inst);
        } else if (s.sinks[stored]) {
            build_at(&s, stored, inst->dest);
        } else if (s.sinks[dropped]) {
            abandon(&s, dropped);
            i++;
        } else {
            nir_append(&o->b, *inst);
        }
    }
    usage_count(o);
    remove_dead_code(o);
}

// Whether nothing can read `dest` while the value that ends up there is under construction.
static bool is_unborn(const Optimiser *o, PlaceId dest) {
    const Usage *usage = usage_of(o, dest);
    if (!usage) return false;
    const Local *local = &o->body->locals.at[place_of(o, dest)->index];
    return local->kind == LOCAL_RESULT || (local->kind != LOCAL_PARAM && usage->writes == 1);
}

static void rename_parts(Optimiser *o, const Inst *inst, PlaceId *names) {
    if (place_of(o, inst->dest)->type->kind == TYPE_ARRAY && inst->op == OP_AGGREGATE) return;
    for (uint32_t k = 0; k < inst->operand_count; k++) {
        LocalId part = local_of(o, operand_of(o, inst, k));
        if (!part || o->body->locals.at[part].kind != LOCAL_TEMPORARY || !is_huge(o, local_type(o->body, part)))
            continue;
        if (o->usage[part].reads != 1 || o->usage[part].borrowed) continue;
        PlaceId name = inst->op == OP_USE ? inst->dest : part_of(o, inst->dest, inst, k);
        if (place_of(o, name)->type == local_type(o->body, part)) names[part] = name;
    }
}

// The variable that is the result wherever there is one, if nothing touches it once it has been handed over.
static LocalId returned_variable(const Optimiser *o) {
    const Usage *result = &o->usage[0];
    if (result->writes != 1) return 0;
    const Inst *inst = inst_at(o, result->writer);
    LocalId local = inst->op == OP_USE ? local_of(o, operand_of(o, inst, 0)) : 0;
    if (!local || o->body->locals.at[local].kind != LOCAL_VARIABLE) return 0;
    for (inst++; inst->op != OP_RETURN; inst++) {
        bool is_idle = inst->op == OP_NOP || inst->op == OP_RETIRE || inst->op == OP_LABEL;
        if (!is_idle && (o->usage[local].borrowed || inst->op >= OP_BLOCK)) return 0;
        if (inst->dest && holder_of(o->body, inst->dest) == o->body->locals.at[local].place) return 0;
    }
    return local_type(o->body, local) == local_type(o->body, 0) ? local : 0;
}

static void rename_temporaries(Optimiser *o) {
    uint32_t count = o->usage_len;
    PlaceId *names = ARENA_ARRAY(o->arena, PlaceId, count);
    for (uint32_t i = 0; i < o->body->insts.len; i++) {
        const Inst *inst = inst_at(o, i);
        if ((inst->op == OP_AGGREGATE || inst->op == OP_USE) && is_unborn(o, inst->dest)) rename_parts(o, inst, names);
    }
    LocalId returned = is_huge(o, local_type(o->body, 0)) ? returned_variable(o) : 0;
    if (returned) names[returned] = o->body->locals.at[0].place;
    rename_locals(o, names, count);
}

void build_in_place(Optimiser *o) {
    for (LocalId local = 0; local < o->usage_len; local++) {
        if (!is_huge(o, local_type(o->body, local))) continue;
        sink_initialisers(o);
        rename_temporaries(o);
        return;
    }
}
