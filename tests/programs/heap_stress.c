// Drives the size-class heap directly. The argument names a scenario; each prints the resident megabytes it saw.
#define _DEFAULT_SOURCE
#include "nova/heap.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { THREADS = 4, SHARED_SLOTS = 4096 };

static void require(int holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "%s\n", what);
    exit(1);
}

static void print_resident(void) {
    FILE *file = fopen("/proc/self/statm", "r");
    long pages = 0;
    require(file && fscanf(file, "%*d %ld", &pages) == 1, "cannot read /proc/self/statm");
    fclose(file);
    printf("%ld\n", pages * sysconf(_SC_PAGESIZE) >> 20);
}

static size_t below(uint64_t *state, size_t limit) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*state >> 33) % limit;
}

// A block that describes itself, and is filled with a byte that any overlap would spoil.
typedef struct {
    uint16_t size, align;
    uint8_t fill[];
} Block;

static Block *block_fill(uint8_t *bytes, size_t size, size_t align) {
    require(bytes && (uintptr_t)bytes % align == 0, "a block is missing or misaligned");
    Block *block = (Block *)(void *)bytes;
    *block = (Block){(uint16_t)size, (uint16_t)align};
    memset(block->fill, (int)(size & 0xFF), size - sizeof *block);
    return block;
}

static void block_check(const Block *block, size_t size) {
    for (size_t i = 0; i + sizeof *block < size && i + sizeof *block < block->size; i++)
        require(block->fill[i] == (block->size & 0xFF), "a block was overwritten");
}

static _Atomic(Block *) shared[SHARED_SLOTS];

// Swaps blocks with the other threads, so that most are resized and freed by a thread that did not make them.
static void *exchange(void *seed) {
    uint64_t state = (uintptr_t)seed;
    for (int step = 0; step < 40000; step++) {
        size_t size = sizeof(Block) + below(&state, below(&state, 8) ? 150 : 1500), align = 2U << below(&state, 7);
        Block *taken = block_fill(nv_heap_allocate(size, align), size, align);
        taken = atomic_exchange(&shared[below(&state, SHARED_SLOTS)], taken);
        if (!taken) continue;
        if (step % 4 == 0) {
            taken = (Block *)(void *)nv_heap_resize((uint8_t *)taken, taken->size, taken->align, size);
            block_check(taken, size);
            block_fill((uint8_t *)taken, size, taken->align);
        }
        block_check(taken, taken->size);
        nv_heap_free((uint8_t *)taken, taken->size, taken->align);
    }
    return NULL;
}

static void in_threads(void *(*work)(void *), int rounds) {
    pthread_t threads[THREADS];
    for (int round = 0; round < rounds; round++) {
        for (int i = 0; i < THREADS; i++)
            require(pthread_create(&threads[i], NULL, work, (void *)(uintptr_t)(round * THREADS + i)) == 0,
                    "no thread");
        for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    }
}

// Blocks of one size, linked through their first word.
static void *chain_make(size_t size, size_t total) {
    void *chain = NULL;
    for (size_t made = 0; made < total; made += size) {
        uint8_t *block = nv_heap_allocate(size, 8);
        require(block != NULL, "out of memory");
        memcpy(block, &chain, sizeof chain);
        chain = block;
    }
    return chain;
}

static void chain_free(void *chain, size_t size) {
    while (chain) {
        uint8_t *block = chain;
        memcpy(&chain, block, sizeof chain);
        nv_heap_free(block, size, 8);
    }
}

static void *fill_every_list(void *unused) {
    for (size_t size = 8; size <= NV_HEAP_SMALL; size += size < NV_HEAP_FINE ? 8 : NV_HEAP_STEP)
        chain_free(chain_make(size, 40 << 10), size);
    return unused;
}

static void *free_handed_over(void *chain) {
    chain_free(chain, 48);
    return NULL;
}

int main(int count, char **arguments) {
    const char *scenario = count == 2 ? arguments[1] : "";
    if (strcmp(scenario, "exchange") == 0) {
        in_threads(exchange, 2);
    } else if (strcmp(scenario, "peak") == 0) {
        void *chain = chain_make(40, 200 << 20);
        print_resident();
        chain_free(chain, 40);
    } else if (strcmp(scenario, "threads") == 0) {
        in_threads(fill_every_list, 100);
    } else if (strcmp(scenario, "handover") == 0) {
        for (int round = 0; round < 100; round++) {
            pthread_t thread;
            require(pthread_create(&thread, NULL, free_handed_over, chain_make(48, 2 << 20)) == 0, "no thread");
            pthread_join(thread, NULL);
        }
    } else {
        require(strcmp(scenario, "sizes") == 0, "unknown scenario");
        for (size_t size = 16; size < 1500; size += size / 4) {
            void *chain = chain_make(size, 20 << 20);
            print_resident();
            chain_free(chain, size);
        }
    }
    print_resident();
    return 0;
}
