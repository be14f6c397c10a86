// Hands the C library a bounded text without a point, which reads the same in every locale.
#ifndef NV_EMBEDDED
#include "nova/decimal.h"
#endif

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A tie between two doubles has fewer digits than this, so of later ones it only matters whether any is not 0.
enum { DECISIVE_DIGITS = 780 };

uint64_t nv_decimal_to_bits(const uint8_t *digits, size_t length, int64_t exponent, bool single) {
    char text[DECISIVE_DIGITS + 32];
    size_t used = 0;
    bool inexact = false;
    for (size_t i = 0; i < length; i++) {
        if (digits[i] == '.' || (digits[i] == '0' && used == 0)) continue;
        if (used < DECISIVE_DIGITS) {
            text[used++] = (char)digits[i];
        } else {
            inexact |= digits[i] != '0';
            exponent++;
        }
    }
    (void)snprintf(text + used, sizeof text - used, "%ce%" PRId64, inexact ? '1' : '0', exponent - 1);
    if (single) {
        float value = strtof(text, NULL);
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        return bits;
    }
    double value = strtod(text, NULL);
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}
