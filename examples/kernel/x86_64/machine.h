// The x86-64 instructions that Nova has no words for.
#ifndef MACHINE_H
#define MACHINE_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Returns 1 if interrupts were on.
static inline size_t machine_irq_save(void) {
    size_t flags;
    __asm__ volatile("pushfq; popq %0; cli" : "=r"(flags)::"memory");
    return flags >> 9 & 1;
}

static inline void machine_irq_restore(size_t were_on) {
    if (were_on) __asm__ volatile("sti" ::: "memory");
}

static inline size_t machine_cpu_id(void) {
    size_t id;
    __asm__ volatile("movq %%gs:0, %0" : "=r"(id));
    return id;
}

static inline void machine_wait_for_interrupt(void) { __asm__ volatile("hlt" ::: "memory"); }

#define MACHINE_PORT_ACCESS(bits)                                               \
    static inline uint##bits##_t machine_in##bits(uint16_t port) {              \
        uint##bits##_t value;                                                   \
        __asm__ volatile("in %1, %0" : "=a"(value) : "d"(port) : "memory");     \
        return value;                                                           \
    }                                                                           \
    static inline void machine_out##bits(uint16_t port, uint##bits##_t value) { \
        __asm__ volatile("out %0, %1" ::"a"(value), "d"(port) : "memory");      \
    }
MACHINE_PORT_ACCESS(8)
MACHINE_PORT_ACCESS(16)
MACHINE_PORT_ACCESS(32)

#endif
