// Lists of operands: the arguments of calls and the parts of aggregates, evaluated from left to right.
#include "lower/state.h"

// A mutable loan for a call, which starts once the other arguments are read.
typedef struct {
    PendingPlace place;
    const Expr *argument;
    uint32_t slot; // in the operand stack
} LateBorrow;

typedef struct {
    ExprList items;
    Glance *after;  // by item: what the later ones may do; made when first needed
    Glance borrows; // what the late borrows so far will do
    VEC(LateBorrow) late;
} List;

static Glance rest_after(Lowerer *l, List *list, uint32_t index) {
    uint32_t count = list->items.len;
    if (index + 1 == count) return GLANCE_NOTHING;
    if (index + 2 == count) return glance_at(l, list->items.at[index + 1]);
    if (!list->after) {
        list->after = ARENA_ARRAY(l->arena, Glance, count);
        for (uint32_t i = count - 1; i > index; i--)
            list->after[i - 1] = glance_join(list->after[i], glance_at(l, list->items.at[i]));
    }
    return list->after[index];
}

static bool borrows_mutably(const Expr *argument) {
    return is_mutable_reference(argument->type) && (argument->kind == EXPR_BORROW || expr_is_place(argument));
}

static void begin_late_borrow(Lowerer *l, List *list, uint32_t index) {
    const Expr *argument = list->items.at[index], *place = expr_is_place(argument) ? argument : argument->operand;
    Glance rest = glance_join(rest_after(l, list, index), list->borrows);
    list->borrows = glance_join(list->borrows, glance_at_change(l, place));
    LateBorrow late = {pending_begin(l, place, rest, PENDING_BORROW), argument, l->operands.len};
    VEC_PUSH(l->arena, &list->late, late);
    VEC_PUSH(l->arena, &l->operands, (Operand){0});
}

static void finish_late_borrow(Lowerer *l, const LateBorrow *late) {
    PlaceId place = pending_finish(l, &late->place);
    locate(l, late->argument);
    Operand reference =
        expr_is_place(late->argument) ? read_place(l, place) : borrow_as(l, late->argument->type, place, 0);
    l->operands.at[late->slot] = reference;
}

// Leaves the operands on the stack.
static void lower_list(Lowerer *l, ExprList items, bool is_call) {
    List list = {.items = items};
    for (uint32_t i = 0; i < items.len; i++) {
        bool is_last = i + 1 == items.len;
        if (is_call && (!is_last || list.late.len) && borrows_mutably(items.at[i])) {
            begin_late_borrow(l, &list, i);
            continue;
        }
        Operand operand = lower_operand(l, items.at[i]);
        bool waits_for_borrows = list.late.len && operand.kind == OPERAND_COPY;
        if ((!is_last || waits_for_borrows) && !is_settled(l, operand)) {
            Glance rest = rest_after(l, &list, i);
            operand = hold(l, operand, waits_for_borrows ? glance_join(rest, list.borrows) : rest);
        }
        VEC_PUSH(l->arena, &l->operands, operand);
    }
    for (uint32_t i = 0; i < list.late.len; i++) finish_late_borrow(l, &list.late.at[i]);
}

static void lower_length(Lowerer *l, const Expr *expr, PlaceId dest) {
    const Expr *view = expr->call.args.at[0];
    PlaceId place = lower_place(l, view->kind == EXPR_BORROW ? view->operand : view, false, GLANCE_NOTHING);
    while (type_at(l, place)->kind == TYPE_REF) place = nir_deref(&l->b, place);
    locate(l, expr);
    nir_emit_on(&l->b, OP_LENGTH, dest, place);
}

void lower_call(Lowerer *l, const Expr *expr, PlaceId dest) {
    const ItemRef *callee = expr->kind == EXPR_CALL ? expr->call.callee : NULL;
    if (callee && dest && callee->decl->function.intrinsic == INTRINSIC_LENGTH) {
        lower_length(l, expr, dest);
        return;
    }
    uint32_t first = l->operands.len, count = expr->call.args.len;
    lower_list(l, expr->call.args, true);
    const Operand *args = count ? l->operands.at + first : NULL;
    locate(l, expr);
    if (callee)
        emit_call(l, *callee, dest, args, count);
    else
        nir_emit(&l->b, OP_CALL_VALUE, dest, args, count)->flags = l->call_flags;
    l->operands.len = first;
}

// The fields that a literal leaves out are zero.
static const Operand *in_field_order(Lowerer *l, const Expr *expr, const Operand *given, uint32_t count) {
    Operand *fields = ARENA_ARRAY(l->arena, Operand, count);
    for (uint32_t i = 0; i < expr->aggregate.items.len; i++) fields[expr->aggregate.fields[i]] = given[i];
    for (uint32_t i = 0; i < count; i++)
        if (fields[i].kind == OPERAND_COPY && !fields[i].index)
            fields[i] = zero_literal(l, type_field(l->worker, expr->type, expr->aggregate.variant, i));
    return fields;
}

void lower_aggregate(Lowerer *l, const Expr *expr, PlaceId dest) {
    uint32_t first = l->operands.len, count = expr->aggregate.items.len;
    lower_list(l, expr->aggregate.items, false);
    const Operand *parts = count ? l->operands.at + first : NULL;
    locate(l, expr);
    if (expr->aggregate.fields || (!count && expr->type->kind == TYPE_ADT)) {
        count = type_field_count(l->worker, expr->type, expr->aggregate.variant);
        parts = in_field_order(l, expr, parts, count);
    }
    nir_emit(&l->b, OP_AGGREGATE, dest, parts, count)->detail = expr->aggregate.variant;
    l->operands.len = first;
}
