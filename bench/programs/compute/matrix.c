// Multiplies square matrices that lie row by row in one vector.
#include "support/support.h"

static double *matrix_random(Dice *dice, size_t n) {
    double *cells = malloc(n * n * sizeof *cells);
    for (size_t i = 0; i < n * n; i++) cells[i] = (double)below(dice, 10);
    return cells;
}

static double *matrix_times(const double *left, const double *right, size_t n) {
    double *cells = calloc(n * n, sizeof *cells);
    for (size_t i = 0; i < n; i++)
        for (size_t k = 0; k < n; k++) {
            double factor = left[i * n + k];
            for (size_t j = 0; j < n; j++) cells[i * n + j] += factor * right[k * n + j];
        }
    return cells;
}

int main(void) {
    Dice dice = {3};
    uint64_t sum = 0;
    for (size_t n = 200; n < 250; n++) {
        double *left = matrix_random(&dice, n), *right = matrix_random(&dice, n);
        double *product = matrix_times(left, right, n);
        for (size_t i = 0; i < n * n; i++) sum = mix(sum, (size_t)product[i]);
        free(left), free(right), free(product);
    }
    printf("%" PRIu64 "\n", sum);
}
