// Intervals of mathematical integers. A bound too far from zero to be held is infinite, or is moved back towards zero
// where that only widens the interval.
#ifndef NOVAC_OPT_INTERVAL_H
#define NOVAC_OPT_INTERVAL_H
#include "types/program.h"

#define BOUND_LIMIT (((int64_t)1 << 62) - 1)
#define NO_LOW (-BOUND_LIMIT - 1)
#define NO_HIGH (BOUND_LIMIT + 1)

typedef struct {
    int64_t low, high;
} Interval;

static inline int64_t lesser(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t greater(int64_t a, int64_t b) { return a > b ? a : b; }

static inline Interval interval_of(int64_t low, int64_t high) {
    return (Interval){greater(lesser(low, BOUND_LIMIT), NO_LOW), lesser(greater(high, -BOUND_LIMIT), NO_HIGH)};
}
static inline bool interval_is_finite(Interval a) { return a.low != NO_LOW && a.high != NO_HIGH; }
static inline Interval interval_meet(Interval a, Interval b) {
    return (Interval){greater(a.low, b.low), lesser(a.high, b.high)};
}
static inline Interval interval_join(Interval a, Interval b) {
    return (Interval){lesser(a.low, b.low), greater(a.high, b.high)};
}
static inline Interval interval_negate(Interval a) { return (Interval){-a.high, -a.low}; }
static inline Interval interval_add(Interval a, Interval b) {
    return interval_of(a.low == NO_LOW || b.low == NO_LOW ? NO_LOW : a.low + b.low,
                       a.high == NO_HIGH || b.high == NO_HIGH ? NO_HIGH : a.high + b.high);
}
// The greatest distance from zero, or NO_HIGH.
static inline int64_t interval_reach(Interval a) { return greater(-a.low, a.high); }

static inline int64_t bound_multiply(int64_t a, int64_t b) {
    if (a == 0 || b == 0) return 0;
    int64_t size_a = a < 0 ? -a : a, size_b = b < 0 ? -b : b;
    bool is_small = (size_a | size_b) >> 30 == 0 || size_a <= BOUND_LIMIT / size_b;
    return is_small ? a * b : (a < 0) == (b < 0) ? NO_HIGH : NO_LOW;
}

static inline Interval interval_multiply(Interval a, Interval b) {
    int64_t p = bound_multiply(a.low, b.low), q = bound_multiply(a.low, b.high);
    int64_t r = bound_multiply(a.high, b.low), s = bound_multiply(a.high, b.high);
    return interval_of(lesser(lesser(p, q), lesser(r, s)), greater(greater(p, q), greater(r, s)));
}

// Of an integer type or `bool`.
static inline Interval interval_of_type(const Program *program, const Type *type) {
    if (type->kind == TYPE_BOOL) return (Interval){0, 1};
    uint32_t width = type_bit_width(program, type);
    if (width == 64) return (Interval){type_is_signed(type) ? NO_LOW : 0, NO_HIGH};
    int64_t count = (int64_t)1 << width;
    return type_is_signed(type) ? (Interval){-count / 2, count / 2 - 1} : (Interval){0, count - 1};
}

#endif
