// The typed tree: a body with every name resolved and every conversion written out.
//
// An expression is a place or a value. Where a value is needed a place is read: copied, moved, or reborrowed if it
// is a mutable reference. Where a place is needed a value is put in a temporary. An expression of type `never` may
// stand wherever a value is needed. Mutability, visibility, `unsafe` and control flow are already checked.
// Depth is bounded by the nesting limit, except down the left of EXPR_BINARY, EXPR_AND, EXPR_OR and the right of
// EXPR_COALESCE: walk those with a loop.
#ifndef NOVAC_CHECK_TYPED_H
#define NOVAC_CHECK_TYPED_H
#include "types/operators.h"
#include "types/program.h"

typedef struct Expr Expr;
typedef struct Pattern Pattern;

typedef struct {
    Expr **at;
    uint32_t len;
} ExprList;

typedef enum { BINDING_LET, BINDING_VAR, BINDING_USING, BINDING_STACK_LET, BINDING_STACK_VAR } BindingKind;

typedef struct {
    Symbol name;
    Span span;
    Annotated type; // `regions` is NULL unless an annotation names one
    BindingKind kind;
    uint32_t index; // dense, among the variables of a function and all its closures
} Variable;

typedef enum {
    PATTERN_ANY,
    PATTERN_BIND,    // `bind`; the alternatives of a PATTERN_OR share their variables
    PATTERN_RANGE,   // `range`, inclusive, in the form of VALUE_INT: an integer or a `bool`
    PATTERN_TEXT,    // `text`, against a StringView
    PATTERN_VARIANT, // `parts` for every payload of `variant`, or none when the pattern does not list them
    PATTERN_FIELDS,  // `parts` for every field of a struct or tuple
    PATTERN_DEREF,   // `parts.at[0]` against the referent
    PATTERN_OWNED,   // `parts.at[0]` against the contents of an owning pointer
    PATTERN_OR,      // `parts`
} PatternKind;

typedef enum { BIND_VALUE, BIND_BORROW, BIND_BORROW_MUT } BindMode;

struct Pattern {
    PatternKind kind;
    uint32_t variant;
    Span span;
    const Type *type; // of the place that it is matched against
    union {
        struct {
            Variable *variable;
            BindMode mode;
        } bind;
        struct {
            uint64_t low, high;
        } range;
        Str text;
        struct {
            Pattern **at;
            uint32_t len;
        } parts;
    };
};

// An arm of a `match`, or of an `if`, which has no pattern and whose `else` has no condition.
typedef struct {
    Pattern *pattern;
    Expr *condition, *body;
} Arm;

// A step that a library type takes for a place: `@deref`, `@view` or `@index`. Which twin runs depends on the use.
typedef struct {
    ItemRef shared, mutable; // `mutable.decl` is NULL if there is none
} Accessors;

typedef enum {
    // Places.
    EXPR_VARIABLE, // `variable`
    EXPR_STATIC,   // `*item`
    EXPR_CONST,    // `*item`. Reading one gives a fresh value; so does any use of one that holds a cell
    EXPR_FIELD,    // `field`, of a struct, tuple or closure
    EXPR_DEREF,    // what the reference or view `operand` refers to
    EXPR_OWNED,    // the contents of the owning pointer `operand`
    EXPR_ELEMENTS, // the array `operand`, as a sequence
    EXPR_INDEX,    // `index`, of an array or a sequence
    EXPR_SUBRANGE, // `subrange` of a sequence; either bound may be NULL
    EXPR_THROUGH,  // `through`: what the accessor's result refers to; `key` is NULL except for `@index`

    // Values.
    EXPR_ERROR,   // never in a finished tree
    EXPR_LITERAL, // `*literal`
    EXPR_MOVE,    // the place `operand`, moved even if it is Copy
    EXPR_BORROW,  // the place `operand`; the type says how. A view is a borrow of a sequence
    EXPR_UNARY,   // `unary`
    EXPR_BINARY,  // `binary`
    EXPR_AND,     // `binary`; bindings of EXPR_IS on the left reach the right
    EXPR_OR,      // `binary`
    EXPR_CAST,    // `cast`
    EXPR_CALL,    // `call`, with the receiver first and defaults filled in
    // `call` with no callee. The first argument is a function pointer, or is any other callable: behind a shared
    // or mutable reference, or by value when the call consumes it.
    EXPR_CALL_VALUE,
    EXPR_AGGREGATE, // `aggregate`: a struct, variant, tuple, array or closure
    EXPR_REPEAT,    // an array of `operand`, which is Copy or a constant
    EXPR_IS,        // `is`
    EXPR_TRY,       // `attempt`: `?`
    EXPR_UNWRAP,    // `operand!`
    EXPR_COALESCE,  // `binary`: `??`; the right side has the payload's type
    EXPR_IF,        // `choice` with no scrutinee
    EXPR_MATCH,     // `choice`
    EXPR_BLOCK,     // `block`; `value` may be NULL

    // Statements, of type `void`, or `never` if they do not finish. Any other expression in a block is discarded.
    EXPR_LET,          // `let`; `value` and `otherwise` may be NULL
    EXPR_ASSIGN,       // `assign`
    EXPR_COMPOUND,     // `assign` with `op`, or with `overload(target, value)` if that is not NULL
    EXPR_WHILE,        // `loop`: `source` is the condition, or NULL for `loop`
    EXPR_FOR_RANGE,    // `loop`: from `source` to `limit`
    EXPR_FOR_ELEMENTS, // `loop`: `source` is a view; the pattern is matched against each element's place
    EXPR_FOR_ITERATOR, // `loop`: `next` is called on a mutable borrow of the value `source`
    EXPR_BREAK,        // `target`
    EXPR_CONTINUE,     // `target`
    EXPR_RETURN,       // `operand`, or NULL
    EXPR_DEFER,        // `operand`
} ExprKind;

struct Expr {
    ExprKind kind;
    uint32_t point; // the position that a panic reports: the operator, or the called name
    Span span;
    const Type *type;
    union {
        Variable *variable;
        const ItemRef *item;
        const Value *literal;
        Expr *operand;
        const Expr *target;
        struct {
            Expr *base;
            uint32_t index;
        } field;
        struct {
            Expr *base, *index;
        } index;
        struct {
            Expr *base, *low, *high;
            bool inclusive;
        } subrange;
        struct {
            Expr *base, *key;
            const Accessors *accessors;
        } through;
        struct {
            UnaryOp op;
            Expr *operand;
        } unary;
        struct {
            BinaryOp op;
            Expr *left, *right;
        } binary;
        struct {
            CastKind kind;
            Expr *operand;
        } cast;
        struct {
            const ItemRef *callee;
            ExprList args;
        } call;
        // `items` are in source order. `fields` says which field each is, or is NULL when they are all there in order.
        struct {
            uint32_t variant;
            ExprList items;
            const uint32_t *fields;
        } aggregate;
        struct {
            Expr *scrutinee;
            Pattern *pattern;
        } is;
        struct {
            Expr *operand;
            const ItemRef *convert;
        } attempt; // `convert` is `From.from`, or NULL
        struct {
            Expr *scrutinee;
            Arm *arms;
            uint32_t count;
        } choice;
        struct {
            ExprList statements;
            Expr *value;
        } block;
        struct {
            Pattern *pattern;
            Expr *value, *otherwise;
        } let;
        struct {
            BinaryOp op;
            Expr *target, *value;
            const ItemRef *overload;
        } assign;
        struct {
            Pattern *pattern;
            Expr *source, *limit, *body;
            const ItemRef *next;
            bool inclusive;
        } loop;
    };
};

static inline bool expr_is_place(const Expr *expr) { return expr->kind <= EXPR_THROUGH; }

// A closure is a body of its own, whose captures are fields of its first parameter: a reference to the closure, or
// the closure itself if it is TYPE_ONCE. It mentions no variable of the enclosing body.
typedef struct TypedBody TypedBody;
struct TypedBody {
    const Decl *decl;
    VEC(Variable *) params;
    const Type *result;
    Expr *root; // gives the result, unless its type is `never`
    uint32_t variable_count;
    VEC(const TypedBody *) closures; // at every depth, inner before outer; only in the outermost body
};

#endif
