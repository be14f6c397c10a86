// Digests: four independent lanes absorb 32 bytes a round, and are then folded into both halves.
#include "base/digest.h"

enum { LANES = 4 };

// A permutation of the digest for each value, so no earlier difference is ever lost here.
void digest_add_u64(Digest *digest, uint64_t value) {
    digest->low = hash_mix(digest->low + 0x243f6a8885a308d3u, value);
    digest->high = hash_mix(digest->high, digest->low);
    digest->low += digest->high;
}

static inline uint64_t stir(uint64_t lane, uint64_t word) {
    lane += word * 0xc2b2ae3d27d4eb4fu;
    return (lane << 31 | lane >> 33) * 0x9e3779b185ebca87u;
}

// Each word also goes into the next lane, so that a collision needs two lanes to agree by chance.
static inline void absorb(uint64_t lanes[LANES], const char *block) {
    uint64_t words[LANES];
    memcpy(words, block, sizeof words);
    lanes[0] = stir(lanes[0], words[0]) + words[1];
    lanes[1] = stir(lanes[1], words[1]) + words[2];
    lanes[2] = stir(lanes[2], words[2]) + words[3];
    lanes[3] = stir(lanes[3], words[3]) + words[0];
}

void digest_add(Digest *digest, Str bytes) {
    uint64_t lanes[LANES] = {1, 2, 3, 4};
    char last[sizeof lanes] = {0};
    size_t i = 0;
    for (; i + sizeof last <= bytes.len; i += sizeof last) absorb(lanes, bytes.at + i);
    if (i < bytes.len) memcpy(last, bytes.at + i, bytes.len - i);
    absorb(lanes, last);
    digest_add_u64(digest, bytes.len);
    for (int lane = 0; lane < LANES; lane++) digest_add_u64(digest, lanes[lane]);
}

void digest_add_string(Digest *digest, const char *string) {
    if (string)
        digest_add(digest, str_from(string));
    else
        digest_add_u64(digest, UINT64_MAX);
}

void digest_add_digest(Digest *digest, Digest other) {
    digest_add_u64(digest, other.low);
    digest_add_u64(digest, other.high);
}

Digest digest_of(Str bytes) {
    Digest digest = {0};
    digest_add(&digest, bytes);
    return digest;
}

const char *digest_hex(Arena *arena, Digest digest) {
    return arena_printf(arena, "%016llx%016llx", (unsigned long long)digest.high, (unsigned long long)digest.low);
}
