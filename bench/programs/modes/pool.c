// Replaces one of 1,024 pooled values 500 million times.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef union Item {
    struct {
        uint64_t value, step;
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

static inline Item *pool_take(Pool *pool, uint64_t value, uint64_t step) {
    Item *item = pool->free;
    if (!item) abort();
    pool->free = item->next_free;
    *item = (Item){.value = value, .step = step};
    return item;
}

static inline void pool_give(Pool *pool, Item *item) {
    item->next_free = pool->free;
    pool->free = item;
}

Pool pool;

int main(void) {
    pool_fill(&pool, 1025);
    Item *items[1024];
    for (uint64_t value = 0; value < 1024; value++) items[value] = pool_take(&pool, value, 0);
    uint64_t sum = 0;
    for (uint64_t step = 0; step < 500000000; step++) {
        size_t index = step * 0x9E3779B97F4A7C15U >> 54;
        sum += items[index]->value;
        Item *item = pool_take(&pool, step ^ 5, step);
        pool_give(&pool, items[index]);
        items[index] = item;
    }
    printf("%" PRIu64 "\n", sum);
    return 0;
}
