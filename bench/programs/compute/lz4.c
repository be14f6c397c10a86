// Compresses made-up text into an LZ4 block, and expands it again.
#include "support/support.h"

static size_t min(size_t a, size_t b) { return a < b ? a : b; }

static uint8_t *write_length(uint8_t *out, size_t extra) {
    for (; extra >= 255; extra -= 255) *out++ = 255;
    *out++ = (uint8_t)extra;
    return out;
}

static uint8_t *write_literals(uint8_t *out, const uint8_t *literals, size_t count, size_t match_code) {
    *out++ = (uint8_t)(min(count, 15) << 4 | match_code);
    if (count >= 15) out = write_length(out, count - 15);
    memcpy(out, literals, count);
    return out + count;
}

static uint32_t word_at(const uint8_t *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static size_t compress(const uint8_t *input, size_t size, uint8_t *start) {
    uint32_t table[4096] = {0};
    uint8_t *out = start;
    size_t at = 1, anchor = 0;
    while (at + 12 < size) {
        uint32_t word = word_at(input + at), slot = word * 2654435761u >> 20;
        size_t earlier = table[slot], length = 4;
        table[slot] = (uint32_t)at;
        if (at - earlier > 65535 || word_at(input + earlier) != word) {
            at++;
            continue;
        }
        while (at + length + 5 < size && input[earlier + length] == input[at + length]) length++;
        out = write_literals(out, input + anchor, at - anchor, min(length - 4, 15));
        *out++ = (uint8_t)(at - earlier);
        *out++ = (uint8_t)((at - earlier) >> 8);
        if (length >= 19) out = write_length(out, length - 19);
        anchor = at += length;
    }
    return (size_t)(write_literals(out, input + anchor, size - anchor, 0) - start);
}

static size_t read_length(const uint8_t **input, size_t code) {
    size_t length = code;
    for (int more = code == 15; more; more = *(*input)++ == 255) length += **input;
    return length;
}

static size_t expand(const uint8_t *input, size_t size, uint8_t *start) {
    const uint8_t *end = input + size;
    for (uint8_t *out = start;;) {
        size_t token = *input++, literals = read_length(&input, token >> 4);
        memcpy(out, input, literals);
        input += literals, out += literals;
        if (input == end) return (size_t)(out - start);
        const uint8_t *earlier = out - (input[0] | input[1] << 8);
        input += 2;
        size_t length = read_length(&input, token & 15) + 4;
        for (size_t i = 0; i < length; i++) out[i] = earlier[i];
        out += length;
    }
}

int main(void) {
    Dice dice = {8};
    uint8_t *words = random_bytes(&dice, 4096, 26), *text = malloc((1 << 20) + 16);
    size_t size = 0;
    while (size < 1 << 20) {
        size_t start = skewed(&dice, 250) * 16;
        memcpy(text + size, words + start, 3 + start % 13);
        size += 3 + start % 13;
    }
    uint8_t *packed = calloc(size, 2), *unpacked = calloc(size, 1);
    uint64_t sum = 0;
    for (size_t skip = 0; skip < 60; skip++) {
        size_t packed_size = compress(text + skip, size - skip, packed);
        size_t length = expand(packed, packed_size, unpacked);
        sum = mix(mix(sum, packed_size), unpacked[length / 2]);
    }
    printf("%" PRIu64 "\n", sum);
}
