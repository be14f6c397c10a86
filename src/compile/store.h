// Where a compilation keeps what the next one can reuse.
#ifndef NOVAC_COMPILE_STORE_H
#define NOVAC_COMPILE_STORE_H
#include "base/digest.h"

// Both functions are called on any thread. A store may forget a record, but never gives a damaged one, nor
// one from another build of novac.
typedef struct {
    bool (*get)(void *context, Arena *arena, Digest key, Str *record);
    void (*put)(void *context, Digest key, Str record);
    void *context;
} Store;

#endif
