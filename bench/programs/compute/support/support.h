// The input generator and the checksum of the Nova programs, for their C twins.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    uint64_t state;
} Dice;

static inline size_t below(Dice *dice, size_t limit) {
    dice->state = dice->state * 6364136223846793005u + 1442695040888963407u;
    return (size_t)((dice->state >> 32) * limit >> 32);
}

static inline size_t skewed(Dice *dice, size_t limit) {
    size_t first = below(dice, limit) + 1;
    size_t second = below(dice, first) + 1;
    return below(dice, second);
}

static inline uint64_t mix(uint64_t sum, size_t value) { return sum * 31 + value; }

static inline uint8_t *random_bytes(Dice *dice, size_t count, size_t limit) {
    uint8_t *bytes = malloc(count);
    for (size_t i = 0; i < count; i++) bytes[i] = (uint8_t)below(dice, limit);
    return bytes;
}
