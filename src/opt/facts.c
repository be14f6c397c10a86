// Proofs are short searches through the newest facts, so each takes constant time.
#include "opt/facts.h"

enum { FACT_WINDOW = 48, PROOF_DEPTH = 3, PROOF_STEPS = 24 };
#define OFFSET_LIMIT ((int64_t)1 << 58)

Facts facts_begin(Arena *arena) {
    Facts facts = {.arena = arena};
    VEC_RESERVE(arena, &facts.quantities, 64);
    term_fresh(&facts, NULL, (Interval){NO_LOW, NO_HIGH});
    term_fresh(&facts, NULL, (Interval){0, 0});
    return facts;
}

Term term_fresh(Facts *facts, const Type *type, Interval range) {
    VEC_PUSH(facts->arena, &facts->quantities, (Quantity){.type = type, .range = range});
    return (Term){facts->quantities.len - 1, 0};
}

Term term_constant(Facts *facts, int64_t value) {
    if (value > -OFFSET_LIMIT && value < OFFSET_LIMIT) return (Term){QUANTITY_ZERO, value};
    return term_fresh(facts, NULL, interval_of(value, value));
}

Term term_plus(Term term, int64_t constant) {
    int64_t offset = term.offset + constant;
    return offset > -OFFSET_LIMIT && offset < OFFSET_LIMIT ? (Term){term.quantity, offset} : (Term){0};
}

static Interval shifted(Interval range, int64_t by) { return by ? interval_add(range, (Interval){by, by}) : range; }

static Interval quantity_range(const Facts *facts, uint32_t id, uint32_t depth) {
    const Quantity *quantity = &facts->quantities.at[id];
    Interval range = quantity->range;
    if (!depth || id == QUANTITY_ZERO || !(quantity->has_upper_facts || quantity->has_lower_facts)) return range;
    uint32_t window = FACT_WINDOW, steps = PROOF_STEPS / 4;
    for (const Fact *fact = facts->known; fact && window-- && steps; fact = fact->older) {
        if (fact->left != id && fact->right != id) continue;
        steps--;
        Interval other = quantity_range(facts, fact->left == id ? fact->right : fact->left, depth - 1);
        if (fact->left == id)
            range.high = lesser(range.high, shifted(other, fact->slack).high);
        else
            range.low = greater(range.low, shifted(other, -fact->slack).low);
    }
    return range;
}

Interval term_range(const Facts *facts, Term term) {
    return shifted(quantity_range(facts, term.quantity, 2), term.offset);
}

void facts_assume(Facts *facts, Term a, Term b, int64_t slack) {
    if (a.quantity == b.quantity) return;
    Fact *fact = ARENA_NEW(facts->arena, Fact);
    *fact = (Fact){a.quantity, b.quantity, slack + b.offset - a.offset, facts->known ? facts->known->depth + 1 : 1,
                   facts->known};
    facts->quantities.at[a.quantity].has_upper_facts = true;
    facts->quantities.at[b.quantity].has_lower_facts = true;
    facts->known = fact;
}

typedef struct {
    const Facts *facts;
    uint32_t goal;
    int64_t goal_low;
    uint32_t steps;
} Proof;

// Whether `id <= goal + slack`.
static bool prove(Proof *proof, uint32_t id, int64_t slack, uint32_t depth) {
    if (id == proof->goal) return slack >= 0;
    const Quantity *quantity = &proof->facts->quantities.at[id];
    if (quantity->range.high != NO_HIGH && proof->goal_low != NO_LOW && quantity->range.high - slack <= proof->goal_low)
        return true;
    if (!depth || !proof->steps || id == QUANTITY_ZERO) return false;
    proof->steps--;
    Term bound = quantity->at_most;
    if (bound.quantity && prove(proof, bound.quantity, slack - bound.offset, depth - 1)) return true;
    uint32_t window = quantity->has_upper_facts ? FACT_WINDOW : 0;
    for (const Fact *fact = proof->facts->known; fact && window--; fact = fact->older)
        if (fact->left == id && prove(proof, fact->right, slack - fact->slack, depth - 1)) return true;
    return false;
}

bool facts_prove(const Facts *facts, Term a, Term b, int64_t slack) {
    Proof proof = {facts, b.quantity, quantity_range(facts, b.quantity, 2).low, PROOF_STEPS};
    return prove(&proof, a.quantity, slack + b.offset - a.offset, PROOF_DEPTH);
}

const Fact *facts_in_common(const Fact *a, const Fact *b) {
    for (uint32_t steps = 0; a && b && a != b; steps++) {
        if (steps == 16 * FACT_WINDOW) return NULL;
        if (a->depth >= b->depth)
            a = a->older;
        else
            b = b->older;
    }
    return a == b ? a : NULL;
}
