// The places where one instance reaches others.
#ifndef NOVAC_INSTANCE_SITES_H
#define NOVAC_INSTANCE_SITES_H
#include "instance/graph.h"

// Fills the node's `body` and `sites`. Each site gets its `target` but no `callee`. Touches no other node, so nodes
// may be taken in parallel.
void sites_find(Worker *worker, Node *node);
// The same for a node that has no `origin` yet. Gives up, and says so, at anything that could report an error.
bool sites_find_early(Worker *worker, Node *node);

// The node of a function without type parameters, made while its body is still in the processor's cache. The node has
// no `body` and no `index`.
Node *sites_prepare_root(Worker *worker, const Body *body);
// Whether an error about the node would be worded from its body.
bool node_needs_body(const Node *node);

#endif
