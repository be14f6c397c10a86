// Sets of small integers, with a size that is fixed when they are made.
//
// A Bitset is a handle: copies of it share the bits. Operations on two sets need sets of one size.
#ifndef NOVAC_BASE_BITSET_H
#define NOVAC_BASE_BITSET_H
#include "base/arena.h"

typedef struct {
    uint64_t *words;
    uint32_t word_count;
} Bitset;

#define BITSET_END UINT32_MAX

// An empty set with room for 0 to `size` - 1.
Bitset bitset_new(Arena *arena, uint32_t size);
Bitset bitset_clone(Arena *arena, Bitset set);

static inline bool bitset_has(Bitset set, uint32_t bit) { return set.words[bit / 64] >> bit % 64 & 1; }
static inline void bitset_add(Bitset set, uint32_t bit) { set.words[bit / 64] |= (uint64_t)1 << bit % 64; }
static inline void bitset_remove(Bitset set, uint32_t bit) { set.words[bit / 64] &= ~((uint64_t)1 << bit % 64); }

void bitset_clear(Bitset set);
void bitset_copy(Bitset into, Bitset from);
bool bitset_equal(Bitset a, Bitset b);

// Each of these says whether `into` changed.
bool bitset_union(Bitset into, Bitset from);
bool bitset_intersect(Bitset into, Bitset from);
bool bitset_subtract(Bitset into, Bitset from);

// The smallest member that is at least `from`, or BITSET_END.
uint32_t bitset_next(Bitset set, uint32_t from);

#endif
