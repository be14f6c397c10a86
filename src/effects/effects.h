// Effects: infers `sleep` and `alloc` over the instance graph, and checks the rules that hold per instance.
#ifndef NOVAC_EFFECTS_EFFECTS_H
#define NOVAC_EFFECTS_EFFECTS_H
#include "instance/instance.h"

void effects_check(Worker *worker, InstanceGraph *graph);

#endif
