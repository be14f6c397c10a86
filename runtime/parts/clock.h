// Reading the time, and sleeping.
#ifndef NOVA_CLOCK_H
#define NOVA_CLOCK_H

#include <stddef.h>
#include <stdint.h>

uint64_t nv_clock_nanos(void);
uint64_t nv_clock_unix_millis(void);
void nv_clock_sleep(uint64_t millis);

#endif
