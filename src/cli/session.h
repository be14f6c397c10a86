// One program, from the command line to a checked compilation and its C.
#ifndef NOVAC_CLI_SESSION_H
#define NOVAC_CLI_SESSION_H
#include "build/watch.h"
#include "cli/project.h"
#include "compile/compile.h"

typedef enum { GOAL_CHECK, GOAL_BUILD, GOAL_RUN, GOAL_TEST, GOAL_DIST, GOAL_EDIT } Goal;

typedef struct {
    Arena *arena;
    const Arguments *arguments;
    Text *log;
    Goal goal;
    bool forgoes_reuse;
    bool wants_only_diagnostics;
    // Optional. The text that an editor has for a file, followed by a zero byte; `at` is NULL if it has none.
    Str (*unsaved_text)(void *context, const char *path);
    void *context;
    // Filled in by `session_open`.
    Compilation *compilation;
    Project project;
    uint32_t emit;
    bool is_split;
    NativeOptions native;
    Str port;         // the text of the kernel's port
    StringVec inputs; // the files that were read
    Watch watch;
} Session;

// Reads the sources. Gives an exit status; call `session_close` whatever it is.
int session_open(Session *session);
// Checks the program. True if it is valid.
bool session_check(Session *session);
// False if generating found errors.
bool session_generate(Session *session, CFiles *files);
// Prints the diagnostics. Call it once, when no more can come.
void session_report(Session *session);
// Notes a file that the result depends on, for the depfile and for `--watch`.
void session_add_input(Session *session, const char *path);
// Notes the time since `start` for `--timings`.
void session_time(Session *session, const char *phase, uint64_t start);
void session_close(Session *session);

#endif
