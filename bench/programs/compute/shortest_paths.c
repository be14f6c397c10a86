// Finds all shortest paths by Floyd and Warshall's method, in a vector of rows.
#include "support/support.h"

static void relax(int32_t **distances, size_t n) {
    for (size_t k = 0; k < n; k++)
        for (size_t i = 0; i < n; i++)
            for (size_t j = 0; j < n; j++) {
                int32_t through = distances[i][k] + distances[k][j];
                if (through < distances[i][j]) distances[i][j] = through;
            }
}

int main(void) {
    Dice dice = {9};
    size_t n = 600 + below(&dice, 10);
    int32_t **distances = malloc(n * sizeof *distances);
    for (size_t i = 0; i < n; i++) {
        distances[i] = malloc(n * sizeof **distances);
        for (size_t j = 0; j < n; j++) distances[i][j] = (int32_t)(1 + below(&dice, 100000));
    }
    relax(distances, n);
    uint64_t sum = 0;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++) sum = mix(sum, (size_t)distances[i][j]);
    printf("%" PRIu64 "\n", sum);
}
