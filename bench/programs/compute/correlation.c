// Slides a short signal along a long one, with iterator chains and signed positions.
#include "support/support.h"

static int64_t dot(const int16_t *a, const int16_t *b, size_t count) {
    int64_t total = 0;
    for (size_t i = 0; i < count; i++) total += a[i] * b[i];
    return total;
}

static int64_t energy(const int16_t *samples, int32_t centre, int32_t radius) {
    int64_t total = 0;
    for (int32_t offset = -radius; offset <= radius; offset++) total += samples[centre + offset];
    return total;
}

static int16_t *make_signal(Dice *dice, size_t length) {
    int16_t *samples = malloc(length * sizeof *samples);
    for (size_t i = 0; i < length; i++) samples[i] = (int16_t)((int)below(dice, 2000) - 1000);
    return samples;
}

int main(void) {
    Dice dice = {11};
    int16_t *longer = make_signal(&dice, 400000);
    size_t radius = 300 + below(&dice, 10);
    int16_t *shorter = make_signal(&dice, radius * 2);
    uint64_t sum = 0;
    for (size_t at = 0; at < 400000 - radius * 2; at++) {
        int64_t score = dot(longer + at, shorter, radius * 2) + energy(longer, (int32_t)(at + radius), (int32_t)radius);
        sum = mix(sum, (size_t)score);
    }
    printf("%" PRIu64 "\n", sum);
}
