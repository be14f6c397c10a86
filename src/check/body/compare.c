// `==`, `<` and their kin.
#include "check/body/checker.h"

static Expr *expr_not(Checker *c, Expr *operand) {
    Expr *expr = expr_new(c, EXPR_UNARY, operand->span, operand->type);
    expr->unary.op = UNARY_NOT;
    expr->unary.operand = operand;
    return expr;
}

static Expr *check_null_test(Checker *c, const AstExpr *operand, Span span, bool is_negated) {
    Expr *value = check_value(c, operand, NULL), *optional = value;
    if (is_error(value)) return value;
    while (optional && !is_optional(optional->type)) optional = read_through(c, optional);
    if (!optional) {
        Diag *diag = check_error(c, DIAG_TYPE_MISMATCH, span, "`%s` is not an optional, so it is never `null`",
                                 show_type(c, value->type));
        if (value->type->kind == TYPE_POINTER) diag_note(diag, "test a raw pointer with `p.isNull()`");
        return expr_error(c, span);
    }
    Pattern *pattern = pattern_new(c, PATTERN_VARIANT, span, optional->type);
    pattern->variant = is_negated ? VARIANT_SOME : VARIANT_NULL;
    return expr_is(c, span, optional, pattern);
}

static bool is_builtin(Checker *c, const Type *type, bool is_equality) {
    if (is_number_like(type)) return true;
    if (!is_equality) return false;
    if (type->kind == TYPE_BOOL || type == type_text(c->program)) return true;
    if (type->kind == TYPE_POINTER) return type->args.at[0]->kind != TYPE_DYN;
    if (type->kind == TYPE_FN) return (type->flags & TYPE_C_ABI) != 0;
    if (!type_meets(c->worker, type, BOUND_UNIT_ENUM)) return false;
    // An enum's own `equals` wins.
    Selection own = select_lang(c, type, LANG_EQUAL, NULL);
    return own.kind != SELECTED_IMPL || DECL_IS(own.impl.decl, DERIVED) || own.impl.decl->type.type->kind == TYPE_PARAM;
}

static Expr *shared_view(Checker *c, Expr *expr) {
    if (type_is_view(expr->type) && !type_is_mut(expr->type)) return expr;
    Expr *sequence = sequence_of(c, expr);
    return sequence ? expr_borrow(c, sequence, false) : NULL;
}

static bool accept_pair(Checker *c, Expr *left, Expr *right, bool is_equality, Expr *out[2]) {
    if (!left || !right || left->type != right->type || is_mut_reference(left->type)) return false;
    if (!is_builtin(c, left->type, is_equality) &&
        !implements_lang(c, left->type, is_equality ? LANG_EQUAL : LANG_COMPARE))
        return false;
    out[0] = left;
    out[1] = right;
    return true;
}

static Expr *wrapped_as(Checker *c, Expr *expr, const Type *type) {
    bool may_convert = is_optional(type) || type->kind == TYPE_POINTER || type->kind == TYPE_FN;
    return may_convert && type_is_copy(c->worker, type) ? coerce_try(c, expr, type, COERCE_ARGUMENT) : NULL;
}

// Finds the first type that both read through or convert to, and that can be compared.
static bool unify_operands(Checker *c, Expr *operands[2], bool is_equality) {
    Expr *second = operands[1];
    for (Expr *left = operands[0]; left; left = read_through(c, left)) {
        for (Expr *right = second; right && !is_reference(left->type); right = read_through(c, right)) {
            if (is_reference(right->type)) continue;
            if (accept_pair(c, left, right, is_equality, operands) ||
                accept_pair(c, left, wrapped_as(c, right, left->type), is_equality, operands) ||
                accept_pair(c, wrapped_as(c, left, right->type), right, is_equality, operands) ||
                accept_pair(c, shared_view(c, left), shared_view(c, right), is_equality, operands))
                return true;
        }
    }
    return false;
}

static bool changes_nothing(const Expr *expr) {
    while (expr->kind == EXPR_FIELD || expr->kind == EXPR_DEREF || expr->kind == EXPR_OWNED ||
           expr->kind == EXPR_ELEMENTS || expr->kind == EXPR_BORROW)
        expr = expr->kind == EXPR_BORROW ? expr->operand : place_base(expr);
    for (uint32_t i = 0; expr->kind == EXPR_AGGREGATE && i < expr->aggregate.items.len; i++)
        if (!changes_nothing(expr->aggregate.items.at[i])) return false;
    return expr->kind <= EXPR_CONST || expr->kind == EXPR_LITERAL || expr->kind == EXPR_AGGREGATE;
}

static Expr *compare_by_interface(Checker *c, BinaryOp op, Span at, Expr *left, Expr *right) {
    Span span = span_join(left->span, right->span);
    if (expr_is_place(left) && type_is_copy(c->worker, left->type) && !changes_nothing(right))
        left = expr_snapshot(c, left);
    bool is_equality = op <= BINARY_NOT_EQUAL;
    ItemRef method = lang_method(c, is_equality ? LANG_EQUAL : LANG_COMPARE, left->type, (TypeList){0});
    Expr *call = expr_call(c, span, method, (Expr *[]){expr_borrow(c, left, false), expr_borrow(c, right, false)}, 2);
    call->point = at.start;
    if (is_equality) return op == BINARY_EQUAL ? call : expr_not(c, call);
    return expr_operation(c, op, call, expr_int(c, span, call->type, 0), primitive(c, TYPE_BOOL), at);
}

static Expr *compare(Checker *c, BinaryOp op, Span at, Expr *left, Expr *right);

// The pattern for a reference to an operand, which binds its payload if it is an optional, and else itself.
static Pattern *bind_operand(Checker *c, const Expr *reference, Expr **bound, uint32_t variant) {
    const Type *type = reference->type->args.at[0], *payload = is_optional(type) ? type->args.at[0] : type;
    Pattern *pattern = pattern_new(c, PATTERN_VARIANT, reference->span, type);
    if (variant == VARIANT_SOME) {
        Binding *binding = binding_new(c, symbol_intern(c->program->symbols, STR("operand")), reference->span,
                                       type_ref(c->program, payload, false), BINDING_LET);
        *bound = expr_variable(c, binding, reference->span);
        pattern = pattern_binding(c, binding);
        pattern->type = payload;
        pattern->bind.mode = BIND_BORROW;
        if (is_optional(type)) pattern = pattern_around(c, PATTERN_VARIANT, VARIANT_SOME, type, pattern);
    }
    return pattern_around(c, PATTERN_DEREF, 0, reference->type, pattern);
}

// Optionals of two types are equal when their payloads are, as in `name == "x"` for a `String?`.
static Expr *compare_payloads(Checker *c, BinaryOp op, Span at, Expr *left, Expr *right) {
    Expr *operands[] = {expr_borrow(c, left, false), expr_borrow(c, right, false)}, *payloads[2];
    Span span = span_join(left->span, right->span);
    const Type *pair = type_tuple(c->program, (TypeList){(const Type *[]){operands[0]->type, operands[1]->type}, 2});
    const Type *truth = primitive(c, TYPE_BOOL);
    Arm arms[3];
    uint32_t count = is_optional(left->type) && is_optional(right->type) ? 2 : 1;
    for (uint32_t i = 0; i < count; i++) {
        arms[i] = (Arm){pattern_with_parts(c, PATTERN_FIELDS, span, pair, 2), NULL,
                        expr_int(c, span, truth, op == BINARY_EQUAL)};
        for (unsigned side = 0; side < 2; side++)
            arms[i].pattern->parts.at[side] =
                bind_operand(c, operands[side], &payloads[side], i ? VARIANT_NULL : VARIANT_SOME);
    }
    arms[count] = (Arm){pattern_new(c, PATTERN_ANY, span, pair), NULL, expr_int(c, span, truth, op != BINARY_EQUAL)};
    arms[0].body = compare(c, op, at, payloads[0], payloads[1]);
    return arms[0].body ? expr_choice(c, span, truth, expr_aggregate(c, span, pair, 0, operands, 2), arms, count + 1)
                        : NULL;
}

// NULL if they cannot be compared.
static Expr *compare(Checker *c, BinaryOp op, Span at, Expr *left, Expr *right) {
    bool is_equality = op <= BINARY_NOT_EQUAL;
    Expr *operands[] = {left, right};
    if (!unify_operands(c, operands, is_equality)) {
        left = strip_references(c, left);
        right = strip_references(c, right);
        return is_equality && (is_optional(left->type) || is_optional(right->type))
                   ? compare_payloads(c, op, at, left, right)
                   : NULL;
    }
    if (!is_builtin(c, operands[0]->type, is_equality))
        return compare_by_interface(c, op, at, operands[0], operands[1]);
    return expr_operation(c, op, operands[0], operands[1], primitive(c, TYPE_BOOL), at);
}

static Expr *report_incomparable(Checker *c, const AstOperation *operation, Expr *operands[2], bool is_equality) {
    const Type *left = strip_references(c, operands[0])->type, *right = strip_references(c, operands[1])->type;
    const char *spelling = ast_binary_op_spelling(operation->op);
    Diag *diag;
    if (left != right) {
        diag = check_error(c, DIAG_TYPE_MISMATCH, operation->op_span, "`%s` cannot compare `%s` with `%s`", spelling,
                           show_type(c, left), show_type(c, right));
        diag_label(diag, operands[0]->span, "`%s`", show_type(c, left));
        diag_label(diag, operands[1]->span, "`%s`", show_type(c, right));
    } else {
        diag = check_error(c, left->kind == TYPE_POINTER ? DIAG_BAD_POINTER_OPERATION : DIAG_BAD_OPERATOR,
                           operation->op_span, "`%s` does not apply to `%s`", spelling, show_type(c, left));
        const char *interface = is_equality ? "Equal" : "Compare";
        if (left->kind == TYPE_PARAM) diag_note(diag, "add the bound `%s: %s`", show_type(c, left), interface);
        if (left->kind == TYPE_ADT) diag_note(diag, "it needs `@derive(%s)` or an `impl %s`", interface, interface);
    }
    return expr_error(c, operation->op_span);
}

Expr *check_comparison(Checker *c, const AstExpr *ast) {
    const AstOperation *operation = &ast->binary.rest.at[0];
    const AstExpr *left = ast->binary.first, *right = operation->operand;
    BinaryOp op = binary_op_of(operation->op);
    bool is_equality = op <= BINARY_NOT_EQUAL;
    if (is_equality && (left->kind == AST_EXPR_NULL || right->kind == AST_EXPR_NULL))
        return check_null_test(c, left->kind == AST_EXPR_NULL ? right : left, ast->span, op == BINARY_NOT_EQUAL);
    Expr *operands[2];
    check_pair(c, left, right, NULL, operands);
    if (is_error(operands[0]) || is_error(operands[1])) return expr_error(c, ast->span);
    Expr *result = compare(c, op, operation->op_span, operands[0], operands[1]);
    return result ? result : report_incomparable(c, operation, operands, is_equality);
}
