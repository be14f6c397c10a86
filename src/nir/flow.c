// Matches constructs and labels, and finds and orders basic blocks.
#include "nir/flow.h"

static uint32_t *indexes_new(Arena *arena, uint32_t count) {
    size_t size = count * sizeof(uint32_t);
    return memset(arena_alloc_raw(arena, size, _Alignof(uint32_t)), 0xff, size); // all FLOW_NONE
}

Nesting nesting_compute(Arena *arena, const Body *body) {
    uint32_t *match = indexes_new(arena, body->insts.len), *parent = indexes_new(arena, body->insts.len);
    uint32_t *labels = indexes_new(arena, body->label_count);
    uint32_t open = FLOW_NONE;
    for (uint32_t i = 0; i < body->insts.len; i++) {
        const Inst *inst = &body->insts.at[i];
        if (inst->op == OP_ELSE || inst->op == OP_END) {
            // Until its END comes, an ELSE remembers its IF.
            match[i] = body->insts.at[open].op == OP_ELSE ? match[open] : open;
            match[open] = i;
            open = parent[open];
        }
        parent[i] = open;
        if (inst->op == OP_BLOCK || inst->op == OP_IF || inst->op == OP_ELSE || inst->op == OP_LOOP) open = i;
        if (inst->op == OP_LABEL) labels[inst->detail] = i;
    }
    return (Nesting){match, parent, labels};
}

uint32_t inst_successors(const Body *body, const Nesting *nesting, uint32_t inst, uint32_t next[2]) {
    const Inst *insts = body->insts.at;
    Op op = insts[inst].op;
    uint32_t match = nesting->match[inst];
    if (op == OP_RETURN || op == OP_PANIC || op == OP_UNREACHABLE) return 0;
    next[0] = inst + 1;
    if (op == OP_IF) {
        next[1] = insts[match].op == OP_ELSE ? match + 1 : match;
        return 2;
    }
    if (op == OP_GOTO) next[0] = nesting->labels[insts[inst].detail];
    if (op == OP_ELSE || (op == OP_END && insts[match].op == OP_LOOP)) next[0] = match;
    return next[0] < body->insts.len;
}

static bool starts_block(const Body *body, const Nesting *nesting, uint32_t at) {
    const Inst *insts = body->insts.at;
    Op op = insts[at].op;
    if (at == 0 || op == OP_LABEL || op == OP_LOOP) return true;
    if (op == OP_END && insts[nesting->match[at]].op == OP_IF) return true;
    uint32_t next[2];
    Op before = insts[at - 1].op;
    return before == OP_ELSE || inst_successors(body, nesting, at - 1, next) != 1 || next[0] != at;
}

// Where a block leads. The search takes the successor that leads further first, which puts it later in the order.
static uint32_t block_reach(const Body *body, const BasicBlock *blocks, uint32_t block) {
    bool jumps = body->insts.at[blocks[block].end - 1].op == OP_GOTO;
    return jumps && blocks[block].successors[0] > block ? blocks[block].successors[0] : block;
}

static void order_blocks(Arena *arena, const Body *body, BasicBlock *blocks, Flow *flow) {
    uint32_t *order = indexes_new(arena, flow->block_count), *stack = indexes_new(arena, flow->block_count);
    uint32_t first = flow->block_count, depth = 0;
    // During the search, `rank` counts the successors that were tried.
    stack[depth++] = 0;
    blocks[0].rank = 0;
    while (depth) {
        BasicBlock *block = &blocks[stack[depth - 1]];
        if (block->rank == block->successor_count) {
            order[--first] = stack[--depth];
            continue;
        }
        bool second_first = block->successor_count == 2 && block_reach(body, blocks, block->successors[1]) >=
                                                               block_reach(body, blocks, block->successors[0]);
        uint32_t next = block->successors[block->rank++ ^ second_first];
        blocks[next].predecessor_count++;
        if (blocks[next].rank != FLOW_NONE) continue;
        blocks[next].rank = 0;
        stack[depth++] = next;
    }
    flow->order = order + first;
    flow->order_count = flow->block_count - first;
    for (uint32_t i = 0; i < flow->order_count; i++) blocks[flow->order[i]].rank = i;
}

static void list_predecessors(Arena *arena, BasicBlock *blocks, const Flow *flow) {
    uint32_t *lists = indexes_new(arena, 2 * flow->order_count);
    uint32_t used = 0;
    for (uint32_t i = 0; i < flow->block_count; i++) {
        blocks[i].predecessors = lists + used;
        used += blocks[i].predecessor_count;
        blocks[i].predecessor_count = 0;
    }
    for (uint32_t i = 0; i < flow->order_count; i++) {
        const BasicBlock *block = &blocks[flow->order[i]];
        for (uint32_t k = 0; k < block->successor_count; k++) {
            BasicBlock *next = &blocks[block->successors[k]];
            lists[next->predecessors - lists + next->predecessor_count++] = flow->order[i];
        }
    }
}

Flow flow_compute(Arena *arena, const Body *body) {
    Flow flow = {.nesting = nesting_compute(arena, body)};
    uint32_t *block_of = indexes_new(arena, body->insts.len);
    for (uint32_t i = 0; i < body->insts.len; i++) {
        flow.block_count += starts_block(body, &flow.nesting, i);
        block_of[i] = flow.block_count - 1;
    }
    BasicBlock *blocks = ARENA_ARRAY(arena, BasicBlock, flow.block_count);
    flow.blocks = blocks;
    flow.block_of = block_of;
    for (uint32_t i = 0; i < body->insts.len; i++) {
        BasicBlock *block = &blocks[block_of[i]];
        if (block->end == 0) block->first = i;
        block->end = i + 1;
    }
    for (uint32_t i = 0; i < flow.block_count; i++) {
        BasicBlock *block = &blocks[i];
        block->rank = FLOW_NONE;
        block->successor_count = inst_successors(body, &flow.nesting, block->end - 1, block->successors);
        for (uint32_t k = 0; k < block->successor_count; k++) block->successors[k] = block_of[block->successors[k]];
    }
    if (flow.block_count == 0) return flow;
    order_blocks(arena, body, blocks, &flow);
    list_predecessors(arena, blocks, &flow);
    return flow;
}
