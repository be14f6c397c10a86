// The verifier: checks that a body is well formed and well typed for its stage.
#ifndef NOVAC_NIR_VERIFY_H
#define NOVAC_NIR_VERIFY_H
#include "nir/body.h"

typedef enum { STAGE_LOWERED, STAGE_ELABORATED, STAGE_CONCRETE } Stage;

// NULL if all is well. Otherwise the first fault followed by the printed body, in the worker's scratch.
const char *nir_verify(Worker *worker, const Body *body, Stage stage);

// A fault is a bug in novac: with assertions on, this shows it and aborts. With them off it does nothing.
void nir_assert_valid(Worker *worker, const Body *body, Stage stage);

#endif
