// The intern table: the top bits of a hash choose a shard, and the low bits a slot in it.
//
// A slot is written once, and a full array of slots is replaced but never freed. So a reader without the lock sees
// either a finished record or an empty slot, and an inserter looks again under the lock.
#include "base/intern_table.h"
#include "base/thread.h"

#include <stdatomic.h>

enum { SHARD_BITS = 4, SHARD_COUNT = 1 << SHARD_BITS, FIRST_SLOT_COUNT = 64, CACHE_LINE = 64 };

typedef struct {
    uint64_t hash;
    _Atomic(void *) record;
} Slot;

typedef struct {
    size_t count;
    Slot at[];
} Slots;

struct InternShard {
    _Atomic(Slots *) slots;
    char padding[CACHE_LINE]; // keeps what readers load apart from what inserters write
    Lock lock;
    Arena arena;
    size_t used;
    char tail_padding[CACHE_LINE];
};

void intern_table_init(InternTable *table) {
    size_t size = SHARD_COUNT * sizeof(InternShard);
    table->shards = memset(heap_resize(NULL, size), 0, size);
    for (int i = 0; i < SHARD_COUNT; i++) lock_init(&table->shards[i].lock);
}

void intern_table_free(InternTable *table) {
    if (!table->shards) return;
    for (int i = 0; i < SHARD_COUNT; i++) {
        lock_destroy(&table->shards[i].lock);
        arena_free(&table->shards[i].arena);
    }
    free(table->shards);
    table->shards = NULL;
}

static InternShard *shard_of(const InternTable *table, uint64_t hash) {
    return &table->shards[hash >> (64 - SHARD_BITS)];
}

void *intern_table_find(const InternTable *table, uint64_t hash, const void *key, InternEqual *equal) {
    Slots *slots = atomic_load_explicit(&shard_of(table, hash)->slots, memory_order_acquire);
    if (!slots) return NULL;
    for (size_t i = (size_t)hash;; i++) {
        Slot *slot = &slots->at[i & (slots->count - 1)];
        void *record = atomic_load_explicit(&slot->record, memory_order_acquire);
        if (!record || (slot->hash == hash && equal(record, key))) return record;
    }
}

static void place(Slots *slots, uint64_t hash, void *record) {
    for (size_t i = (size_t)hash;; i++) {
        Slot *slot = &slots->at[i & (slots->count - 1)];
        if (atomic_load_explicit(&slot->record, memory_order_relaxed)) continue;
        slot->hash = hash;
        atomic_store_explicit(&slot->record, record, memory_order_release);
        return;
    }
}

static Slots *slots_with_room(InternShard *shard) {
    Slots *old = atomic_load_explicit(&shard->slots, memory_order_relaxed);
    size_t old_count = old ? old->count : 0;
    if (shard->used < old_count / 4 * 3) return old;
    size_t count = old ? old_count * 2 : FIRST_SLOT_COUNT;
    Slots *slots = arena_alloc(&shard->arena, sizeof(Slots) + count * sizeof(Slot), _Alignof(Slots));
    slots->count = count;
    for (size_t i = 0; i < old_count; i++) {
        void *record = atomic_load_explicit(&old->at[i].record, memory_order_relaxed);
        if (record) place(slots, old->at[i].hash, record);
    }
    atomic_store_explicit(&shard->slots, slots, memory_order_release);
    return slots;
}

void *intern_table_intern(InternTable *table, uint64_t hash, const void *key, InternEqual *equal,
                          InternCreate *create) {
    void *record = intern_table_find(table, hash, key, equal);
    if (record) return record;
    InternShard *shard = shard_of(table, hash);
    lock_acquire(&shard->lock);
    record = intern_table_find(table, hash, key, equal);
    if (!record) {
        record = create(&shard->arena, key);
        place(slots_with_room(shard), hash, record);
        shard->used++;
    }
    lock_release(&shard->lock);
    return record;
}
