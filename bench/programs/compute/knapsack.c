// Fills a knapsack by dynamic programming, walking one row of the table backwards.
#include "support/support.h"

typedef struct {
    size_t weight;
    int32_t value;
} Item;

static int32_t best_value(const Item *items, size_t count, size_t capacity) {
    int32_t *best = calloc(capacity + 1, sizeof *best);
    for (size_t i = 0; i < count; i++) {
        Item item = items[i];
        for (size_t room = capacity + 1; room-- > item.weight;) {
            int32_t with = best[room - item.weight] + item.value;
            best[room] = with < best[room] ? best[room] : with;
        }
    }
    int32_t result = best[capacity];
    free(best);
    return result;
}

int main(void) {
    Dice dice = {10};
    Item *items = malloc(4000 * sizeof *items);
    for (size_t i = 0; i < 4000; i++) {
        items[i].weight = 20 + below(&dice, 500);
        items[i].value = (int32_t)(items[i].weight + below(&dice, 100));
    }
    printf("%" PRId32 "\n", best_value(items, 4000, 100000 + below(&dice, 10)));
}
