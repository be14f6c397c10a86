// Sorts random numbers with a hand-written quicksort that leaves short runs to insertion.
#include "support/support.h"

static void insertion_sort(uint32_t *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        uint32_t item = items[i];
        size_t j = i;
        for (; j > 0 && items[j - 1] > item; j--) items[j] = items[j - 1];
        items[j] = item;
    }
}

static void quicksort(uint32_t *items, size_t count) {
    if (count <= 16) {
        insertion_sort(items, count);
        return;
    }
    uint32_t pivot = items[(count - 1) / 2];
    size_t low = 0, high = count - 1;
    for (;; low++, high--) {
        while (items[low] < pivot) low++;
        while (items[high] > pivot) high--;
        if (low >= high) break;
        uint32_t item = items[low];
        items[low] = items[high], items[high] = item;
    }
    quicksort(items, high + 1);
    quicksort(items + high + 1, count - high - 1);
}

int main(void) {
    enum { COUNT = 4000000 };
    Dice dice = {7};
    uint32_t *items = malloc(COUNT * sizeof *items);
    for (size_t i = 0; i < COUNT; i++) items[i] = (uint32_t)below(&dice, 1 << 30);
    quicksort(items, COUNT);
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNT; i++) sum = mix(sum, items[i]);
    printf("%" PRIu64 "\n", sum);
}
