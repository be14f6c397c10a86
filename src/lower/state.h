// What the files of lowering share.
//
// An operand is lazy: it may name a place that is read only by the instruction that takes it. Whoever evaluates
// something else first must `hold` it. Code after a jump is emitted like any other and removed at the end.
#ifndef NOVAC_LOWER_STATE_H
#define NOVAC_LOWER_STATE_H
#include "lower/lower.h"
#include "nir/build.h"
#include "types/properties.h"

#define NO_LABEL UINT32_MAX

// Where the cleanup on the way to `destination` has been emitted once, for later exits to jump to.
typedef struct Chain Chain;
struct Chain {
    uint32_t destination, label;
    const Chain *next;
};

// A local to destroy and retire, or a deferred statement.
typedef struct {
    PlaceId place;
    uint32_t loop_depth;
    uint32_t weight; // what running it costs in code; 0 if it only retires
    bool lasting;    // it outlives its statement
    const Expr *deferred;
    const Chain *chains;
} Cleanup;

typedef struct {
    Cleanup *at;
    uint32_t len;
} CleanupList;

// A label, or NO_LABEL for the function's end, and how many cleanups are in scope there.
typedef struct {
    uint32_t label, scope;
} Destination;

typedef struct Loop Loop;
struct Loop {
    const Expr *expr;
    Destination on_break, on_continue;
    const Loop *outer;
};

typedef struct {
    Builder b;
    Worker *worker;
    Arena *arena;
    const Type *boolean, *usize;
    PlaceId *variables; // by Variable.index
    VEC(Cleanup) cleanups;
    VEC(Operand) operands;   // a stack, for lists and paths under way
    VEC(const Expr *) spine; // a stack, for operator chains
    const Loop *loop;
    uint32_t loop_depth;
    uint16_t call_flags; // for calls and drops
    // A variable whose address has not been taken yet is assumed not to change behind the code's back. A borrow later
    // in a loop disproves that, and the body is lowered again without the assumption.
    uint64_t assumed;
    bool misjudged, careful;
    uint64_t constant_params; // the parameters that are not `var`, one bit each
} Lowerer;

static inline const Place *place_at(const Lowerer *l, PlaceId place) { return &l->b.body->places.at[place]; }
static inline const Type *type_at(const Lowerer *l, PlaceId place) { return place_at(l, place)->type; }
static inline PlaceId result_place(const Lowerer *l) { return l->b.body->locals.at[0].place; }
static inline bool is_mutable_reference(const Type *type) { return type->kind == TYPE_REF && type_is_mut(type); }
static inline bool is_copy(const Lowerer *l, const Type *type) {
    return type->kind <= TYPE_C_CHAR || type_is_copy(l->worker, type);
}
// A guard ends where it is destroyed, even if that runs no code.
static inline bool needs_drop(const Lowerer *l, const Type *type) {
    return type->kind > TYPE_POINTER && (type_needs_drop(l->worker, type) || type_may_own_guard(l->worker, type));
}
// The local at the root of a place; NULL for a static or constant.
static inline Local *root_local(const Lowerer *l, PlaceId place) {
    const Place *root = place_at(l, place_at(l, place)->root);
    return root->kind == PLACE_LOCAL ? &l->b.body->locals.at[root->index] : NULL;
}
// Makes what is emitted next belong to `expr`.
static inline void locate(Lowerer *l, const Expr *expr) {
    l->b.span = expr->span;
    l->b.point = expr->point ? expr->point : expr->span.start;
}
static inline Span closing_span(Span span) { return span.end ? (Span){span.end - 1, span.end} : span; }

// lower.c
PlaceId variable_declare(Lowerer *l, const Variable *variable, LocalKind kind);
const Type *item_param_type(Lowerer *l, ItemRef item, uint32_t index);
const Type *item_result_type(Lowerer *l, ItemRef item);
void emit_call(Lowerer *l, ItemRef callee, PlaceId dest, const Operand *args, uint32_t count);
void emit_borrow(Lowerer *l, PlaceId dest, PlaceId place, unsigned flags);
Operand borrow_as(Lowerer *l, const Type *type, PlaceId place, unsigned flags);
void note_borrow(Lowerer *l, PlaceId place, bool is_mut); // ahead of a borrow that is emitted later
Operand emit_compare(Lowerer *l, BinaryOp op, Operand left, Operand right);
Operand emit_is_variant(Lowerer *l, PlaceId place, uint32_t variant);
Operand emit_length(Lowerer *l, PlaceId sequence);
void emit_jump_if(Lowerer *l, Operand condition, bool negated, uint32_t label);
void emit_panic(Lowerer *l, PanicKind kind);
void emit_unreachable(Lowerer *l);
Operand zero_literal(Lowerer *l, const Type *type);

// cleanup.c. A scope is the number of cleanups that lie outside it.
void cleanup_add(Lowerer *l, PlaceId local, bool lasting);
void cleanup_add_deferred(Lowerer *l, const Expr *statement);
void emit_drop(Lowerer *l, PlaceId place, unsigned flags);
void scope_close(Lowerer *l, uint32_t scope, Span span);
void statement_close(Lowerer *l, uint32_t scope, Span span); // the lasting cleanups pass to the scope around it
// Ends a scope that is left by several paths, each of which must call `cleanups_run`. Omits what would emit nothing.
CleanupList scope_detach(Lowerer *l, uint32_t scope);
void cleanups_run(Lowerer *l, CleanupList list, Span span);
void emit_exit(Lowerer *l, Destination destination, Span span);
static inline void emit_return(Lowerer *l, Span span) { emit_exit(l, (Destination){NO_LABEL, 0}, span); }

// glance.c
enum {
    MAY_PANIC = 1,
    MAY_WRITE = 2,    // or call something that does
    MAY_EXIT = 4,     // by `?`, `return`, `break` or `continue`
    MAY_USE_LOAN = 8, // it names a variable that could borrow from another
};

// What evaluating some expressions may do. Locals are sets with one bit for every 64th.
typedef struct {
    unsigned flags;
    uint64_t named, changed;
} Glance;

#define GLANCE_NOTHING ((Glance){0, 0, 0})
#define GLANCE_ANYTHING ((Glance){~0u, UINT64_MAX, UINT64_MAX})

static inline Glance glance_join(Glance a, Glance b) {
    return (Glance){a.flags | b.flags, a.named | b.named, a.changed | b.changed};
}
static inline uint64_t root_bit(const Lowerer *l, PlaceId place) {
    return (uint64_t)1 << place_at(l, place_at(l, place)->root)->index % 64;
}
Glance glance_at(Lowerer *l, const Expr *expr);               // takes constant time, and assumes the worst beyond it
Glance glance_at_change(Lowerer *l, const Expr *place);       // at a mutable borrow of it
bool is_beyond_reach(Lowerer *l, PlaceId place, Glance rest); // `rest` can use nothing of the place's root
bool is_private(Lowerer *l, PlaceId place);                   // no pointer leads to the local at its root
bool is_settled(const Lowerer *l, Operand operand);           // nothing can disturb it, so `hold` would do nothing
// Gives the operand's present value, in a form that stays right while `rest` is evaluated.
Operand hold(Lowerer *l, Operand operand, Glance rest);
Operand snapshot(Lowerer *l, Operand operand); // reads it now

// place.c
// `rest` is what runs between finding the place and using it.
PlaceId lower_place(Lowerer *l, const Expr *expr, bool is_mut, Glance rest);
Operand read_place(Lowerer *l, PlaceId place); // a copy, move or reborrow, by its type

// A place that is written or mutably borrowed after other operands are evaluated.
typedef struct {
    const Expr *expr;
    const Operand *operands; // its root, if that is a value, and its indexes
    PlaceId place;           // as first found; 0 if it has not been walked
    bool is_assigned, walk_again;
} PendingPlace;

typedef enum { PENDING_BORROW, PENDING_ASSIGN, PENDING_UPDATE } PendingUse;

PendingPlace pending_begin(Lowerer *l, const Expr *expr, Glance rest, PendingUse use);
PlaceId pending_finish(Lowerer *l, const PendingPlace *pending);

// expr.c
// `dest` is uninitialised and nothing else names it. It is 0 when the value is `void` or is to be discarded.
void lower_into(Lowerer *l, const Expr *expr, PlaceId dest);
Operand lower_operand(Lowerer *l, const Expr *expr);
PlaceId lower_temporary(Lowerer *l, const Expr *expr); // in a new local, with no cleanup
Operand take_temporary(Lowerer *l, PlaceId temporary);
// If the last instruction made the temporary `value`, makes it write `dest` instead and gives true.
bool retarget(Lowerer *l, Operand value, PlaceId dest);

// operands.c
void lower_call(Lowerer *l, const Expr *expr, PlaceId dest);
void lower_aggregate(Lowerer *l, const Expr *expr, PlaceId dest);

// assign.c
void lower_assign(Lowerer *l, const Expr *expr);
void lower_compound(Lowerer *l, const Expr *expr);

// unwrap.c
void lower_unwrap(Lowerer *l, const Expr *expr, PlaceId dest); // `?` and `!`
void lower_coalesce(Lowerer *l, const Expr *expr, PlaceId dest);
// Consumes an optional or result that holds `variant`; `dest` gets the payload.
void take_payload(Lowerer *l, PlaceId whole, uint32_t variant, PlaceId dest);
void discard_empty(Lowerer *l, PlaceId whole); // consumes an enum that holds nothing

// condition.c
// A run of checks. The code after it runs if all pass; a failure skips an open IF, or jumps to `fail`.
typedef struct {
    uint32_t fail;       // NO_LABEL until it is needed
    uint32_t open, room; // how many IFs are open, and how many more may be
    uint32_t checks;     // so far
    bool binds;          // an `is` has bindings
    bool owns;           // some of them need destroying: they start at cleanup `owned_scope`, after `owned_checks`
    uint32_t owned_scope, owned_checks;
} Test;

static inline Test test_nested(void) { return (Test){.fail = NO_LABEL, .room = 3}; }
static inline Test test_jumping(uint32_t fail) { return (Test){.fail = fail}; }
void test_require(Lowerer *l, Test *test, Operand condition, bool wanted);
uint32_t test_fail_label(Lowerer *l, Test *test);
void test_close(Lowerer *l, Test *test); // what follows runs after a failure, and after the code that it guards
void lower_test(Lowerer *l, const Expr *condition, bool wanted, Test *test);
void lower_logic(Lowerer *l, const Expr *expr, PlaceId dest); // `&&`, `||` and `is` as values

// pattern.c
enum {
    PATTERN_BINDS = 1,
    PATTERN_CONSUMES = 2,
    PATTERN_MUTATES = 4, // it makes a mutable reference
    PATTERN_CHECKS = 8,
};
unsigned pattern_traits(Lowerer *l, const Pattern *pattern);
void pattern_test(Lowerer *l, const Pattern *pattern, PlaceId place, Test *test);

typedef struct {
    bool consumes;  // the place is taken apart, and what is not bound gets a cleanup too
    bool for_guard; // the variables stand for shared views of the parts
    bool lasting;   // of the cleanups
    unsigned borrow_flags;
} Binding;

// Declares and sets the variables of a pattern that is known to match.
void pattern_bind(Lowerer *l, const Pattern *pattern, PlaceId place, Binding binding);
// Tests one pattern against an expression, and gives the place to bind. A consumed value is consumed on failure too.
PlaceId pattern_try(Lowerer *l, const Pattern *pattern, const Expr *scrutinee, unsigned traits, Test *test);

// choice.c
typedef struct {
    PlaceId dest;
    uint32_t end;   // NO_LABEL until it is needed
    uint32_t elses; // how many are open
    bool nests;
} Choice;

Choice choice_begin(PlaceId dest, uint32_t arms);
// Ends the code that `test` guards; what follows runs only if the test failed.
void choice_otherwise(Lowerer *l, Choice *choice, Test *test, bool finishes);
void choice_end(Lowerer *l, Choice *choice);
void lower_if(Lowerer *l, const Expr *expr, PlaceId dest);
void lower_match(Lowerer *l, const Expr *expr, PlaceId dest);
void lower_let_pattern(Lowerer *l, const Expr *expr);

// statement.c
void lower_block(Lowerer *l, const Expr *expr, PlaceId dest);
void lower_statement(Lowerer *l, const Expr *expr); // with a scope for its temporaries
void lower_let(Lowerer *l, const Expr *expr);

// loop.c
void lower_loop(Lowerer *l, const Expr *expr);
void lower_jump(Lowerer *l, const Expr *expr); // `break` and `continue`

#endif
