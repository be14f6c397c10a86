// Control flow: how a body's constructs and labels match up, and its basic blocks.
//
// The results live in `arena` and hold until instructions are added, removed or redirected. Both take linear time.
#ifndef NOVAC_NIR_FLOW_H
#define NOVAC_NIR_FLOW_H
#include "nir/body.h"

#define FLOW_NONE UINT32_MAX

typedef struct {
    // By instruction. BLOCK, LOOP, ELSE: its END. IF: its ELSE, else its END. END: the BLOCK, LOOP or IF that it
    // closes.
    const uint32_t *match;
    // By instruction: the innermost BLOCK, LOOP, IF or ELSE around it, or FLOW_NONE. An ELSE or END is outside its IF.
    const uint32_t *parent;
    const uint32_t *labels; // by label: its LABEL instruction, or FLOW_NONE
} Nesting;

Nesting nesting_compute(Arena *arena, const Body *body);

// The instructions that can run right after `inst`; returns how many. An IF gives the start of its first branch, then
// what follows its ELSE, or its END if it has none. An ELSE goes to its END, and a loop's END to its LOOP.
uint32_t inst_successors(const Body *body, const Nesting *nesting, uint32_t inst, uint32_t next[2]);

// The END of the IF at `inst`, with or without an ELSE.
static inline uint32_t nesting_end_of_if(const Body *body, const Nesting *nesting, uint32_t inst) {
    uint32_t match = nesting->match[inst];
    return body->insts.at[match].op == OP_ELSE ? nesting->match[match] : match;
}

typedef struct {
    uint32_t first, end;    // its instructions, `end` excluded
    uint32_t successors[2]; // in the order of `inst_successors`
    uint32_t successor_count;
    uint32_t predecessor_count;
    const uint32_t *predecessors; // only the reachable ones
    uint32_t rank;                // its position in `order`, or FLOW_NONE if it is unreachable
} BasicBlock;

typedef struct {
    Nesting nesting;
    const BasicBlock *blocks; // in instruction order; block 0 is the entry
    uint32_t block_count;
    const uint32_t *block_of; // by instruction
    const uint32_t *order;    // the reachable blocks in reverse postorder, with a loop's body before what follows it
    uint32_t order_count;
} Flow;

Flow flow_compute(Arena *arena, const Body *body);

#endif
