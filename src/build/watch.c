// POSIX cannot tell of a change, so the files are polled.
#include "build/watch.h"
#include "base/clock.h"

enum { POLL_MS = 50, SETTLE_MS = 20 };

static void add_state(Digest *state, const char *path) {
    Arena arena = {0};
    StringVec files = {0};
    if (directory_find_files(&arena, path, ".nova", &files) != 0) VEC_PUSH(&arena, &files, path);
    for (uint32_t i = 0; i < files.len; i++) {
        FileInfo info = file_info(files.at[i]);
        digest_add_string(state, files.at[i]);
        digest_add_u64(state, info.size);
        digest_add_u64(state, (uint64_t)info.changed_ns);
    }
    arena_free(&arena);
}

void watch_add(Arena *arena, Watch *watch, const char *path) {
    VEC_PUSH(arena, &watch->paths, path);
    add_state(&watch->state, path);
}

static Digest state_after(const Watch *watch, uint32_t milliseconds) {
    Digest state = {0};
    clock_sleep_ms(milliseconds);
    for (uint32_t i = 0; i < watch->paths.len; i++) add_state(&state, watch->paths.at[i]);
    return state;
}

void watch_wait(const Watch *watch) {
    Digest state = watch->state, earlier;
    while (digest_equal(state, watch->state)) state = state_after(watch, POLL_MS);
    do {
        earlier = state;
        state = state_after(watch, SETTLE_MS);
    } while (!digest_equal(state, earlier));
}
