// Blurs a grey image with a 3 by 3 kernel, again and again.
#include "support/support.h"

static void blur(const uint8_t *source, uint8_t *target, size_t width, size_t height) {
    for (size_t y = 1; y < height - 1; y++) {
        const uint8_t *above = source + (y - 1) * width, *row = above + width, *under = row + width;
        for (size_t x = 1; x < width - 1; x++) {
            uint32_t corners = above[x - 1] + above[x + 1] + under[x - 1] + under[x + 1];
            uint32_t sides = above[x] + row[x - 1] + row[x + 1] + under[x];
            target[y * width + x] = (uint8_t)((corners + 2 * sides + 4 * row[x] + 8) / 16);
        }
    }
}

int main(void) {
    Dice dice = {5};
    uint64_t sum = 0;
    for (size_t width = 1000; width < 1004; width++) {
        uint8_t *front = random_bytes(&dice, width * 750, 256);
        uint8_t *back = memcpy(malloc(width * 750), front, width * 750);
        for (int round = 0; round < 60; round++) {
            blur(front, back, width, 750);
            uint8_t *blurred = back;
            back = front, front = blurred;
        }
        for (size_t i = 0; i < width * 750; i++) sum = mix(sum, front[i]);
        free(front), free(back);
    }
    printf("%" PRIu64 "\n", sum);
}
