// Takes one body through the front end, and answers the `Requests` of earlier phases.
#ifndef NOVAC_COMPILE_ON_DEMAND_H
#define NOVAC_COMPILE_ON_DEMAND_H
#include "compile/compile.h"

// Fills in `program->requests`.
OnDemand *on_demand_create(Program *program, Arena *arena);
void on_demand_free(OnDemand *on_demand);
// From now on any body that is missing is made when it is asked for. The program must be valid.
void on_demand_serve_all(OnDemand *on_demand);

// Checks the declaration's body, if it has one, and publishes its NIR; computes it, if it is a constant or static
// without parameters. Call it at most once for a declaration, on any thread.
void decl_compile(Worker *worker, const Decl *decl);

#endif
