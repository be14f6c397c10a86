// Keeps 50,000 doubly linked rings of ten nodes, and replaces one at a time.
#include <gc.h>
#include <inttypes.h>
#include <stdio.h>

typedef struct Node {
    uint64_t value;
    struct Node *next, *previous;
} Node;

static Node *ring(uint64_t value) {
    Node *first = GC_NEW(Node), *last = first;
    first->value = value;
    for (uint64_t offset = 1; offset < 10; offset++) {
        Node *node = GC_NEW(Node);
        *node = (Node){value + offset, NULL, last};
        last = last->next = node;
    }
    last->next = first;
    first->previous = last;
    return first;
}

int main(void) {
    GC_INIT();
    // A root: clang keeps only a pointer outside the array, which the collector would not recognise.
    Node **rings = GC_MALLOC_UNCOLLECTABLE(50000 * sizeof(Node *));
    for (uint64_t value = 0; value < 50000; value++) rings[value] = ring(value);
    uint64_t sum = 0;
    for (size_t step = 0; step < 1000000; step++) {
        size_t index = step * 7919 % 50000;
        sum += rings[index]->previous->value;
        rings[index] = ring(step);
    }
    printf("%" PRIu64 "\n", sum);
    return 0;
}
