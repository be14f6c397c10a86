// Arenas as a stack of chunks that double in size, and the heap beneath them.
#define _DEFAULT_SOURCE // for MADV_HUGEPAGE, where the system has it
#include "base/arena.h"
#include "base/vec.h"

#include <stdio.h>
#include <sys/mman.h>

enum { FIRST_CHUNK_SIZE = 4 << 10, HUGE_PAGE_SIZE = 2 << 20 };

struct ArenaChunk {
    ArenaChunk *previous;
    size_t size;
    _Alignas(max_align_t) char bytes[];
};

void out_of_memory(void) {
    fputs("novac: out of memory\n", stderr);
    _Exit(1);
}

void *heap_resize(void *block, size_t size) {
    block = realloc(block, size ? size : 1);
    if (!block) out_of_memory();
    return block;
}

// A large compilation would spend a fifth of its time on the faults of small pages.
static void *allocate_huge_pages(size_t size) {
    void *pages = aligned_alloc(HUGE_PAGE_SIZE, size);
    if (!pages) out_of_memory();
#ifdef MADV_HUGEPAGE
    madvise(pages, size, MADV_HUGEPAGE);
#endif
    return pages;
}

static ArenaChunk *take_chunk(Arena *arena, size_t needed) {
    for (ArenaChunk **link = &arena->spare; *link; link = &(*link)->previous) {
        ArenaChunk *chunk = *link;
        if (chunk->size < needed) continue;
        *link = chunk->previous;
        return chunk;
    }
    if (needed > SIZE_MAX / 2) out_of_memory();
    size_t size = arena->chunk ? (sizeof(ArenaChunk) + arena->chunk->size) * 2 : FIRST_CHUNK_SIZE;
    if (size > HUGE_PAGE_SIZE / 2) size = HUGE_PAGE_SIZE;
    if (size < sizeof(ArenaChunk) + needed) size = sizeof(ArenaChunk) + needed;
    bool is_huge = size >= HUGE_PAGE_SIZE;
    if (is_huge) size = (size + HUGE_PAGE_SIZE - 1) / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE;
    ArenaChunk *chunk = is_huge ? allocate_huge_pages(size) : heap_resize(NULL, size);
    chunk->size = size - sizeof *chunk;
    return chunk;
}

void *arena_alloc_in_new_chunk(Arena *arena, size_t size) {
    ArenaChunk *chunk = take_chunk(arena, size);
    chunk->previous = arena->chunk;
    arena->chunk = chunk;
    arena->next = chunk->bytes + size;
    arena->left = chunk->size - size;
    return chunk->bytes;
}

// An array's alignment divides its size.
static size_t alignment_for(size_t size) {
    size |= _Alignof(max_align_t);
    return size & -size;
}

void *arena_copy(Arena *arena, const void *bytes, size_t size) {
    void *copy = arena_alloc_raw(arena, size, alignment_for(size));
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_vprintf(Arena *arena, const char *format, va_list args) {
    char small[256];
    va_list again;
    va_copy(again, args);
    int length = vsnprintf(small, sizeof small, format, args);
    if (length < 0) out_of_memory();
    size_t size = (size_t)length + 1;
    char *text = arena_alloc_raw(arena, size, 1);
    if (size <= sizeof small)
        memcpy(text, small, size);
    else
        vsnprintf(text, size, format, again);
    va_end(again);
    return text;
}

char *arena_printf(Arena *arena, const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *text = arena_vprintf(arena, format, args);
    va_end(args);
    return text;
}

// With assertions on, released memory is overwritten so that a stale pointer fails at once.
static void scribble(char *start, const char *end) {
#ifdef NDEBUG
    (void)start, (void)end;
#else
    if (start != end) memset(start, 0xdd, (size_t)(end - start));
#endif
}

void arena_rewind(Arena *arena, ArenaMark mark) {
    const char *used_end = arena->next;
    while (arena->chunk != mark.chunk) {
        ArenaChunk *chunk = arena->chunk;
        scribble(chunk->bytes, used_end);
        arena->chunk = chunk->previous;
        chunk->previous = arena->spare;
        arena->spare = chunk;
        used_end = arena->chunk ? arena->chunk->bytes + arena->chunk->size : NULL;
    }
    scribble(mark.next, used_end);
    arena->next = mark.next;
    arena->left = mark.left;
}

static void free_chunks(ArenaChunk *chunk) {
    while (chunk) {
        ArenaChunk *previous = chunk->previous;
        free(chunk);
        chunk = previous;
    }
}

struct Adopted {
    struct Adopted *next;
    void *block;
};

void arena_adopt(Arena *arena, void *block) {
    arena->adopted = arena_copy(arena, &(struct Adopted){arena->adopted, block}, sizeof(struct Adopted));
}

void arena_free(Arena *arena) {
    for (const struct Adopted *adopted = arena->adopted; adopted; adopted = adopted->next) free(adopted->block);
    Arena old = *arena; // `arena` may itself lie in one of its chunks
    *arena = (Arena){0};
    free_chunks(old.chunk);
    free_chunks(old.spare);
}

void *vec_grow(Arena *arena, void *items, uint32_t *cap, size_t needed, size_t item_size) {
    size_t new_cap = *cap ? (size_t)*cap * 2 : 4;
    if (new_cap < needed) new_cap = needed;
    if (new_cap > UINT32_MAX || new_cap > SIZE_MAX / item_size) out_of_memory();
    void *grown = arena_alloc_raw(arena, new_cap * item_size, alignment_for(item_size));
    if (*cap) memcpy(grown, items, *cap * item_size);
    *cap = (uint32_t)new_cap;
    return grown;
}
