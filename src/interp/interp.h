// Running a valid program on the evaluator, which stops at its first undefined behaviour.
#ifndef NOVAC_INTERP_INTERP_H
#define NOVAC_INTERP_INTERP_H
#include "types/program.h"

enum { INTERP_UNSUPPORTED = 69, INTERP_UNDEFINED = 70, INTERP_PANICKED = 134 };

typedef struct {
    const char *program_name;
    const char *const *arguments; // of a test build, its filters
    uint32_t argument_count;
    uint64_t seed; // decides when threads take turns
} InterpOptions;

// Runs `main`, or the tests of a test build, on this process's standard streams. Gives the exit status.
int interp_run(Worker *worker, const InterpOptions *options);

#endif
