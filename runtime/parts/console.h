// Standard output and standard error, through C's streams.
#ifndef NOVA_CONSOLE_H
#define NOVA_CONSOLE_H

#include <stddef.h>
#include <stdint.h>

void nv_console_write(const uint8_t *bytes, size_t length);
void nv_console_write_error(const uint8_t *bytes, size_t length);
void nv_console_flush(void);

#endif
