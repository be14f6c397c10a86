// 128-bit digests of content, for cache keys. Fast, and proof against accidents but not against an adversary.
#ifndef NOVAC_BASE_DIGEST_H
#define NOVAC_BASE_DIGEST_H
#include "base/str.h"

// A zeroed Digest is that of nothing. It is the same in every run on one machine.
typedef struct {
    uint64_t low, high;
} Digest;

// Each call adds one piece, with its length: "ab" then "c" differs from "a" then "bc".
void digest_add(Digest *digest, Str bytes);
void digest_add_u64(Digest *digest, uint64_t value);
// NULL differs from every string.
void digest_add_string(Digest *digest, const char *string);
void digest_add_digest(Digest *digest, Digest other);

Digest digest_of(Str bytes);
static inline bool digest_equal(Digest a, Digest b) { return a.low == b.low && a.high == b.high; }
// 32 hexadecimal digits.
const char *digest_hex(Arena *arena, Digest digest);

#endif
