// Makes one reservation for the appends that fill a new vector or string.
//
// The amount is only a hint: a reservation that fails changes nothing, and each append still makes its own room.
#include "opt/state.h"

enum { RUN_SIZE_LIMIT = 400, LEAST_CAPACITY = 4, VIEW_LIMIT = 8 };

typedef struct {
    Optimiser *o;
    PlaceId owner;
    uint32_t start; // the borrow for the first append
    uint32_t appends;
    uint64_t known;            // elements that they add for certain
    PlaceId views[VIEW_LIMIT]; // texts that they add, and that exist at `start`
    uint32_t view_count;
} Run;

// The instruction that gives a local its only value, or NULL.
static const Inst *only_writer(const Optimiser *o, PlaceId place) {
    const Usage *usage = usage_of(o, place);
    return usage && usage->writes == 1 && usage->writer != FLOW_NONE ? inst_at(o, usage->writer) : NULL;
}

// Counts the text that a reference leads to, if it is a literal or a local that is set before the run.
static void count_text(Run *run, Operand reference) {
    Optimiser *o = run->o;
    const Inst *borrow = reference.kind == OPERAND_LITERAL ? NULL : only_writer(o, reference.index);
    if (!borrow || borrow->op != OP_BORROW) return;
    PlaceId text = operand_of(o, borrow, 0).index;
    const Usage *usage = usage_of(o, text);
    if (!usage || usage->writes != 1 || place_of(o, text)->type != type_text(o->worker->program)) return;
    const Inst *writer = only_writer(o, text);
    if (writer && writer->op == OP_USE && operand_of(o, writer, 0).kind == OPERAND_LITERAL) {
        const Value *literal = &o->body->literals.at[operand_of(o, writer, 0).index];
        if (literal->kind == VALUE_TEXT) run->known += literal->text.len;
    } else if ((!writer || usage->writer < run->start) && run->view_count < VIEW_LIMIT) {
        run->views[run->view_count++] = text;
    }
}

static bool count_append(Run *run, const Inst *call) {
    const Instance *callee = callee_of(run->o->body, call);
    const Decl *decl = callee->kind == INSTANCE_FUNCTION ? callee->item.decl : NULL;
    if (!decl || !is_method_of(decl, place_of(run->o, run->owner)->type)) return false;
    if (is_library_named(decl, "append"))
        count_text(run, operand_of(run->o, call, 1));
    else if (is_library_named(decl, "push") || is_library_named(decl, "appendChar") ||
             is_library_named(decl, "appendNumber"))
        run->known++;
    else
        return false;
    run->appends++;
    return true;
}

static bool names_root(const Optimiser *o, const Inst *inst, PlaceId root) {
    for (uint32_t k = 0; inst->op != OP_NOP && k < inst->operand_count; k++) {
        Operand operand = operand_of(o, inst, k);
        if (operand.kind != OPERAND_LITERAL && place_of(o, operand.index)->root == root) return true;
    }
    return false;
}

// Follows the straight way from the `create` at `at`, past whole branches, until the collection has another use.
static Run find_run(Optimiser *o, uint32_t at) {
    Run run = {.o = o, .owner = inst_at(o, at)->dest};
    PlaceId receiver = 0;
    uint32_t depth = 0, end = at + RUN_SIZE_LIMIT < o->body->insts.len ? at + RUN_SIZE_LIMIT : o->body->insts.len;
    while (++at < end) {
        const Inst *inst = inst_at(o, at);
        if (inst->op == OP_IF || inst->op == OP_BLOCK) depth++;
        if (inst->op == OP_LOOP || (!depth && inst->op > OP_IF)) break;
        if (inst->op == OP_END) depth--;
        if (inst->op != OP_NOP && inst->dest == run.owner) break;
        if (depth) continue;
        if (names_root(o, inst, run.owner)) {
            if (receiver || inst->op != OP_BORROW || !is_constant_local(o, inst->dest)) break;
            receiver = inst->dest;
            if (!run.start) run.start = at;
        } else if (receiver && names_root(o, inst, receiver)) {
            if (inst->op != OP_CALL || !is_place(operand_of(o, inst, 0), receiver) || !count_append(&run, inst)) break;
            receiver = 0;
        }
    }
    return run;
}

// Whether the first append is the first use, so that no pointer can lead into a block that the reservation moves.
static bool starts_untouched(const Optimiser *o, const Run *run, uint32_t create) {
    for (uint32_t at = create + 1; at < run->start; at++)
        if (names_root(o, inst_at(o, at), run->owner)) return false;
    return true;
}

static void emit_reservation(const Run *run) {
    Optimiser *o = run->o;
    Builder *b = &o->b;
    Operand amount = nir_usize(b, run->known);
    for (uint32_t i = 0; i < run->view_count; i++) {
        PlaceId length = nir_temporary(b, operand_type(o->body, amount));
        nir_emit_on(b, OP_LENGTH, length, nir_deref(b, run->views[i]));
        amount = emit_intrinsic(o, "wrappingAdd", amount, nir_copy(b, length));
    }
    TypeList args = place_of(o, run->owner)->type->args;
    const Instance *reserve = library_instance(o, args.len > 1 ? "reserveElements" : "reserveText", args);
    PlaceId reference = nir_temporary(b, reserve->params.at[0]);
    nir_emit_on(b, OP_BORROW, reference, run->owner);
    emit_call_of(o, reserve, 0, (Operand[]){nir_move(b, reference), amount}, 2);
}

void reserve_for_appends(Optimiser *o) {
    if (o->options->no_reserve || !o->worker->program->hides_capacity) return;
    if (!o->body->decl || decl_in_library(o->body->decl)) return;
    Run **starting = NULL; // by instruction
    for (uint32_t at = 0; at < o->body->insts.len; at++) {
        if (!creates_collection(o, inst_at(o, at)) || !usage_of(o, inst_at(o, at)->dest)) continue;
        Run run = find_run(o, at);
        if (run.appends < 2 || (run.known <= LEAST_CAPACITY && !run.view_count) || !starts_untouched(o, &run, at))
            continue;
        if (!starting) starting = ARENA_ARRAY(o->arena, Run *, o->body->insts.len);
        starting[run.start] = arena_copy(o->arena, &run, sizeof run);
        remark(o, TOPIC_ALLOCATIONS, inst_at(o, at), "room reserved", "one block serves the appends that follow");
    }
    if (!starting) return;
    InstList old = nir_restart(&o->b);
    for (uint32_t at = 0; at < old.len; at++) {
        o->b.span = old.at[at].span;
        if (starting[at]) emit_reservation(starting[at]);
        nir_append(&o->b, old.at[at]);
    }
    o->changed = true;
    usage_count(o);
}
