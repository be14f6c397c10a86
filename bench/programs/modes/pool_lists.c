// Links 200 million pooled nodes into lists of 500, and walks and releases each list.
#include "pool.h"

#include <inttypes.h>
#include <stdio.h>

__attribute__((noinline)) uint64_t use_list(Pool *pool, uint64_t first) {
    Item *head = NULL;
    for (uint64_t value = first; value < first + 500; value++) head = pool_take(pool, value, head);
    uint64_t sum = 0;
    while (head) {
        Item *item = head;
        sum += item->value;
        head = item->next;
        pool_give(pool, item);
    }
    return sum;
}

int main(void) {
    Pool pool;
    pool_fill(&pool, 500);
    uint64_t sum = 0;
    for (uint64_t round = 0; round < 400000; round++) sum += use_list(&pool, round);
    printf("%" PRIu64 "\n", sum);
    return 0;
}
