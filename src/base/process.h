// Other programs, started without a shell.
#ifndef NOVAC_BASE_PROCESS_H
#define NOVAC_BASE_PROCESS_H
#include "base/text.h"

typedef struct {
    int error;  // an `errno` value if the program could not be started, else 0
    int status; // its exit status, or 128 plus the signal that ended it
    int signal; // 0 if it exited by itself
} ProcessResult;

static inline bool process_succeeded(ProcessResult result) { return result.error == 0 && result.status == 0; }

// In each of these `argv` ends in NULL, and `argv[0]` is looked up in PATH unless it has a slash.

// Runs a program on novac's own standard streams and waits. Meanwhile an interrupt or a request to terminate goes
// to the program and not to novac, which can then clean up. One thread at a time.
ProcessResult process_run(const char *const *argv);

// Runs a program with no input and appends its standard output and error to `output`. Safe on any thread.
ProcessResult process_capture(const char *const *argv, Text *output);
// The same, with the environment variables in `hidden`, which ends in NULL, left out.
ProcessResult process_capture_without(const char *const *argv, const char *const *hidden, Text *output);

// Between the first call and the last an interrupt or a request to terminate is only noted, so that novac can clean up.
// The last then lets it end the process.
void interrupts_hold(void);
bool interrupt_is_pending(void);
void interrupts_release(void);

// Where PATH finds a program, or NULL.
const char *process_find(Arena *arena, const char *name);

// Whether colour and a progress line can be shown on standard error.
bool process_has_terminal(void);

#endif
