// Lowering: a typed tree to NIR. Evaluation order, temporaries, cleanup and all sugar are decided here.
#ifndef NOVAC_LOWER_LOWER_H
#define NOVAC_LOWER_LOWER_H
#include "check/typed.h"
#include "nir/body.h"

// Lowers one body, and none of its closures, into the worker's scratch. Reports nothing.
Body *lower_body(Worker *worker, const TypedBody *typed);

#endif
