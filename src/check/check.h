// The checker: from syntax to declarations, and from each body to a typed tree.
#ifndef NOVAC_CHECK_CHECK_H
#define NOVAC_CHECK_CHECK_H
#include "check/typed.h"

// Collects the items of every parsed file, then resolves and checks every declaration. Serial, and done before any
// body is checked other than those that constants need.
void check_declarations(Worker *worker);

// Serves `Requests.resolve`.
void check_resolve(Worker *worker, Decl *decl);

// Parses and checks the body of a function, or the initialiser of a constant or static, into the worker's scratch.
// Returns NULL if it has errors. Writes no shared state, so bodies may be checked in parallel.
const TypedBody *check_body(Worker *worker, const Decl *decl);

#endif
