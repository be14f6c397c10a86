// Prints, for each benchmark, its name, its least time for one round in nanoseconds, and its last checksum.
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier)
#include "nova/rt.h"
#include "primitives.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ROUNDS = 200000, REPEATS = 40 };

_Noreturn void nova_panic(nv_panic_kind kind, nv_loc loc) {
    fprintf(stderr, "panic %d at %s:%" PRIu32 "\n", (int)kind, loc.file, loc.line);
    abort();
}

static double nanos(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void measure(const char *name, uint64_t (*run)(uint64_t)) {
    double least = 0;
    uint64_t checksum = 0;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        double start = nanos();
        checksum = run(ROUNDS);
        double taken = nanos() - start;
        if (repeat == 0 || taken < least) least = taken;
    }
    printf("%s\t%.3f\t%" PRIu64 "\n", name, least / ROUNDS, checksum);
}

int main(void) {
    measure("uncontended lock", run_lock);
    measure("counted get and put", run_counted);
    measure("per-CPU increment", run_per_cpu);
    measure("ring push and pop", run_ring);
}
