// Time.
#ifndef NOVAC_BASE_CLOCK_H
#define NOVAC_BASE_CLOCK_H
#include "base/base.h"

// Nanoseconds since some fixed moment; never goes back.
uint64_t clock_now_ns(void);
void clock_sleep_ms(uint32_t milliseconds);

#endif
