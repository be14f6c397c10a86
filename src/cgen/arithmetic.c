// Unary and binary operators. Whatever C would leave undefined goes through a helper of rt.h.
#include "cgen/function.h"

#define AS_SYMBOL(name, text) text,
static const char *const symbols[] = {BINARY_OPS(AS_SYMBOL)};
#undef AS_SYMBOL

static const char *suffix_of(const Type *type) {
#define AS_SUFFIX(name, text) text,
    static const char *const suffixes[] = {PRIMITIVE_TYPES(AS_SUFFIX)};
#undef AS_SUFFIX
    return suffixes[type->kind];
}

const char *integer_helper(Writer *w, const char *operation, const Type *type) {
    use(w, ENTITY_HELPERS, type);
    return format(w, "nv_%s_%s", operation, suffix_of(type));
}

static bool is_promoted(Writer *w, const Type *type) { return ctype_of(w, type)->layout->size < 4; }

void write_helpers(Writer *w, const Type *type) {
    TypeKind twin = type_is_signed(type) ? (TypeKind)(type->kind - TYPE_I8 + TYPE_U8) : (TypeKind)type->kind;
    const char *unsigned_name = type_use(w, type_primitive(w->worker->program, twin));
    put(w, "NV_INTEGER(%s, %s, %s, %s, %u)\n", suffix_of(type), type_use(w, type), unsigned_name,
        is_promoted(w, type) ? "uint32_t" : unsigned_name, (unsigned)type_is_signed(type));
}

// A literal is an `int` in C, which is only harmless beside an operand of the right type.
static CExpr typed(Writer *w, CExpr value, const Type *type) {
    bool is_int = value.flags & EXPR_LITERAL && type->kind != TYPE_I32 && !is_promoted(w, type);
    return is_int ? expr_cast(w, type_use(w, type), value) : value;
}

static CExpr narrowed(Writer *w, CExpr value, const Type *type) {
    return is_promoted(w, type) ? expr_cast(w, type_use(w, type), value) : value;
}

CExpr wrapping_binary(Writer *w, const Type *type, CExpr left, const char *symbol, CExpr right) {
    bool is_shift = symbol[0] == '<';
    if (!type_is_signed(type) && !is_promoted(w, type))
        return expr_binary(w, is_shift || right.flags & EXPR_LITERAL ? typed(w, left, type) : left, symbol, right);
    const char *wide = ctype_of(w, type)->layout->size == 8 ? "uint64_t" : "uint32_t";
    CExpr result = expr_binary(w, expr_cast(w, wide, left), symbol, is_shift ? right : expr_cast(w, wide, right));
    return expr_cast(w, type_use(w, type), result);
}

static CExpr checked_binary(Function *f, BinaryOp op, const Type *type, CExpr left, CExpr right) {
    static const char *const helpers[] = {"add", "sub", "mul", "div", "rem", "shl", "shr"};
    inst_acts(f, ACTION_CHECK);
    return postfix(
        format(f->w, "%s(%s, %s, %s)", integer_helper(f->w, helpers[op], type), left.text, right.text, inst_site(f)));
}

void render_unary(Function *f) {
    Writer *w = f->w;
    const Type *type = dest_type(f);
    inst_begin(f, false);
    CExpr value = operand_as(f, 0, type);
    if (f->inst->kind == UNARY_NOT) {
        value = expr_not(w, value);
    } else if (f->inst->kind == UNARY_COMPLEMENT) {
        value = narrowed(w, unary(format(w, "~%s", at_level(w, typed(w, value, type), LEVEL_UNARY))), type);
    } else if (type_is_float(type)) {
        value = unary(format(w, "-%s", at_level(w, value, LEVEL_POSTFIX)));
    } else if (f->inst->flags & INST_UNCHECKED) {
        value = wrapping_binary(w, type, literal_size(w, 0), "-", value);
    } else {
        value = checked_binary(f, BINARY_SUBTRACT, type, literal_size(w, 0), value);
    }
    render_value(f, value, type);
}

static CExpr comparison(Function *f, const Type *type, CExpr left, CExpr right) {
    Writer *w = f->w;
    BinaryOp op = (BinaryOp)f->inst->kind;
    Form form = ctype_of(w, type)->form;
    if (form == FORM_NOTHING) return postfix(op == BINARY_EQUAL ? "true" : "false");
    if (form == FORM_VIEW) {
        CExpr equal = postfix(format(w, "nv_str_equal(%s, %s)", left.text, right.text));
        return op == BINARY_EQUAL ? equal : expr_not(w, equal);
    }
    if (form == FORM_DYN || form == FORM_TAGGED) {
        left = expr_member(w, left, form == FORM_DYN ? "ptr" : "tag");
        right = expr_member(w, right, form == FORM_DYN ? "ptr" : "tag");
    }
    if ((form == FORM_POINTER || form == FORM_DYN) && op > BINARY_NOT_EQUAL) {
        left = expr_cast(w, "uintptr_t", left);
        right = expr_cast(w, "uintptr_t", right);
    }
    return (type_is_float(type) ? expr_binary : expr_comparison)(w, left, symbols[op], right);
}

// Division and shifts by most literals cannot fail.
static bool is_safe_literal(const Function *f, BinaryOp op, const Type *type) {
    if (operand_at(f, 1).kind != OPERAND_LITERAL || op < BINARY_DIVIDE) return false;
    uint64_t amount = f->body->literals.at[operand_at(f, 1).index].bits;
    if (op >= BINARY_SHIFT_LEFT) return amount < type_bit_width(f->w->worker->program, type);
    return amount != 0 && (amount != UINT64_MAX || !type_is_signed(type));
}

static CExpr integer_binary(Function *f, const Type *type, CExpr left, CExpr right) {
    Writer *w = f->w;
    BinaryOp op = (BinaryOp)f->inst->kind;
    bool is_shift = op == BINARY_SHIFT_LEFT || op == BINARY_SHIFT_RIGHT;
    if (op < BINARY_BIT_AND && !is_safe_literal(f, op, type)) {
        if (is_shift && type_is_signed(type_at(f, 1))) right = expr_cast(w, "uint64_t", right);
        if (!(f->inst->flags & INST_UNCHECKED)) return checked_binary(f, op, type, left, right);
        pending_flush_action(f); // that check may be why this needs none
    }
    if (f->inst->detail == DETAIL_NARROW) { // quicker, and by a constant it can be vectorised
        CExpr narrow = expr_binary(w, expr_cast(w, "uint32_t", left), symbols[op], expr_cast(w, "uint32_t", right));
        return expr_cast(w, type_use(w, type), narrow);
    }
    if (op == BINARY_SHIFT_LEFT || (op == BINARY_MULTIPLY && type->kind == TYPE_U16))
        return wrapping_binary(w, type, left, symbols[op], right);
    if (op == BINARY_BIT_XOR && left.flags & EXPR_LITERAL)
        left = expr_cast(w, type_use(w, type), left); // clang takes `2 ^ 8` for a power
    else if (is_shift || right.flags & EXPR_LITERAL)
        left = typed(w, left, type);
    return narrowed(w, expr_binary(w, left, symbols[op], right), type);
}

static CExpr float_binary(Function *f, const Type *type, CExpr left, CExpr right) {
    if (f->inst->kind != BINARY_REMAINDER) return expr_binary(f->w, left, symbols[f->inst->kind], right);
    return expr_cast(f->w, type_use(f->w, type), postfix(format(f->w, "nv_remainder(%s, %s)", left.text, right.text)));
}

void render_binary(Function *f) {
    BinaryOp op = (BinaryOp)f->inst->kind;
    const Type *type = type_at(f, type_at(f, 0)->kind == TYPE_NEVER);
    inst_begin(f, false);
    CExpr left = operand_as(f, 0, type);
    CExpr right = op == BINARY_SHIFT_LEFT || op == BINARY_SHIFT_RIGHT ? operand_value(f, 1) : operand_as(f, 1, type);
    if (op >= BINARY_EQUAL)
        render_value(f, comparison(f, type, left, right), dest_type(f));
    else if (left.text && right.text)
        render_value(f, (type_is_float(type) ? float_binary : integer_binary)(f, type, left, right), type);
}
