// The optimiser: what only novac can know about a concrete body. docs/optimiser.md gives each pass's preconditions.
#ifndef NOVAC_OPT_OPT_H
#define NOVAC_OPT_OPT_H
#include "instance/instance.h"

// Rewrites, in the worker's scratch, a body that `instance_body` made for `instance`. It stays concrete NIR.
void opt_body(Worker *worker, const Instance *instance, Body *body);

// What a release build may call in place of the instance, if that is large enough to share between units; else NULL.
const Instance *opt_shared_twin(Worker *worker, const Instance *instance);

#endif
