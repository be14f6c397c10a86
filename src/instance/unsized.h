// A `?Move` parameter admits both pinned types and `dyn`. These refuse the instances that need the size of a `dyn`.
#ifndef NOVAC_INSTANCE_UNSIZED_H
#define NOVAC_INSTANCE_UNSIZED_H
#include "instance/graph.h"

void unsized_check_intrinsic(Worker *worker, const Node *node, Span span, ItemRef intrinsic);
void unsized_check_body(Worker *worker, const Node *node, const Body *body);
// Only such an item can fail those checks.
bool has_erased_argument(ItemRef item);

#endif
