// This process and its children. A negative result is a negated errno.
#ifndef NOVA_PROCESS_H
#define NOVA_PROCESS_H

#include <stddef.h>
#include <stdint.h>

size_t nv_process_argument_count(void);
const char *nv_process_argument(size_t index);
const char *nv_process_variable(const uint8_t *name, size_t length); // null when it is not set
_Noreturn void nv_process_exit(int32_t status);

// `words` holds `count` zero-terminated strings, the program first. Unless it is null, `pipes` receives our ends
// of the child's three standard streams; the first does not block. Gives the child's id.
int64_t nv_process_start(uint8_t *words, size_t count, int32_t *pipes);
// Waits for one of the child's streams and gives its number. Negative descriptors are ignored.
int64_t nv_process_poll(int32_t input, int32_t output, int32_t errors);
// Gives the exit status, or 128 plus the signal that ended the child.
int64_t nv_process_wait(int64_t child);

#endif
