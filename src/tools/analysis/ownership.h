// The life of each variable of one body, as the move and borrow checkers saw it, in terms of the source.
#ifndef NOVAC_TOOLS_ANALYSIS_OWNERSHIP_H
#define NOVAC_TOOLS_ANALYSIS_OWNERSHIP_H
#include "base/bitset.h"
#include "types/program.h"

typedef enum {
    OWNERSHIP_NONE,
    OWNERSHIP_EVENTS, // only moves and drops, in linear time
    OWNERSHIP_LINES,  // also states and borrows, line by line
} OwnershipDetail;

typedef enum { EVENT_ASSIGN, EVENT_MOVE, EVENT_DROP } EventKind;

typedef struct {
    EventKind kind;
    Span span;           // of a drop: the exit, closing brace or assignment that causes it
    const char *place;   // the variable or a part of it, in backquotes
    const char *target;  // where a move goes: "`b`", "the call of `f`", "the result"
    bool is_whole;       // the place is the variable
    bool is_overwrite;   // a drop of the old value in an assignment
    bool is_conditional; // a drop that happens only if the value was not moved
    bool is_early;       // a drop by a `return`, `?` or `break` that other paths go past
} Event;

// What may hold of a variable, over all the paths that reach a point; none if no path does.
enum { MAY_BE_VALID = 1, MAY_BE_UNSET_YET = 2, MAY_BE_MOVED = 4, MAY_BE_PARTLY_MOVED = 8, MAY_BE_DESTROYED = 16 };

typedef struct {
    uint64_t moves; // the moves that it is missing something by: bit N is the Nth, and the last bit all later ones
    uint8_t flags;
} BindingState;

typedef struct {
    Span span;
    const char *place;
    bool is_mut;
    VEC(const char *) holders; // the variables that come to hold it
    Bitset lines;              // those at whose start it is live, from the body's first
    uint32_t last_line;        // 0 if it lasts beyond the function
} Borrowing;

typedef struct {
    const char *name;
    Span span;
    const Type *type;
    bool is_parameter, is_copy, needs_drop;
    VEC(Event) events; // in the order of the flow
    // The rest need OWNERSHIP_LINES.
    uint32_t scope_end;   // a position
    BindingState *states; // at the start of each line, from the body's first
    VEC(Borrowing) borrows;
} Binding;

typedef struct {
    const Decl *decl;
    const SourceFile *source;
    Span span;
    uint32_t first_line, last_line;
    VEC(Binding) bindings; // in the order of the source
} Ownership;

struct Borrows;
Ownership *ownership_describe(Arena *arena, struct Borrows *borrows, OwnershipDetail detail);

// The bit of BindingState.moves for the binding's move with this number.
static inline uint64_t move_bit(uint32_t number) { return (uint64_t)1 << (number < 63 ? number : 63); }

#endif
