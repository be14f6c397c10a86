#include "instance/provenance.h"

enum { NO_WRITER = 0, MANY_WRITERS = UINT32_MAX }; // else one more than the index of the instruction

static void find_writers(Provenance *provenance) {
    const Body *body = provenance->body;
    provenance->writers = ARENA_ARRAY(provenance->arena, uint32_t, body->locals.len);
    for (uint32_t i = 0; i < body->insts.len; i++) {
        const Place *dest = &body->places.at[body->insts.at[i].dest];
        if (body->insts.at[i].dest && dest->kind == PLACE_LOCAL)
            provenance->writers[dest->index] = provenance->writers[dest->index] ? MANY_WRITERS : i + 1;
    }
}

Source provenance_of(Provenance *provenance, Operand callable) {
    const Body *body = provenance->body;
    if (!provenance->writers) find_writers(provenance);
    for (uint32_t step = 0; step < body->locals.len && callable.kind != OPERAND_LITERAL; step++) {
        const Place *place = &body->places.at[callable.index];
        if (place->kind == PLACE_DEREF && place->type->kind == TYPE_DYN) place = &body->places.at[place->parent];
        if (place->kind != PLACE_LOCAL || (body->locals.at[place->index].flags & LOCAL_BORROWED)) break;
        uint32_t writer = provenance->writers[place->index];
        if (body->locals.at[place->index].kind == LOCAL_PARAM)
            return (Source){place->type,
                            writer == NO_WRITER && body->decl->function.params.at[place->index - 1].effects_at_call};
        const Inst *inst = writer == NO_WRITER || writer == MANY_WRITERS ? NULL : &body->insts.at[writer - 1];
        if (!inst ||
            (inst->op != OP_USE && inst->op != OP_BORROW && (inst->op != OP_CAST || inst->kind == CAST_POINTER)))
            break;
        callable = inst_operands(body, inst)[0];
    }
    return (Source){operand_type(body, callable), false};
}
