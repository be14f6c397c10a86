// Links 500 million nodes into lists with a bump allocator, which is reset after each list.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { CHUNK_BYTES = 65536 };

typedef struct Chunk {
    struct Chunk *next;
} Chunk;

typedef struct {
    char *cursor, *end;
    Chunk *first, **unused;
} Arena;

typedef struct Node {
    uint64_t value;
    const struct Node *next;
} Node;

__attribute__((noinline, cold)) static void arena_next_chunk(Arena *arena) {
    if (!*arena->unused && !(*arena->unused = calloc(1, CHUNK_BYTES))) abort();
    Chunk *chunk = *arena->unused;
    arena->unused = &chunk->next;
    arena->cursor = (char *)chunk + 16;
    arena->end = (char *)chunk + CHUNK_BYTES;
}

static inline void *arena_alloc(Arena *arena, size_t size) {
    if ((size_t)(arena->end - arena->cursor) < size) arena_next_chunk(arena);
    void *block = arena->cursor;
    arena->cursor += size;
    return block;
}

__attribute__((noinline)) static uint64_t fill(Arena *arena, uint64_t first) {
    const Node *head = NULL;
    for (uint64_t value = first; value < first + 10000; value++) {
        Node *node = arena_alloc(arena, sizeof *node);
        *node = (Node){value, head};
        head = node;
    }
    return head->next->value;
}

int main(void) {
    Arena arena = {0};
    uint64_t sum = 0;
    for (uint64_t round = 0; round < 50000; round++) {
        arena = (Arena){.first = arena.first, .unused = &arena.first};
        sum += fill(&arena, round);
    }
    printf("%" PRIu64 "\n", sum);
    return 0;
}
