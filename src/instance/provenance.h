// Where a callable operand comes from, as far as locals that are written just once can tell.
#ifndef NOVAC_INSTANCE_PROVENANCE_H
#define NOVAC_INSTANCE_PROVENANCE_H
#include "nir/body.h"

typedef struct {
    Arena *arena;
    const Body *body;
    uint32_t *writers; // filled at the first question
} Provenance;

typedef struct {
    const Type *type; // before any conversion that hid it
    bool is_deferred; // it is an `@effectsOf` parameter of the body
} Source;

Source provenance_of(Provenance *provenance, Operand callable);

#endif
