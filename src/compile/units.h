// Generates a program as split units. One that no edit has touched comes back abridged, from the store.
#ifndef NOVAC_COMPILE_UNITS_H
#define NOVAC_COMPILE_UNITS_H
#include "compile/compile.h"

// `worker` is that of a task, which waits while the units are made in parallel.
CgenOutput units_generate(Compilation *compilation, Worker *worker, const GenerateRequest *request);

#endif
