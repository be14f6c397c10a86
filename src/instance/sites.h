// The places where one instance reaches others.
#ifndef NOVAC_INSTANCE_SITES_H
#define NOVAC_INSTANCE_SITES_H
#include "instance/graph.h"

// Fills the node's `body` and `sites`, from `summary` if that is not NULL. Each site gets its `target` but no `callee`.
// Touches no other node, so nodes may be taken in parallel.
void sites_find(Worker *worker, Node *node, const Summary *summary);

#endif
