// The C streams behind `Console`. A failed write stays in the error flag of `stdout`, which the exit path reads.
#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif
#include "nova/console.h"

#include "nova/rt.h"

#include <errno.h>
#include <stdio.h>

// Nobody will read what follows a closed pipe, so a program that prints without end stops here.
static void stop_if_unread(void) {
    if (errno == EPIPE) nv_exit(1);
}

void nv_console_write(const uint8_t *bytes, size_t length) {
    if (length > 0 && fwrite(bytes, 1, length, stdout) < length) stop_if_unread();
}

void nv_console_write_error(const uint8_t *bytes, size_t length) {
    fflush(stdout);
    if (length > 0) fwrite(bytes, 1, length, stderr);
}

void nv_console_flush(void) {
    if (fflush(stdout) != 0) stop_if_unread();
}
