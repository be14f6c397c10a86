// Maps by open addressing with linear probing.
#include "base/map.h"

// A slot is free while its value is NULL. A removed key keeps its slot, with this as its value.
static const char removed;

struct MapSlot {
    uint64_t key;
    const void *value;
};

static MapSlot *find_slot(const Map *map, uint64_t key) {
    uint32_t mask = map->cap - 1;
    for (uint32_t i = (uint32_t)hash_mix(0, key) & mask;; i = (i + 1) & mask)
        if (!map->slots[i].value || map->slots[i].key == key) return &map->slots[i];
}

void *map_get_u64(const Map *map, uint64_t key) {
    const void *value = map->cap ? find_slot(map, key)->value : NULL;
    return value == &removed ? NULL : (void *)value;
}

static void grow(Arena *arena, Map *map) {
    Map old = *map;
    if (old.cap > UINT32_MAX / 2) out_of_memory();
    map->cap = old.cap ? old.cap * 2 : 8;
    map->slots = ARENA_ARRAY(arena, MapSlot, map->cap);
    for (uint32_t i = 0; i < old.cap; i++)
        if (old.slots[i].value) *find_slot(map, old.slots[i].key) = old.slots[i];
}

void map_put_u64(Arena *arena, Map *map, uint64_t key, const void *value) {
    MapSlot *slot = map->cap ? find_slot(map, key) : NULL;
    if (!slot || !slot->value) {
        if (!value) return;
        if (++map->used > map->cap / 4 * 3) {
            grow(arena, map);
            slot = find_slot(map, key);
        }
    }
    *slot = (MapSlot){key, value ? value : &removed};
}
