// A header with the habits of real ones: macros for common words, inline functions, unions and bit-fields.
#ifndef DEVICE_H
#define DEVICE_H
#include <stddef.h>

#define current (*device_current())
#define count 99
#define DOUBLED(x) ((x) + (x))

enum mode { MODE_OFF, MODE_ON };
typedef struct {
    char padding[3];
    const char *name;
    long long size;
    enum mode type;
    unsigned ready : 1;
    int level : 4;
    short history[2][2];
    int (*probe)(int);
} device_t;

union word {
    unsigned whole;
    unsigned char bytes[4];
};

struct link {
    struct link *next;
    const char *name;
};
// clang-format off
#define LINK_INIT(self, name) {(self), (name)}
// clang-format on

struct hidden;

extern int device_resets;
extern const char *const device_vendor;

int *device_current(void);
void device_fill(device_t *device);
long long device_sum(const device_t *device);
struct hidden *hidden_create(int secret);
int hidden_reveal(struct hidden *hidden);
size_t total_length(const char *const *names);

static inline int link_is_alone(const struct link *link) { return link->next == link; }

#endif
