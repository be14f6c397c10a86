// Builds and walks collected binary trees beside one that stays.
#include <gc.h>
#include <inttypes.h>
#include <stdio.h>

typedef struct Node {
    struct Node *left, *right;
} Node;

static Node *build(int depth) {
    Node contents = {NULL, NULL};
    if (depth != 0) contents = (Node){build(depth - 1), build(depth - 1)};
    Node *node = GC_NEW(Node);
    *node = contents;
    return node;
}

static uint64_t count(const Node *node) { return node ? 1 + count(node->left) + count(node->right) : 0; }

int main(void) {
    GC_INIT();
    const Node *lasting = build(19);
    uint64_t sum = 0;
    for (int depth = 4; depth <= 16; depth += 4)
        for (int i = 0; i < 1 << (21 - depth); i++) sum += count(build(depth));
    printf("%" PRIu64 "\n", sum + count(lasting));
    return 0;
}
