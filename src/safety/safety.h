// The checks that need control flow, one body at a time: initialisation, moves, linear values and borrows.
#ifndef NOVAC_SAFETY_SAFETY_H
#define NOVAC_SAFETY_SAFETY_H
#include "nir/body.h"

// Checks a lowered body in the worker's scratch and elaborates it in place. Returns false if it has errors.
// The `decl->body` of each closure that it makes is already published, or is NULL if that closure has errors.
bool safety_check_body(Worker *worker, Body *body);

// Checks the regions of an impl's method against those of the interface's.
void safety_check_impl_method(Worker *worker, const Decl *method);

#endif
