// Tidying: removes what a pass has left with nothing to do.
#ifndef NOVAC_NIR_TIDY_H
#define NOVAC_NIR_TIDY_H
#include "nir/body.h"

// Removes NOPs, unreachable code, unused labels, empty constructs and jumps to the next instruction, and turns a jump
// to a bare RETURN into a RETURN. Edits the instructions in place, keeps `held` right, and takes linear time.
void nir_tidy(Worker *worker, Body *body);

#endif
