// Arenas: memory that is handed out in order and released all at once.
//
// A zeroed Arena is empty. An arena belongs to one thread at a time; what it has handed out never moves.
#ifndef NOVAC_BASE_ARENA_H
#define NOVAC_BASE_ARENA_H
#include "base/base.h"

#include <stdarg.h>

typedef struct ArenaChunk ArenaChunk;

typedef struct Arena {
    ArenaChunk *chunk; // the newest chunk in use
    ArenaChunk *spare; // chunks given back by arena_rewind
    char *next;
    size_t left;
    struct Adopted *adopted;
} Arena;

typedef struct {
    ArenaChunk *chunk;
    char *next;
    size_t left;
} ArenaMark;

// The slow half of the next function: starts a chunk with the block.
void *arena_alloc_in_new_chunk(Arena *arena, size_t size);

// Memory whose contents are unspecified. `align` is a power of two, at most that of max_align_t.
static inline void *arena_alloc_raw(Arena *arena, size_t size, size_t align) {
    size_t padding = -(uintptr_t)arena->next & (align - 1);
    if (arena->left <= padding || arena->left - padding < size) return arena_alloc_in_new_chunk(arena, size);
    char *block = arena->next + padding;
    arena->next = block + size;
    arena->left -= padding + size;
    return block;
}

// Zeroed memory. Never NULL, even for a size of 0.
static inline void *arena_alloc(Arena *arena, size_t size, size_t align) {
    return memset(arena_alloc_raw(arena, size, align), 0, size);
}

#define ARENA_NEW(arena, T) ((T *)arena_alloc((arena), sizeof(T), _Alignof(T)))
#define ARENA_ARRAY(arena, T, count) ((T *)arena_alloc((arena), sizeof(T) * (size_t)(count), _Alignof(T)))

// A copy of `size` bytes, aligned for any array of that size. `bytes` may be NULL when `size` is 0.
void *arena_copy(Arena *arena, const void *bytes, size_t size);

// A formatted, zero-terminated string.
char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vprintf(Arena *arena, const char *format, va_list args) PRINTF_LIKE(2, 0);

// Rewinding releases all that was allocated since the mark, and keeps the memory for reuse. Marks nest.
static inline ArenaMark arena_mark(const Arena *arena) { return (ArenaMark){arena->chunk, arena->next, arena->left}; }
void arena_rewind(Arena *arena, ArenaMark mark);

// Makes `arena_free` free a block of the heap. The arena must not be rewound past this call.
void arena_adopt(Arena *arena, void *block);

// Releases everything and leaves the arena empty.
void arena_free(Arena *arena);

#endif
