// Instances: functions with concrete type arguments, and the glue that the compiler writes for types.
//
// Instances are interned, and may be asked for on any thread. Nothing about one depends on scheduling.
#ifndef NOVAC_INSTANCE_INSTANCE_H
#define NOVAC_INSTANCE_INSTANCE_H
#include "nir/body.h"

typedef enum {
    INSTANCE_FUNCTION,  // `item`: a function, closure or initialiser with a body
    INSTANCE_EXTERN,    // `item`
    INSTANCE_INTRINSIC, // `item`. Those about drops, placing and tracing never reach concrete NIR
    INSTANCE_VIRTUAL,   // a call through `slot` of the table of the first argument, a pointer to the `dyn` `type`
    INSTANCE_TABLE,     // not callable: the table of `type` as the `dyn` `erased`. Holds its size and alignment too
    // Glue for `type`, whose first parameter is a reference to one.
    INSTANCE_DROP,
    INSTANCE_DROP_UNPLACED,
    INSTANCE_FREE,
    INSTANCE_PLACED,
    INSTANCE_TRACE,
    INSTANCE_CALL, // calls a callable; for a table, whose entries all take the receiver by reference
} InstanceKind;

enum { SLOT_DROP, SLOT_FIRST_METHOD }; // then each method of the interface in order, or the one call of a callable

struct Instance {
    InstanceKind kind;
    uint32_t slot;
    uint64_t hash; // of the content, so the same in every run
    ItemRef item;
    const Type *type, *erased;
    TypeList params; // of anything callable
    const Type *result;
    VEC(const Instance *) slots;           // of a table; SLOT_DROP is NULL when there is nothing to destroy
    _Atomic(const struct Callee *) callee; // cache for opt/
    _Atomic(Node *) node;                  // in the latest graph that reached it
};

InstanceTable *instance_table_create(Program *program, Arena *arena);
void instance_table_free(InstanceTable *table);

// The instance that a call of `item`, whose arguments are concrete, runs.
const Instance *instance_of(Worker *worker, ItemRef item);
const Instance *instance_table_of(Worker *worker, const Type *type, const Type *erased);

// The concrete NIR of a function or of glue, made afresh in the worker's scratch. NULL if its body has errors.
Body *instance_body(Worker *worker, const Instance *instance);

typedef struct InstanceGraph InstanceGraph;

// Runs `task` for every index below `count`, each with the worker of its thread.
typedef void RunParallel(void *pool, uint32_t count, void (*task)(Worker *worker, void *context, uint32_t index),
                         void *context);

// Follows every function of the users' packages that has no type parameters, used or not, and reports what fails
// only for some type arguments: depth, sizes, constants. Runs after every body of those packages is checked.
InstanceGraph *instance_graph_collect(Worker *worker, RunParallel *run_parallel, void *pool);
// The same from chosen instances, for a tool.
InstanceGraph *instance_graph_of(Worker *worker, const Instance *const *roots, uint32_t count);

#endif
