// Exact conversion of decimal digits to a float.
#ifndef NOVA_DECIMAL_H
#define NOVA_DECIMAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The encoding of the double, or with `single` the float, nearest to the digits times 10^exponent.
// A point among the digits is ignored, and at least one of them is not 0.
uint64_t nv_decimal_to_bits(const uint8_t *digits, size_t length, int64_t exponent, bool single);

#endif
