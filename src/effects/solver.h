// The least effects that every instance has, and for each of them the site that first gave it.
#ifndef NOVAC_EFFECTS_SOLVER_H
#define NOVAC_EFFECTS_SOLVER_H
#include "instance/graph.h"

// Travels like an effect, but only along direct calls: it reaches a function marked `@forbid(irq)`.
enum { EFFECT_NOT_IN_IRQ = 4, EFFECT_KINDS = 3 };

typedef struct {
    Effects visible;                  // to its callers
    Effects deferred;                 // of its `@effectsOf` parameters, by their types
    const Site *causes[EFFECT_KINDS]; // NULL where it is declared
} Solution;

// One for each node, in the worker's scratch. Also sets each `Node.effects`.
const Solution *effects_solve(Worker *worker, InstanceGraph *graph);

// What running, or calling the converted callee of, a site may do.
Effects site_effects(const Solution *solutions, const Site *site);

// What the function's `@context` forbids.
Effects context_forbids(const Decl *decl);

#endif
