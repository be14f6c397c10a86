// Finds the edit distances of long strings, keeping two rows of the table.
#include "support/support.h"

static uint32_t min(uint32_t a, uint32_t b) { return a < b ? a : b; }

static uint32_t distance(const uint8_t *a, size_t a_length, const uint8_t *b, size_t b_length) {
    uint32_t *previous = calloc(b_length + 1, sizeof *previous), *current = calloc(b_length + 1, sizeof *current);
    for (size_t j = 0; j <= b_length; j++) previous[j] = (uint32_t)j;
    for (size_t i = 1; i <= a_length; i++) {
        current[0] = (uint32_t)i;
        for (size_t j = 1; j <= b_length; j++)
            current[j] = min(previous[j - 1] + (a[i - 1] != b[j - 1]), min(previous[j], current[j - 1]) + 1);
        uint32_t *finished = current;
        current = previous, previous = finished;
    }
    uint32_t result = previous[b_length];
    free(previous), free(current);
    return result;
}

int main(void) {
    Dice dice = {6};
    uint64_t sum = 0;
    for (size_t length = 2000; length < 2040; length++) {
        uint8_t *a = random_bytes(&dice, length, 4), *b = random_bytes(&dice, length + 50, 4);
        sum = mix(sum, distance(a, length, b, length + 50));
        free(a), free(b);
    }
    printf("%" PRIu64 "\n", sum);
}
