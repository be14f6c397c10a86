// Each record is taken as 32-bit words, and each word is stored as its difference from the same word of the record
// before, in 0, 1, 2 or 4 bytes. Two bytes before a record hold those sizes.
#include "nir/pack.h"
#include "nir/build.h"

enum { WORD = sizeof(uint32_t), WORD_LIMIT = 8, SIZES_BYTES = 2 };
_Static_assert(sizeof(Local) <= WORD * WORD_LIMIT && sizeof(Place) <= WORD * WORD_LIMIT &&
                   sizeof(Value) <= WORD * WORD_LIMIT,
               "the sizes of a record's words fit in two bytes");

static const uint8_t byte_counts[] = {0, 1, 2, 4};

static inline void put_word(uint8_t *out, uint32_t word) {
    out[0] = (uint8_t)word;
    out[1] = (uint8_t)(word >> 8);
    out[2] = (uint8_t)(word >> 16);
    out[3] = (uint8_t)(word >> 24);
}

// May write up to a word past the end that it returns.
static inline uint8_t *pack_records(uint8_t *out, const void *records, uint32_t count, size_t size) {
    uint32_t before[WORD_LIMIT] = {0}, words[WORD_LIMIT];
    for (uint32_t i = 0; i < count; i++) {
        memcpy(words, (const char *)records + i * size, size);
        uint8_t *start = out;
        unsigned sizes = 0;
        out += SIZES_BYTES;
#pragma GCC unroll 8
        for (size_t k = 0; k < size / WORD; k++) {
            uint32_t step = words[k] - before[k], folded = step << 1 ^ (0 - (step >> 31)); // the sign goes to bit 0
            unsigned code = (unsigned)(folded != 0) + (folded > UINT8_MAX) + (folded > UINT16_MAX);
            put_word(out, folded);
            out += byte_counts[code];
            sizes |= code << 2 * k;
            before[k] = words[k];
        }
        start[0] = (uint8_t)sizes;
        start[1] = (uint8_t)(sizes >> 8);
    }
    return out;
}

static inline void *unpack_records(Arena *arena, const uint8_t **packed, uint32_t count, size_t size) {
    static const uint32_t masks[] = {0, UINT8_MAX, UINT16_MAX, UINT32_MAX};
    char *records = arena_alloc_raw(arena, count * size, _Alignof(Value));
    uint32_t words[WORD_LIMIT] = {0};
    const uint8_t *in = *packed;
    for (uint32_t i = 0; i < count; i++) {
        unsigned sizes = in[0] | (unsigned)in[1] << 8;
        in += SIZES_BYTES;
#pragma GCC unroll 8
        for (size_t k = 0; k < size / WORD; k++, sizes >>= 2) {
            uint32_t folded = in[0] | (uint32_t)in[1] << 8 | (uint32_t)in[2] << 16 | (uint32_t)in[3] << 24;
            folded &= masks[sizes & 3];
            in += byte_counts[sizes & 3];
            words[k] += folded >> 1 ^ (0 - (folded & 1));
            memcpy(records + i * size + k * WORD, &words[k], WORD);
        }
    }
    *packed = in;
    return records;
}

#define PACKED_LISTS(X) \
    X(locals)           \
    X(places)           \
    X(insts)            \
    X(operands)         \
    X(literals)

Body *body_pack(Arena *arena, Arena *scratch, const Body *body) {
    Body whole = body_detach(arena, scratch, body);
    size_t room = WORD;
#define ADD_ROOM(list) room += whole.list.len * (sizeof *whole.list.at + SIZES_BYTES);
    PACKED_LISTS(ADD_ROOM)
    uint8_t *start = arena_alloc_raw(scratch, room, 1), *end = start;
#define PACK(list)                                                                 \
    end = pack_records(end, whole.list.at, whole.list.len, sizeof *whole.list.at); \
    whole.list.at = NULL;
    PACKED_LISTS(PACK)
    memset(end, 0, WORD);
    whole.packed = arena_copy(arena, start, (size_t)(end - start) + WORD);
    return arena_copy(arena, &whole, sizeof whole);
}

Body *body_unpack(Arena *arena, const Body *packed) {
    Body *body = arena_copy(arena, packed, sizeof *packed);
    const uint8_t *in = packed->packed;
#define UNPACK(list) body->list.at = unpack_records(arena, &in, body->list.len, sizeof *body->list.at);
    PACKED_LISTS(UNPACK)
    body->items.at = arena_copy(arena, packed->items.at, packed->items.len * sizeof(Item));
    body->held.at = arena_copy(arena, packed->held.at, packed->held.len * sizeof(Held));
    body->packed = NULL;
    return body;
}
