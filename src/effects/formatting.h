// A `Formatter` hides the effects of its destination from the `format` methods that write to it, and they count
// where formatting starts instead. This finds what that misses: a guard that is taken in between.
#ifndef NOVAC_EFFECTS_FORMATTING_H
#define NOVAC_EFFECTS_FORMATTING_H
#include "instance/graph.h"

typedef struct {
    const Node *node;
    const Site *site;  // is under a guard, and may write to a formatter
    const Node *start; // made that formatter, over a destination that may sleep
} GuardedWrite;

typedef VEC(GuardedWrite) GuardedWrites;

// In the worker's scratch. Needs each `Node.effects`.
GuardedWrites formatting_guarded_writes(Worker *worker, const InstanceGraph *graph);

#endif
