// The intrinsics that reach concrete NIR.
#include "cgen/function.h"

#include <math.h>

static CExpr argument(Function *f, const Instance *callee, uint32_t index) {
    return operand_as(f, index, callee->params.at[index]);
}

static CExpr helper_call(Function *f, const Instance *callee, const char *helper) {
    Text list = {0};
    for (uint32_t i = 0; i < callee->params.len; i++) list_add(&list, argument(f, callee, i).text);
    return postfix(format(f->w, "%s(%s)", helper, list_finish(f->w, &list)));
}

static CExpr truncate_number(Function *f, const Instance *callee) {
    Writer *w = f->w;
    Program *program = w->worker->program;
    const Type *to = callee->result, *wide = type_primitive(program, TYPE_F64);
    CExpr value = argument(f, callee, 0);
    if (type_is_float(callee->params.at[0]) && type_is_integer(to)) {
        double above = ldexp(1, (int)type_bit_width(program, to) - type_is_signed(to));
        double below = type_is_signed(to) ? fmin(-above - 1, nextafter(-above, -INFINITY)) : -1;
        inst_acts(f, ACTION_CHECK);
        value = postfix(format(w, "nv_check_float(%s, %s, %s, %s)", value.text, literal_float(w, wide, below).text,
                               literal_float(w, wide, above).text, inst_site(f)));
    }
    return expr_cast(w, type_use(w, to), value);
}

static CExpr bit_operation(Function *f, const Instance *callee, Intrinsic which) {
    Writer *w = f->w;
    const Type *type = callee->params.at[0];
    uint32_t width = type_bit_width(w->worker->program, type);
    CExpr value = argument(f, callee, 0);
    if (which == INTRINSIC_ROTATE_LEFT || which == INTRINSIC_ROTATE_RIGHT) {
        CExpr amount = argument(f, callee, 1);
        if (which == INTRINSIC_ROTATE_RIGHT) amount = expr_binary(w, postfix("0u"), "-", amount);
        return postfix(format(w, "%s(%s, %s)", integer_helper(w, "rotate_left", type), value.text, amount.text));
    }
    if (type_is_signed(type)) value = expr_cast(w, format(w, "uint%u_t", width), value);
    if (which == INTRINSIC_COUNT_ONES) return postfix(format(w, "nv_count_ones(%s)", value.text));
    const char *helper = which == INTRINSIC_LEADING_ZEROS    ? "nv_leading_zeros"
                         : which == INTRINSIC_TRAILING_ZEROS ? "nv_trailing_zeros"
                                                             : "nv_swap_bytes";
    CExpr call = postfix(format(w, "%s(%s, %u)", helper, value.text, width));
    return which == INTRINSIC_SWAP_BYTES ? expr_cast(w, type_use(w, type), call) : call;
}

static CExpr arithmetic(Function *f, const Instance *callee, Intrinsic which) {
    static const char *const symbols[] = {"+", "-", "*"};
    static const char *const tests[] = {"add_overflows", "sub_overflows", "mul_overflows"};
    const Type *type = callee->params.at[0];
    if (which >= INTRINSIC_ADD_OVERFLOWS)
        return helper_call(f, callee, integer_helper(f->w, tests[which - INTRINSIC_ADD_OVERFLOWS], type));
    CExpr left = argument(f, callee, 0), right = argument(f, callee, 1);
    return wrapping_binary(f->w, type, left, symbols[which - INTRINSIC_WRAPPING_ADD], right);
}

static CExpr measure(Function *f, const Instance *callee, Intrinsic which) {
    const Type *type = callee->item.args.at[0];
    if (type->kind == TYPE_DYN)
        return expr_member(f->w, argument(f, callee, 0),
                           which == INTRINSIC_SIZE_OF_VALUE ? "table->size" : "table->align");
    return measure_type(f->w, which, type,
                        which == INTRINSIC_OFFSET_OF ? f->body->literals.at[operand_at(f, 0).index].bits : 0);
}

static const Type *pointee_of(const Instance *callee) { return callee->params.at[0]->args.at[0]; }

static CExpr pointer_step(Function *f, const Instance *callee, const char *symbol) {
    CExpr pointer = argument(f, callee, 0);
    if (is_nothing(f->w, pointee_of(callee))) return pointer;
    type_use(f->w, pointee_of(callee));
    return expr_binary(f->w, pointer, symbol, argument(f, callee, 1));
}

static CExpr pointee(Function *f, const Instance *callee, bool is_volatile) {
    Writer *w = f->w;
    CExpr pointer = argument(f, callee, 0);
    const char *name = type_use(w, pointee_of(callee));
    f->traits.reads_memory = true;
    if (is_volatile) inst_acts(f, ACTION_CALL);
    return expr_deref(w, is_volatile ? expr_cast(w, declarator(w, name, "volatile *"), pointer) : pointer);
}

static const char *address_of_argument(Function *f, const Instance *callee, uint32_t index) {
    return macro_argument(f->w, copy_address(f->w, argument(f, callee, index), callee->params.at[index]));
}

// C assumes that a typed pointer is aligned, so `from` is untyped.
static void render_bytes_result(Function *f, const Instance *callee, const char *from) {
    Writer *w = f->w;
    if (!f->inst->dest) return;
    const char *to = access_address(w, dest_expr(f), callee->result).text;
    render_statement(f, format(w, "nv_copy_bytes(%s, %s, sizeof(%s))", to, from, type_use(w, callee->result)), true);
}

// Those that are statements in C. They have no action unless what they touch takes space.
static void render_memory_statement(Function *f, const Instance *callee, Intrinsic which) {
    Writer *w = f->w;
    const Type *type = which == INTRINSIC_BIT_CAST ? callee->result : pointee_of(callee);
    if (is_nothing(w, type)) return;
    inst_begin_stores(f);
    const char *name = type_use(w, type);
    if (which == INTRINSIC_BIT_CAST) {
        render_bytes_result(f, callee, address_of_argument(f, callee, 0));
    } else if (which == INTRINSIC_READ_UNALIGNED) {
        render_bytes_result(f, callee, argument(f, callee, 0).text);
    } else if (which == INTRINSIC_WRITE_UNALIGNED) {
        const char *to = argument(f, callee, 0).text;
        render_statement(f, format(w, "nv_copy_bytes(%s, %s, sizeof(%s))", to, address_of_argument(f, callee, 1), name),
                         true);
    } else if (which == INTRINSIC_SET_BYTES) {
        render_statement(f, helper_call(f, callee, "nv_set_bytes").text, true);
    } else if (which == INTRINSIC_COPY) {
        CExpr to = argument(f, callee, 0), from = argument(f, callee, 1);
        CExpr size = expr_binary(w, argument(f, callee, 2), "*", postfix(format(w, "sizeof(%s)", name)));
        render_statement(f, format(w, "nv_copy_bytes(%s, %s, %s)", to.text, from.text, size.text), true);
    } else {
        CExpr place = pointee(f, callee, which == INTRINSIC_WRITE_VOLATILE);
        render_statement(f, access_store(w, place, type, argument(f, callee, 1)), true);
    }
}

static CExpr discriminant(Function *f, const Instance *callee) {
    if (is_nothing(f->w, pointee_of(callee)) || pointee_of(callee)->kind != TYPE_ADT ||
        pointee_of(callee)->decl->kind != DECL_ENUM)
        return literal_size(f->w, 0);
    return expr_cast(f->w, "int64_t", access_tag(f->w, pointee(f, callee, false), pointee_of(callee)));
}

static CExpr view_from_raw(Function *f, const Instance *callee) {
    CExpr pointer = argument(f, callee, 0), length = argument(f, callee, 1);
    const Type *sequence = callee->result->args.at[0];
    if (sequence->kind == TYPE_CHARS && pointee_of(callee)->kind != TYPE_U8)
        pointer = expr_cast(f->w, "void *", pointer);
    return expr_compound(f->w, type_use(f->w, callee->result), format(f->w, "{%s, %s}", pointer.text, length.text));
}

static CExpr is_null(Function *f, const Instance *callee) {
    CExpr pointer = argument(f, callee, 0);
    if (!ctype_of(f->w, callee->params.at[0])->is_scalar) pointer = expr_member(f->w, pointer, "ptr");
    return expr_comparison(f->w, pointer, "==", postfix("NULL"));
}

static CExpr raise_panic(Function *f, const Instance *callee) {
    CExpr kind = argument(f, callee, 0), message = argument(f, callee, 1);
    inst_acts(f, ACTION_CALL);
    return postfix(format(f->w, "nv_raise(%s, %s, %s)", kind.text, macro_argument(f->w, message), inst_site(f)));
}

static CExpr intrinsic_value(Function *f, const Instance *callee, Intrinsic which) {
    Writer *w = f->w;
    if (which <= INTRINSIC_ALIGN_OF_VALUE) return measure(f, callee, which);
    if (which >= INTRINSIC_WRAPPING_ADD && which <= INTRINSIC_MUL_OVERFLOWS) return arithmetic(f, callee, which);
    if (which >= INTRINSIC_COUNT_ONES && which <= INTRINSIC_SWAP_BYTES) return bit_operation(f, callee, which);
    switch (which) {
    case INTRINSIC_DISCRIMINANT: return discriminant(f, callee);
    case INTRINSIC_TRUNCATE:
    case INTRINSIC_ROUND: return truncate_number(f, callee);
    case INTRINSIC_MUL_HIGH: return helper_call(f, callee, "nv_mul_high");
    case INTRINSIC_SQRT: return expr_cast(w, type_use(w, callee->result), helper_call(f, callee, "nv_sqrt"));
    case INTRINSIC_LENGTH: return expr_member(w, argument(f, callee, 0), "length");
    case INTRINSIC_DATA: return expr_member(w, argument(f, callee, 0), "ptr");
    case INTRINSIC_VIEW_FROM_RAW: return view_from_raw(f, callee);
    case INTRINSIC_TO_BORROW: return operand_as(f, 0, callee->result);
    case INTRINSIC_IS_NULL: return is_null(f, callee);
    case INTRINSIC_READ:
    case INTRINSIC_READ_VOLATILE:
        return is_nothing(w, callee->result) ? (CExpr){0} : pointee(f, callee, which == INTRINSIC_READ_VOLATILE);
    case INTRINSIC_POINTER_ADD: return pointer_step(f, callee, "+");
    case INTRINSIC_POINTER_SUB: return pointer_step(f, callee, "-");
    case INTRINSIC_COMPARE_BYTES: f->traits.reads_memory = true; return helper_call(f, callee, "nv_compare_bytes");
    case INTRINSIC_RAISE: return raise_panic(f, callee);
    case INTRINSIC_UNLIKELY: return helper_call(f, callee, "nv_unlikely");
    case INTRINSIC_IS_EVALUATED: return postfix("false");
    case INTRINSIC_CALLER_ADDRESS:
        return f->instance && takes_caller_address(w, f->instance) ? postfix("nv_caller_address") : literal_size(w, 0);
    default: UNREACHABLE();
    }
}

void render_intrinsic(Function *f, const Instance *callee) {
    Intrinsic which = callee->item.decl->function.intrinsic;
    switch (which) {
    case INTRINSIC_BIT_CAST:
    case INTRINSIC_READ_UNALIGNED:
    case INTRINSIC_WRITE:
    case INTRINSIC_WRITE_VOLATILE:
    case INTRINSIC_WRITE_UNALIGNED:
    case INTRINSIC_COPY:
    case INTRINSIC_SET_BYTES: render_memory_statement(f, callee, which); break;
    default:
        inst_begin(f, which == INTRINSIC_READ || which == INTRINSIC_READ_VOLATILE || which == INTRINSIC_DISCRIMINANT ||
                          which == INTRINSIC_COMPARE_BYTES);
        render_value(f, intrinsic_value(f, callee, which), callee->result);
    }
}
