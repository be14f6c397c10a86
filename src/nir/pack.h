// Bodies at rest. A plain function's NIR waits from its check to its generation, and is most of a build's memory.
#ifndef NOVAC_NIR_PACK_H
#define NOVAC_NIR_PACK_H
#include "nir/body.h"

// Like `body_copy`, in about a quarter of the room. Only the result's lengths, `decl` and `items` can be read;
// `body_copy` gives the rest back. Uses `scratch`.
Body *body_pack(Arena *arena, Arena *scratch, const Body *body);
// For `body_copy`.
Body *body_unpack(Arena *arena, const Body *packed);

#endif
