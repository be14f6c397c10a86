// The chunks that each thread keeps for its scratch frames, newest first.
#include "nova/rt.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

uint8_t *nv_scratch_take(size_t size);
bool nv_scratch_keep(uint8_t *bytes, size_t size, void (*free_chunk)(uint8_t *, size_t));

enum { MOST_KEPT_BYTES = 16 << 20 };

typedef struct Chunk {
    struct Chunk *next;
    size_t size;
} Chunk;

static _Thread_local struct {
    Chunk *first;
    size_t bytes;
    void (*free_chunk)(uint8_t *, size_t);
} kept;

// A kept chunk of this size, or null.
uint8_t *nv_scratch_take(size_t size) {
    Chunk **link = &kept.first;
    while (*link && (*link)->size != size) link = &(*link)->next;
    Chunk *chunk = *link;
    if (!chunk) return NULL;
    *link = chunk->next;
    kept.bytes -= size;
    return (uint8_t *)chunk;
}

static void thread_ended(void) {
    while (kept.first) {
        size_t size = kept.first->size;
        kept.free_chunk(nv_scratch_take(size), size);
    }
    kept.free_chunk = NULL;
}

// Keeps a chunk if there is room. `free_chunk` gets what is still kept when the thread ends.
bool nv_scratch_keep(uint8_t *bytes, size_t size, void (*free_chunk)(uint8_t *, size_t)) {
    if (size > MOST_KEPT_BYTES - kept.bytes) return false;
    if (!kept.free_chunk) nv_at_thread_end(thread_ended);
    kept.free_chunk = free_chunk;
    Chunk *chunk = (Chunk *)(void *)bytes;
    *chunk = (Chunk){kept.first, size};
    kept.first = chunk;
    kept.bytes += size;
    return true;
}
