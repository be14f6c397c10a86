// A body as both analyses see it: its reachable instructions numbered as points, and what each does to places.
//
// Points follow reverse postorder, so control moves to a lower point only around a loop. Point 0, alone in stretch 0,
// is the function's entry, which writes the parameters.
#ifndef NOVAC_SAFETY_TIMELINE_H
#define NOVAC_SAFETY_TIMELINE_H
#include "nir/flow.h"

typedef uint32_t Point;
#define NO_INDEX UINT32_MAX

typedef enum {
    USE_NOTHING, // a DROP of something that is never initialised there
    USE_COPY,
    USE_LENGTH, // needs the place to exist, and reads only the view that leads to it
    USE_TAG,    // reads which variant an enum holds
    USE_BORROW,
    USE_BORROW_MUT, // this and the following ones exclude shared loans too
    USE_MOVE,
    USE_DROP,
    USE_RETIRE, // the local's storage ends, or begins anew
    USE_WRITE,  // comes last at its point
} UseKind;

typedef struct {
    Point point;
    PlaceId place;
    LocalId local; // at the root of `place`; uses of statics and constants are listed only if they are moves
    UseKind kind;
    Span span;
} Use;

// A basic block. Stretches are numbered in the order of their points.
typedef struct {
    Point first, last;
    uint32_t successors[2], successor_count;
    uint32_t predecessor_count;
    const uint32_t *predecessors;
    uint32_t loop;     // the head of the innermost loop that holds it, not counting one that it heads; 0 for none
    uint32_t loop_end; // the last stretch of the loop that it heads, or 0
} Stretch;

typedef struct {
    Point first, last;
} PointRange;

typedef struct {
    Worker *worker;
    Body *body;
    uint32_t point_count, stretch_count;
    uint32_t *inst_of, *stretch_of; // by point
    uint32_t *first_use;            // by point, and one more
    Stretch *stretches;
    VEC(Use) uses;        // in order of point
    PointRange *mentions; // by local: its first and last use; `first` is NO_INDEX if there is none
} Timeline;

// In the worker's scratch. Holds until instructions are added, removed or redirected.
Timeline timeline_build(Worker *worker, Body *body);

// The entry gives a NOP.
const Inst *timeline_inst(const Timeline *line, Point point);

// The last point at which a value that is made at `range.first` or later can still reach `range.last`.
Point timeline_horizon(const Timeline *line, PointRange range);

// The first point that control can reach from `range.first` around loops that end by `range.last`.
Point timeline_earliest(const Timeline *line, PointRange range);

// The place as a message names it: "`a.b`", "this temporary" or "the result".
const char *describe_place(const Timeline *line, PlaceId place);

#endif
