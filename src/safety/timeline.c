// Numbers the points of a body, finds its loops and lists its uses of places.
#include "safety/timeline.h"

#include "nir/print.h"

static void *words_new(Arena *arena, size_t count) {
    return arena_alloc_raw(arena, count * sizeof(uint32_t), _Alignof(uint32_t));
}

const Inst *timeline_inst(const Timeline *line, Point point) {
    static const Inst entry = {.op = OP_NOP};
    return point ? &line->body->insts.at[line->inst_of[point]] : &entry;
}

static void add_use(Timeline *line, Point point, PlaceId id, UseKind kind, Span span) {
    const Place *places = line->body->places.at, *root = &places[places[id].root];
    for (const Place *step = &places[id]; step->parent; step = &places[step->parent])
        if (step->kind == PLACE_INDEX) add_use(line, point, line->body->locals.at[step->index].place, USE_COPY, span);
    if (root->kind != PLACE_LOCAL && kind != USE_MOVE) return;
    LocalId local = root->kind == PLACE_LOCAL ? root->index : NO_INDEX;
    VEC_PUSH(line->worker->scratch, &line->uses, (Use){point, id, local, kind, span});
    if (local == NO_INDEX) return;
    if (line->mentions[local].first == NO_INDEX) line->mentions[local].first = point;
    line->mentions[local].last = point;
}

static UseKind use_of_named_place(const Body *body, const Inst *inst) {
    switch (inst->op) {
    case OP_BORROW:
    case OP_SLICE: return type_is_mut(place_type(body, inst->dest)) ? USE_BORROW_MUT : USE_BORROW;
    case OP_PLACED: return USE_BORROW_MUT;
    case OP_LENGTH: return USE_LENGTH;
    case OP_IS_VARIANT: return USE_TAG;
    case OP_DROP:
    case OP_FREE: return USE_DROP;
    case OP_FORGET: return USE_MOVE;
    case OP_DECLARE:
    case OP_RETIRE: return USE_RETIRE;
    default: return USE_COPY;
    }
}

static void add_uses(Timeline *line, Point point, const Inst *inst) {
    const Body *body = line->body;
    if (inst->op == OP_NOP) return;
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        Operand operand = inst_operands(body, inst)[i];
        if (operand.kind == OPERAND_LITERAL) continue;
        UseKind kind = operand.kind == OPERAND_PLACE  ? use_of_named_place(body, inst)
                       : operand.kind == OPERAND_MOVE ? USE_MOVE
                                                      : USE_COPY;
        bool ends = kind == USE_DROP || kind == USE_RETIRE;
        add_use(line, point, operand.index, kind, operand.span.start && !ends ? operand.span : inst->span);
    }
    if (inst->op == OP_RETURN && local_type(body, 0)->kind != TYPE_VOID)
        add_use(line, point, body->locals.at[0].place, USE_MOVE, inst->span);
    if (inst->dest) add_use(line, point, inst->dest, USE_WRITE, inst->span);
}

static void link_stretches(Timeline *line, const Flow *flow) {
    uint32_t *lists = words_new(line->worker->scratch, 2 * (size_t)line->stretch_count);
    line->stretches[0] = (Stretch){.successors = {1}, .successor_count = 1};
    for (uint32_t i = 1; i < line->stretch_count; i++) {
        const BasicBlock *block = &flow->blocks[flow->order[i - 1]];
        Stretch *stretch = &line->stretches[i];
        stretch->successor_count = block->successor_count;
        for (uint32_t k = 0; k < block->successor_count; k++)
            stretch->successors[k] = flow->blocks[block->successors[k]].rank + 1;
        stretch->predecessors = lists;
        if (i == 1) lists[stretch->predecessor_count++] = 0;
        for (uint32_t k = 0; k < block->predecessor_count; k++) {
            uint32_t from = flow->blocks[block->predecessors[k]].rank + 1;
            lists[stretch->predecessor_count++] = from;
            if (from >= i && from > stretch->loop_end) stretch->loop_end = from;
        }
        lists += stretch->predecessor_count;
    }
}

// Widens loops that overlap until they nest, and gives each stretch the loop around it.
static void nest_loops(Timeline *line) {
    Stretch *stretches = line->stretches;
    for (uint32_t head = line->stretch_count; head-- > 1;) {
        for (uint32_t inner = head + 1; inner <= stretches[head].loop_end; inner++) {
            stretches[inner].loop = head;
            if (stretches[inner].loop_end) inner = stretches[inner].loop_end;
            if (inner > stretches[head].loop_end) stretches[head].loop_end = inner;
        }
    }
}

Timeline timeline_build(Worker *worker, Body *body) {
    Arena *arena = worker->scratch;
    Flow flow = flow_compute(arena, body);
    Timeline line = {.worker = worker, .body = body, .stretch_count = flow.order_count + 1, .point_count = 1};
    line.stretches = ARENA_ARRAY(arena, Stretch, line.stretch_count);
    line.inst_of = words_new(arena, (size_t)body->insts.len + 1);
    line.stretch_of = words_new(arena, (size_t)body->insts.len + 1);
    line.first_use = words_new(arena, (size_t)body->insts.len + 2);
    line.mentions = memset(words_new(arena, 2 * (size_t)body->locals.len), 0xff, body->locals.len * sizeof(PointRange));
    VEC_RESERVE(arena, &line.uses, (size_t)body->operands.len + body->insts.len + body->param_count);
    link_stretches(&line, &flow);
    nest_loops(&line);

    line.inst_of[0] = line.stretch_of[0] = line.first_use[0] = 0;
    for (LocalId param = 1; param <= body->param_count; param++)
        add_use(&line, 0, body->locals.at[param].place, USE_WRITE, body->locals.at[param].span);
    for (uint32_t i = 1; i < line.stretch_count; i++) {
        const BasicBlock *block = &flow.blocks[flow.order[i - 1]];
        line.stretches[i].first = line.point_count;
        for (uint32_t inst = block->first; inst < block->end; inst++) {
            Point point = line.point_count++;
            line.inst_of[point] = inst;
            line.stretch_of[point] = i;
            line.first_use[point] = line.uses.len;
            add_uses(&line, point, &body->insts.at[inst]);
        }
        line.stretches[i].last = line.point_count - 1;
    }
    line.first_use[line.point_count] = line.uses.len;
    return line;
}

static uint32_t innermost_loop(const Timeline *line, Point point) {
    uint32_t stretch = line->stretch_of[point];
    return line->stretches[stretch].loop_end ? stretch : line->stretches[stretch].loop;
}

Point timeline_horizon(const Timeline *line, PointRange range) {
    const Stretch *stretches = line->stretches;
    for (uint32_t loop = innermost_loop(line, range.last); loop && stretches[loop].first > range.first;
         loop = stretches[loop].loop)
        range.last = stretches[stretches[loop].loop_end].last;
    return range.last;
}

Point timeline_earliest(const Timeline *line, PointRange range) {
    const Stretch *stretches = line->stretches;
    for (uint32_t loop = innermost_loop(line, range.first);
         loop && stretches[stretches[loop].loop_end].last <= range.last; loop = stretches[loop].loop)
        range.first = stretches[loop].first;
    return range.first;
}

const char *describe_place(const Timeline *line, PlaceId place) {
    const char *name = place_name(line->worker, line->body, place);
    if (name) return arena_printf(line->worker->scratch, "`%s`", name);
    if (line->body->places.at[place].root == line->body->locals.at[0].place) return "the result";
    for (const Place *step = &line->body->places.at[place]; step->parent; step = &line->body->places.at[step->parent])
        if (step->kind == PLACE_DEREF) return "this value";
    return "this temporary";
}
