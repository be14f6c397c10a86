// Lowering a whole body, and the small emitters that every part uses.
#include "lower/state.h"
#include "nir/tidy.h"

PlaceId variable_declare(Lowerer *l, const Variable *variable, LocalKind kind) {
    PlaceId place = nir_local(&l->b, kind, variable->type.type, variable->name, variable->span);
    Local *local = root_local(l, place);
    local->regions = variable->type.regions;
    if (variable->kind >= BINDING_USING) local->flags |= LOCAL_FIXED;
    return l->variables[variable->index] = place;
}

const Type *item_param_type(Lowerer *l, ItemRef item, uint32_t index) {
    const Decl *decl = decl_resolved(l->worker, item.decl);
    return type_substitute(l->worker->program, decl->function.params.at[index].type.type, item.args);
}

const Type *item_result_type(Lowerer *l, ItemRef item) {
    return type_substitute(l->worker->program, decl_resolved(l->worker, item.decl)->function.result.type, item.args);
}

void emit_call(Lowerer *l, ItemRef callee, PlaceId dest, const Operand *args, uint32_t count) {
    uint32_t item = nir_item(&l->b, callee, NULL);
    Inst *call = nir_emit(&l->b, OP_CALL, dest, args, count);
    call->detail = item;
    call->flags = l->call_flags;
}

void note_borrow(Lowerer *l, PlaceId place, bool is_mut) {
    nir_mark_borrowed(&l->b, place);
    const Local *local = root_local(l, place);
    if (is_mut && l->loop_depth && local && local->flags & LOCAL_BORROWED && l->assumed & root_bit(l, place))
        l->misjudged = true;
}

void emit_borrow(Lowerer *l, PlaceId dest, PlaceId place, unsigned flags) {
    if (l->assumed) note_borrow(l, place, type_is_mut(type_at(l, dest)));
    nir_emit_on(&l->b, OP_BORROW, dest, place)->flags = (uint16_t)flags;
}

Operand borrow_as(Lowerer *l, const Type *type, PlaceId place, unsigned flags) {
    const Place *at = place_at(l, place);
    if (at->kind == PLACE_DEREF && type_at(l, at->parent) == type && !type_is_mut(type))
        return nir_copy(&l->b, at->parent);
    PlaceId reference = nir_temporary(&l->b, type);
    emit_borrow(l, reference, place, flags);
    return take_temporary(l, reference);
}

Operand emit_compare(Lowerer *l, BinaryOp op, Operand left, Operand right) {
    PlaceId result = nir_temporary(&l->b, l->boolean);
    nir_emit2(&l->b, OP_BINARY, result, left, right)->kind = op;
    return nir_copy(&l->b, result);
}

Operand emit_is_variant(Lowerer *l, PlaceId place, uint32_t variant) {
    PlaceId result = nir_temporary(&l->b, l->boolean);
    nir_emit_on(&l->b, OP_IS_VARIANT, result, place)->detail = variant;
    return nir_copy(&l->b, result);
}

Operand emit_length(Lowerer *l, PlaceId sequence) {
    const Type *type = type_at(l, sequence);
    if (type->kind == TYPE_ARRAY && type->args.at[1]->kind == TYPE_VALUE)
        return nir_usize(&l->b, type->args.at[1]->value);
    PlaceId length = nir_temporary(&l->b, l->usize);
    nir_emit_on(&l->b, OP_LENGTH, length, sequence);
    return nir_copy(&l->b, length);
}

void emit_jump_if(Lowerer *l, Operand condition, bool negated, uint32_t label) {
    nir_if(&l->b, condition, negated);
    nir_goto(&l->b, label);
    nir_emit0(&l->b, OP_END);
}

void emit_panic(Lowerer *l, PanicKind kind) { nir_emit0(&l->b, OP_PANIC)->kind = kind; }

void emit_unreachable(Lowerer *l) {
    Op last = l->b.body->insts.len ? VEC_LAST(&l->b.body->insts).op : OP_NOP;
    if (last != OP_GOTO && last != OP_RETURN && last != OP_UNREACHABLE) nir_emit0(&l->b, OP_UNREACHABLE);
}

Operand zero_literal(Lowerer *l, const Type *type) {
    return nir_literal(&l->b, (Value){.kind = VALUE_ZERO, .type = type});
}

static void declare_params(Lowerer *l, const TypedBody *typed) {
    for (uint32_t i = 0; i < typed->params.len; i++) {
        PlaceId place = variable_declare(l, typed->params.at[i], LOCAL_PARAM);
        if (typed->decl->kind == DECL_FUNCTION && typed->decl->function.params.at[i].in_place)
            root_local(l, place)->flags |= LOCAL_IN_PLACE;
        if (typed->params.at[i]->kind == BINDING_LET && i < 63) l->constant_params |= root_bit(l, place);
        cleanup_add(l, place, false);
    }
}

// An exit retires a local that might yet be borrowed further down; now it is known.
static void remove_idle_retirements(Lowerer *l) {
    Body *body = l->b.body;
    for (Inst *inst = body->insts.at; inst < LIST_END(body->insts); inst++) {
        if (inst->op != OP_RETIRE) continue;
        PlaceId place = inst_operands(body, inst)->index;
        if (!(root_local(l, place)->flags & LOCAL_BORROWED) && !needs_drop(l, type_at(l, place))) inst->op = OP_NOP;
    }
}

static Body *lower_once(Worker *worker, const TypedBody *typed, bool careful) {
    Lowerer l = {.b = nir_begin(worker, typed->decl, typed->result), .worker = worker, .arena = worker->scratch};
    l.boolean = type_primitive(worker->program, TYPE_BOOL);
    l.usize = type_primitive(worker->program, TYPE_USIZE);
    l.variables = ARENA_ARRAY(l.arena, PlaceId, typed->variable_count);
    l.careful = careful;
    declare_params(&l, typed);
    lower_into(&l, typed->root, typed->result->kind == TYPE_VOID ? 0 : result_place(&l));
    if (typed->root->type->kind != TYPE_NEVER) emit_return(&l, closing_span(typed->root->span));
    if (l.misjudged) return NULL;
    remove_idle_retirements(&l);
    nir_tidy(worker, l.b.body);
    return l.b.body;
}

Body *lower_body(Worker *worker, const TypedBody *typed) {
    Body *body = lower_once(worker, typed, false);
    return body ? body : lower_once(worker, typed, true);
}
