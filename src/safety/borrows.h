// The borrow checker of one body.
//
// constraints.c turns the instructions into loans and edges. borrows.c then bounds, ignoring the order of the edges,
// how far each loan can reach; most meet no conflicting use within that bound. search.c follows each of the others
// point by point, for as long as a live region holds it.
#ifndef NOVAC_SAFETY_BORROWS_H
#define NOVAC_SAFETY_BORROWS_H
#include "base/bitset.h"
#include "safety/regions.h"

typedef struct {
    const Use *use; // that makes it
    Var region;
    bool is_owned; // the place is in a local's own storage, not behind a reference
} Loan;

typedef VEC(Var) Vars;

// Indexes grouped by key, each group in ascending order.
typedef struct {
    uint32_t *starts; // by key, and one more
    uint32_t *items;
} Groups;

typedef struct Borrows {
    Timeline *line;
    const Body *body;
    Regions regions;
    uint32_t universal_count; // the first variables
    Var environment;          // of the reference through which a closure sees its captures, or 0
    Facts facts;              // between universal regions
    const Var **slots;        // by place; NULL until needed
    const Vars **drop_uses;   // by place: the regions that destroying it uses
    VEC(Loan) loans;

    Groups edges_from;       // by variable
    Groups uses_of, changes; // by local: all its uses, and at least those that exclude shared loans
    Bitset *live_in;         // by variable, when needed: its stretches, from its local's first
    uint32_t *reached_in;    // by variable: the latest spread that reached it
    uint32_t spreads;
    Map visited; // a variable and a moment, to the latest search that was there
    uintptr_t searches;
    Map reported; // by position
    uint32_t errors;
} Borrows;

// How a loan came to be in a region, latest edge first.
typedef struct Trail Trail;
struct Trail {
    const Edge *edge;
    const Trail *before;
};

// What a search found: a conflicting use, a universal region that the loan may not enter, or neither.
typedef struct {
    const Use *conflict;
    bool escapes;
    Var holder;  // the region that holds the loan there
    Point point; // at which it escaped, or became universal
    const Trail *trail;
} Finding;

// Reports into the worker, and sets `needs` if the body is a closure's.
void borrows_check(Timeline *line);

// constraints.c
void constraints_collect(Borrows *b);

// liveness.c
// The position in the local's group of its first use at or after `point`.
uint32_t first_use_from(const Borrows *b, const Groups *groups, LocalId local, Point point);
bool use_needs_region(const Borrows *b, const Use *use, Var var);
// Whether the local has no value after the use, or another one.
bool use_ends_value(const Borrows *b, const Use *use);
// Whether the loans in `var` may be used at `point` or later. The point is in `stretch`, or just past its end.
bool region_is_live(Borrows *b, Var var, uint32_t stretch, Point point);
// The nearest use that keeps the region live at `use`, or NULL.
const Use *region_next_use(const Borrows *b, Var var, const Use *use);

// search.c
bool use_conflicts(const Borrows *b, const Use *use, const Loan *loan);
// `continues` skips what the previous search visited, which must have been of a like loan and have found nothing.
Finding search_loan(Borrows *b, const Loan *loan, bool continues);
// Looks for a universal region that `source` reaches and is not known to outlive.
Finding search_universal(Borrows *b, Var source);

// Where a loan is live, for a tool that shows it.
typedef struct {
    Bitset points;  // at which it is live before the instruction runs
    Bitset holders; // the locals that hold it somewhere
    bool outlasts_body;
} LoanExtent;

LoanExtent loan_extent(Borrows *b, const Loan *loan);

// borrow_errors.c
void report_loan(Borrows *b, const Loan *loan, Finding finding);
void report_universal(Borrows *b, Var source, Finding finding);

static inline bool var_is_universal(const Borrows *b, Var var) { return var < b->universal_count; }

#endif
