#include "effects/effects.h"
void effects_check(Worker *worker, InstanceGraph *graph) { (void)worker, (void)graph; }
