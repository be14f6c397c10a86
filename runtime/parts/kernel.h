// What the kernel library needs from C whatever the port is.
#ifndef NV_KERNEL_H
#define NV_KERNEL_H
#include "nova/rt.h"

struct nv_list_node {
    struct nv_list_node *next, *prev;
};

static inline nv_irq_nesting *nv_irq_nesting_of(size_t cpu) { return &nv_irq_nestings[cpu]; }

// Orders memory accesses as an interrupt handler on the same CPU sees them.
static inline void nv_compiler_barrier(void) { __asm__ volatile("" ::: "memory"); }

#endif
