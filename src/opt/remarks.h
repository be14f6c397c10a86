// The optimiser's account of what became of each check and allocation in the users' code.
#ifndef NOVAC_OPT_REMARKS_H
#define NOVAC_OPT_REMARKS_H
#include "types/program.h"

typedef enum { TOPIC_BOUNDS = 1, TOPIC_OVERFLOW = 2, TOPIC_ALLOCATIONS = 4 } Topic;

// `topics` is a set of Topics.
Remarks *remarks_create(Arena *arena, unsigned topics);

bool remarks_wanted(const Remarks *remarks, Topic topic); // `remarks` may be NULL
// May run on any thread. `outcome` and `reason` must be string constants.
void remarks_add(Remarks *remarks, uint32_t point, const char *outcome, const char *reason);

// A line for each site, in source order. A site in generic code has one for each different outcome. Nothing can be
// added afterwards.
void remarks_write(Text *out, Remarks *remarks, const Sources *sources);

#endif
