// One innermost loop, as the files of the loop pass see it.
#ifndef NOVAC_OPT_LOOP_H
#define NOVAC_OPT_LOOP_H
#include "opt/state.h"

enum { FIRST, LAST }; // rounds
enum { TALLY_WIDTH = 32 };

typedef enum {
    ROLE_VARYING,
    ROLE_INVARIANT,
    ROLE_GUARDED, // invariant, but safe to compute only behind a guard
    ROLE_LINEAR,  // in the counter
} Role;

// What the pass knows of one instruction.
typedef struct {
    uint8_t role;
    bool is_needed;  // before the loop
    bool is_settled; // the guard makes its check
    bool is_sum;     // it adds to a total, which the guard shows to stay in range
    uint32_t label;  // of a LABEL, in the fast copy
    Operand ends[2]; // its values in the first and last rounds, if it is linear
} Step;

// Every round starts with `place + lead op limit`, and the loop's only write to `place` moves it towards the limit.
typedef struct {
    PlaceId place; // 0 if the loop is not counted
    uint32_t test, bump;
    uint32_t lead; // the instruction that adds the lead, or 0
    bool falls;
    bool bumps_first; // straight after the test
    Operand ends[2];  // as the body sees it
} Counter;

typedef struct {
    Optimiser *o;
    InstList old;
    uint32_t start, end;      // the LOOP and its END
    Step *steps;              // by instruction, from `start`
    VEC(const Inst *) writes; // those that may change something other than a local that is written once
    bool has_opaque_call;
    Counter counter;
    uint32_t sum_count;
    uint32_t deferred; // the instruction whose overflow is reported after the loop, or 0
    bool tallies;      // that instruction has a fixed term, so one comparison of the other finds an overflow
    uint32_t fallback; // the label of the loop as it was
    PlaceId *names;    // by local: what stands for it there
    bool has_moved;    // an instruction, to before the loop
} Loop;

static inline Step *step_at(const Loop *loop, uint32_t at) { return &loop->steps[at - loop->start]; }
static inline const Inst *loop_inst(const Loop *loop, uint32_t at) { return &loop->old.at[at]; }
// The instruction of the loop that writes a local which is written once, or FLOW_NONE.
static inline uint32_t writer_in(const Loop *loop, PlaceId place) {
    uint32_t writer = is_constant_local(loop->o, place) ? usage_of(loop->o, place)->writer : FLOW_NONE;
    return writer > loop->start && writer < loop->end ? writer : FLOW_NONE;
}
// The instruction that defines the label, if it is in the loop; else 0.
uint32_t loop_find_label(const Loop *loop, uint32_t label);

// loop_roles.c
void loop_classify(Loop *loop); // finds the counter and the roles
Role operand_role(const Loop *loop, Operand operand, uint32_t at);
void need(Loop *loop, uint32_t at); // and all that it is made from
void need_operand(Loop *loop, Operand operand);
bool is_tried(const Loop *loop, const Inst *inst); // a guard can compute it without panicking
bool loop_always_advances(const Loop *loop);       // every round moves the counter, so its range bounds their number
// Chooses the checks that a guard makes, and says whether that is worth a second copy of the loop.
bool loop_settle(Loop *loop);
// Its step is below two to this power. The range pass leaves that, plus one, in the `detail` of a checked BINARY.
uint32_t sum_step_bits(const Inst *sum);

// loop_guard.c
// Emits the needed instructions, and if `is_guarded` the tests that jump to `fallback`.
void loop_emit_prologue(Loop *loop, bool is_guarded);

// loop_defer.c
// Chooses an overflow check to defer, and needs every index of the loop for the guard.
void loop_choose_deferred(Loop *loop);
typedef struct {
    PlaceId signs;           // its top bit says that some round overflowed
    PlaceId tally, expected; // instead, if the loop tallies: they differ if some round overflowed
    uint32_t report;         // the label where that is tested
} Deferral;
Deferral deferral_begin(Loop *loop);
void deferral_emit(Loop *loop, const Deferral *deferral, uint32_t at, Inst inst); // an instruction of the fast copy
void deferral_end(Loop *loop, const Deferral *deferral);

// Calls `visit` with the sequence and the index local of each element that the instruction names.
typedef void ElementVisitor(Loop *loop, uint32_t at, PlaceId sequence, PlaceId index, void *context);
void loop_each_element(Loop *loop, uint32_t at, ElementVisitor *visit, void *context);

#endif
