// Counts and sums primes with the sieve of Eratosthenes.
#include "support/support.h"

static uint64_t sieve(size_t limit) {
    _Bool *composite = calloc(limit + 1, 1);
    for (size_t p = 2; p * p <= limit; p++)
        if (!composite[p])
            for (size_t multiple = p * p; multiple <= limit; multiple += p) composite[multiple] = 1;
    uint64_t count = 0, sum = 0;
    for (size_t n = 2; n <= limit; n++)
        if (!composite[n]) count++, sum += n;
    free(composite);
    return mix(sum, count);
}

int main(void) {
    uint64_t sum = 0;
    for (size_t limit = 500000; limit < 500200; limit++) sum = mix(sum, sieve(limit));
    printf("%" PRIu64 "\n", sum);
}
