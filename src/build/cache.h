// The build cache: a folder of entries, each found by the digest of all that went into it.
//
// An entry is written by rename and carries a checksum, so a damaged or half-written one is a miss, and any number
// of threads and builds may share the folder. Nothing here can fail: a cache that cannot be used stays empty.
#ifndef NOVAC_BUILD_CACHE_H
#define NOVAC_BUILD_CACHE_H
#include "base/digest.h"
#include "base/text.h"

typedef struct {
    const char *folder; // NULL for no cache; a zeroed Cache is that
    uint64_t size_limit;
} Cache;

// In $NOVAC_CACHE, else $XDG_CACHE_HOME/novac, else ~/.cache/novac. $NOVAC_CACHE_MB bounds it.
Cache cache_open(Arena *arena);

// The entry's bytes are followed by a zero byte.
bool cache_get(const Cache *cache, Arena *arena, Digest key, Str *entry);
// May remove the entries that have gone unused longest, to stay within the bound.
void cache_put(const Cache *cache, Digest key, Str entry);

// An entry is a run of fields. Reading past its end gives zeros and empty strings.
void entry_write_u64(Text *entry, uint64_t value);
void entry_write_str(Text *entry, Str str);
void entry_write_digest(Text *entry, Digest digest);
uint64_t entry_read_u64(Str *entry);
// The string is followed by a zero byte.
Str entry_read_str(Str *entry);
Digest entry_read_digest(Str *entry);

#endif
