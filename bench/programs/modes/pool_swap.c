// Replaces one of 1,024 pooled values 500 million times.
#include "pool.h"

#include <inttypes.h>
#include <stdio.h>

Pool pool;

int main(void) {
    pool_fill(&pool, 1025);
    Item *items[1024];
    for (uint64_t value = 0; value < 1024; value++) items[value] = pool_take(&pool, value, NULL);
    uint64_t sum = 0;
    for (uint64_t step = 0; step < 500000000; step++) {
        size_t index = step * 0x9E3779B97F4A7C15U >> 54;
        sum += items[index]->value;
        Item *item = pool_take(&pool, step ^ 5, NULL);
        pool_give(&pool, items[index]);
        items[index] = item;
    }
    printf("%" PRIu64 "\n", sum);
    return 0;
}
