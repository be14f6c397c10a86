// The benchmarks that both twins define. Each returns a checksum.
#ifndef PRIMITIVES_H
#define PRIMITIVES_H
#include <stdint.h>

uint64_t run_lock(uint64_t rounds);
uint64_t run_counted(uint64_t rounds);
uint64_t run_per_cpu(uint64_t rounds);
uint64_t run_ring(uint64_t rounds);

#endif
