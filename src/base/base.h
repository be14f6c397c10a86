// What every file uses: the fixed-width types and a few macros.
#ifndef NOVAC_BASE_BASE_H
#define NOVAC_BASE_BASE_H
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
// Positions in anything with `at` and `len`. An empty one may be NULL, to which C cannot even add 0.
#define LIST_FROM(list, index) ((index) ? (list).at + (index) : (list).at)
#define LIST_END(list) LIST_FROM(list, (list).len)
#define UNREACHABLE() (assert(!"unreachable"), abort())

#ifdef __GNUC__
#define PRINTF_LIKE(format_index, first_index) __attribute__((format(printf, format_index, first_index)))
#else
#define PRINTF_LIKE(format_index, first_index)
#endif

// Says that memory has run out and ends the process. No allocation in novac returns NULL.
_Noreturn void out_of_memory(void);

// `realloc` that does not fail. Release the block with `free`.
void *heap_resize(void *block, size_t size);

// Folds `value` into `hash`. Every bit of the result depends on every bit of both.
static inline uint64_t hash_mix(uint64_t hash, uint64_t value) {
    hash = (hash * 0xa0761d6478bd642fu + value) * 0x9e3779b97f4a7c15u;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93u;
    return hash ^ hash >> 32;
}

#endif
