// Zero-terminated text on the C heap, and byte searches.
#ifndef NOVA_CSTRING_H
#define NOVA_CSTRING_H

#include <stddef.h>
#include <stdint.h>

char *nv_cstring_create(const uint8_t *bytes, size_t length); // null when memory runs out
void nv_cstring_free(char *text);
size_t nv_cstring_length(const char *text);
size_t nv_find_byte(const uint8_t *bytes, size_t length, uint8_t byte); // `length` when it is absent

#endif
