// Arithmetic and bit operators, on numbers and through the library's interfaces.
#include "check/body/checker.h"

BinaryOp binary_op_of(AstBinaryOp op) {
#define AS_ENTRY(name, text) [AST_OP_##name] = BINARY_##name,
    static const BinaryOp ops[] = {BINARY_OPS(AS_ENTRY)};
#undef AS_ENTRY
    return ops[op];
}

Expr *expr_operation(Checker *c, BinaryOp op, Expr *left, Expr *right, const Type *type, Span at) {
    Expr *expr = expr_new(c, EXPR_BINARY, span_join(left->span, right->span), type);
    expr->point = at.start;
    expr->binary.op = op;
    expr->binary.left = left;
    expr->binary.right = right;
    return expr;
}

Selection select_lang(Checker *c, const Type *type, LangItem interface, const Type *argument) {
    const Type *bound = bound_of_lang(c->worker, interface);
    if (argument) {
        const Type **args = types_copy(c, bound->args);
        args[0] = argument;
        bound = type_dyn(c->program, bound->decl, (TypeList){args, bound->args.len}, 0);
    }
    return impl_select(c->worker, &c->scope.decl->generics, type, bound);
}

bool implements_lang(Checker *c, const Type *type, LangItem interface) {
    return select_lang(c, type, interface, NULL).kind != SELECTED_NONE;
}

ItemRef lang_method(Checker *c, LangItem interface, const Type *self, TypeList args) {
    const Type **all = ARENA_ARRAY(c->arena, const Type *, args.len + 1);
    all[0] = self;
    for (uint32_t i = 0; i < args.len; i++) all[i + 1] = args.at[i];
    const Decl *decl = decl_resolved(c->worker, c->program->lang[interface]);
    return (ItemRef){decl_resolved(c->worker, decl->members.at[0]), {all, args.len + 1}};
}

// The first number that the operand reads through to; else the operand without its references.
static Expr *as_number(Checker *c, Expr *operand) {
    for (Expr *step = operand; step; step = read_through(c, step))
        if (is_number_like(step->type)) return step;
    return strip_references(c, operand);
}

static const Type *operand_hint(Checker *c, Expr *other) { return as_number(c, other)->type; }

void check_pair(Checker *c, const AstExpr *left, const AstExpr *right, const Type *hint, Expr *out[2]) {
    const AstExpr *operands[] = {left, right};
    unsigned first = needs_hint(left) && !needs_hint(right);
    out[first] = check_value(c, operands[first], hint);
    out[!first] = check_value(c, operands[!first], operand_hint(c, out[first]));
}

static Expr *refuse_operator(Checker *c, const char *op, Span span, const Type *type, const char *interface) {
    bool is_pointer = type->kind == TYPE_POINTER;
    Diag *diag = check_error(c, is_pointer ? DIAG_BAD_POINTER_OPERATION : DIAG_BAD_OPERATOR, span,
                             "`%s` does not apply to `%s`", op, show_type(c, type));
    if (is_pointer)
        diag_note(diag, "use `p.add(n)`, `p.sub(n)` or `p.offset(i)` in `unsafe` code");
    else if (*op == '+' &&
             (type == type_text(c->program) || (type->kind == TYPE_ADT && symbol_is(type->decl->name, "String"))))
        diag_note(diag, "join text with an interpolated string, or with `String.append`");
    else if (type->kind == TYPE_BOOL && (*op == '&' || *op == '|'))
        diag_note(diag, "use `%c%c`", *op, *op);
    else if (interface && (type->kind == TYPE_ADT || type->kind == TYPE_PARAM))
        diag_note(diag, "it would need to implement `%s`", interface);
    return expr_error(c, span);
}

static bool is_decided(Selection found) {
    return found.kind != SELECTED_NONE && found.kind != SELECTED_AMBIGUOUS && !has_holes(found.bound);
}

// NULL for a number that has a sign.
static Expr *check_negation(Checker *c, Expr *operand, Span span) {
    const Type *type = operand->type;
    if (type_is_signed(type) || type_is_float(type) || param_has_bound(type, BOUND_FLOAT)) return NULL;
    Selection found = select_lang(c, type, LANG_NEGATE, NULL);
    if (type_is_integer(type) || !is_decided(found)) return refuse_operator(c, "-", span, type, "Negate");
    return expr_call(c, span, lang_method(c, LANG_NEGATE, type, found.bound->args), &operand, 1);
}

Expr *check_unary(Checker *c, const AstExpr *ast, const Type *hint) {
    Expr *operand = as_number(c, check_value(c, ast->operand, hint)), *special = NULL;
    if (is_error(operand)) return operand;
    UnaryOp op = ast->kind == AST_EXPR_NEGATE ? UNARY_NEGATE : ast->kind == AST_EXPR_NOT ? UNARY_NOT : UNARY_COMPLEMENT;
    if (op == UNARY_NEGATE) special = check_negation(c, operand, ast->span);
    if (op == UNARY_COMPLEMENT && !is_integer_like(operand->type))
        special = refuse_operator(c, "~", ast->span, operand->type, NULL);
    if (op == UNARY_NOT) {
        Expr *truth = coerce_try(c, operand, primitive(c, TYPE_BOOL), COERCE_VALUE);
        if (!truth) return refuse_operator(c, "!", ast->span, operand->type, NULL);
        operand = truth;
    }
    if (special) return special;
    Expr *expr = expr_new(c, EXPR_UNARY, ast->span, op == UNARY_NOT ? primitive(c, TYPE_BOOL) : operand->type);
    expr->unary.op = op;
    expr->unary.operand = operand;
    return expr;
}

static bool is_shift(AstBinaryOp op) { return op == AST_OP_SHIFT_LEFT || op == AST_OP_SHIFT_RIGHT; }

static LangItem interface_of(AstBinaryOp op) {
    return op >= AST_OP_ADD && op <= AST_OP_DIVIDE ? (LangItem)(LANG_ADD + (op - AST_OP_ADD)) : LANG_NONE;
}

static const Type *right_hint(Checker *c, AstBinaryOp op, const Type *left) {
    if (is_shift(op)) return NULL;
    if (is_number_like(left) || has_error(left) || !interface_of(op)) return left;
    Selection only = select_lang(c, left, interface_of(op), NULL);
    return only.kind == SELECTED_NONE || only.kind == SELECTED_AMBIGUOUS ? NULL : only.bound->args.at[0];
}

// Gives no `decl` if there is no such impl, or else converts `*right` to what it takes.
static ItemRef find_overload(Checker *c, LangItem interface, const Type *left, Expr **right) {
    Selection found = {.kind = SELECTED_NONE};
    for (Expr *step = *right; step && found.kind == SELECTED_NONE; step = read_through(c, step))
        found = select_lang(c, left, interface, step->type);
    if (found.kind == SELECTED_NONE && !is_number_like(left)) found = select_lang(c, left, interface, NULL);
    if (!is_decided(found)) return (ItemRef){0};
    *right = coerce(c, *right, found.bound->args.at[0], COERCE_ARGUMENT);
    return lang_method(c, interface, left, found.bound->args);
}

static Expr *operate(Checker *c, AstBinaryOp op, Span at, Expr *left, Expr *right) {
    Span span = span_join(left->span, right->span);
    if (is_error(left) || is_error(right)) return expr_error(c, span);
    const Type *type = left->type;
    Expr *number = as_number(c, right);
    LangItem interface = interface_of(op);
    bool applies = interface || op == AST_OP_REMAINDER ? is_number_like(type) : is_integer_like(type);
    if (applies && (is_shift(op) ? is_integer_like(number->type) : number->type == type || diverges(number)))
        return expr_operation(c, binary_op_of(op), left, number, type, at);
    ItemRef overload = interface ? find_overload(c, interface, type, &right) : (ItemRef){0};
    if (overload.decl) {
        Expr *call = expr_call(c, span, overload, (Expr *[]){left, right}, 2);
        call->point = at.start;
        return call;
    }
    const char *spelling = ast_binary_op_spelling(op);
    if (!applies)
        return refuse_operator(c, spelling, at, type, interface ? c->program->lang[interface]->name->text : NULL);
    if (is_shift(op)) return refuse_operator(c, spelling, right->span, number->type, NULL);
    Diag *diag = check_error(c, DIAG_TYPE_MISMATCH, at, "`%s` needs operands of one type, but has `%s` and `%s`",
                             spelling, show_type(c, type), show_type(c, number->type));
    diag_label(diag, left->span, "`%s`", show_type(c, type));
    diag_label(diag, right->span, "`%s`", show_type(c, number->type));
    if (is_number_like(number->type))
        diag_note(diag, "numbers never convert by themselves: use `as`, `truncate`, `checkedCast` or `round`");
    return expr_error(c, span);
}

// A type that has the operator only for its references is borrowed.
static Expr *left_operand(Checker *c, AstBinaryOp op, Expr *left) {
    left = as_number(c, left);
    LangItem interface = interface_of(op);
    bool is_lent = interface && left->type->kind == TYPE_ADT && !implements_lang(c, left->type, interface) &&
                   implements_lang(c, type_ref(c->program, left->type, false), interface);
    return is_lent ? expr_borrow(c, left, false) : left;
}

Expr *check_arithmetic(Checker *c, const AstExpr *ast, const Type *hint) {
    const AstOperation *rest = ast->binary.rest.at;
    uint32_t count = ast->binary.rest.len, typed = count;
    if (!is_shift(rest[0].op) && is_untyped(ast->binary.first))
        for (typed = 0; typed < count && is_untyped(rest[typed].operand);) typed++;
    Expr *anchor = typed < count ? check_value(c, rest[typed].operand, hint) : NULL;
    Expr *left = check_value(c, ast->binary.first, anchor ? operand_hint(c, anchor) : hint);
    for (uint32_t i = 0; i < count; i++) {
        left = left_operand(c, rest[i].op, left);
        Expr *right = i == typed ? anchor : check_value(c, rest[i].operand, right_hint(c, rest[i].op, left->type));
        left = operate(c, rest[i].op, rest[i].op_span, left, right);
    }
    return left;
}

Expr *check_compound(Checker *c, const AstStmt *ast, Expr *target) {
    target = as_number(c, target);
    Expr *value = check_value(c, ast->assign.value, right_hint(c, ast->assign.op, target->type));
    Expr *result = operate(c, ast->assign.op, ast->assign.op_span, target, value);
    if (is_error(result)) return result;
    if (result->type != target->type) return report_mismatch(c, result, target->type);
    Expr *expr = expr_new(c, EXPR_COMPOUND, ast->span, primitive(c, TYPE_VOID));
    expr->point = result->point;
    expr->assign.op = binary_op_of(ast->assign.op);
    expr->assign.target = target;
    expr->assign.value = result->kind == EXPR_CALL ? result->call.args.at[1] : result->binary.right;
    expr->assign.overload = result->kind == EXPR_CALL ? result->call.callee : NULL;
    return expr;
}
