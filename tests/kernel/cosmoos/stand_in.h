// What the library's tests need beyond CosmoOS's functions.
#ifndef STAND_IN_H
#define STAND_IN_H
#include <stddef.h>
#include <stdint.h>

size_t stand_in_live_blocks(void);
void stand_in_sleep(uint64_t millis);
size_t stand_in_start(void *(*body)(void *), void *argument);
void stand_in_join(size_t thread);

#endif
