// A concurrent find-or-insert table: one record for each distinct key, so that equal means the same pointer.
//
// Any thread may call these at any time. Finding takes no lock; inserting locks one shard. Records never move, and
// live until the table is freed. A hash must be well mixed in all its bits (see hash_mix).
#ifndef NOVAC_BASE_INTERN_TABLE_H
#define NOVAC_BASE_INTERN_TABLE_H
#include "base/arena.h"

typedef struct InternShard InternShard;

typedef struct {
    InternShard *shards;
} InternTable;

typedef bool InternEqual(const void *record, const void *key);
// Builds the record for `key` in `arena`. Runs once for each key, under the shard's lock, so it must not insert into
// the same table. Other threads see the record only after it returns.
typedef void *InternCreate(Arena *arena, const void *key);

void intern_table_init(InternTable *table);
void intern_table_free(InternTable *table);

// The record for `key`, or NULL.
void *intern_table_find(const InternTable *table, uint64_t hash, const void *key, InternEqual *equal);
// The record for `key`, created if there is none.
void *intern_table_intern(InternTable *table, uint64_t hash, const void *key, InternEqual *equal, InternCreate *create);

#endif
