// Saying what stopped a program, and where.
#include "interp/host.h"

#include <stdio.h>

static uint32_t own_point(const Frame *frame) {
    Frame untracked = *frame;
    untracked.tracked_point = 0;
    return frame_point(&untracked);
}

uint32_t user_point(const Frame *top) {
    for (const Frame *frame = top; frame; frame = frame->caller) {
        const Decl *decl = frame->routine->body->decl;
        if (decl && !decl->file->package->is_library) return own_point(frame);
    }
    return top ? own_point(top) : 0;
}

void report_position(Host *host, uint32_t point) {
    Location at = sources_locate(host->machine.worker->program->sources, point);
    fprintf(stderr, "%s:%u:%u\n", at.file ? at.file->path : "?", at.line, at.column);
}

static void report_stack(Host *host, const Frame *frame) {
    enum { SHOWN_FRAMES = 40 };
    Arena *arena = &host->machine.arena;
    for (uint32_t shown = 0; frame && shown < SHOWN_FRAMES; frame = frame->caller, shown++) {
        const Decl *decl = frame->routine->body->decl;
        if (!decl) {
            fprintf(stderr, "  in the generated code for %s\n", type_name(arena, frame->routine->instance->type));
            continue;
        }
        fprintf(stderr, "  in %s at ", decl_name(arena, decl));
        report_position(host, own_point(frame));
    }
    if (frame) fputs("  …\n", stderr);
}

int report_fault(Host *host) {
    const Machine *machine = &host->machine;
    const Frame *top = machine->strand->top;
    if (machine->fault == FAULT_EXIT) return host->status;
    fflush(stdout);
    if (machine->fault == FAULT_PANIC) {
        fprintf(stderr, "nova panic: %s at ", machine->fault_message);
        report_position(host, frame_point(top));
        return INTERP_PANICKED;
    }
    if (machine->fault == FAULT_LIMIT) {
        fputs("nova panic: stack overflow\n", stderr);
        return INTERP_PANICKED;
    }
    bool is_undefined = machine->fault == FAULT_UNDEFINED,
         is_deadlock = strncmp(machine->fault_message, "deadlock", 8) == 0;
    fprintf(stderr, "nova interp: %s%s\n",
            is_deadlock    ? ""
            : is_undefined ? "undefined behaviour: "
                           : "cannot run this program: ",
            machine->fault_message);
    for (uint32_t i = 0; i < host->fibers.len; i++) {
        const Fiber *fiber = host->fibers.at[i];
        if (fiber->is_done || (fiber != host->current && !is_deadlock)) continue;
        if (host->fibers.len > 1)
            fprintf(stderr, "thread %u, with --seed %llu:\n", i, (unsigned long long)host->options->seed);
        report_stack(host, fiber->strand.top);
    }
    return is_undefined ? INTERP_UNDEFINED : INTERP_UNSUPPORTED;
}
