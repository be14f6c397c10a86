// Hash maps from a pointer or a 64-bit number to a pointer, in an arena.
//
// A zeroed Map is empty. A NULL value means "absent", so storing NULL removes a key. Many threads may read a map
// that none is changing. There is no iteration, since its order would depend on addresses.
#ifndef NOVAC_BASE_MAP_H
#define NOVAC_BASE_MAP_H
#include "base/arena.h"

typedef struct MapSlot MapSlot;

typedef struct {
    MapSlot *slots;
    uint32_t used, cap;
} Map;

void *map_get_u64(const Map *map, uint64_t key);
void map_put_u64(Arena *arena, Map *map, uint64_t key, const void *value);

static inline void *map_get(const Map *map, const void *key) { return map_get_u64(map, (uintptr_t)key); }
static inline void map_put(Arena *arena, Map *map, const void *key, const void *value) {
    map_put_u64(arena, map, (uintptr_t)key, value);
}

#endif
