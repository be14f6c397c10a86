// Constants and statics: runs an initialiser, and words what went wrong.
#include "eval/machine.h"

enum { SHOWN_CALLS = 6 };

bool decl_runs_at_compile_time(const Decl *decl) {
    while (decl->kind == DECL_CLOSURE) decl = decl->parent;
    return decl->kind != DECL_FUNCTION || decl->file->package->is_library || DECL_IS(decl, CONSTANT) ||
           DECL_IS(decl, DERIVED) || (decl->parent && DECL_IS(decl->parent, DERIVED));
}

static bool fold_operand(const Body *body, const Value *locals, Operand operand, Value *value) {
    if (operand.kind == OPERAND_LITERAL)
        *value = body->literals.at[operand.index];
    else if (body->places.at[operand.index].kind == PLACE_LOCAL)
        *value = locals[body->places.at[operand.index].index];
    else
        return false;
    return value->kind != VALUE_FUNCTION && value->kind != VALUE_HERE; // those may point into the scratch body
}

// Most initialisers only put literals together. They need no machine, and no memory for the bytes of a huge array.
static const Value *fold_literals(Worker *worker, const Body *body) {
    Value *locals = ARENA_ARRAY(worker->scratch, Value, body->locals.len);
    for (const Inst *inst = body->insts.at; inst->op != OP_RETURN; inst++) {
        if (inst->op == OP_NOP || inst->op == OP_DECLARE || inst->op == OP_RETIRE || inst->op == OP_BLOCK ||
            inst->op == OP_END)
            continue;
        if (inst->op != OP_USE && inst->op != OP_AGGREGATE && inst->op != OP_REPEAT) return NULL;
        const Place *dest = &body->places.at[inst->dest];
        if (dest->kind != PLACE_LOCAL) return NULL;
        Value *items = ARENA_ARRAY(worker->keep, Value, inst->operand_count);
        for (uint32_t i = 0; i < inst->operand_count; i++) {
            if (!fold_operand(body, locals, inst_operands(body, inst)[i], &items[i])) return NULL;
            if (items[i].kind == VALUE_TEXT) items[i].text = str_copy(worker->keep, items[i].text);
        }
        locals[dest->index] = inst->op == OP_USE
                                  ? items[0]
                                  : (Value){.kind = inst->op == OP_REPEAT ? VALUE_REPEAT : VALUE_AGGREGATE,
                                            .variant = inst->op == OP_REPEAT ? 0 : inst->detail,
                                            .items = {items, inst->operand_count}};
        locals[dest->index].type = dest->type;
    }
    return locals[0].type ? arena_copy(worker->keep, &locals[0], sizeof(Value)) : NULL;
}

static Span frame_span(const Frame *frame) {
    return frame->routine->body->insts.at[frame->next ? frame->next - 1 : 0].span;
}

static void report_fault(Machine *machine, const Decl *decl) {
    const Frame *root = machine->strand->top;
    while (root && root->caller) root = root->caller;
    bool is_static = decl->kind == DECL_STATIC && machine->fault == FAULT_UNSUPPORTED;
    Span span = root && frame_span(root).start ? frame_span(root) : decl->span;
    const char *subject =
        decl->name ? arena_printf(&machine->arena, "`%s`", decl_name(&machine->arena, decl)) : "this constant";
    Diag *diag = diag_report(machine->worker->diags, is_static ? DIAG_BAD_STATIC_INITIALISER : DIAG_NOT_CONSTANT, span,
                             "%s cannot be computed at compile time: %s%s", subject,
                             machine->fault == FAULT_PANIC ? "it panics with " : "", machine->fault_message);
    uint32_t shown = 0;
    for (const Frame *frame = machine->strand->top; frame != root && shown < SHOWN_CALLS; frame = frame->caller) {
        const Decl *function = frame->routine->body->decl;
        if (!function || function->file->package->is_library) continue;
        diag_label(diag, frame_span(frame), "%s, in `%s`", shown++ ? "called from here" : "it stops here",
                   decl_name(&machine->arena, function));
    }
}

static const Value *run_initialiser(Machine *machine, const Instance *instance) {
    if (setjmp(machine->escape)) {
        if (machine->fault != FAULT_REPORTED) report_fault(machine, instance->item.decl);
        return NULL;
    }
    const Frame *frame = frame_push(machine, instance);
    machine_run(machine, UINT64_MAX);
    Value value = value_load(machine, frame_local(frame, 0), local_type(frame->routine->body, 0));
    return arena_copy(machine->worker->keep, &value, sizeof value);
}

const Value *eval_constant(Worker *worker, ItemRef item) {
    const Instance *instance = instance_of(worker, item);
    const Body *body = instance_body(worker, instance);
    if (!body) return NULL;
    const Value *value = fold_literals(worker, body);
    if (value) return value;

    Machine machine;
    Strand strand = {0};
    machine_init(&machine, worker);
    machine.strand = &strand;
    machine.steps_left = CONSTANT_STEP_LIMIT;
    machine.bytes_left = CONSTANT_MEMORY_LIMIT;
    machine.depth_limit = CONSTANT_CALL_LIMIT;
    value = run_initialiser(&machine, instance);
    machine_free(&machine);
    arena_free(&strand.stack);
    return value;
}
