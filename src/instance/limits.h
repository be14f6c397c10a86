// The rules that a type breaks only once it is concrete: its size, guards where none may be, and `drop` under `gc`.
#ifndef NOVAC_INSTANCE_LIMITS_H
#define NOVAC_INSTANCE_LIMITS_H
#include "instance/graph.h"

void limits_check(Worker *worker, const InstanceGraph *graph);

// `pointer` to `type` becomes a pointer to the `dyn` `erased`.
void limits_check_erasure(Worker *worker, const Node *node, Span span, const Type *type, const Type *erased);

// Whether `limits_check` has to look at the locals of the node. May run on any thread.
bool limits_suspect_locals(Worker *worker, const Node *node);

#endif
