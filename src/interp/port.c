// A kernel port in which each thread is a CPU. A lock or a parker is one word, which is zero when it is free.
#include "interp/host.h"

#include <stdio.h>

enum { CPU_COUNT = 64, NESTING_SIZE = 64 };

static Bytes state_of(Host *host, const Call *call) { return arg_output(host, call, 0, host->machine.word_size); }
static uint64_t state_load(Host *host, const Call *call) {
    return pointer_load(&host->machine, state_of(host, call)).bits;
}
static void state_store(Host *host, const Call *call, uint64_t value) {
    pointer_store(&host->machine, state_of(host, call), word_of(value));
}

static void state_init(Host *host, const Call *call) { state_store(host, call, 0); }
static void is_held(Host *host, const Call *call) { give_integer(host, call, state_load(host, call) != 0); }
static void preempt_disable(Host *host, const Call *call) { (void)call, host->current->atomic_depth++; }
static void preempt_enable(Host *host, const Call *call) { (void)call, host->current->atomic_depth--; }
static void interrupts_enabled(Host *host, const Call *call) {
    give_integer(host, call, !host->current->interrupts_off);
}
static void preemptible(Host *host, const Call *call) { give_integer(host, call, host->current->atomic_depth == 0); }

static void might_sleep(Host *host, const Call *call) {
    (void)call;
    if (host->current->atomic_depth)
        machine_fault(&host->machine, FAULT_UNDEFINED, "sleeping with preemption or interrupts off");
}

static void irq_save(Host *host, const Call *call) {
    Fiber *fiber = host->current;
    give_integer(host, call, !fiber->interrupts_off);
    fiber->atomic_depth += !fiber->interrupts_off;
    fiber->interrupts_off = true;
}

static void irq_restore(Host *host, const Call *call) {
    Fiber *fiber = host->current;
    if (!arg_integer(host, call, 0) || !fiber->interrupts_off) return;
    fiber->interrupts_off = false;
    fiber->atomic_depth--;
}

static void cpu_id(Host *host, const Call *call) {
    if (host->current->id >= CPU_COUNT)
        machine_fault(&host->machine, FAULT_UNSUPPORTED, "its kernel code runs on more than %d threads at once",
                      CPU_COUNT);
    give_integer(host, call, host->current->id);
}

static void irq_nesting(Host *host, const Call *call) {
    Machine *machine = &host->machine;
    if (!host->current->irq_nesting.bits) {
        Block *block = block_create(machine, BLOCK_LOCAL, NESTING_SIZE, NESTING_SIZE);
        block->bytes = bytes_create(machine, &machine->arena, NESTING_SIZE);
        bytes_fill(machine, block->bytes, 0, NESTING_SIZE);
        host->current->irq_nesting = block_address(block);
    }
    give_pointer(host, call, host->current->irq_nesting);
}

static void log_line(Host *host, const Call *call) {
    static const char *const levels[] = {"debug", "info", "warning", "error"};
    fprintf(stderr, "%s: %s\n", levels[arg_integer(host, call, 0) % COUNT_OF(levels)], arg_c_text(host, call, 1));
}

static bool is_spin_lock(const Call *call) { return strstr(called_name(call), "spinlock") != NULL; }

static bool take(Host *host, const Call *call) {
    if (state_load(host, call) != 0) return false;
    state_store(host, call, host->current->id + 1);
    host->current->atomic_depth += is_spin_lock(call);
    return true;
}

static void try_acquire(Host *host, const Call *call) { give_integer(host, call, take(host, call)); }

static void acquire(Host *host, const Call *call) {
    if (!is_spin_lock(call)) might_sleep(host, call);
    if (!take(host, call)) host_wait(host, false);
}

static void release(Host *host, const Call *call) {
    state_store(host, call, 0);
    host->current->atomic_depth -= is_spin_lock(call);
}

static void park(Host *host, const Call *call) {
    might_sleep(host, call);
    if (state_load(host, call) == 0) host_wait(host, false);
    state_store(host, call, 0);
}

static void unpark(Host *host, const Call *call) { state_store(host, call, 1); }

static bool has_readers(const Host *host) {
    for (uint32_t i = 0; i < host->fibers.len; i++)
        if (host->fibers.at[i]->atomic_depth > 0) return true;
    return false;
}

bool port_run_deferred(Host *host) {
    uint32_t count = has_readers(host) ? 0 : host->deferred.len;
    // What the callbacks defer has not had its grace period.
    const Deferred *due = arena_copy(&host->machine.arena, host->deferred.at, count * sizeof(Deferred));
    host->deferred.len -= count;
    for (uint32_t i = 0; i < count; i++) host_call(host, code_at(&host->machine, due[i].callback), &due[i].head, 1);
    return count > 0;
}

static void grace_wait(Host *host, const Call *call) {
    might_sleep(host, call);
    host->current->awaits_grace = has_readers(host);
    if (host->current->awaits_grace)
        host_wait(host, false);
    else if (is_called(call, "nv_port_grace_drain"))
        port_run_deferred(host);
}

static void grace_defer(Host *host, const Call *call) {
    VEC_PUSH(&host->machine.arena, &host->deferred, (Deferred){arg_pointer(host, call, 0), arg_pointer(host, call, 1)});
}

static void give_block(Host *host, const Call *call, uint64_t size, uint64_t align) {
    Word block = ++host->attempts == host->failing_attempt ? word_of(0) : heap_allocate(host, size, align, false);
    host->live_blocks += block.bits != 0;
    give_pointer(host, call, block);
}

static void allocate(Host *host, const Call *call) {
    give_block(host, call, arg_integer(host, call, 0), arg_integer(host, call, 1));
}

static void deallocate(Host *host, const Call *call) {
    heap_free(host, arg_pointer(host, call, is_called(call, "nv_port_cache_free")), 0, 0);
    host->live_blocks--;
}

// A cache is a block with the size and alignment of its objects.
static void cache_create(Host *host, const Call *call) {
    give_block(host, call, arg_integer(host, call, 1), arg_integer(host, call, 2));
}

static void cache_allocate(Host *host, const Call *call) {
    const Block *cache = heap_block(host, arg_pointer(host, call, 0), "use of a cache");
    give_block(host, call, cache->size, cache->align);
}

const NamedModel port_models[] = {
    {"nv_port_preempt_disable", preempt_disable},
    {"nv_port_preempt_enable", preempt_enable},
    {"nv_port_irq_save", irq_save},
    {"nv_port_irq_restore", irq_restore},
    {"nv_port_cpu_id", cpu_id},
    {"nv_port_might_sleep", might_sleep},
    {"nv_port_log", log_line},
    {"nv_port_spinlock_init", state_init},
    {"nv_port_spinlock_acquire", acquire},
    {"nv_port_spinlock_try", try_acquire},
    {"nv_port_spinlock_release", release},
    {"nv_port_spinlock_is_held", is_held},
    {"nv_port_mutex_init", state_init},
    {"nv_port_mutex_acquire", acquire},
    {"nv_port_mutex_try", try_acquire},
    {"nv_port_mutex_release", release},
    {"nv_port_mutex_is_held", is_held},
    {"nv_port_parker_init", state_init},
    {"nv_port_park", park},
    {"nv_port_unpark", unpark},
    {"nv_port_grace_defer", grace_defer},
    {"nv_port_grace_*", grace_wait},
    {"nv_port_allocate*", allocate},
    {"nv_port_free", deallocate},
    {"nv_port_cache_create", cache_create},
    {"nv_port_cache_allocate", cache_allocate},
    {"nv_port_cache_*", deallocate},
    {"nv_port_irq_nesting", irq_nesting},
    {"nv_irq_nesting_of", irq_nesting},
    {"nv_compiler_barrier", model_nothing},
    {"nv_host_interrupts_enabled", interrupts_enabled},
    {"nv_host_preemptible", preemptible},
    {NULL, NULL},
};
