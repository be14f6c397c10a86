// The AArch64 instructions that Nova has no words for.
#ifndef MACHINE_H
#define MACHINE_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Returns 1 if interrupts were on.
static inline size_t machine_irq_save(void) {
    size_t masks;
    __asm__ volatile("mrs %0, daif; msr daifset, #2" : "=r"(masks)::"memory");
    return ~masks >> 7 & 1;
}

static inline void machine_irq_restore(size_t were_on) {
    if (were_on) __asm__ volatile("msr daifclr, #2" ::: "memory");
}

static inline size_t machine_cpu_id(void) {
    size_t id;
    __asm__ volatile("mrs %0, tpidr_el1" : "=r"(id));
    return id;
}

static inline void machine_wait_for_interrupt(void) { __asm__ volatile("wfi" ::: "memory"); }

static inline uint64_t machine_counter(void) {
    uint64_t count;
    __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(count));
    return count;
}

static inline uint64_t machine_counter_hertz(void) {
    uint64_t hertz;
    __asm__ volatile("mrs %0, cntfrq_el0" : "=r"(hertz));
    return hertz;
}

static inline void machine_interrupt_after(uint64_t counts) {
    __asm__ volatile("msr cntv_tval_el0, %0; msr cntv_ctl_el0, %1; isb" ::"r"(counts), "r"((uint64_t)1));
}

static inline void machine_call_firmware(size_t function, size_t first, size_t second) {
    __asm__ volatile("mov x0, %0; mov x1, %1; mov x2, %2; hvc #0" ::"r"(function), "r"(first), "r"(second)
                     : "x0", "x1", "x2", "x3", "memory");
}

#endif
