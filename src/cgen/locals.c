// Decides where each local is declared, what it is called, and which temporaries need no variable.
#include "cgen/function.h"

// A block keeps its braces if it has a local this large, so that its neighbours can reuse the stack.
enum { SHARED_SIZE = 64 };

typedef enum { MENTION_SCOPE, MENTION_DEFINE, MENTION_USE, MENTION_ADDRESS } Mention;

static void mention_local(Function *f, LocalId local, uint32_t inst, Mention mention) {
    Variable *v = &f->variables[local];
    if (v->first == FLOW_NONE) v->first = inst;
    v->last = inst;
    if (mention == MENTION_SCOPE) return;
    if (v->first_access == FLOW_NONE) v->first_access = inst;
    v->last_access = inst;
    v->definitions += mention == MENTION_DEFINE;
    v->uses += mention != MENTION_DEFINE;
    v->is_in_memory |= mention == MENTION_ADDRESS;
}

static void mention_place(Function *f, PlaceId id, uint32_t inst, Mention mention) {
    const Place *place = &f->body->places.at[id];
    for (; place->parent; place = &f->body->places.at[place->parent]) {
        if (place->kind == PLACE_INDEX) mention_local(f, place->index, inst, MENTION_USE);
        bool leaves = place->kind == PLACE_DEREF || place->kind == PLACE_OWNED;
        if (leaves || mention == MENTION_DEFINE) mention = MENTION_USE;
    }
    if (place->kind == PLACE_LOCAL) mention_local(f, place->index, inst, mention);
}

static void mention_operands(Function *f, uint32_t at) {
    const Inst *inst = &f->body->insts.at[at];
    for (uint32_t k = 0; k < inst->operand_count; k++) {
        Operand operand = inst_operands(f->body, inst)[k];
        Mention mention = inst->op == OP_DECLARE || inst->op == OP_RETIRE             ? MENTION_SCOPE
                          : k == 0 && (inst->op == OP_BORROW || inst->op == OP_SLICE) ? MENTION_ADDRESS
                                                                                      : MENTION_USE;
        if (operand.kind != OPERAND_LITERAL) mention_place(f, operand.index, at, mention);
    }
    if (inst->dest) mention_place(f, inst->dest, at, MENTION_DEFINE);
}

static void forget_mentions(Function *f) {
    for (LocalId i = 0; i < f->body->locals.len; i++)
        f->variables[i] = (Variable){.first = FLOW_NONE, .first_access = FLOW_NONE};
}

static void collect_mentions(Function *f) {
    forget_mentions(f);
    for (uint32_t i = 0; i < f->body->insts.len; i++)
        if (f->body->insts.at[i].op != OP_NOP && !f->is_dead[i]) mention_operands(f, i);
}

// The local that an instruction writes whole, if that is all it does; else 0.
static LocalId purely_defined(const Function *f, const Inst *inst) {
    Op op = inst->op;
    if (op != OP_USE && op != OP_BORROW && op != OP_CAST && op != OP_LENGTH && op != OP_IS_VARIANT &&
        op != OP_AGGREGATE)
        return 0;
    const Place *dest = &f->body->places.at[inst->dest];
    if (dest->kind != PLACE_LOCAL) return 0;
    bool is_watched = f->body->locals.at[dest->index].name && is_for_debugger(f->w);
    return is_watched || f->variables[dest->index].is_in_memory ? 0 : dest->index;
}

// The earliest instruction that can run right after this one, or itself if that is later.
static uint32_t earliest_successor(const Function *f, uint32_t at) {
    const Inst *inst = &f->body->insts.at[at];
    if (inst->op == OP_GOTO && f->nesting.labels[inst->detail] < at) return f->nesting.labels[inst->detail];
    return inst->op == OP_END && f->body->insts.at[f->nesting.match[at]].op == OP_LOOP ? f->nesting.match[at] : at;
}

// Static analysers report a store that nothing reads, such as the last one to a drop flag. Going backwards, the uses
// counted so far are all that can follow, provided that a loop's are counted before any of its stores is judged.
static void find_dead_stores(Function *f) {
    const Body *body = f->body;
    forget_mentions(f);
    for (uint32_t i = 0; i < body->insts.len; i++)
        if (body->insts.at[i].op == OP_BORROW || body->insts.at[i].op == OP_SLICE) mention_operands(f, i);
    for (LocalId i = 0; i < body->locals.len; i++) f->variables[i].uses = 0;
    for (uint32_t i = body->insts.len, counted_from = i; i-- > 0;) {
        LocalId local = purely_defined(f, &body->insts.at[i]);
        f->is_dead[i] = local && f->variables[local].uses == 0;
        for (uint32_t reach = i; counted_from > reach;) {
            uint32_t at = --counted_from, next = earliest_successor(f, at);
            if (body->insts.at[at].op != OP_NOP && !f->is_dead[at]) mention_operands(f, at);
            if (next < reach) reach = next;
        }
    }
}

static bool is_silent(const Function *f, uint32_t at) {
    const Inst *inst = &f->body->insts.at[at];
    if (inst->op == OP_BLOCK) return !f->has_braces[at];
    if (inst->op == OP_END)
        return f->body->insts.at[f->nesting.match[at]].op == OP_BLOCK && is_silent(f, f->nesting.match[at]);
    return f->is_dead[at] || inst->op == OP_NOP || inst->op == OP_DECLARE || inst->op == OP_RETIRE;
}

uint32_t next_written(const Function *f, uint32_t inst) {
    do inst++;
    while (inst < f->body->insts.len && is_silent(f, inst));
    return inst;
}

// Whether nothing runs between the two instructions. The search is short, so that a long run of labels costs little.
static bool is_adjacent(const Function *f, uint32_t before, uint32_t after) {
    if (before >= after || after - before > 16) return false;
    for (uint32_t i = before + 1; i < after; i++) {
        Op op = f->body->insts.at[i].op;
        bool ends_block = op == OP_END && f->body->insts.at[f->nesting.match[i]].op == OP_BLOCK;
        if (op != OP_LABEL && !ends_block && !is_silent(f, i)) return false;
    }
    return true;
}

static uint32_t loop_around(const Function *f, uint32_t inst) {
    do inst = f->nesting.parent[inst];
    while (inst != FLOW_NONE && f->body->insts.at[inst].op != OP_LOOP);
    return inst;
}

uint32_t counting_step(const Function *f, uint32_t loop) {
    const Body *body = f->body;
    uint32_t at = f->nesting.match[loop] - 1;
    while (is_silent(f, at)) at--;
    const Inst *step = &body->insts.at[at];
    if (f->is_continued[loop] || step->op != OP_BINARY || step->kind != BINARY_ADD || !(step->flags & INST_UNCHECKED))
        return FLOW_NONE;
    const Operand *operands = inst_operands(body, step);
    const Place *counter = &body->places.at[step->dest];
    if (counter->kind != PLACE_LOCAL || operands[0].kind == OPERAND_LITERAL || operands[0].index != step->dest ||
        operands[1].kind != OPERAND_LITERAL || !type_is_integer(counter->type) ||
        body->literals.at[operands[1].index].bits != 1)
        return FLOW_NONE;
    const Variable *v = &f->variables[counter->index];
    bool is_set_before = body->insts.at[v->first_access].dest == step->dest && v->first_access < loop;
    return counter->index > body->param_count && is_set_before && v->definitions == 2 && !v->is_in_memory ? at
                                                                                                          : FLOW_NONE;
}

Jump jump_kind(const Function *f, uint32_t inst) {
    uint32_t loop = loop_around(f, inst), target = f->nesting.labels[f->body->insts.at[inst].detail];
    if (loop == FLOW_NONE || !f->has_braces[loop]) return JUMP_GOTO;
    uint32_t end = f->nesting.match[loop];
    if (is_adjacent(f, end, target)) return JUMP_BREAK;
    return is_adjacent(f, target, end) || is_adjacent(f, loop, target) ? JUMP_CONTINUE : JUMP_GOTO;
}

// C compilers limit nesting, so what lies deeper than this is written with `goto`.
static void plan_braces(Function *f) {
    enum { DEPTH_LIMIT = 40 };
    uint32_t *depth = ARENA_ARRAY(f->w->worker->scratch, uint32_t, f->body->insts.len);
    for (uint32_t i = 0; i < f->body->insts.len; i++) {
        Op op = f->body->insts.at[i].op;
        uint32_t parent = f->nesting.parent[i];
        if (op != OP_BLOCK && op != OP_IF && op != OP_ELSE && op != OP_LOOP) continue;
        depth[i] = parent == FLOW_NONE ? 0 : depth[parent];
        f->has_braces[i] = depth[i] < DEPTH_LIMIT && (op != OP_BLOCK || f->has_braces[i]);
        depth[i] += f->has_braces[i];
    }
}

// Returns whether any jumps backwards.
static bool plan_jumps(Function *f) {
    bool jumps_back = false;
    for (uint32_t i = 0; i < f->body->insts.len; i++) {
        const Inst *inst = &f->body->insts.at[i];
        Jump jump = inst->op == OP_GOTO ? jump_kind(f, i) : JUMP_BREAK;
        if (jump == JUMP_CONTINUE) f->is_continued[loop_around(f, i)] = true;
        if (jump != JUMP_GOTO) continue;
        f->is_jumped_to[inst->detail] = true;
        jumps_back |= f->nesting.labels[inst->detail] < i;
    }
    return jumps_back;
}

static uint32_t scope_of(const Function *f, const Variable *v) {
    uint32_t scope = f->nesting.parent[v->first];
    while (scope != FLOW_NONE && f->nesting.match[scope] <= v->last) scope = f->nesting.parent[scope];
    return scope;
}

// The instruction of `scope` itself that is or holds `inst`, looking through blocks that C does not see.
static uint32_t statement_in(const Function *f, uint32_t scope, uint32_t inst) {
    for (uint32_t outer = f->nesting.parent[inst]; outer != scope; outer = f->nesting.parent[outer]) {
        Op op = f->body->insts.at[outer].op;
        if (op != OP_BLOCK || f->has_braces[outer])
            inst = op == OP_ELSE ? f->nesting.match[f->nesting.match[outer]] : outer;
    }
    return inst;
}

// A declaration that runs again forgets the value, so with a backward jump it must come before every label.
static void plan_declaration(Function *f, LocalId local, bool jumps_back) {
    Variable *v = &f->variables[local];
    uint32_t scope = scope_of(f, v), anchor = statement_in(f, scope, v->first_access);
    bool starts_defined =
        anchor == v->first_access && f->body->insts.at[anchor].dest == f->body->locals.at[local].place;
    v->is_single_use = starts_defined && v->definitions == 1 && v->uses == 1 && !v->is_in_memory &&
                       f->body->locals.at[local].kind == LOCAL_TEMPORARY;
    // A definition that nothing reads may be left out, and so cannot declare the variable for later ones.
    if (starts_defined && (v->uses || v->definitions == 1)) return;
    if (jumps_back) anchor = scope + 1;
    v->next_declared = f->declared_at[anchor];
    f->declared_at[anchor] = local;
}

void locals_plan(Function *f) {
    const Body *body = f->body;
    Arena *scratch = f->w->worker->scratch;
    f->nesting = nesting_compute(scratch, body);
    f->variables = ARENA_ARRAY(scratch, Variable, body->locals.len);
    f->declared_at = ARENA_ARRAY(scratch, LocalId, body->insts.len);
    f->has_braces = ARENA_ARRAY(scratch, bool, body->insts.len);
    f->is_continued = ARENA_ARRAY(scratch, bool, body->insts.len);
    f->is_jumped_to = ARENA_ARRAY(scratch, bool, body->label_count);
    f->is_dead = ARENA_ARRAY(scratch, bool, body->insts.len);
    find_dead_stores(f);
    collect_mentions(f);
    for (LocalId i = 0; i < body->locals.len; i++) {
        Variable *v = &f->variables[i];
        if (v->first_access == FLOW_NONE) continue;
        uint64_t size = ctype_of(f->w, local_type(body, i))->layout->size;
        if (size == 0) v->first_access = FLOW_NONE;
        v->is_in_memory |= is_large(f->w, local_type(body, i)) && i <= body->param_count;
        uint32_t scope = size >= SHARED_SIZE && i > body->param_count ? scope_of(f, v) : FLOW_NONE;
        if (scope != FLOW_NONE) f->has_braces[scope] = true;
    }
    plan_braces(f);
    bool jumps_back = plan_jumps(f);
    for (LocalId i = body->locals.len - 1; i > body->param_count; i--)
        if (f->variables[i].first_access != FLOW_NONE) plan_declaration(f, i, jumps_back);
}

const char *local_name(Function *f, LocalId local) {
    Variable *v = &f->variables[local];
    if (v->name) return v->name;
    Symbol name = f->body->locals.at[local].name;
    if (local == 0) return v->name = "nv_result";
    if (!name || symbol_is(name, "_")) return v->name = format(f->w, "_%u", local);
    uint32_t *count = map_get(&f->names, name);
    if (!count) map_put(f->w->worker->scratch, &f->names, name, count = ARENA_NEW(f->w->worker->scratch, uint32_t));
    v->name = name_of_local(f->w, name);
    if (++*count > 1) v->name = format(f->w, "%s__%u", v->name, *count);
    return v->name;
}

const char *local_declarator(Function *f, LocalId local) {
    const Type *type = local_type(f->body, local);
    const Layout *layout = ctype_of(f->w, type)->layout;
    f->variables[local].is_declared = true;
    f->frame_size += layout->size;
    f->last_declaration = f->w->text.len;

    return declare_as(f->w, type, local_name(f, local), false);
}

void locals_declare_before(Function *f, uint32_t inst) {
    if (!f->declared_at[inst]) return;
    line_begin(f);
    for (LocalId local = f->declared_at[inst]; local; local = f->variables[local].next_declared)
        put(f->w, f->variables[local].next_declared ? "%s; " : "%s;\n", local_declarator(f, local));
}
