// A machine's life, its budgets and its faults.
#include "eval/machine.h"

void machine_init(Machine *machine, Worker *worker) {
    *machine = (Machine){.worker = worker, .word_size = worker->program->options.target.pointer_bits / 8};
    VEC_PUSH(&machine->arena, &machine->blocks, NULL); // no block has the id SHADOW_UNSET or SHADOW_DATA
    VEC_PUSH(&machine->arena, &machine->blocks, NULL);
}

void machine_free(Machine *machine) {
    for (uint32_t i = SHADOW_DATA + 1; i < machine->blocks.len; i++)
        if (machine->blocks.at[i]->kind == BLOCK_HEAP) block_kill(machine, machine->blocks.at[i]);
    arena_free(&machine->arena);
}

void machine_fault(Machine *machine, FaultKind kind, const char *format, ...) {
    va_list args;
    va_start(args, format);
    machine->fault_message = arena_vprintf(&machine->arena, format, args);
    va_end(args);
    machine->fault = kind;
    longjmp(machine->escape, 1);
}

const char *panic_reason(PanicKind kind) {
#define AS_REASON(name, reason) [PANIC_##name] = (reason),
    static const char *const reasons[] = {PANIC_KINDS(AS_REASON)};
#undef AS_REASON
    return kind > PANIC_NONE && (size_t)kind < COUNT_OF(reasons) ? reasons[kind] : "unknown panic";
}

void machine_panic(Machine *machine, PanicKind kind) { machine_fault(machine, FAULT_PANIC, "%s", panic_reason(kind)); }

void machine_spend(Machine *machine, uint64_t steps) {
    if (steps > machine->steps_left)
        machine_fault(machine, FAULT_LIMIT, "it takes more than %u steps", CONSTANT_STEP_LIMIT);
    machine->steps_left -= steps;
}

uint32_t frame_point(const Frame *frame) {
    if (frame->tracked_point) return frame->tracked_point;
    const Inst *inst = &frame->routine->body->insts.at[frame->next ? frame->next - 1 : 0];
    return inst->point ? inst->point : inst->span.start;
}
