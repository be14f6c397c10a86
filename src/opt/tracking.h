// The changeable places whose values the range pass follows, and what each instruction and loop does to them.
#ifndef NOVAC_OPT_TRACKING_H
#define NOVAC_OPT_TRACKING_H
#include "opt/interval.h"
#include "opt/state.h"

enum { SLOT_LIMIT = 64 };
typedef uint64_t Slots; // a bit for each

typedef struct {
    Slots written;
    Slots may_rise, may_fall;
    Slots may_leap;   // by more than one in a step
    Slots may_escape; // from the hull of its value before the loop and its `confines`
} LoopEffect;

typedef struct {
    PlaceId places[SLOT_LIMIT]; // integers and views
    uint32_t count;
    // By slot: holds 0, and the result of each write in a loop that has a bound of its own, such as `x = y % 7`.
    Interval confines[SLOT_LIMIT];
    uint8_t *slot_of;        // by place: its slot plus one, or 0
    Slots *changes;          // by instruction
    LoopEffect *loops;       // in the order in which they start
    const bool *jumped_back; // by label
} Tracking;

Tracking tracking_compute(Optimiser *o);

static inline bool is_tracked_type(const Type *type) { return type_is_integer(type) || type_is_view(type); }

#endif
