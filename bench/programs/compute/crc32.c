// Takes the CRC-32 of a buffer, a byte at a time from a table.
#include "support/support.h"

static uint32_t table[256];

static uint32_t crc32(uint32_t start, const uint8_t *bytes, size_t count) {
    uint32_t crc = ~start;
    for (size_t i = 0; i < count; i++) crc = table[(crc ^ bytes[i]) & 0xff] ^ (crc >> 8);
    return ~crc;
}

int main(void) {
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >> 1) ^ 0xedb88320 : crc >> 1;
        table[byte] = crc;
    }
    uint8_t *bytes = random_bytes(&(Dice){1}, 1 << 20, 256);
    uint32_t crc = 0;
    for (int round = 0; round < 100; round++) crc = crc32(crc, bytes, 1 << 20);
    printf("%" PRIu32 "\n", crc);
}
