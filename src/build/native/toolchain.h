// The C compilers and the linker of a build, and the words of their commands.
#ifndef NOVAC_BUILD_NATIVE_TOOLCHAIN_H
#define NOVAC_BUILD_NATIVE_TOOLCHAIN_H
#include "build/native.h"

typedef struct {
    StringVec command; // lacks only the input, the output and the folders that depend on the unit; empty for none
    Digest identity;   // of the programs, the flags and the environment that they read
} Compiler;

typedef struct {
    Compiler system;
    Compiler tiny;            // TinyCC, for those generated units of a debug build that it compiles correctly
    const char *tiny_library; // the helpers that its code calls
    bool has_own_cache;       // ccache or the like, which finds a file only under the same path
    StringVec link;           // lacks the objects, the libraries and the output
} Toolchain;

bool toolchain_find(Arena *arena, const NativeOptions *options, Toolchain *toolchain, Text *log);
// What the generated C must be compiled with, whoever compiles it.
StringVec toolchain_required_flags(Arena *arena, const NativeOptions *options);
// Runs a command. Its output goes to `log`, with an error that says what it failed to do.
bool toolchain_run(Arena *arena, StringVec command, const char *purpose, Text *log);
// Appends the command as a line, if the user asked to see commands.
void toolchain_show(const NativeOptions *options, StringVec command, Text *out);

#endif
