// Which unit of a split program defines which function. It needs only the instance graph, and no plain body.
//
// A plain function, a static or a large constant goes to the unit of its file. An instance goes to that of the file
// that declares its first type argument from a user's package, else of its own. Small ones, and those made for one
// closure, are in no plan, so each unit that calls one gets a copy.
#ifndef NOVAC_COMPILE_PLAN_H
#define NOVAC_COMPILE_PLAN_H
#include "cgen/cgen.h"
#include "compile/compile.h"
#include "instance/graph.h"

typedef struct {
    const char *path;
    UnitPlan plan;
} PlannedUnit;

typedef struct {
    VEC(PlannedUnit *) units; // the entry point's is first
    Map unit_of;              // by the hash of an instance
} Plans;

// Holds what the entry point, the exports and the initialisers can reach. In the worker's `keep`.
Plans plans_make(Compilation *compilation, Worker *worker);

#endif
