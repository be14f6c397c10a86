// Region variables and the subset constraints between them: what types, signatures and bounds ask of regions.
//
// A region is a set of loans, and an edge lets loans flow from one region into another. The first variables are
// *ambient*: the declaration's own regions, with their numbers, and then one for all the loans that each type parameter
// may hold.
#ifndef NOVAC_SAFETY_REGIONS_H
#define NOVAC_SAFETY_REGIONS_H
#include "safety/timeline.h"

typedef Region Var;

typedef enum {
    VAR_UNIVERSAL,   // chosen by the caller, so live everywhere
    VAR_LOCAL,       // a covariant slot of a local: loans flow out of it only where an instruction says so
    VAR_ALIASED,     // any other slot of a local: another name may store into it, so its edges hold everywhere
    VAR_PASSING,     // belongs to one instruction, and holds nothing afterwards
    VAR_PLACEHOLDER, // stands for every region while two signatures are compared
} VarKind;

typedef struct {
    VarKind kind;
    LocalId local; // that has it as a slot
} VarInfo;

typedef enum {
    CAUSE_FLOW,     // a value is copied, stored or passed
    CAUSE_STATIC,   // a `static` bound, or erasure to `dyn`
    CAUSE_CALLABLE, // a callable gives out what is not its parameters'
} Cause;

typedef struct {
    Var from, to;
    Point point;
    Cause cause;
} Edge;

typedef VEC(Outlives) Facts;

// What a closure's body asks of each of its callers. The variables are the ambient ones, then the slots of the
// captures, the parameters and the result.
struct ClosureNeeds {
    uint32_t count;
    Edge edges[];
};

typedef struct {
    Worker *worker;
    Arena *arena;
    const Generics *scope;
    VEC(VarInfo) vars;
    VEC(Edge) edges; // in order of point
    Point point;     // of new edges
    Span span;       // of what is being related
    Span refused;    // of the latest callable that did not fit
} Regions;

// In an `Annotated` below, the regions are variables.

// A use of a generic declaration: a variable for each of its regions and for each slot of each argument.
typedef struct {
    const Generics *generics;
    TypeList args;
    Var *regions;
    Var **slots; // by parameter
} Frame;

// The parameters and then the result of something callable, with a variable for every slot.
typedef struct {
    Annotated *parts;
    uint32_t count;
} Signature;

// relate.c

// Starts with the ambient variables of `scope`, as `kind`.
Regions regions_begin(Worker *worker, const Generics *scope, VarKind kind);
static inline uint32_t ambient_count(const Generics *scope) {
    return (scope->regions.len ? scope->regions.len : 1) + scope->params.len;
}
static inline Var ambient_of_param(const Generics *scope, uint32_t index) {
    return ambient_count(scope) - scope->params.len + index;
}
Var *vars_new(Regions *r, uint32_t count, VarKind kind);
void edge_add(Regions *r, Var from, Var to, Cause cause);
// Every loan that the value may hold flows into `to`.
void flow_all(Regions *r, Annotated value, Var to, Cause cause);

// Whether regions have nothing to say about the type: it has no slots and no function type in it.
bool type_is_inert(const Type *type);
// The argument of the type at `index`, for any type but a function's. `*slots` is where its slots begin, and moves on.
static inline Annotated next_argument(const Type *type, uint32_t index, const Var **slots) {
    Annotated argument = {type->args.at[index], *slots};
    if (argument.type->region_count) *slots += argument.type->region_count;
    return argument;
}
static inline const Var *argument_slots(Annotated value) {
    return value.type->region_count ? value.regions + type_own_slots(value.type) : NULL;
}
Annotated argument_of(Annotated value, uint32_t index);
Annotated field_of(Regions *r, Annotated value, uint32_t variant, uint32_t field);

// Makes `from` a subtype of `to`, or the reverse, or both. The types differ at most in their function types.
void relate(Regions *r, Annotated from, Annotated to, Variance variance);
// Marks the slots of a local's type that are not covariant.
void mark_aliased(Regions *r, Annotated value, bool is_covariant);

// Every variable is new, except that region 0 is `static`.
Frame frame_new(Regions *r, const Generics *generics, TypeList args);
// A type written in the frame's declaration, as this use sees it.
Annotated frame_apply(Regions *r, const Frame *frame, Annotated written);

// signature.c

// Appends what a value's existence implies: whatever is behind a reference outlives it.
void facts_of_type(Regions *r, Annotated value, Facts *facts);
// What a function may assume and its callers must ensure, between its ambient regions.
Facts facts_of_function(Worker *worker, const Decl *function);
bool facts_imply(Arena *arena, const Facts *facts, Var longer, Var shorter);

// Asks for the static bounds and the predicates of the frame's declaration.
void require_bounds(Regions *r, const Frame *frame);
// `subject` implements the interface, or is the callable, that `bound` names.
void require(Regions *r, Annotated subject, Annotated bound);
// One call of a named function, with all that it asks of its caller.
Signature signature_of_item(Regions *r, ItemRef function);
// One call of a function pointer, closure, erased callable or bounded parameter, or of a pointer to one.
Signature signature_of_callable(Regions *r, Annotated callable);
// `callable` may be used wherever the function type `wanted` may.
void require_signature(Regions *r, Annotated callable, Annotated wanted);

#endif
