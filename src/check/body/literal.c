// Literals and interpolated strings.
#include "check/body/checker.h"

#include <math.h>

static bool branch_is_untyped(const AstExpr *ast) {
    return ast->kind == AST_EXPR_BLOCK ? !ast->block.tail || is_untyped(ast->block.tail) : is_untyped(ast);
}

bool is_untyped(const AstExpr *ast) {
    switch (ast->kind) {
    case AST_EXPR_INTEGER:
    case AST_EXPR_CHARACTER: return ast->integer.suffix == AST_SUFFIX_NONE;
    case AST_EXPR_FLOAT: return ast->floating.suffix == AST_SUFFIX_NONE;
    case AST_EXPR_NEGATE:
    case AST_EXPR_COMPLEMENT: return is_untyped(ast->operand);
    case AST_EXPR_BINARY: {
        AstBinaryOp op = ast->binary.rest.at[0].op;
        if (op < AST_OP_BIT_OR || !is_untyped(ast->binary.first)) return false;
        for (uint32_t i = 0; op != AST_OP_SHIFT_LEFT && op != AST_OP_SHIFT_RIGHT && i < ast->binary.rest.len; i++)
            if (!is_untyped(ast->binary.rest.at[i].operand)) return false;
        return true;
    }
    case AST_EXPR_IF:
        for (uint32_t i = 0; i < ast->conditional.branches.len; i++)
            if (!branch_is_untyped(ast->conditional.branches.at[i].body)) return false;
        return ast->conditional.otherwise && branch_is_untyped(ast->conditional.otherwise);
    case AST_EXPR_MATCH:
        for (uint32_t i = 0; i < ast->match.arms.len; i++)
            if (!branch_is_untyped(ast->match.arms.at[i].body)) return false;
        return true;
    default: return false;
    }
}

static bool all_need_hints(AstExprs items) {
    for (uint32_t i = 0; i < items.len; i++)
        if (!needs_hint(items.at[i])) return false;
    return true;
}

bool needs_hint(const AstExpr *ast) {
    switch (ast->kind) {
    case AST_EXPR_NULL: return true;
    case AST_EXPR_ARRAY: return all_need_hints(ast->elements);
    case AST_EXPR_REPEAT: return needs_hint(ast->repeat.value);
    case AST_EXPR_TUPLE:
        for (uint32_t i = 0; i < ast->elements.len; i++)
            if (needs_hint(ast->elements.at[i])) return true;
        return false;
    case AST_EXPR_CALL: {
        Symbol name = ast->call.callee->kind == AST_EXPR_NAME ? ast->call.callee->name.symbol : NULL;
        return symbol_is(name, "Ok") || symbol_is(name, "Err") ||
               (symbol_is(name, "Some") && all_need_hints(ast->call.args));
    }
    default: return is_untyped(ast);
    }
}

bool param_has_bound(const Type *type, BuiltinBound bound) {
    return type->kind == TYPE_PARAM && (type->param->bounds & BOUND_BIT(bound));
}

static const Type *suffix_type(const Checker *c, AstSuffix suffix) {
    return suffix == AST_SUFFIX_NONE ? NULL : primitive(c, (TypeKind)(TYPE_I8 + (suffix - AST_SUFFIX_I8)));
}

static bool integer_fits(const Checker *c, const Type *type, uint64_t magnitude, bool is_negative) {
    if (type->kind == TYPE_PARAM) return !is_negative && magnitude <= INT8_MAX;
    if (type_is_float(type)) {
        while (magnitude && magnitude % 2 == 0) magnitude /= 2;
        return magnitude >> (type->kind == TYPE_F32 ? 24 : 53) == 0;
    }
    uint64_t most = UINT64_MAX >> (64 - type_bit_width(c->program, type) + type_is_signed(type));
    return !is_negative ? magnitude <= most : magnitude <= (type_is_signed(type) ? most + 1 : 0);
}

static Diag *report_out_of_range(Checker *c, Span span, const Type *type) {
    return check_error(c, DIAG_LITERAL_OUT_OF_RANGE, span, "this number does not fit in `%s`", show_type(c, type));
}

static Expr *check_integer(Checker *c, const AstExpr *ast, const Type *hint) {
    bool is_character = ast->kind == AST_EXPR_CHARACTER, is_negative = ast->integer.is_negative;
    uint64_t magnitude = ast->integer.magnitude;
    const Type *type = suffix_type(c, ast->integer.suffix);
    if (!type && hint && has_error(hint)) return expr_error(c, ast->span);
    if (!type && hint && (is_character ? is_integer_like(hint) : is_number_like(hint))) type = hint;
    if (!type) type = primitive(c, is_character ? TYPE_U32 : TYPE_I32);
    if (is_character && magnitude > INT8_MAX && type->kind != TYPE_PARAM && type_bit_width(c->program, type) == 8) {
        check_error(c, DIAG_LITERAL_OUT_OF_RANGE, ast->span, "only an ASCII character fits in `%s`",
                    show_type(c, type));
        return expr_error(c, ast->span);
    }
    if (!integer_fits(c, type, magnitude, is_negative)) {
        Diag *diag = report_out_of_range(c, ast->span, type);
        if (type != hint && ast->integer.suffix == AST_SUFFIX_NONE)
            diag_note(diag, "nothing here says what its type is; add a suffix such as `i64` or `u64`");
        return expr_error(c, ast->span);
    }
    if (!type_is_float(type)) return expr_int(c, ast->span, type, is_negative ? 0 - magnitude : magnitude);
    double number = is_negative ? -(double)magnitude : (double)magnitude;
    return expr_literal(c, ast->span, (Value){.kind = VALUE_FLOAT, .type = type, .number = number});
}

static Expr *check_float(Checker *c, const AstExpr *ast, const Type *hint) {
    const Type *type = suffix_type(c, ast->floating.suffix);
    if (!type)
        type = hint && (type_is_float(hint) || param_has_bound(hint, BOUND_FLOAT)) ? hint : primitive(c, TYPE_F64);
    double number = type->kind == TYPE_F32 ? ast->floating.value_f32 : ast->floating.value;
    if (isinf(number)) report_out_of_range(c, ast->span, type);
    return expr_literal(c, ast->span, (Value){.kind = VALUE_FLOAT, .type = type, .number = number});
}

static Expr *check_null(Checker *c, const AstExpr *ast, const Type *hint) {
    while (hint && is_reference(hint) && is_optional(hint->args.at[0])) hint = hint->args.at[0];
    if (is_complete(hint) && is_optional(hint)) return expr_aggregate(c, ast->span, hint, VARIANT_NULL, NULL, 0);
    if (hint && has_error(hint)) return expr_error(c, ast->span);
    if (!is_complete(hint)) {
        diag_note(check_error(c, DIAG_NEEDS_EXPECTED_TYPE, ast->span, "nothing here says which optional `null` is"),
                  "write the type, as in `var x: i32? = null;`");
    } else {
        Diag *diag = check_error(c, DIAG_TYPE_MISMATCH, ast->span, "expected `%s`, found `null`", show_type(c, hint));
        diag_note(diag,
                  hint->kind == TYPE_POINTER ? "a null pointer is `0 as %s`"
                                             : "only an optional, such as `%s?`, can be null",
                  show_type(c, hint));
    }
    return expr_error(c, ast->span);
}

static Expr *expr_text(Checker *c, Span span, Str text, const Type *type) {
    return expr_literal(c, span, (Value){.kind = VALUE_TEXT, .type = type, .text = text});
}

Expr *check_literal(Checker *c, const AstExpr *ast, const Type *hint) {
    switch (ast->kind) {
    case AST_EXPR_FLOAT: return check_float(c, ast, hint_core(hint));
    case AST_EXPR_BOOL: return expr_int(c, ast->span, primitive(c, TYPE_BOOL), ast->boolean);
    case AST_EXPR_NULL: return check_null(c, ast, hint);
    case AST_EXPR_STRING: return expr_text(c, ast->span, ast->string, type_text(c->program));
    case AST_EXPR_C_STRING:
        return expr_text(c, ast->span, ast->string, type_pointer(c->program, primitive(c, TYPE_C_CHAR), false));
    case AST_EXPR_BYTE_STRING:
        return expr_text(c, ast->span, ast->string, type_slice(c->program, primitive(c, TYPE_U8), false));
    default: return check_integer(c, ast, hint_core(hint));
    }
}

static void check_hole_style(Checker *c, const AstHole *hole, const Type *type) {
    bool is_plain = type_is_float(type) || type->kind == TYPE_BOOL || type == type_text(c->program);
    if (is_plain && hole->spec >> AST_SPEC_STYLE_SHIFT)
        check_error(c, DIAG_BAD_FORMAT_SPEC, hole->value->span,
                    "the styles `x`, `X`, `b`, `o` and `c` are for integers, but this is `%s`", show_type(c, type));
}

// What a hole holds: a Copy temporary itself, or a reference to the first thing on the way that can be printed.
static Expr *check_hole_value(Checker *c, const AstHole *hole) {
    Expr *value = strip_references(c, check_value(c, hole->value, NULL)), *step = value;
    if (is_error(value)) return value;
    while (step && !implements_lang(c, step->type, LANG_FORMAT)) {
        Expr *sequence = type_is_view(step->type) && !type_is_mut(step->type) ? NULL : sequence_of(c, step);
        step = sequence ? expr_borrow(c, sequence, false) : read_through(c, step);
    }
    if (!step) {
        bound_require(&c->scope, value->type, bound_of_lang(c->worker, LANG_FORMAT), value->span);
        return expr_error(c, value->span);
    }
    check_hole_style(c, hole, step->type);
    return (expr_is_place(step) && !is_bitfield(step)) || !type_is_copy(c->worker, step->type)
               ? expr_borrow(c, step, false)
               : step;
}

static const Type *lang_type(Checker *c, LangItem item, TypeList args) {
    return type_adt(c->program, decl_resolved(c->worker, c->program->lang[item]), args);
}

static Expr *join_pieces(Checker *c, Span span, Expr **pieces, uint32_t count) {
    if (count == 1) return pieces[0];
    Expr *left = join_pieces(c, span, pieces, count / 2);
    Expr *right = join_pieces(c, span, pieces + count / 2, count - count / 2);
    const Type *type = lang_type(c, LANG_FORMAT_JOIN, (TypeList){(const Type *[]){left->type, right->type}, 2});
    return expr_aggregate(c, span, type, 0, (Expr *[]){left, right}, 2);
}

Expr *check_interpolated(Checker *c, const AstExpr *ast) {
    const Type *text = type_text(c->program);
    uint32_t count = ast->interpolated.holes.len;
    Expr **pieces = ARENA_ARRAY(c->arena, Expr *, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        const AstHole *hole = &ast->interpolated.holes.at[i];
        Expr *value = check_hole_value(c, hole);
        Expr *fields[] = {expr_text(c, ast->span, hole->text, text), value,
                          expr_int(c, ast->span, primitive(c, TYPE_U64), hole->spec)};
        pieces[i] =
            expr_aggregate(c, value->span, lang_type(c, LANG_FORMAT_HOLE, (TypeList){&value->type, 1}), 0, fields, 3);
    }
    if (count == 0 || ast->interpolated.tail.len)
        pieces[count++] = expr_text(c, ast->span, ast->interpolated.tail, text);
    Expr *whole = join_pieces(c, ast->span, pieces, count);
    whole->span = ast->span;
    return whole;
}
