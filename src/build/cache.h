// The build cache: a folder of entries, each found by the digest of all that went into it.
//
// An entry is written by rename and carries a checksum, so a damaged or half-written one is a miss, and any number
// of threads and builds may share the folder. Nothing here can fail: a cache that cannot be used stays empty.
#ifndef NOVAC_BUILD_CACHE_H
#define NOVAC_BUILD_CACHE_H
#include "base/record.h"
#include "compile/store.h"

typedef struct {
    const char *folder; // NULL for no cache; a zeroed Cache is that
    uint64_t size_limit;
} Cache;

// In $NOVAC_CACHE, else $XDG_CACHE_HOME/novac, else ~/.cache/novac. $NOVAC_CACHE_MB bounds it.
Cache cache_open(Arena *arena);

bool cache_get(const Cache *cache, Arena *arena, Digest key, Str *entry);
// Also makes a file at `path` that begins with the entry, without copying if it can. That file must not be written
// to. Remove it even after a miss.
bool cache_get_as_file(const Cache *cache, Arena *arena, Digest key, const char *path, Str *entry);
// May remove the entries that have gone unused longest, to stay within the bound.
void cache_put(const Cache *cache, Digest key, Str entry);

// The cache as a compilation sees it.
Store cache_store(Cache *cache);

#endif
