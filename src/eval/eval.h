// The NIR evaluator, which computes constants and statics and also runs whole programs.
#ifndef NOVAC_EVAL_EVAL_H
#define NOVAC_EVAL_EVAL_H
#include "instance/instance.h"

#define CONSTANT_STEP_LIMIT 30000000u
#define CONSTANT_MEMORY_LIMIT ((uint64_t)128 << 20)
#define CONSTANT_CALL_LIMIT 10000u

// Whether compile-time code may call the function, and so whether its body may be asked for at any time.
bool decl_runs_at_compile_time(const Decl *decl);

// The value of a constant or static, in the worker's `keep`; NULL once an error is reported.
const Value *eval_constant(Worker *worker, ItemRef item);

#endif
