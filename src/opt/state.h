// What the optimiser's passes share.
#ifndef NOVAC_OPT_STATE_H
#define NOVAC_OPT_STATE_H
#include "nir/build.h"
#include "nir/flow.h"
#include "opt/opt.h"
#include "opt/remarks.h"

// Values of this many bytes or more are built where they will stay.
enum { HUGE_SIZE = 2048 };

// How a body mentions one of its locals.
typedef struct {
    uint32_t writes;   // being a parameter counts, as does a DECLARE; a write to a part counts twice
    uint32_t reads;    // anything else but DECLARE and RETIRE
    uint32_t writer;   // the last instruction that writes it, or FLOW_NONE
    uint32_t borrowed; // how often
} Usage;

typedef struct {
    Builder b;
    Worker *worker;
    Arena *arena;
    Body *body;
    const Instance *instance;
    const Options *options;
    Usage *usage; // by local, as of the last `usage_count`
    uint32_t usage_len;
    bool makes_raw_pointers; // from references, as of then too
    bool changed;
} Optimiser;

static inline Inst *inst_at(const Optimiser *o, uint32_t index) { return &o->body->insts.at[index]; }
static inline const Place *place_of(const Optimiser *o, PlaceId place) { return &o->body->places.at[place]; }
static inline Operand operand_of(const Optimiser *o, const Inst *inst, uint32_t index) {
    return o->body->operands.at[inst->first_operand + index];
}
static inline const Instance *callee_of(const Body *body, const Inst *inst) {
    return inst->op == OP_CALL ? body->items.at[inst->detail].instance : NULL;
}
static inline Intrinsic intrinsic_of(const Body *body, const Inst *inst) {
    const Instance *callee = callee_of(body, inst);
    return callee && callee->kind == INSTANCE_INTRINSIC ? callee->item.decl->function.intrinsic : INTRINSIC_NONE;
}
static inline bool decl_in_library(const Decl *decl) { return decl && decl->file->package->is_library; }
// The usage of the local that is the whole place; NULL for any other place, and for a local made since the count.
static inline const Usage *usage_of(const Optimiser *o, PlaceId place) {
    const Place *at = place_of(o, place);
    return place && at->kind == PLACE_LOCAL && at->index < o->usage_len ? &o->usage[at->index] : NULL;
}
// A local that is written once and never borrowed has the same value wherever it is read.
static inline bool is_constant_local(const Optimiser *o, PlaceId place) {
    const Usage *usage = usage_of(o, place);
    return usage && usage->writes == 1 && !usage->borrowed;
}
static inline bool is_place(Operand operand, PlaceId place) {
    return operand.kind != OPERAND_LITERAL && operand.index == place;
}
// Of integers.
static inline BinaryOp opposite_comparison(BinaryOp op) {
    static const BinaryOp opposites[] = {BINARY_NOT_EQUAL, BINARY_EQUAL,      BINARY_GREATER_EQUAL,
                                         BINARY_GREATER,   BINARY_LESS_EQUAL, BINARY_LESS};
    return opposites[op - BINARY_EQUAL];
}

// opt.c
Optimiser optimiser_begin(Worker *worker, const Instance *instance, Body *body);
// Reports on a site if it is in the users' code and `topic` was asked for.
void remark(const Optimiser *o, Topic topic, const Inst *site, const char *outcome, const char *reason);
bool is_huge(Optimiser *o, const Type *type);

// usage.c
void usage_count(Optimiser *o);
void usage_adjust(Optimiser *o, const Inst *inst, int change); // adds to the counts of what it reads and borrows
void remove_inst(Optimiser *o, Inst *inst);                    // keeps the count of reads and borrows right
void remove_dead_code(Optimiser *o);                           // so does this
bool may_panic(const Body *body, const Inst *inst);            // by a check of its own, leaving calls aside
// The local whose own bytes hold the place, or 0 if it lies behind a pointer or in a static or constant.
PlaceId holder_of(const Body *body, PlaceId place);
const bool *labels_jumped_back(Optimiser *o); // by label
// Replaces each local for which `by_local` has a place by that place, and removes its DECLARE and RETIRE.
Inst rename_in(Optimiser *o, Inst inst, const PlaceId *by_local, uint32_t count); // a copy of one instruction
void rename_locals(Optimiser *o, const PlaceId *by_local, uint32_t count);
// The same step as `step` takes, from `parent`; a PLACE_INDEX takes its index from the local `index`.
PlaceId repeat_step(Optimiser *o, Place step, PlaceId parent, PlaceId index);

// alias.c
bool is_pure_call(const Body *body, const Inst *inst);   // its result depends only on its operands; it writes nothing
bool is_opaque_call(const Body *body, const Inst *inst); // it may write any memory
// Whether only the writes that `may_change` knows of can change the place.
bool is_trackable(Optimiser *o, PlaceId place);
bool is_in_memory(const Optimiser *o, PlaceId place);           // a pointer may lead to it
bool may_change(Optimiser *o, const Inst *inst, PlaceId place); // its value or its address

// library.c
const Decl *library_decl(const Optimiser *o, const char *name);
const Instance *library_instance(const Optimiser *o, const char *name, TypeList args); // of a free function
bool is_library_named(const Decl *decl, const char *name);
bool is_library_type(const Type *type, const char *name);
bool is_method_of(const Decl *decl, const Type *type);         // a method that the library gives that struct
bool creates_collection(const Optimiser *o, const Inst *inst); // an empty vector or string of the system heap

// boxes.c
bool may_recurse(Optimiser *o); // if so, its frame should not grow

// emit.c
void emit_call_of(Optimiser *o, const Instance *callee, PlaceId dest, const Operand *args, uint32_t count);
Operand emit_binary(Optimiser *o, BinaryOp op, Operand left, Operand right); // unchecked
// Calls a free function of the library that takes two integers of one type.
Operand emit_intrinsic(Optimiser *o, const char *name, Operand left, Operand right);
Operand emit_unlikely(Optimiser *o, Operand condition);
void emit_destruction(Optimiser *o, PlaceId place); // of a value that was never placed

// The passes, which need the usage counted. Each leaves it so.
void fold_branches(Optimiser *o);
void inline_calls(Optimiser *o);
void build_in_place(Optimiser *o);
void place_buffers(Optimiser *o);
void place_boxes(Optimiser *o);
void reserve_for_appends(Optimiser *o);
// `total += f()` saves `total` before the call. Where it cannot change meanwhile, this makes it a plain update again.
void rejoin_updates(Optimiser *o);
void remove_checks(Optimiser *o);
void optimise_loops(Optimiser *o);

#endif
