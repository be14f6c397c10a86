// The C library calls behind `CString`.
#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif
#include "nova/cstring.h"

#include <stdlib.h>
#include <string.h>

char *nv_cstring_create(const uint8_t *bytes, size_t length) {
    char *text = malloc(length + 1);
    if (!text) return NULL;
    if (length > 0) memcpy(text, bytes, length);
    text[length] = '\0';
    return text;
}

void nv_cstring_free(char *text) { free(text); }

size_t nv_cstring_length(const char *text) { return strlen(text); }

size_t nv_find_byte(const uint8_t *bytes, size_t length, uint8_t byte) {
    const uint8_t *found = length > 0 ? memchr(bytes, byte, length) : NULL;
    return found ? (size_t)(found - bytes) : length;
}
