// Growable arrays in an arena.
//
// A zeroed vector is empty. Growing may move the items: keep indexes across a push, never pointers. The macros
// evaluate `vec` more than once, and an item exactly once.
#ifndef NOVAC_BASE_VEC_H
#define NOVAC_BASE_VEC_H
#include "base/arena.h"

#define VEC(T)             \
    struct {               \
        T *at;             \
        uint32_t len, cap; \
    }

// Returns storage for at least `needed` items that holds the first `*cap` of `items`, and updates `*cap`.
void *vec_grow(Arena *arena, void *items, uint32_t *cap, size_t needed, size_t item_size);

// Makes room for `count` items in all.
#define VEC_RESERVE(arena, vec, count)                                                               \
    ((size_t)(count) > (vec)->cap                                                                    \
         ? (void)((vec)->at = vec_grow((arena), (vec)->at, &(vec)->cap, (count), sizeof *(vec)->at)) \
         : (void)0)

// Appends an item, which is evaluated first and so may itself push to the same vector. A statement.
// Every compiler that novac supports has `__typeof__`; C23 spells it `typeof`.
#define VEC_PUSH(arena, vec, ...)                            \
    do {                                                     \
        __typeof__(*(vec)->at) vec_item_ = (__VA_ARGS__);    \
        VEC_RESERVE((arena), (vec), (size_t)(vec)->len + 1); \
        (vec)->at[(vec)->len++] = vec_item_;                 \
    } while (0)

#define VEC_LAST(vec) ((vec)->at[(vec)->len - 1])
#define VEC_POP(vec) ((vec)->at[--(vec)->len])

#endif
