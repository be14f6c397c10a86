// What an integer operation gives, and whether it can fail, from what is known of its operands.
#ifndef NOVAC_OPT_ARITHMETIC_H
#define NOVAC_OPT_ARITHMETIC_H
#include "opt/facts.h"
#include "types/operators.h"

// An operand: its term, and the range that it has at this point.
typedef struct {
    Term term;
    Interval range;
} Number;

typedef struct {
    Term term; // of the exact result, given that it fits the type
    bool cannot_fail;
} Outcome;

// For any operation but a comparison; `type` is that of the result. A check that passes may add facts.
Outcome arithmetic_binary(Facts *facts, const Program *program, const Type *type, BinaryOp op, bool is_checked,
                          Number a, Number b);
// Whether the type holds every value of the range. An infinite bound never fits.
bool arithmetic_fits(const Program *program, const Type *type, Interval range);

#endif
