#include "opt/arithmetic.h"

typedef struct {
    Facts *facts;
    const Type *type;
    Interval whole; // of the type
    uint32_t width;
    bool is_checked;
} Operation;

static bool within(Interval whole, Interval range) {
    return interval_is_finite(range) && range.low >= whole.low && range.high <= whole.high;
}

bool arithmetic_fits(const Program *program, const Type *type, Interval range) {
    return within(interval_of_type(program, type), range);
}

static Term result_in(const Operation *op, Interval range) {
    return term_fresh(op->facts, op->type, interval_meet(range, op->whole));
}

static Term result_at_most(const Operation *op, Interval range, Term bound) {
    Term term = result_in(op, range);
    op->facts->quantities.at[term.quantity].at_most = bound;
    return term;
}

// Whether `a + step` is known to be at most another value of its type.
static bool has_room_above(const Operation *op, Number a, int64_t step) {
    uint32_t window = 16;
    for (const Fact *fact = op->facts->known; fact && window--; fact = fact->older) {
        if (fact->left != a.term.quantity || fact->slack + a.term.offset + step > 0) continue;
        const Quantity *bound = &op->facts->quantities.at[fact->right];
        if (bound->type == op->type) return true;
    }
    return false;
}

static Outcome add(const Operation *op, Number a, Number b) {
    if (a.term.quantity == QUANTITY_ZERO && b.term.quantity != QUANTITY_ZERO) return add(op, b, a);
    Interval range = interval_add(a.range, b.range);
    bool fits = within(op->whole, range);
    Term sum = b.term.quantity == QUANTITY_ZERO ? term_plus(a.term, b.term.offset) : (Term){0};
    if (!sum.quantity) return (Outcome){result_in(op, range), fits};
    if (b.term.offset >= 0)
        return (Outcome){sum, fits || range.high <= lesser(op->whole.high, BOUND_LIMIT) ||
                                  has_room_above(op, a, b.term.offset)};
    return (Outcome){sum, range.low >= greater(op->whole.low, -BOUND_LIMIT)};
}

static Outcome subtract(const Operation *op, Number a, Number b) {
    bool is_unsigned = op->whole.low == 0;
    if (b.term.quantity == QUANTITY_ZERO) {
        Outcome outcome = add(op, a, (Number){{QUANTITY_ZERO, -b.term.offset}, interval_negate(b.range)});
        if (is_unsigned && !outcome.cannot_fail && op->is_checked) facts_assume(op->facts, b.term, a.term, 0);
        return outcome;
    }
    Interval range = interval_add(a.range, interval_negate(b.range));
    bool is_ordered = b.range.low >= 0 && facts_prove(op->facts, b.term, a.term, 0);
    if (is_ordered) range.low = greater(range.low, facts_prove(op->facts, b.term, a.term, -1));
    bool fits = is_ordered || within(op->whole, range) || (!is_unsigned && a.range.low >= 0 && b.range.low >= 0);
    Term bound = b.range.low >= 0 ? term_plus(a.term, -lesser(b.range.low, 1024)) : (Term){0};
    return (Outcome){result_at_most(op, range, bound), fits};
}

// A product that passed its check bounds the factor that is not a constant.
static void bound_factor(const Operation *op, Number factor, Number constant) {
    int64_t by = constant.term.offset;
    if (constant.term.quantity != QUANTITY_ZERO || by < 8) return;
    uint64_t greatest = UINT64_MAX >> (64 - op->width) >> (op->whole.low != 0);
    int64_t limit = (int64_t)(greatest / (uint64_t)by);
    Term zero = {QUANTITY_ZERO, 0};
    if (factor.range.high > limit) facts_assume(op->facts, factor.term, zero, limit);
    if (factor.range.low < -limit - 1) facts_assume(op->facts, zero, factor.term, limit + 1);
}

static Outcome multiply(const Operation *op, Number a, Number b) {
    if (op->is_checked) bound_factor(op, a, b);
    if (op->is_checked) bound_factor(op, b, a);
    Interval range = interval_multiply(a.range, b.range);
    int64_t half = op->whole.low == 0 ? UINT32_MAX : (int64_t)1 << 31;
    bool are_halves = op->width == 64 && interval_reach(a.range) <= half && interval_reach(b.range) <= half;
    return (Outcome){result_in(op, range), are_halves || within(op->whole, range)};
}

static bool division_is_safe(const Operation *op, Number a, Number b) {
    return b.range.low > 0 || b.range.high < -1 || (b.range.high < 0 && a.range.low > op->whole.low);
}

// `a` divided by something of at least `divisor`, which is positive; `a` is not negative.
static Term quotient(const Operation *op, Number a, int64_t divisor) {
    bool halves_to_finite = divisor > 4 && a.range.high == NO_HIGH;
    int64_t high = a.range.high != NO_HIGH ? a.range.high / divisor
                   : halves_to_finite      ? (int64_t)(UINT64_MAX / (uint64_t)divisor)
                                           : NO_HIGH;
    return result_at_most(op, (Interval){0, high}, a.range.low > 0 && divisor > 1 ? term_plus(a.term, -1) : a.term);
}

static Outcome divide(const Operation *op, Number a, Number b) {
    bool is_safe = division_is_safe(op, a, b);
    if (a.range.low >= 0 && b.range.low >= 0) return (Outcome){quotient(op, a, greater(b.range.low, 1)), is_safe};
    int64_t reach = interval_reach(a.range);
    if (reach != NO_HIGH && b.range.low > 0) reach /= b.range.low;
    return (Outcome){result_in(op, (Interval){-reach, reach}), is_safe};
}

static Outcome remainder_of(const Operation *op, Number a, Number b) {
    int64_t reach = interval_reach(b.range);
    if (reach != NO_HIGH) reach = greater(reach - 1, 0);
    Interval range = {a.range.low >= 0 ? 0 : greater(a.range.low, -reach), lesser(greater(a.range.high, 0), reach)};
    Term bound = b.range.low >= 0 ? term_plus(b.term, -1) : (Term){0};
    return (Outcome){result_at_most(op, range, bound), division_is_safe(op, a, b)};
}

static Outcome shift(const Operation *op, BinaryOp direction, Number a, Number b) {
    bool is_safe = b.range.low >= 0 && b.range.high < op->width;
    int64_t least = lesser(greater(b.range.low, 0), 61), most = b.range.high;
    if (direction == BINARY_SHIFT_RIGHT && a.range.low >= 0)
        return (Outcome){quotient(op, a, (int64_t)1 << least), is_safe};
    if (direction == BINARY_SHIFT_RIGHT) {
        int64_t reach = interval_reach(a.range);
        if (reach != NO_HIGH) reach = (reach >> least) + 1;
        return (Outcome){result_in(op, (Interval){-reach, reach}), is_safe};
    }
    Interval range = op->whole;
    if (most >= least && most < 62)
        range = interval_multiply(a.range, (Interval){(int64_t)1 << least, (int64_t)1 << most});
    return (Outcome){result_in(op, within(op->whole, range) ? range : op->whole), is_safe};
}

static Term bit_and(const Operation *op, Number a, Number b) {
    if (a.range.low < 0 && b.range.low < 0) return result_in(op, op->whole);
    int64_t high = lesser(a.range.low >= 0 ? a.range.high : NO_HIGH, b.range.low >= 0 ? b.range.high : NO_HIGH);
    return result_at_most(op, (Interval){0, high}, b.range.low >= 0 ? b.term : a.term);
}

static Term bit_mix(const Operation *op, Number a, Number b) {
    int64_t reach = greater(interval_reach(a.range), interval_reach(b.range));
    bool is_natural = a.range.low >= 0 && b.range.low >= 0;
    if (reach == NO_HIGH) return result_in(op, is_natural ? (Interval){0, NO_HIGH} : op->whole);
    for (uint32_t by = 1; by < 64; by *= 2) reach |= reach >> by;
    return result_in(op, (Interval){is_natural ? 0 : -reach - 1, reach});
}

Outcome arithmetic_binary(Facts *facts, const Program *program, const Type *type, BinaryOp op, bool is_checked,
                          Number a, Number b) {
    Operation operation = {facts, type, interval_of_type(program, type), type_bit_width(program, type), is_checked};
    switch (op) {
    case BINARY_ADD: return add(&operation, a, b);
    case BINARY_SUBTRACT: return subtract(&operation, a, b);
    case BINARY_MULTIPLY: return multiply(&operation, a, b);
    case BINARY_DIVIDE: return divide(&operation, a, b);
    case BINARY_REMAINDER: return remainder_of(&operation, a, b);
    case BINARY_SHIFT_LEFT:
    case BINARY_SHIFT_RIGHT: return shift(&operation, op, a, b);
    case BINARY_BIT_AND: return (Outcome){bit_and(&operation, a, b), true};
    default: return (Outcome){bit_mix(&operation, a, b), true};
    }
}
