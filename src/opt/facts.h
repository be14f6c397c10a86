// What is known about integers: an interval for each, and bounds on the differences between them.
//
// A quantity never changes. A fact holds wherever the code that established it dominates.
#ifndef NOVAC_OPT_FACTS_H
#define NOVAC_OPT_FACTS_H
#include "opt/interval.h"

enum { QUANTITY_UNSET, QUANTITY_ZERO };

// A quantity plus a constant, exactly. A zeroed Term is unset.
typedef struct {
    uint32_t quantity;
    int64_t offset;
} Term;

typedef struct {
    const Type *type; // that holds it; may be NULL
    Interval range;
    Term at_most; // may be unset
    bool has_upper_facts, has_lower_facts;
} Quantity;

// `left <= right + slack`. Facts form a tree, in which a path to the root is what is known at some point.
typedef struct Fact Fact;
struct Fact {
    uint32_t left, right;
    int64_t slack;
    uint32_t depth;
    const Fact *older;
};

typedef struct {
    Arena *arena;
    VEC(Quantity) quantities;
    const Fact *known;
} Facts;

Facts facts_begin(Arena *arena);

Term term_fresh(Facts *facts, const Type *type, Interval range);
Term term_constant(Facts *facts, int64_t value);
// Unset if the offset would grow too large.
Term term_plus(Term term, int64_t constant);
static inline bool term_equal(Term a, Term b) { return a.quantity == b.quantity && a.offset == b.offset; }
Interval term_range(const Facts *facts, Term term);

// Both are about `a <= b + slack`.
void facts_assume(Facts *facts, Term a, Term b, int64_t slack);
bool facts_prove(const Facts *facts, Term a, Term b, int64_t slack);

const Fact *facts_in_common(const Fact *a, const Fact *b);

#endif
