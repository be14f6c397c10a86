// The twin of primitives.nova, as a C programmer would write it: no overflow checks, loan flags or guard depths.
#include "primitives.h"
#include "../../runtime/ports/host.h"

static nv_port_spinlock lock = NV_PORT_SPINLOCK_INIT("lock");
static uint64_t locked_count;

uint64_t run_lock(uint64_t rounds) {
    for (uint64_t i = 0; i < rounds; i++) {
        nv_port_spinlock_acquire(&lock);
        locked_count++;
        nv_port_spinlock_release(&lock);
    }
    return locked_count;
}

typedef struct {
    uint32_t references;
    uint64_t value;
} Object;

static void object_put(Object *object) {
    if (__atomic_fetch_sub(&object->references, 1, __ATOMIC_ACQ_REL) == 1) free(object);
}

uint64_t run_counted(uint64_t rounds) {
    Object *object = malloc(sizeof *object);
    if (!object) abort();
    *object = (Object){.references = 1, .value = 3};
    uint64_t total = 0;
    for (uint64_t i = 0; i < rounds; i++) {
        __atomic_fetch_add(&object->references, 1, __ATOMIC_RELAXED); // NOLINT(clang-analyzer-unix.Malloc)
        total += object->value;                                       // NOLINT(clang-analyzer-unix.Malloc)
        object_put(object);
    }
    object_put(object); // NOLINT(clang-analyzer-unix.Malloc)
    return total;
}

static struct { _Alignas(64) uint64_t count; } events[NV_HOST_CPUS];

uint64_t run_per_cpu(uint64_t rounds) {
    for (uint64_t i = 0; i < rounds; i++) {
        size_t state = nv_port_irq_save();
        events[nv_port_cpu_id()].count++;
        nv_port_irq_restore(state);
    }
    return events[nv_port_cpu_id()].count;
}

enum { RING_SIZE = 256 };
static struct {
    _Alignas(64) size_t head;
    _Alignas(64) size_t tail;
    _Alignas(64) uint64_t slots[RING_SIZE];
} ring;

static bool ring_push(uint64_t value) {
    size_t head = __atomic_load_n(&ring.head, __ATOMIC_RELAXED);
    if (head - __atomic_load_n(&ring.tail, __ATOMIC_ACQUIRE) == RING_SIZE) return false;
    ring.slots[head % RING_SIZE] = value;
    __atomic_store_n(&ring.head, head + 1, __ATOMIC_RELEASE);
    return true;
}

static bool ring_pop(uint64_t *value) {
    size_t tail = __atomic_load_n(&ring.tail, __ATOMIC_RELAXED);
    if (tail == __atomic_load_n(&ring.head, __ATOMIC_ACQUIRE)) return false;
    *value = ring.slots[tail % RING_SIZE];
    __atomic_store_n(&ring.tail, tail + 1, __ATOMIC_RELEASE);
    return true;
}

uint64_t run_ring(uint64_t rounds) {
    uint64_t sent = 0, total = 0, value;
    while (sent < rounds) {
        while (sent < rounds && ring_push(sent)) sent++;
        while (ring_pop(&value)) total += value;
    }
    return total;
}
