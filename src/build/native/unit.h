// One C file's way to an object: from the cache, or through a compiler.
//
// An object's key is its text and its compiler. Its entry lists every header that was read, and every place where a
// new header would be found first, with the digest of each; it holds only while they all stay the same.
#ifndef NOVAC_BUILD_NATIVE_UNIT_H
#define NOVAC_BUILD_NATIVE_UNIT_H
#include "base/map.h"
#include "base/thread.h"
#include "build/native/toolchain.h"

// What the units of a build share.
typedef struct {
    const NativeOptions *options;
    Toolchain toolchain;
    VEC(const CFile *) headers; // the generated ones
    const char *sources;        // the folder of the generated files
    int64_t started_ns;         // by the clock of the files
    Lock lock;                  // over the rest
    Arena arena;
    Map digests; // of the files read so far, by the hash of the path
} UnitContext;

typedef struct {
    const char *path;       // of the user's file, or inside the folder of the generated ones
    const CFile *generated; // NULL for the user's C
    const char *object;
    // The rest are filled in.
    Digest key, object_digest;
    StringVec generated_headers, headers; // that it includes; the second are the user's
    bool has_foreign_header, is_tiny, is_built;
    Text commands, messages;
    Arena arena;
} Unit;

// Decides how the unit is compiled, and writes its object if the cache has it. Safe on any thread.
void unit_restore(UnitContext *context, Unit *unit);
// For a unit that was not restored, once the generated headers are written. Safe on any thread.
void unit_compile(UnitContext *context, Unit *unit);
// The same for units that suit TinyCC, in one run of it, since starting it costs as much as a thousand lines. Leaves
// them all unbuilt if it refuses one.
void units_compile_together(UnitContext *context, Unit *const *units, uint32_t count);
void unit_free(Unit *unit);

#endif
