// Threads as fibers that take turns under a seeded schedule, and the atomics and waiting that they use.
#include "base/clock.h"
#include "interp/host.h"

#include <time.h>

enum { LONGEST_TURN_BITS = 10, IDLE_NANOSECONDS = 200000 };

static uint64_t random_below(Host *host, uint64_t limit) { return hash_mix(1, ++host->random) % limit; }

// It takes the lowest id that is free, which the kernel port uses as its CPU.
Fiber *fiber_create(Host *host) {
    Fiber *fiber = ARENA_NEW(&host->machine.arena, Fiber);
    while (fiber->id < host->fibers.len && !host->fibers.at[fiber->id]->is_done) fiber->id++;
    if (fiber->id == host->fibers.len) VEC_PUSH(&host->machine.arena, &host->fibers, fiber);
    return host->fibers.at[fiber->id] = fiber;
}

static void switch_to(Host *host, Fiber *fiber) {
    if (fiber != host->current) collector_switch(host->current, fiber);
    host->current = fiber;
    host->machine.strand = &fiber->strand;
}

static bool can_run(const Fiber *fiber) { return fiber->strand.top && !fiber->has_returned && !fiber->is_blocked; }

// Every blocked fiber tries its call again.
static void unblock_all(Host *host) {
    for (uint32_t i = 0; i < host->fibers.len; i++) host->fibers.at[i]->is_blocked = false;
}

static Fiber *choose_fiber(Host *host) {
    uint32_t count = host->fibers.len, first = (uint32_t)random_below(host, count);
    Fiber *chosen = NULL;
    bool awaits_grace = false, waits_outside = false;
    for (uint32_t i = 0; i < count; i++) {
        awaits_grace |= host->fibers.at[i]->awaits_grace;
        waits_outside |= host->fibers.at[i]->is_blocked && host->fibers.at[i]->waits_outside;
    }
    // While one waits for a grace period, those inside a read section finish it first.
    for (uint32_t i = 0; i < count; i++) {
        Fiber *fiber = host->fibers.at[(first + i) % count];
        if (can_run(fiber) &&
            (!chosen || (awaits_grace && !chosen->atomic_depth && (fiber->atomic_depth || fiber->awaits_grace))))
            chosen = fiber;
    }
    if (chosen) return chosen;
    if (!waits_outside) machine_fault(&host->machine, FAULT_UNDEFINED, "deadlock: every thread is waiting");
    nanosleep(&(struct timespec){0, IDLE_NANOSECONDS}, NULL);
    unblock_all(host);
    return NULL;
}

static void end_fiber(Host *host) {
    Fiber *fiber = host->current;
    fiber->has_returned = false;
    frame_pop(&host->machine);
    collector_end_thread();
    arena_free(&fiber->strand.stack);
    fiber->is_done = true;
}

static void take_turn(Host *host, Fiber *fiber) {
    switch_to(host, fiber);
    uint64_t steps = 1 + random_below(host, 2u << random_below(host, LONGEST_TURN_BITS)),
             before = host->machine.steps_left;
    fiber->has_returned = machine_run(&host->machine, steps);
    bool has_only_waited = fiber->is_blocked && before - host->machine.steps_left <= 1;
    if (fiber->has_returned && fiber->id != 0 && fiber->strand.depth == 1 && !fiber->is_ending) {
        fiber->is_ending = true;
        end_fiber(host);
    }
    if (!has_only_waited) unblock_all(host);
}

static Frame *push_entry(Host *host, const Instance *function, const Word *args, uint32_t count) {
    Frame *frame = frame_push(&host->machine, function);
    frame->is_entry = true;
    for (uint32_t i = 0; i < count; i++)
        word_store(frame_local(frame, i + 1), size_of(&host->machine, function->params.at[i]), args[i]);
    return frame;
}

const Frame *host_enter(Host *host, const Instance *function, const Word *args, uint32_t count) {
    Fiber *own = host->current;
    const Frame *frame = push_entry(host, function, args, count);
    while (!own->has_returned) {
        Fiber *fiber = choose_fiber(host);
        if (fiber) take_turn(host, fiber);
    }
    own->has_returned = false;
    switch_to(host, own);
    return frame;
}

void host_call(Host *host, const Instance *function, const Word *args, uint32_t count) {
    host_enter(host, function, args, count);
    frame_pop(&host->machine);
}

void host_wait(Host *host, bool is_outside) {
    host->machine.pauses = host->current->is_blocked = true;
    host->current->waits_outside = is_outside;
}

// A thread's handle is a block of its own, so that joining twice, or never, is found as for memory.
static void thread_start(Host *host, const Call *call) {
    const Instance *entry = code_at(&host->machine, arg_pointer(host, call, 0));
    Word argument = arg_pointer(host, call, 1), handle = heap_allocate(host, sizeof(Fiber *), 1, true);
    give_pointer(host, call, handle);
    if (!handle.bits) return;
    Fiber *fiber = fiber_create(host);
    memcpy(block_find(&host->machine, handle.origin)->bytes.data, &fiber, sizeof(Fiber *));
    host->machine.strand = &fiber->strand;
    push_entry(host, entry, &argument, 1);
    host->machine.strand = &host->current->strand;
}

static void thread_join(Host *host, const Call *call) {
    Block *handle = heap_block(host, arg_pointer(host, call, 0), "join");
    const Fiber *fiber;
    memcpy(&fiber, handle->bytes.data, sizeof(Fiber *));
    if (!fiber->is_done && fiber != host->current) {
        host_wait(host, false);
        return;
    }
    if (fiber->is_done) block_kill(&host->machine, handle);
    give_integer(host, call, fiber->is_done);
}

static void thread_sleep(Host *host, const Call *call) {
    enum { NANOSECONDS_PER_MILLISECOND = 1000000 };
    Fiber *fiber = host->current;
    uint64_t now = clock_now_ns(), millis = arg_integer(host, call, 0);
    if (!fiber->wakes_at) port_run_deferred(host);
    if (!fiber->wakes_at) fiber->wakes_at = millis >> 40 ? UINT64_MAX : now + millis * NANOSECONDS_PER_MILLISECOND;
    if (now >= fiber->wakes_at)
        fiber->wakes_at = 0;
    else
        host_wait(host, true);
}

static void park(Host *host, const Call *call) {
    Fiber *fiber = host->current;
    Word word = arg_pointer(host, call, 0);
    if (!fiber->parked_on && word_load(&host->machine, memory_access(&host->machine, word, 4, 4, false), 4).bits !=
                                 arg_integer(host, call, 1))
        return;
    fiber->parked_on = fiber->is_woken ? 0 : word.bits;
    if (!fiber->is_woken) host_wait(host, false);
    fiber->is_woken = false;
}

static void unpark(Host *host, const Call *call) {
    uint64_t address = arg_pointer(host, call, 0).bits, left = arg_integer(host, call, 1),
             first = random_below(host, host->fibers.len);
    for (uint32_t i = 0; i < host->fibers.len && left; i++) {
        Fiber *fiber = host->fibers.at[(first + i) % host->fibers.len];
        if (fiber->parked_on != address || fiber->is_woken) continue;
        fiber->is_woken = true;
        left--;
    }
}

// The value that the operation leaves, given the one that it found.
static uint64_t atomic_outcome(Host *host, const Call *call, uint64_t old) {
    const char *operation = called_name(call) + strlen("nv_atomic_");
    uint64_t value = arg_integer(host, call, 2);
    if (strcmp(operation, "replace") == 0) return old == value ? arg_integer(host, call, 3) : old;
    if (strcmp(operation, "add") == 0) return old + value;
    if (strcmp(operation, "sub") == 0) return old - value;
    if (strcmp(operation, "and") == 0) return old & value;
    if (strcmp(operation, "or") == 0) return old | value;
    return strcmp(operation, "xor") == 0 ? old ^ value : value;
}

static void atomic(Host *host, const Call *call) {
    uint64_t size = arg_integer(host, call, 1);
    bool is_load = is_called(call, "nv_atomic_load");
    Bytes bytes = memory_access(&host->machine, arg_pointer(host, call, 0), size, (uint32_t)size, !is_load);
    uint64_t old = is_called(call, "nv_atomic_store") ? 0 : word_load(&host->machine, bytes, size).bits;
    // An address that is kept in an atomic still keeps its block from counting as a leak.
    uint64_t outcome = is_load ? old : atomic_outcome(host, call, old);
    if (!is_load)
        word_store(bytes, size,
                   size == host->machine.word_size ? pointer_from_integer(&host->machine, outcome) : word_of(outcome));
    give_integer(host, call, old);
}

static void hash_seed(Host *host, const Call *call) { give_integer(host, call, hash_mix(2, host->options->seed)); }

const NamedModel thread_models[] = {
    {"nv_thread_start", thread_start},
    {"nv_thread_join", thread_join},
    {"nv_clock_sleep", thread_sleep},
    {"nv_park", park},
    {"nv_unpark", unpark},
    {"nv_atomic_fence", model_nothing},
    {"nv_atomic_*", atomic},
    {"nv_spin_hint", model_nothing},
    {"nv_hash_seed", hash_seed},
    {NULL, NULL},
};
