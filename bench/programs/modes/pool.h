// The hand-written pool of the C twins.
#ifndef POOL_H
#define POOL_H
#include <stdint.h>
#include <stdlib.h>

typedef union Item {
    struct {
        uint64_t value;
        union Item *next;
    };
    union Item *next_free;
} Item;

typedef struct {
    Item *free;
} Pool;

__attribute__((noinline)) static void pool_fill(Pool *pool, size_t capacity) {
    Item *items = calloc(capacity, sizeof *items);
    if (!items) abort();
    for (size_t i = 1; i < capacity; i++) items[i - 1].next_free = &items[i];
    pool->free = items;
}

static inline Item *pool_take(Pool *pool, uint64_t value, Item *next) {
    Item *item = pool->free;
    if (!item) abort();
    pool->free = item->next_free;
    *item = (Item){.value = value, .next = next};
    return item;
}

static inline void pool_give(Pool *pool, Item *item) {
    item->next_free = pool->free;
    pool->free = item;
}
#endif
