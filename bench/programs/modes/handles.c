// Looks up 4,096 handles, an eighth of them stale, until there have been 500 million lookups.
#include <inttypes.h>
#include <stdio.h>

enum { COUNT = 4096 };

typedef struct {
    uint32_t index, generation;
} Handle;

typedef struct {
    uint32_t generation, next_free;
    uint64_t value;
} Slot;

typedef struct {
    Slot *slots;
    size_t length;
} SlotMap;

static inline uint64_t *slot_map_get(const SlotMap *map, Handle handle) {
    if (handle.index >= map->length || map->slots[handle.index].generation != handle.generation) return NULL;
    return &map->slots[handle.index].value;
}

__attribute__((noinline)) uint64_t total(const SlotMap *map, const Handle *handles, size_t count) {
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t *value = slot_map_get(map, handles[i]);
        if (value) sum += *value;
    }
    return sum;
}

int main(void) {
    static Slot slots[COUNT];
    static Handle handles[COUNT];
    SlotMap map = {slots, COUNT};
    for (uint32_t i = 0; i < COUNT; i++) {
        slots[i] = (Slot){1, 0, i};
        handles[i] = (Handle){i, 1};
    }
    for (size_t i = 0; i < COUNT; i++) {
        Handle first = handles[i];
        handles[i] = handles[i * 1237 % COUNT];
        handles[i * 1237 % COUNT] = first;
    }
    for (size_t i = 0; i < COUNT; i += 8) slots[handles[i].index].generation++;
    uint64_t sum = 0;
    for (int round = 0; round < 122070; round++) {
        *slot_map_get(&map, handles[1]) += 1;
        sum += total(&map, handles, COUNT);
    }
    printf("%" PRIu64 "\n", sum);
    return 0;
}
