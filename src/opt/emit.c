// Instructions that several passes add.
#include "instance/targets.h"
#include "opt/state.h"

void emit_call_of(Optimiser *o, const Instance *callee, PlaceId dest, const Operand *args, uint32_t count) {
    uint32_t item = nir_item(&o->b, callee->item, callee);
    nir_emit(&o->b, OP_CALL, dest, args, count)->detail = item;
}

void emit_destruction(Optimiser *o, PlaceId place) {
    const Instance *glue = drop_target(o->worker, place_of(o, place)->type, true);
    if (!glue) return;
    PlaceId reference = nir_temporary(&o->b, glue->params.at[0]);
    nir_emit_on(&o->b, OP_BORROW, reference, place);
    emit_call_of(o, glue, 0, (Operand[]){nir_move(&o->b, reference)}, 1);
}

Operand emit_binary(Optimiser *o, BinaryOp op, Operand left, Operand right) {
    const Type *type = op >= BINARY_EQUAL ? type_primitive(o->worker->program, TYPE_BOOL) : operand_type(o->body, left);
    PlaceId result = nir_temporary(&o->b, type);
    Inst *inst = nir_emit2(&o->b, OP_BINARY, result, left, right);
    inst->kind = op;
    inst->flags = INST_UNCHECKED;
    return nir_copy(&o->b, result);
}

static Operand emit_library_call(Optimiser *o, const char *name, TypeList types, const Operand *args, uint32_t count) {
    const Instance *callee = library_instance(o, name, types);
    PlaceId result = nir_temporary(&o->b, callee->result);
    emit_call_of(o, callee, result, args, count);
    return nir_copy(&o->b, result);
}

Operand emit_intrinsic(Optimiser *o, const char *name, Operand left, Operand right) {
    const Type *type = operand_type(o->body, left);
    return emit_library_call(o, name, (TypeList){&type, 1}, (Operand[]){left, right}, 2);
}

Operand emit_unlikely(Optimiser *o, Operand condition) {
    return emit_library_call(o, "unlikely", (TypeList){0}, &condition, 1);
}
