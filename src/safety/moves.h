// Initialisation and moves: which parts of which locals hold a value at each point.
#ifndef NOVAC_SAFETY_MOVES_H
#define NOVAC_SAFETY_MOVES_H
#include "safety/timeline.h"

// A place whose initialisation is tracked. Parts are numbered in preorder, from 1. A part with no inner parts stands
// for all of its place; any other only for the shell around them, which goes when the whole is moved.
typedef struct {
    PlaceId place;
    uint32_t end; // past its last inner part
} Part;

typedef struct {
    uint32_t first, end;
} PartRange;

// What a use does to parts.
typedef struct {
    PartRange needs;   // must be initialised before it
    PartRange changes; // are initialised after a write, and not after any other use
} PartEffect;

enum { MAY_BE_SET = 1, MAY_BE_UNSET = 2 }; // the state of a part

typedef struct {
    Timeline *line;
    Arena *arena;
    VEC(Part) parts;
    uint32_t *part_of;   // by place, for those that existed before the parts were made; 0 for none
    PartEffect *effects; // by use
    uint8_t **dropped;   // by use: the states of the parts that a drop changes, just before it
    uint32_t *missing;   // by use: a part that it needs and that may not be initialised, or 0
    VEC(Held) held;      // in no order
    bool has_missing;
} Moves;

// Reports the moves that no flow of control could allow, then chooses the parts and works out each use's effect.
Moves moves_find_parts(Timeline *line);

// Fills `dropped`, `missing` and `held`.
void moves_solve(Moves *moves);

// Reports uses of what may be uninitialised, and linear values that may be destroyed.
void moves_report(const Moves *moves);

// Makes every DROP one of something initialised, with flags where that depends on the path, and sets the body's `held`.
// Says whether it added instructions, which ends the timeline.
bool moves_elaborate(Moves *moves);

// Whether the part, not counting its inner parts, may own a guard.
bool part_may_own_guard(const Moves *moves, uint32_t part);

static inline bool part_is_leaf(const Moves *moves, uint32_t part) { return moves->parts.at[part].end == part + 1; }
static inline const Type *part_type(const Moves *moves, uint32_t part) {
    return place_type(moves->line->body, moves->parts.at[part].place);
}

#endif
