// Impls that take the place of a `@fallback`.
//
// Generic code may rely on the fallback, as when it clones a `T: Copy`, while its instance calls the other impl.
// Regions are erased by then, so that impl must hold for all of them.
#ifndef NOVAC_INSTANCE_OVERRIDE_H
#define NOVAC_INSTANCE_OVERRIDE_H
#include "instance/graph.h"

// Reports the impl of the node's method if it breaks the rule and is not in `reported`, to which it is then added.
void override_check(Worker *worker, const Node *node, Map *reported);

#endif
