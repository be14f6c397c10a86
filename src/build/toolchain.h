// The C compiler of a build, and the words of its commands.
#ifndef NOVAC_BUILD_TOOLCHAIN_H
#define NOVAC_BUILD_TOOLCHAIN_H
#include "build/native.h"

typedef struct {
    const char *name;  // for messages
    StringVec compile; // a command that lacks only its input and output
    StringVec link;    // one that lacks its objects, libraries and output
    Digest identity;   // of the programs, the flags and the environment that they read
} Toolchain;

bool toolchain_find(Arena *arena, const NativeOptions *options, Toolchain *toolchain, Text *log);
// Runs a command. Its output goes to `log`, with an error that says what it failed to do.
bool toolchain_run(Arena *arena, const NativeOptions *options, StringVec command, const char *purpose, Text *log);

#endif
