// The unary and binary operators, with their checks.
#include "eval/machine.h"

#include <math.h>

uint64_t multiply_high(uint64_t a, uint64_t b) {
    uint64_t a_low = (uint32_t)a, a_high = a >> 32, b_low = (uint32_t)b, b_high = b >> 32;
    uint64_t middle = a_high * b_low + (a_low * b_low >> 32);
    return a_high * b_high + (middle >> 32) + ((a_low * b_high + (uint32_t)middle) >> 32);
}

// Works out the upper half of the exact 128-bit result, which must be the mere extension of a lower half that fits.
bool integer_overflows(Machine *machine, BinaryOp op, const Type *type, uint64_t a, uint64_t b) {
    bool is_signed = type_is_signed(type);
    uint64_t a_high = is_signed ? 0 - (a >> 63) : 0, b_high = is_signed ? 0 - (b >> 63) : 0, low, high;
    if (op == BINARY_ADD) {
        low = a + b;
        high = a_high + b_high + (low < a);
    } else if (op == BINARY_SUBTRACT) {
        low = a - b;
        high = a_high - b_high - (a < b);
    } else {
        low = a * b;
        high = multiply_high(a, b) + a_high * b + a * b_high;
    }
    return high != (is_signed ? 0 - (low >> 63) : 0) || integer_wrap(machine, type, low) != low;
}

static uint64_t integer_checked(Machine *machine, BinaryOp op, const Type *type, uint64_t a, uint64_t b) {
    if (integer_overflows(machine, op, type, a, b)) machine_panic(machine, PANIC_OVERFLOW);
    return op == BINARY_ADD ? a + b : op == BINARY_SUBTRACT ? a - b : a * b;
}

static uint64_t integer_divide(Machine *machine, BinaryOp op, const Type *type, uint64_t a, uint64_t b) {
    if (b == 0) machine_panic(machine, PANIC_DIVIDE_BY_ZERO);
    if (!type_is_signed(type)) return op == BINARY_DIVIDE ? a / b : a % b;
    if (b == UINT64_MAX) return op == BINARY_DIVIDE ? integer_checked(machine, BINARY_SUBTRACT, type, 0, a) : 0;
    return (uint64_t)(op == BINARY_DIVIDE ? (int64_t)a / (int64_t)b : (int64_t)a % (int64_t)b);
}

static uint64_t integer_shift(Machine *machine, BinaryOp op, const Type *type, uint64_t a, uint64_t amount) {
    if (amount >= 8 * size_of(machine, type)) machine_panic(machine, PANIC_SHIFT);
    if (op == BINARY_SHIFT_LEFT) return a << amount;
    return type_is_signed(type) && a >> 63 ? ~(~a >> amount) : a >> amount;
}

// Unordered floats are neither less, equal nor greater.
static bool comparison_holds(BinaryOp op, bool less, bool equal, bool greater) {
    if (op == BINARY_NOT_EQUAL) return !equal;
    return (less && (op == BINARY_LESS || op == BINARY_LESS_EQUAL)) ||
           (greater && (op == BINARY_GREATER || op == BINARY_GREATER_EQUAL)) ||
           (equal && (op == BINARY_EQUAL || op == BINARY_LESS_EQUAL || op == BINARY_GREATER_EQUAL));
}

static bool compare(Machine *machine, BinaryOp op, const Bytes operands[2], const Type *type) {
    if (type_is_float(type)) {
        double a = float_load(machine, operands[0], type), b = float_load(machine, operands[1], type);
        return comparison_holds(op, b > a, a == b, a > b);
    }
    if (type_is_view(type))
        return comparison_holds(op, false, str_equal(text_load(machine, operands[0]), text_load(machine, operands[1])),
                                false);
    uint64_t a, b;
    if (type->kind == TYPE_POINTER || type->kind == TYPE_FN) {
        Word left = pointer_load(machine, operands[0]), right = pointer_load(machine, operands[1]);
        if (machine_is_compiling(machine) && left.origin != right.origin) return op == BINARY_NOT_EQUAL;
        a = left.bits;
        b = right.bits;
    } else {
        uint64_t bias = (uint64_t)type_is_signed(type) << 63;
        a = integer_load(machine, operands[0], type) ^ bias;
        b = integer_load(machine, operands[1], type) ^ bias;
    }
    return comparison_holds(op, b > a, a == b, a > b);
}

// `f32` operations are exact enough in `f64` that rounding once more gives the IEEE result.
static double float_binary(BinaryOp op, double a, double b) {
    if (op == BINARY_ADD) return a + b;
    if (op == BINARY_SUBTRACT) return a - b;
    if (op == BINARY_MULTIPLY) return a * b;
    return op == BINARY_DIVIDE ? a / b : fmod(a, b);
}

static uint64_t integer_binary(Machine *machine, BinaryOp op, const Type *type, uint64_t a, uint64_t b) {
    if (op <= BINARY_MULTIPLY) return integer_checked(machine, op, type, a, b);
    if (op <= BINARY_REMAINDER) return integer_divide(machine, op, type, a, b);
    if (op <= BINARY_SHIFT_RIGHT) return integer_shift(machine, op, type, a, b);
    return op == BINARY_BIT_AND ? a & b : op == BINARY_BIT_OR ? a | b : a ^ b;
}

void eval_binary(Machine *machine, BinaryOp op, Bytes result, const Bytes operands[2], const Type *const types[2]) {
    const Type *type = types[0];
    if (op >= BINARY_EQUAL) {
        word_store(result, 1, word_of(compare(machine, op, operands, type)));
    } else if (type_is_float(type)) {
        float_store(result, type,
                    float_binary(op, float_load(machine, operands[0], type), float_load(machine, operands[1], type)));
    } else {
        uint64_t a = integer_load(machine, operands[0], type), b = integer_load(machine, operands[1], types[1]);
        word_store(result, size_of(machine, type), word_of(integer_binary(machine, op, type, a, b)));
    }
}

void eval_unary(Machine *machine, UnaryOp op, Bytes result, Bytes value, const Type *type) {
    if (type_is_float(type)) {
        float_store(result, type, -float_load(machine, value, type));
        return;
    }
    uint64_t bits = integer_load(machine, value, type);
    switch (op) {
    case UNARY_NEGATE: bits = integer_checked(machine, BINARY_SUBTRACT, type, 0, bits); break;
    case UNARY_NOT: bits ^= 1; break;
    case UNARY_COMPLEMENT: bits = ~bits; break;
    }
    word_store(result, size_of(machine, type), word_of(bits));
}
