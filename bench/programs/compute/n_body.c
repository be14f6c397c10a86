// Steps a few bodies along their orbits.
#include "support/support.h"

#include <math.h>

typedef struct {
    double x, y, z, vx, vy, vz, mass;
} Body;

static const double step = 0.001;

static void advance(Body *bodies, size_t count) {
    for (size_t i = 0; i < count; i++)
        for (size_t j = i + 1; j < count; j++) {
            double dx = bodies[i].x - bodies[j].x, dy = bodies[i].y - bodies[j].y, dz = bodies[i].z - bodies[j].z;
            double square = dx * dx + dy * dy + dz * dz + 0.01;
            double scale = step / (square * sqrt(square));
            double pull = bodies[j].mass * scale, push = bodies[i].mass * scale;
            bodies[i].vx -= dx * pull, bodies[i].vy -= dy * pull, bodies[i].vz -= dz * pull;
            bodies[j].vx += dx * push, bodies[j].vy += dy * push, bodies[j].vz += dz * push;
        }
    for (Body *body = bodies; body < bodies + count; body++)
        body->x += step * body->vx, body->y += step * body->vy, body->z += step * body->vz;
}

int main(void) {
    Dice dice = {4};
    size_t count = 12 + below(&dice, 2);
    Body *bodies = calloc(count, sizeof *bodies);
    for (Body *body = bodies; body < bodies + count; body++) {
        body->x = (double)below(&dice, 20), body->y = (double)below(&dice, 20), body->z = (double)below(&dice, 20);
        body->mass = 1.0 + body->x / 10.0;
    }
    for (int round = 0; round < 800000; round++) advance(bodies, count);
    uint64_t bits;
    memcpy(&bits, &bodies[0].x, sizeof bits);
    printf("%" PRIu64 "\n", bits);
}
