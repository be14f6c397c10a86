// Decides the branches that type arguments settle, such as those on `needsDrop<T>()`, or an inlined call's literals.
#include "nir/tidy.h"
#include "opt/state.h"

typedef struct {
    bool is_decided, has_else;
    uint32_t second_arm, end; // labels
} Branch;

// The integer or `bool` that the operand is known to be, or NULL.
static const Value *known_value(const Optimiser *o, Operand operand) {
    if (operand.kind != OPERAND_LITERAL) {
        if (!is_constant_local(o, operand.index) || usage_of(o, operand.index)->writer == FLOW_NONE) return NULL;
        const Inst *writer = inst_at(o, usage_of(o, operand.index)->writer);
        if (writer->op != OP_USE || (operand = operand_of(o, writer, 0)).kind != OPERAND_LITERAL) return NULL;
    }
    const Value *value = &o->body->literals.at[operand.index];
    return value->kind == VALUE_INT && (type_is_integer(value->type) || value->type->kind == TYPE_BOOL) ? value : NULL;
}

static bool comparison_holds(BinaryOp op, const Value *left, const Value *right) {
    bool is_less = type_is_signed(left->type) ? (int64_t)left->bits < (int64_t)right->bits : left->bits < right->bits;
    if (is_less) return op == BINARY_NOT_EQUAL || op == BINARY_LESS || op == BINARY_LESS_EQUAL;
    if (left->bits == right->bits) return op == BINARY_EQUAL || op == BINARY_LESS_EQUAL || op == BINARY_GREATER_EQUAL;
    return op == BINARY_NOT_EQUAL || op == BINARY_GREATER || op == BINARY_GREATER_EQUAL;
}

static void fold_condition(Optimiser *o, Inst *inst) {
    bool negates = inst->op == OP_UNARY && inst->kind == UNARY_NOT;
    bool compares = inst->op == OP_BINARY && inst->kind >= BINARY_EQUAL;
    const Value *left = negates || compares ? known_value(o, operand_of(o, inst, 0)) : NULL;
    const Value *right = left && compares ? known_value(o, operand_of(o, inst, 1)) : left;
    if (!right) return;
    bool holds = negates ? !left->bits : comparison_holds((BinaryOp)inst->kind, left, right);
    usage_adjust(o, inst, -1);
    o->body->operands.at[inst->first_operand] = nir_bool(&o->b, holds);
    inst->op = OP_USE;
    inst->kind = 0;
    inst->operand_count = 1;
    o->changed = true;
}

// A decided IF becomes a BLOCK that jumps over one arm. Tidying removes the arm unless cleanup code jumps into it.
static void rewrite_branches(Optimiser *o, const Value *const *conditions) {
    Builder *b = &o->b;
    InstList old = nir_restart(b);
    VEC(Branch) open = {0};
    for (uint32_t i = 0; i < old.len; i++) {
        const Inst *inst = &old.at[i];
        b->span = inst->span;
        if (conditions[i]) {
            Branch branch = {.is_decided = true, .second_arm = nir_new_label(b)};
            branch.end = nir_new_label(b);
            VEC_PUSH(o->arena, &open, branch);
            nir_emit0(b, OP_BLOCK);
            if (!conditions[i]->bits == !(inst->flags & INST_NEGATED)) nir_goto(b, branch.second_arm);
        } else if (inst->op == OP_ELSE && VEC_LAST(&open).is_decided) {
            VEC_LAST(&open).has_else = true;
            nir_goto(b, VEC_LAST(&open).end);
            nir_label(b, VEC_LAST(&open).second_arm);
        } else {
            nir_append(b, *inst);
            if (inst->op == OP_BLOCK || inst->op == OP_IF || inst->op == OP_LOOP)
                VEC_PUSH(o->arena, &open, (Branch){0});
            Branch closed = inst->op == OP_END ? VEC_POP(&open) : (Branch){0};
            if (closed.is_decided) nir_label(b, closed.has_else ? closed.end : closed.second_arm);
        }
    }
}

static bool fold_once(Optimiser *o) {
    const Value **conditions = NULL; // by instruction
    for (uint32_t i = 0; i < o->body->insts.len; i++) fold_condition(o, inst_at(o, i));
    for (uint32_t i = 0; i < o->body->insts.len; i++) {
        const Inst *inst = inst_at(o, i);
        const Value *condition = inst->op == OP_IF ? known_value(o, operand_of(o, inst, 0)) : NULL;
        if (condition && !conditions) conditions = ARENA_ARRAY(o->arena, const Value *, o->body->insts.len);
        if (condition) conditions[i] = condition;
    }
    if (!conditions) return false;
    rewrite_branches(o, conditions);
    nir_tidy(o->worker, o->body);
    o->changed = true;
    usage_count(o);
    remove_dead_code(o);
    return true;
}

// The result of a `&&` is a constant only once its own branch has gone.
void fold_branches(Optimiser *o) {
    enum { ROUND_LIMIT = 3 };
    bool may_fold = o->instance->item.args.len || o->changed;
    for (int round = 0; may_fold && round < ROUND_LIMIT; round++) may_fold = fold_once(o);
}
