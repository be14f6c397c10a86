// Bitsets, a word at a time.
#include "base/bitset.h"

static size_t byte_count(Bitset set) { return set.word_count * sizeof *set.words; }

Bitset bitset_new(Arena *arena, uint32_t size) {
    uint32_t word_count = size / 64 + (size % 64 != 0);
    return (Bitset){ARENA_ARRAY(arena, uint64_t, word_count), word_count};
}

Bitset bitset_clone(Arena *arena, Bitset set) {
    return (Bitset){arena_copy(arena, set.words, byte_count(set)), set.word_count};
}

void bitset_clear(Bitset set) { memset(set.words, 0, byte_count(set)); }
void bitset_copy(Bitset into, Bitset from) { memmove(into.words, from.words, byte_count(into)); }
bool bitset_equal(Bitset a, Bitset b) { return memcmp(a.words, b.words, byte_count(a)) == 0; }

bool bitset_union(Bitset into, Bitset from) {
    uint64_t added = 0;
    for (uint32_t i = 0; i < into.word_count; i++) {
        added |= from.words[i] & ~into.words[i];
        into.words[i] |= from.words[i];
    }
    return added != 0;
}

// Keeps the members of `into` that are in `from` once `flip` has been applied to it.
static bool keep(Bitset into, Bitset from, uint64_t flip) {
    uint64_t removed = 0;
    for (uint32_t i = 0; i < into.word_count; i++) {
        uint64_t kept = from.words[i] ^ flip;
        removed |= into.words[i] & ~kept;
        into.words[i] &= kept;
    }
    return removed != 0;
}

bool bitset_intersect(Bitset into, Bitset from) { return keep(into, from, 0); }
bool bitset_subtract(Bitset into, Bitset from) { return keep(into, from, UINT64_MAX); }

static uint32_t lowest_bit(uint64_t word) {
    uint32_t bit = 0;
    for (uint32_t width = 32; width; width /= 2)
        if (word >> bit << (64 - width) == 0) bit += width;
    return bit;
}

uint32_t bitset_next(Bitset set, uint32_t from) {
    uint64_t mask = UINT64_MAX << from % 64;
    for (uint32_t i = from / 64; i < set.word_count; i++, mask = UINT64_MAX)
        if (set.words[i] & mask) return i * 64 + lowest_bit(set.words[i] & mask);
    return BITSET_END;
}
