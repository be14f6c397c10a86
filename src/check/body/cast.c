// `as`: conversions that lose nothing, and those of pointers.
#include "check/body/checker.h"

static bool is_address(const Type *type) {
    return type->kind == TYPE_POINTER || (type->kind == TYPE_FN && (type->flags & TYPE_C_ABI));
}

static bool is_wide(const Type *type) { return type->kind == TYPE_POINTER && type->args.at[0]->kind == TYPE_DYN; }

static bool is_repr_enum(const Type *type) {
    return type->kind == TYPE_ADT && type->decl->kind == DECL_ENUM && DECL_IS(type->decl, REPR);
}

static bool values_fit(const Checker *c, const Decl *repr, const Type *to) {
    uint64_t most = UINT64_MAX >> (64 - type_bit_width(c->program, to) + type_is_signed(to));
    for (uint32_t i = 0; i < repr->adt.variants.len; i++) {
        int64_t value = repr->adt.variants.at[i].value;
        bool is_negative = value < 0 && type_is_signed(repr->adt.tag);
        if (is_negative ? !type_is_signed(to) || ~(uint64_t)value > most : (uint64_t)value > most) return false;
    }
    return true;
}

static bool loses_nothing(const Checker *c, const Type *from, const Type *to) {
    if (from->kind == TYPE_BOOL) return is_integer_like(to);
    if (is_repr_enum(from)) return type_is_integer(to) && values_fit(c, from->decl, to);
    if (type_is_float(from)) return from->kind == TYPE_F32 && to->kind == TYPE_F64;
    if (!type_is_integer(from) || !(type_is_integer(to) || type_is_float(to))) return false;
    uint32_t needed = type_bit_width(c->program, from) - type_is_signed(from), width = type_bit_width(c->program, to);
    if (type_is_float(to)) return needed <= (width == 32 ? 24 : 53);
    return (type_is_signed(to) || !type_is_signed(from)) && needed <= width - type_is_signed(to);
}

static Expr *report_lossy(Checker *c, const Type *from, const Type *to, Span span) {
    const char *target = show_type(c, to);
    bool are_numbers = is_number_like(from) && is_number_like(to);
    Diag *diag = check_error(c, DIAG_LOSSY_CAST, span,
                             are_numbers ? "not every `%s` fits in `%s`" : "`as` cannot turn `%s` into `%s`",
                             show_type(c, from), target);
    if (are_numbers && type_is_float(to))
        diag_note(diag, "`round<%s>(x)` gives the nearest value", target);
    else if (are_numbers)
        diag_note(diag, "`truncate<%s>(x)` cuts it to fit, and `%s<%s>(x)` gives `null` where it does not", target,
                  type_is_float(from) ? "checkedTruncate" : "checkedCast", target);
    else if (from->kind == TYPE_ADT && from->decl->kind == DECL_ENUM && !is_repr_enum(from) && type_is_integer(to))
        diag_note(diag, "only an enum with `@repr` has numbers");
    return expr_error(c, span);
}

static Expr *reference_to_pointer(Checker *c, Expr *reference, const Type *to) {
    if (to->kind != TYPE_POINTER || (type_is_mut(to) && !type_is_mut(reference->type))) return NULL;
    const Type *pointee = to->args.at[0], *referent = reference->type->args.at[0];
    const Type *wanted = type_ref(c->program, pointee->kind == TYPE_VOID ? referent : pointee, type_is_mut(to));
    Expr *fitted = coerce_try(c, reference, wanted, COERCE_VALUE);
    return fitted ? expr_conversion(c, CAST_POINTER, fitted, to) : NULL;
}

static Expr *cast_address(Checker *c, Expr *operand, const Type *to, Span span) {
    Expr *core = strip_references(c, operand);
    const Type *from = core->type;
    bool reads_pointer =
        is_address(from) && operand->kind != EXPR_BORROW && to->kind == TYPE_POINTER && to->args.at[0] != from;
    Expr *result = core != operand && !reads_pointer ? reference_to_pointer(c, operand, to) : NULL;
    if (result) return result;
    bool fits = (is_address(from) || from->kind == TYPE_USIZE) && (is_address(to) || to->kind == TYPE_USIZE) &&
                (!is_wide(to) || (is_wide(from) && from->args.at[0] == to->args.at[0]));
    if (fits && operand->kind != EXPR_BORROW) return expr_conversion(c, CAST_POINTER, core, to);
    Diag *diag = check_error(c, DIAG_BAD_POINTER_OPERATION, span, "`as` cannot turn `%s` into `%s`",
                             show_type(c, operand->type), show_type(c, to));
    if (type_is_view(from))
        diag_note(diag, "a view's address is its `ptr`");
    else if (core != operand)
        diag_note(diag, "a reference becomes a pointer to its own type first, and only `borrow mut` gives `*mut`");
    else
        diag_note(diag, "a pointer converts only to and from other pointers and `usize`");
    return expr_error(c, span);
}

static Expr *cast(Checker *c, Expr *operand, const Type *to, Span span) {
    if (is_error(operand) || has_error(to)) return expr_error(c, span);
    if (diverges(operand)) return operand;
    if (is_address(to) || is_address(strip_references(c, operand)->type)) return cast_address(c, operand, to, span);
    for (Expr *step = operand; step; step = read_through(c, step))
        if (step->type == to ? is_number_like(to) : loses_nothing(c, step->type, to))
            return expr_conversion(c, CAST_NUMBER, step, to);
    Expr *converted = coerce_try(c, operand, to, COERCE_VALUE);
    return converted ? converted : report_lossy(c, strip_references(c, operand)->type, to, span);
}

Expr *check_cast(Checker *c, const AstExpr *ast) {
    const Type *to = resolve_type(&c->scope, ast->cast.type).type, *hint = is_number_like(to) ? NULL : to;
    if (is_untyped(ast->cast.operand)) hint = is_address(to) ? primitive(c, TYPE_USIZE) : to;
    Expr *operand = check_value(c, ast->cast.operand, hint);
    Expr *expr = operand->type == to && !expr_is_place(operand) ? operand : cast(c, operand, to, ast->span);
    expr->span = ast->span;
    return expr;
}
