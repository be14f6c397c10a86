// Places. A path is lowered in two passes: its root and indexes are evaluated, and then it is walked and checked.
#include "lower/state.h"

enum { PATH_CHECKS = 1, PATH_BORROWS = 2, PATH_MOVES_KEY = 4 };

typedef struct {
    const Operand *next; // of those that `prepare` evaluated
    unsigned borrow_flags;
} Walk;

static const Expr *step_base(const Expr *step) {
    switch (step->kind) {
    case EXPR_FIELD: return step->field.base;
    case EXPR_INDEX: return step->index.base;
    case EXPR_SUBRANGE: return step->subrange.base;
    case EXPR_THROUGH: return step->through.base;
    default: return step->operand;
    }
}

static void push_operand(Lowerer *l, const Expr *expr, Glance rest) {
    if (expr) VEC_PUSH(l->arena, &l->operands, hold(l, lower_operand(l, expr), rest));
}

static void push_index(Lowerer *l, const Expr *expr, Glance rest) {
    Operand index = hold(l, lower_operand(l, expr), rest);
    if (index.kind != OPERAND_LITERAL && place_at(l, index.index)->kind != PLACE_LOCAL) index = snapshot(l, index);
    VEC_PUSH(l->arena, &l->operands, index);
}

// A closure that borrows its captures stays valid to the end of its block.
static void push_root(Lowerer *l, const Expr *value, bool only_followed) {
    PlaceId temporary = lower_temporary(l, value);
    if (!only_followed) cleanup_add(l, temporary, value->kind == EXPR_AGGREGATE && value->type->kind == TYPE_CLOSURE);
    VEC_PUSH(l->arena, &l->operands, nir_place(&l->b, temporary));
}

static bool needs_root_temporary(Lowerer *l, const Expr *expr, bool is_mut) {
    return !expr_is_place(expr) || (expr->kind == EXPR_CONST && (is_mut || type_has_cell(l->worker, expr->type)));
}

static bool base_is_mut(const Expr *step, bool is_mut) {
    if (step->kind == EXPR_THROUGH) return is_mut && step->through.accessors->mutable.decl;
    return is_mut && (step->kind != EXPR_DEREF || type_is_mut(step->operand->type));
}

// Pushes the path's operands, and says what walking it involves.
static unsigned prepare(Lowerer *l, const Expr *expr, bool is_mut, Glance rest) {
    if (needs_root_temporary(l, expr, is_mut)) {
        push_root(l, expr, false);
        return 0;
    }
    if (expr->kind <= EXPR_CONST) return 0;
    const Expr *base = step_base(expr);
    is_mut = base_is_mut(expr, is_mut);
    unsigned traits;
    switch (expr->kind) {
    case EXPR_INDEX:
        traits = prepare(l, base, is_mut,
                         base->kind <= EXPR_CONST ? rest : glance_join(rest, glance_at(l, expr->index.index)));
        push_index(l, expr->index.index, rest);
        return traits | (base->type->kind == TYPE_ARRAY ? 0 : PATH_CHECKS);
    case EXPR_SUBRANGE: {
        Glance after_low = glance_join(rest, glance_at(l, expr->subrange.high));
        traits = prepare(l, base, is_mut, glance_join(after_low, glance_at(l, expr->subrange.low)));
        Glance walking = is_mut ? glance_at_change(l, base) : GLANCE_NOTHING;
        push_operand(l, expr->subrange.low, glance_join(after_low, walking));
        push_operand(l, expr->subrange.high, glance_join(rest, walking));
        return traits | PATH_BORROWS;
    }
    case EXPR_THROUGH: {
        const Expr *key = expr->through.key;
        traits = prepare(l, base, is_mut, key ? glance_join(rest, glance_at(l, key)) : rest);
        // The key may lie in what the accessor borrows mutably.
        if (key) push_operand(l, key, is_mut ? glance_join(rest, glance_at_change(l, base)) : rest);
        return traits | PATH_BORROWS | (key && !is_copy(l, key->type) ? PATH_MOVES_KEY : 0);
    }
    default:
        if (expr->kind != EXPR_DEREF || expr_is_place(base)) return prepare(l, base, is_mut, rest);
        push_root(l, base, true);
        return 0;
    }
}

static PlaceId walk_index(Lowerer *l, PlaceId sequence, Operand index) {
    Operand length = emit_length(l, sequence);
    const Value *literals = l->b.body->literals.at;
    bool is_literal = index.kind == OPERAND_LITERAL;
    bool in_bounds = is_literal && length.kind == OPERAND_LITERAL && literals[index.index].kind == VALUE_INT &&
                     literals[index.index].bits < literals[length.index].bits;
    PlaceId local = is_literal ? nir_temporary(&l->b, l->usize) : index.index;
    if (is_literal)
        nir_emit1(&l->b, OP_USE, local, index);
    else
        index.kind = OPERAND_COPY;
    if (!in_bounds) nir_emit2(&l->b, OP_CHECK_INDEX, 0, index, length);
    return nir_index(&l->b, sequence, local);
}

static Operand one_past(Lowerer *l, Operand last) {
    uint64_t greatest = UINT64_MAX >> (64 - l->worker->program->options.target.pointer_bits);
    nir_if(&l->b, emit_compare(l, BINARY_EQUAL, last, nir_usize(&l->b, greatest)), false);
    emit_panic(l, PANIC_SLICE);
    nir_emit0(&l->b, OP_END);
    PlaceId end = nir_temporary(&l->b, l->usize);
    Inst *sum = nir_emit2(&l->b, OP_BINARY, end, last, nir_usize(&l->b, 1));
    sum->kind = BINARY_ADD;
    sum->flags = INST_UNCHECKED;
    return nir_copy(&l->b, end);
}

static PlaceId walk_subrange(Lowerer *l, const Expr *expr, PlaceId sequence, bool is_mut, Walk *walk) {
    Operand low = expr->subrange.low ? *walk->next++ : nir_usize(&l->b, 0);
    Operand high = expr->subrange.high ? *walk->next++ : emit_length(l, sequence);
    if (expr->subrange.high && expr->subrange.inclusive) high = one_past(l, high);
    PlaceId view = nir_temporary(&l->b, type_ref(l->worker->program, expr->type, is_mut));
    note_borrow(l, sequence, is_mut);
    Inst *slice = nir_emit(&l->b, OP_SLICE, view, (Operand[]){nir_place(&l->b, sequence), low, high}, 3);
    slice->flags = (uint16_t)((is_mut ? walk->borrow_flags : 0) |
                              (expr->subrange.low || expr->subrange.high ? 0 : INST_UNCHECKED));
    return nir_deref(&l->b, view);
}

static PlaceId walk_through(Lowerer *l, const Expr *expr, PlaceId receiver, bool is_mut, Walk *walk) {
    ItemRef accessor = is_mut ? expr->through.accessors->mutable : expr->through.accessors->shared;
    Operand args[2];
    l->b.span = expr->through.base->span;
    args[0] = borrow_as(l, item_param_type(l, accessor, 0), receiver, is_mut ? walk->borrow_flags : 0);
    if (expr->through.key) args[1] = *walk->next++;
    locate(l, expr);
    PlaceId result = nir_temporary(&l->b, item_result_type(l, accessor));
    emit_call(l, accessor, result, args, expr->through.key ? 2 : 1);
    return nir_deref(&l->b, result);
}

// `prepared_mut` is what `prepare` was told, and `is_mut` chooses among twins.
static PlaceId walk_path(Lowerer *l, const Expr *expr, bool prepared_mut, bool is_mut, Walk *walk) {
    if (expr->kind == EXPR_VARIABLE) return l->variables[expr->variable->index];
    if (needs_root_temporary(l, expr, prepared_mut)) return walk->next++->index;
    if (expr->kind <= EXPR_CONST)
        return nir_global(&l->b, expr->kind == EXPR_CONST ? PLACE_CONST : PLACE_STATIC, *expr->item, expr->type);
    bool step_mut = base_is_mut(expr, is_mut);
    PlaceId base = walk_path(l, step_base(expr), base_is_mut(expr, prepared_mut), step_mut, walk);
    locate(l, expr);
    switch (expr->kind) {
    case EXPR_FIELD: return nir_project(&l->b, base, PLACE_FIELD, 0, expr->field.index, expr->type);
    case EXPR_DEREF: return nir_deref(&l->b, base);
    case EXPR_OWNED: return nir_project(&l->b, base, PLACE_OWNED, 0, 0, expr->type);
    case EXPR_INDEX: return walk_index(l, base, *walk->next++);
    case EXPR_SUBRANGE: return walk_subrange(l, expr, base, step_mut, walk);
    case EXPR_THROUGH: return walk_through(l, expr, base, step_mut, walk);
    default: return base; // an array serves as its own sequence
    }
}

PlaceId lower_place(Lowerer *l, const Expr *expr, bool is_mut, Glance rest) {
    if (expr->kind == EXPR_VARIABLE) return l->variables[expr->variable->index];
    uint32_t first = l->operands.len;
    prepare(l, expr, is_mut, rest);
    Walk walk = {l->operands.len > first ? l->operands.at + first : NULL, 0};
    PlaceId place = walk_path(l, expr, is_mut, is_mut, &walk);
    l->operands.len = first;
    return place;
}

Operand read_place(Lowerer *l, PlaceId place) {
    const Type *type = type_at(l, place);
    if (is_mutable_reference(type)) return borrow_as(l, type, nir_deref(&l->b, place), INST_IMPLICIT);
    bool copies = is_copy(l, type) || place_at(l, place_at(l, place)->root)->kind == PLACE_CONST;
    return copies ? nir_copy(&l->b, place) : nir_move(&l->b, place);
}

static PlaceId pending_walk(Lowerer *l, const PendingPlace *pending, bool is_mut) {
    Walk walk = {pending->operands, pending->is_assigned ? INST_FOR_WRITE : 0};
    return walk_path(l, pending->expr, true, is_mut, &walk);
}

static PlaceId root_variable(const Lowerer *l, const Expr *expr) {
    while (expr_is_place(expr) && expr->kind > EXPR_CONST) expr = step_base(expr);
    return expr->kind == EXPR_VARIABLE ? l->variables[expr->variable->index] : 0;
}

// The first walk reads the views on the path, so nothing else holds a mutable loan that could change them.
static bool views_may_change(Lowerer *l, PlaceId root, Glance rest) {
    return rest.flags & MAY_WRITE && (!root || rest.changed & root_bit(l, root) || !is_private(l, root));
}

PendingPlace pending_begin(Lowerer *l, const Expr *expr, Glance rest, PendingUse use) {
    PendingPlace pending = {.expr = expr, .is_assigned = use != PENDING_BORROW};
    uint32_t first = l->operands.len;
    unsigned traits = prepare(l, expr, true, rest);
    if (l->operands.len > first)
        pending.operands = arena_copy(l->arena, l->operands.at + first, (l->operands.len - first) * sizeof(Operand));
    l->operands.len = first;

    PlaceId root = traits ? root_variable(l, expr) : 0;
    bool is_inert = !(rest.flags & (MAY_PANIC | MAY_WRITE | MAY_EXIT));
    if (!(traits & PATH_BORROWS)) {
        pending.place = pending_walk(l, &pending, true);
        pending.walk_again = traits && views_may_change(l, root, rest);
    } else if ((root && is_beyond_reach(l, root, rest)) || (traits & PATH_MOVES_KEY && use == PENDING_UPDATE)) {
        pending.place = pending_walk(l, &pending, true);
    } else {
        // The mutable loan must wait, so the checks that come first are made on a shared walk.
        if (use == PENDING_UPDATE || !(is_inert || traits & PATH_MOVES_KEY))
            pending.place = pending_walk(l, &pending, false);
        pending.walk_again = true;
    }
    return pending;
}

PlaceId pending_finish(Lowerer *l, const PendingPlace *pending) {
    return pending->walk_again ? pending_walk(l, pending, true) : pending->place;
}
