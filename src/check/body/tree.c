// Building typed nodes, and reporting.
#include "check/body/checker.h"

Diag *check_error(Checker *c, DiagKind kind, Span span, const char *format, ...) {
    va_list args;
    va_start(args, format);
    Diag *diag = diag_vreport(c->worker->diags, kind, span, format, args);
    va_end(args);
    c->failed = true;
    return diag;
}

Diag *check_warning(Checker *c, DiagKind kind, Span span, const char *message) {
    if (c->scope.decl->file->package->is_library && !c->program->options.check_library) return NULL;
    return c->scope.decl->file->origin ? NULL : diag_report(c->worker->diags, kind, span, "%s", message);
}

void require_unsafe(Checker *c, Span span, const char *what) {
    if (c->in_unsafe) return;
    Diag *diag = check_error(c, DIAG_NEEDS_UNSAFE, span, "%s needs `unsafe`", what);
    diag_note(diag, "put it in `unsafe { … }`, and say in a `/// Safety:` line why it is sound");
}

void refuse_if_denied(Checker *c, unsigned denied, Span span, const char *word) {
    if (c->scope.decl->file->package->denied & denied)
        check_error(c, DIAG_DENIED, span, "`%s` is denied in this package", word);
}

const char *show_type(Checker *c, const Type *type) { return type_name(c->arena, type); }

Expr *expr_error(Checker *c, Span span) {
    c->failed = true;
    return expr_new(c, EXPR_ERROR, span, primitive(c, TYPE_ERROR));
}

Expr *expr_wrap(Checker *c, ExprKind kind, Expr *operand, const Type *type) {
    Expr *expr = expr_new(c, kind, operand->span, type);
    expr->operand = operand;
    return expr;
}

Expr *expr_literal(Checker *c, Span span, Value value) {
    Value *literal = arena_alloc_raw(c->arena, sizeof value, _Alignof(Value));
    *literal = value;
    Expr *expr = expr_new(c, EXPR_LITERAL, span, value.type);
    expr->literal = literal;
    return expr;
}

Expr *expr_int(Checker *c, Span span, const Type *type, uint64_t bits) {
    return expr_literal(c, span, (Value){.kind = VALUE_INT, .type = type, .bits = bits});
}

Expr *expr_variable(Checker *c, Binding *binding, Span span) {
    Expr *expr = expr_new(c, EXPR_VARIABLE, span, binding->variable.type.type);
    expr->variable = &binding->variable;
    return expr;
}

Expr *expr_item(Checker *c, ExprKind kind, ItemRef item, Span span) {
    if (DECL_IS(item.decl, BROKEN) || !item.decl->type.type) return expr_error(c, span);
    Expr *expr = expr_new(c, kind, span, type_substitute(c->program, item.decl->type.type, item.args));
    expr->item = arena_copy(c->arena, &item, sizeof item);
    return expr;
}

Expr *expr_field(Checker *c, Expr *base, uint32_t index, Span span) {
    Expr *expr = expr_new(c, EXPR_FIELD, span, type_field(c->worker, base->type, 0, index));
    expr->field.base = base;
    expr->field.index = index;
    return expr;
}

Expr *expr_borrow(Checker *c, Expr *place, bool is_mut) {
    const Type *through = place->kind == EXPR_DEREF ? place->operand->type : NULL;
    bool is_same = through && type_is_mut(through) == is_mut;
    return expr_wrap(c, EXPR_BORROW, place, is_same ? through : type_ref(c->program, place->type, is_mut));
}

Expr *expr_conversion(Checker *c, CastKind kind, Expr *operand, const Type *type) {
    Expr *expr = expr_new(c, EXPR_CAST, operand->span, type);
    expr->cast.kind = kind;
    expr->cast.operand = operand;
    return expr;
}

static ExprList list_copy(Checker *c, Expr *const *items, uint32_t count) {
    return (ExprList){arena_copy(c->arena, items, count * sizeof(Expr *)), count};
}

Expr *expr_aggregate(Checker *c, Span span, const Type *type, uint32_t variant, Expr *const *items, uint32_t count) {
    Expr *expr = expr_new(c, EXPR_AGGREGATE, span, type);
    expr->aggregate.variant = variant;
    expr->aggregate.items = list_copy(c, items, count);
    return expr;
}

Expr *expr_call(Checker *c, Span span, ItemRef callee, Expr *const *args, uint32_t count) {
    const Type *result = type_substitute(c->program, callee.decl->function.result.type, callee.args);
    Expr *expr = expr_new(c, EXPR_CALL, span, result);
    expr->call.callee = arena_copy(c->arena, &callee, sizeof callee);
    expr->call.args = list_copy(c, args, count);
    return expr;
}

Expr *expr_choice(Checker *c, Span span, const Type *type, Expr *scrutinee, const Arm *arms, uint32_t count) {
    Expr *expr = expr_new(c, scrutinee ? EXPR_MATCH : EXPR_IF, span, type);
    expr->choice.scrutinee = scrutinee;
    expr->choice.arms = arena_copy(c->arena, arms, count * sizeof(Arm));
    expr->choice.count = count;
    return expr;
}

Expr *expr_block_of(Checker *c, Expr *statement) {
    Expr *expr = expr_new(c, EXPR_BLOCK, statement->span, primitive(c, diverges(statement) ? TYPE_NEVER : TYPE_VOID));
    expr->block.statements = list_copy(c, &statement, 1);
    return expr;
}

Expr *expr_snapshot(Checker *c, Expr *place) {
    const Type *holder = type_tuple(c->program, (TypeList){&place->type, 1});
    return expr_field(c, expr_aggregate(c, place->span, holder, 0, &place, 1), 0, place->span);
}

const Type **types_copy(Checker *c, TypeList list) {
    return arena_copy(c->arena, list.at, list.len * sizeof(const Type *));
}

const Type *type_with_holes(Checker *c, const Decl *adt) {
    TypeList args = decl_resolved(c->worker, adt)->generics.identity;
    const Type **holes = ARENA_ARRAY(c->arena, const Type *, args.len);
    for (uint32_t i = 0; i < args.len; i++) holes[i] = primitive(c, TYPE_UNKNOWN);
    return type_adt(c->program, adt, (TypeList){holes, args.len});
}
