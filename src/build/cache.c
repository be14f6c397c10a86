// Entries are spread over sixteen shelves. Each shelf keeps to its share of the bound, so trimming lists only one.
#include "build/cache.h"
#include "base/file.h"
#include "build/embedded.h"

enum { SHELF_COUNT = 16, DEFAULT_MEGABYTES = 2048, TRIMS_PER_FILL = 16 };

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

Cache cache_open(Arena *arena) {
    const char *folder = variable("NOVAC_CACHE"), *megabytes = variable("NOVAC_CACHE_MB");
    if (!folder && variable("XDG_CACHE_HOME")) folder = path_join(arena, variable("XDG_CACHE_HOME"), "novac");
    if (!folder && variable("HOME")) folder = path_join(arena, variable("HOME"), ".cache/novac");
    uint64_t limit = megabytes ? strtoull(megabytes, NULL, 10) : 0;
    return (Cache){folder, (limit && limit < UINT32_MAX ? limit : DEFAULT_MEGABYTES) << 20};
}

static const char *entry_path(const Cache *cache, Arena *arena, Digest key) {
    digest_add_string(&key, embedded_identity); // another build of novac may lay its entries out differently
    const char *name = digest_hex(arena, key);
    return arena_printf(arena, "%s/entries/%c/%s", cache->folder, name[0], name);
}

static Digest checksum(Digest key, Str entry) {
    digest_add(&key, entry);
    return key;
}

static bool read_checked(const Cache *cache, Arena *arena, const char *path, Digest key, Str *entry) {
    if (file_read(arena, path, cache->size_limit, entry) != 0 || entry->len < sizeof(Digest)) return false;
    entry->len -= sizeof(Digest);
    Digest stored = record_read_digest(&(Str){LIST_END(*entry), sizeof(Digest)});
    if (!digest_equal(stored, checksum(key, *entry))) return false;
    file_touch(path);
    return true;
}

bool cache_get(const Cache *cache, Arena *arena, Digest key, Str *entry) {
    return cache->folder && read_checked(cache, arena, entry_path(cache, arena, key), key, entry);
}

bool cache_get_as_file(const Cache *cache, Arena *arena, Digest key, const char *path, Str *entry) {
    if (!cache->folder) return false;
    if (file_link(entry_path(cache, arena, key), path) == 0) return read_checked(cache, arena, path, key, entry);
    return cache_get(cache, arena, key, entry) && file_create(path, *entry) == 0;
}

typedef struct {
    const char *path;
    FileInfo info;
} ShelvedEntry;

static int compare_newest_first(const void *a, const void *b) {
    int64_t first = ((const ShelvedEntry *)a)->info.modified_ns, second = ((const ShelvedEntry *)b)->info.modified_ns;
    return (first < second) - (first > second);
}

static void trim_shelf(Arena *arena, const char *shelf, uint64_t room) {
    StringVec names = {0};
    directory_list(arena, shelf, &names);
    ShelvedEntry *entries = ARENA_ARRAY(arena, ShelvedEntry, names.len);
    for (uint32_t i = 0; i < names.len; i++) {
        entries[i].path = path_join(arena, shelf, names.at[i]);
        entries[i].info = file_info(entries[i].path);
    }
    qsort(entries, names.len, sizeof *entries, compare_newest_first);
    uint64_t used = 0;
    for (uint32_t i = 0; i < names.len; i++)
        if ((used += entries[i].info.size) > room) directory_remove(entries[i].path);
}

void cache_put(const Cache *cache, Digest key, Str entry) {
    uint64_t room = cache->size_limit / SHELF_COUNT;
    if (!cache->folder || entry.len > room) return;
    Arena arena = {0};
    Text stored = {0};
    text_append(&stored, entry);
    record_write_digest(&stored, checksum(key, entry));
    const char *path = entry_path(cache, &arena, key), *shelf = path_directory(&arena, path);
    if (file_write(path, text_str(&stored)) != 0 && directory_create(shelf) == 0) file_write(path, text_str(&stored));
    // The key is as good as a random number: an entry trims with a chance in proportion to its size.
    if (key.low % (room / TRIMS_PER_FILL) <= stored.len) trim_shelf(&arena, shelf, room - room / 4);
    text_free(&stored);
    arena_free(&arena);
}

static bool store_get(void *cache, Arena *arena, Digest key, Str *record) {
    return cache_get(cache, arena, key, record);
}
static void store_put(void *cache, Digest key, Str record) { cache_put(cache, key, record); }

Store cache_store(Cache *cache) { return (Store){store_get, store_put, cache}; }
