// The C side of exports.nova, with declarations of its own.
#include <stddef.h>
#include <stdint.h>

struct Blend {
    double ratio;
    int32_t count;
};
struct Block {
    uint64_t words[40];
};
struct Setting {
    uint8_t modes[2];
};

extern const uint16_t LIMITS[3];
extern uint32_t calls;
struct Blend blend_grow(struct Blend blend, uint8_t mode);
struct Block block_reverse(struct Block block);
size_t who_called(void);

int64_t drive(void) {
    struct Blend blend = blend_grow((struct Blend){1.5, 2}, 7);
    struct Block block = block_reverse((struct Block){{100}});
    return (int64_t)blend.ratio + blend.count + (int64_t)block.words[39] + LIMITS[2] + calls + (who_called() != 0);
}

struct Blend blend_make(int32_t count) {
    return (struct Blend){0.25, count};
}
struct Setting setting_read(uint8_t second) {
    return (struct Setting){{1, second}};
}
