// A stand-in for the CosmoOS header of this name.
#ifndef STAND_IN_ARCH_IRQ_H
#define STAND_IN_ARCH_IRQ_H
#include <stdbool.h>

typedef unsigned long arch_irq_state_t;
arch_irq_state_t arch_irq_save(void);
void arch_irq_restore(arch_irq_state_t state);
bool arch_irq_enabled(void);

#endif
