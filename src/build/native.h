// From generated C to an executable or an object file, through the user's C compiler.
//
// Each function appends to `log` what the user should read on standard error: the C compiler's own output, and on
// failure a last line that begins with "novac: error:".
#ifndef NOVAC_BUILD_NATIVE_H
#define NOVAC_BUILD_NATIVE_H
#include "base/file.h"
#include "base/process.h"
#include "build/cache.h"
#include "build/log.h"
#include "compile/compile.h"

// C sources and headers, and the flags that they and the generated C need.
typedef struct {
    StringVec files;        // the user's .c files; any others (.o, .a) go straight to the linker
    StringVec include_dirs; // -I
    StringVec quote_dirs;   // searched only by `#include "…"`: the folders of the sources
    StringVec flags;        // for compiling and for linking
    StringVec libraries;    // -l
} CInputs;

typedef struct {
    const char *cc;     // the words of `--cc`; NULL for $CC, else `cc` with TinyCC for debug builds
    const char *target; // NULL for this machine
    bool is_release, has_debug_info, is_freestanding, no_float;
    bool is_object;      // one relocatable object, and not an executable
    bool shows_progress; // standard error is a terminal
    bool is_verbose;     // log each command that runs
    uint32_t jobs;
    Cache cache;
    Compilation *compilation; // completes an abridged unit that must be compiled
    CInputs inputs;
} NativeOptions;

typedef struct {
    const CFile *at; // each that ends in .c is a unit; the units named nova_rt_* are the runtime
    uint32_t len;
} CFiles;

// Compiles the units in parallel, each unless the cache has it, and links `output`, which is replaced by rename
// or left untouched. Appends to `headers` the user's files that were read, for a depfile.
bool native_build(Arena *arena, const NativeOptions *options, CFiles files, const char *output, StringVec *headers,
                  Text *log);

// Builds in a temporary folder and runs the program, as `name`, with `arguments`. Prints `log` before it starts.
// `*result` is valid if the build succeeded.
bool native_run(Arena *arena, const NativeOptions *options, CFiles files, const char *name, StringVec arguments,
                ProcessResult *result, Text *log);

#endif
