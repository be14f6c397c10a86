// From an instance's template to concrete NIR: substitutes types, and turns all that depends on them into plain calls.
#include "instance/targets.h"
#include "nir/build.h"
#include "nir/tidy.h"
#include "nir/verify.h"
#include "types/layout.h"
#include "types/properties.h"

static void substitute_literal(Worker *worker, const Instance *instance, Value *value) {
    value->type = instance_type(worker, instance, value->type);
    if (value->kind == VALUE_PARAM) {
        *value =
            (Value){.kind = VALUE_INT, .type = value->type, .bits = instance->item.args.at[value->param->index]->value};
    } else if (value->kind == VALUE_FUNCTION) {
        ItemRef function = instance_item(worker, instance, *value->function);
        value->function = &instance_of(worker, function)->item;
    } else if (value->kind == VALUE_INT && type_is_float(value->type)) {
        *value = (Value){.kind = VALUE_FLOAT, .type = value->type, .number = (double)value->bits};
    } else if (value->kind == VALUE_FLOAT && value->type->kind == TYPE_F32) {
        value->number = (float)value->number;
    }
}

static void substitute(Worker *worker, const Instance *instance, Body *body) {
    for (PlaceId i = 1; i < body->places.len; i++)
        body->places.at[i].type = instance_type(worker, instance, body->places.at[i].type);
    for (uint32_t i = 0; i < body->literals.len; i++) substitute_literal(worker, instance, &body->literals.at[i]);
    for (uint32_t i = 0; i < body->items.len; i++)
        body->items.at[i].ref = instance_item(worker, instance, body->items.at[i].ref);
}

static Operand operand_at(const Builder *b, const Inst *inst, uint32_t index) {
    return inst_operands(b->body, inst)[index];
}

static PlaceId operand_place(Builder *b, Operand operand) {
    if (operand.kind != OPERAND_LITERAL) return operand.index;
    PlaceId place = nir_temporary(b, operand_type(b->body, operand));
    nir_emit1(b, OP_USE, place, operand);
    return place;
}

static Operand borrow_as(Builder *b, const Type *type, PlaceId place) {
    const Place *through = &b->body->places.at[place];
    if (through->kind == PLACE_DEREF && place_type(b->body, through->parent) == type)
        return nir_copy(b, through->parent);
    PlaceId reference = nir_temporary(b, type);
    nir_emit_on(b, OP_BORROW, reference, place);
    return nir_move(b, reference);
}

static void emit_call(Builder *b, const Instance *callee, PlaceId dest, const Operand *args, uint32_t count) {
    uint32_t item = nir_item(b, callee->item, callee);
    nir_emit(b, OP_CALL, dest, args, count)->detail = item;
}

static void call_on(Builder *b, const Instance *glue, PlaceId place) {
    if (glue) emit_call(b, glue, 0, (Operand[]){borrow_as(b, glue->params.at[0], place)}, 1);
}

// A callable that is given by value is destroyed after the call, unless the call consumes it.
static void expand_call_value(Builder *b, const Inst *inst) {
    Worker *worker = b->worker;
    Operand *args = arena_copy(worker->scratch, inst_operands(b->body, inst), inst->operand_count * sizeof(Operand));
    const Type *given = operand_type(b->body, args[0]), *core = callable_core(worker, given);
    if (given->kind == TYPE_FN) {
        nir_append(b, *inst);
        return;
    }
    PlaceId whole = operand_place(b, args[0]), place = whole;
    while (place_type(b->body, place) != core)
        place = place_type(b->body, place)->kind == TYPE_REF ? nir_deref(b, place) : nir_owned(b, place);
    const Instance *target = callable_target(worker, core);
    bool has_receiver = !target || target->params.len == inst->operand_count;
    bool consumes = target && has_receiver && target->params.at[0] == core;
    if (!target || consumes)
        args[0] = consumes ? nir_move(b, place) : nir_copy(b, place);
    else if (has_receiver)
        args[0] = borrow_as(b, target->params.at[0], place);
    if (target)
        emit_call(b, target, inst->dest, args + !has_receiver, inst->operand_count - !has_receiver);
    else
        nir_emit(b, OP_CALL_VALUE, inst->dest, args, inst->operand_count);
    if (!consumes) call_on(b, drop_target(worker, given, false), whole);
}

static void cast_pointer(Builder *b, PlaceId dest, Operand source) {
    const Type *from = operand_type(b->body, source)->args.at[0], *to = place_type(b->body, dest)->args.at[0];
    bool erases = to->kind == TYPE_DYN && from->kind != TYPE_DYN;
    uint32_t table = erases ? nir_item(b, (ItemRef){0}, instance_table_of(b->worker, from, to)) : 0;
    Inst *cast = nir_emit1(b, OP_CAST, dest, source);
    cast->kind = erases ? CAST_ERASE : CAST_RELAX;
    cast->detail = table;
}

// An owner is rebuilt around its converted pointer.
static void cast_owner(Builder *b, const Inst *inst) {
    const Type *type = place_type(b->body, inst->dest);
    PlaceId source = operand_place(b, operand_at(b, inst, 0));
    uint32_t count = type_field_count(b->worker, type, 0), pointer_field = type->decl->adt.owner_field;
    Operand *fields = ARENA_ARRAY(b->worker->scratch, Operand, count);
    for (uint32_t i = 0; i < count; i++) fields[i] = nir_move(b, nir_field(b, source, i));
    PlaceId pointer = nir_temporary(b, type_field(b->worker, type, 0, pointer_field));
    cast_pointer(b, pointer, fields[pointer_field]);
    fields[pointer_field] = nir_move(b, pointer);
    nir_emit(b, OP_AGGREGATE, inst->dest, fields, count);
}

static void expand_cast(Builder *b, const Inst *inst) {
    const Type *to = place_type(b->body, inst->dest), *from = operand_type(b->body, operand_at(b, inst, 0));
    if (inst->kind == CAST_FUNCTION) {
        Value address = {.kind = VALUE_FUNCTION, .type = to, .function = &callable_target(b->worker, from)->item};
        nir_emit1(b, OP_USE, inst->dest, nir_literal(b, address));
    } else if (to == from) {
        nir_emit1(b, OP_USE, inst->dest, operand_at(b, inst, 0));
    } else if ((inst->kind == CAST_ERASE || inst->kind == CAST_RELAX) && type_owned(b->worker, to)) {
        cast_owner(b, inst);
    } else if (inst->kind == CAST_ERASE) {
        cast_pointer(b, inst->dest, operand_at(b, inst, 0));
    } else {
        nir_append(b, *inst);
    }
}

// The answer of an intrinsic that only asks about a type; false if it is another, or only C knows.
static bool type_question(Builder *b, const Inst *inst, const Instance *callee, uint64_t *answer) {
    Worker *worker = b->worker;
    Intrinsic which = callee->item.decl->function.intrinsic;
    const Type *type = callee->item.args.len ? callee->item.args.at[0] : NULL;
    bool asks_size = which == INTRINSIC_SIZE_OF || which == INTRINSIC_SIZE_OF_VALUE;
    if (asks_size || which == INTRINSIC_ALIGN_OF || which == INTRINSIC_ALIGN_OF_VALUE || which == INTRINSIC_OFFSET_OF) {
        const Layout *layout = type_is_unsized(type) ? NULL : layout_of(worker, type);
        if (!layout || layout->left_to_c) return false;
        *answer = asks_size ? layout->size : layout->align;
        if (which == INTRINSIC_OFFSET_OF)
            *answer = layout->offsets[0][b->body->literals.at[operand_at(b, inst, 0).index].bits];
    } else if (which == INTRINSIC_NEEDS_DROP) {
        *answer = type_needs_drop(worker, type);
    } else if (which == INTRINSIC_IS_SIGNED || which == INTRINSIC_IS_FLOAT) {
        *answer = type_is_float(type) || (which == INTRINSIC_IS_SIGNED && type_is_signed(type));
    } else if (which == INTRINSIC_IS_BYTEWISE) {
        *answer = type_is_integer(type) || type->kind == TYPE_BOOL;
    } else if (which == INTRINSIC_MAY_TRACE) {
        *answer = type_may_trace(worker, type);
    } else {
        return false;
    }
    return true;
}

static bool expand_intrinsic(Builder *b, const Inst *inst, const Instance *callee) {
    uint64_t answer;
    if (type_question(b, inst, callee, &answer)) {
        if (inst->dest) nir_emit1(b, OP_USE, inst->dest, nir_int(b, callee->result, answer));
        return true;
    }
    Intrinsic which = callee->item.decl->function.intrinsic;
    const Instance *glue = intrinsic_target(b->worker, callee->item);
    if (which == INTRINSIC_PLACE || which == INTRINSIC_DROP_IN_PLACE) {
        PlaceId pointer = operand_place(b, operand_at(b, inst, 0));
        PlaceId pointee = nir_project(b, pointer, PLACE_DEREF, 0, 0, place_type(b->body, pointer)->args.at[0]);
        if (which == INTRINSIC_PLACE) nir_emit1(b, OP_USE, pointee, operand_at(b, inst, 1));
        call_on(b, glue, pointee);
        return true;
    }
    if (glue) emit_call(b, glue, 0, (Operand[]){operand_at(b, inst, 0), operand_at(b, inst, 1)}, 2);
    return which == INTRINSIC_TRACE || which == INTRINSIC_FORGET;
}

static void expand_call(Builder *b, const Inst *inst) {
    Item *item = &b->body->items.at[inst->detail];
    if (!item->instance) item->instance = instance_of(b->worker, item->ref);
    if (item->instance->kind != INSTANCE_INTRINSIC || !expand_intrinsic(b, inst, item->instance)) nir_append(b, *inst);
}

static void expand(Builder *b, const Inst *inst) {
    b->span = inst->span;
    b->point = inst->point;
    if (inst->op == OP_DROP || inst->op == OP_FREE || inst->op == OP_PLACED) {
        PlaceId place = operand_at(b, inst, 0).index;
        const Type *type = place_type(b->body, place);
        call_on(b,
                inst->op == OP_DROP   ? drop_target(b->worker, type, inst->flags & INST_UNPLACED)
                : inst->op == OP_FREE ? free_target(b->worker, type)
                                      : placed_target(b->worker, type),
                place);
    } else if (inst->op == OP_CALL) {
        expand_call(b, inst);
    } else if (inst->op == OP_CALL_VALUE) {
        expand_call_value(b, inst);
    } else if (inst->op == OP_CAST) {
        expand_cast(b, inst);
    } else {
        nir_append(b, *inst);
    }
}

Body *instance_body(Worker *worker, const Instance *instance) {
    const Body *template = instance_template(worker, instance);
    if (!template) return NULL;
    Builder b = {.worker = worker, .body = body_copy(worker->scratch, template)};
    if (instance->item.args.len) substitute(worker, instance, b.body);
    b.body->held.len = 0;
    InstList old = nir_restart(&b);
    VEC_RESERVE(worker->scratch, &b.body->insts, old.len + old.len / 4);
    for (uint32_t i = 0; i < old.len; i++) expand(&b, &old.at[i]);
    if (instance->kind != INSTANCE_FUNCTION || instance->item.args.len) nir_tidy(worker, b.body);
    nir_assert_valid(worker, b.body, STAGE_CONCRETE);
    return b.body;
}
