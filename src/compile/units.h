// Generates a program as split units, taking from the store each one that an edit has not touched.
#ifndef NOVAC_COMPILE_UNITS_H
#define NOVAC_COMPILE_UNITS_H
#include "compile/compile.h"

// `worker` is that of a task, which waits while the units are made in parallel.
CgenOutput units_generate(Compilation *compilation, Worker *worker, const CgenSetup *setup);

#endif
