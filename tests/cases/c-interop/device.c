#include "device.h"

#include <string.h>

struct hidden {
    int secret;
};

int device_resets = 3;
const char *const device_vendor = "acme";

int *device_current(void) { return &device_resets; }

static int negate(int x) { return -x; }

void device_fill(device_t *device) {
    *device = (device_t){"", "disk", 1LL << 40, MODE_ON, 1, -3, {{1, 2}, {3, 4}}, negate};
}

long long device_sum(const device_t *device) {
    return device->size + device->type + device->ready + device->level + device->history[0][1] + device->probe(5) +
           (long long)strlen(device->name);
}

struct hidden *hidden_create(int secret) {
    static struct hidden only;
    only.secret = secret;
    return &only;
}

int hidden_reveal(struct hidden *hidden) { return hidden->secret; }

size_t total_length(const char *const *names) { return *names ? strlen(*names) + total_length(names + 1) : 0; }
