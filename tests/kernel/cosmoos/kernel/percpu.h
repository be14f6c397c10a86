// A stand-in for the CosmoOS header of this name.
#ifndef STAND_IN_KERNEL_PERCPU_H
#define STAND_IN_KERNEL_PERCPU_H
#include <stdbool.h>

#define CONFIG_MAX_CPUS 64
void preempt_count_up(void);
static inline void preempt_disable(void) { preempt_count_up(); }
void preempt_enable(void);
unsigned raw_cpu_id(void);

#endif
