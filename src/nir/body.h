// NIR: a body as one flat list of instructions over places.
//
// Control flow is a tree of BLOCK, IF and LOOP, each closed by END, plus GOTO to any LABEL. A body passes through
// three stages. It is *lowered* from the typed tree; *elaborated* once its moves and borrows are checked, when every
// DROP is of something initialised; and *concrete* as an instance, with no type parameters and only plain calls.
//
// A local's storage is the innermost construct that encloses every mention of it, DECLARE and RETIRE included.
// An instruction reads all its operands before it writes `dest`, but the `dest` of a call, an aggregate or a
// repeat never overlaps anything that the instruction can read.
#ifndef NOVAC_NIR_BODY_H
#define NOVAC_NIR_BODY_H
#include "types/operators.h"
#include "types/program.h"

typedef struct Instance Instance;

typedef uint32_t PlaceId; // 0 is none
typedef uint32_t LocalId;

typedef enum {
    LOCAL_RESULT, // local 0; the parameters follow it
    LOCAL_PARAM,
    LOCAL_VARIABLE,
    LOCAL_TEMPORARY,
    LOCAL_DROP_FLAG,
} LocalKind;

enum {                  // Local.flags
    LOCAL_FIXED = 1,    // a `using` or `stack` binding: nothing moves out of it
    LOCAL_IN_PLACE = 2, // an `@inPlace` parameter
    LOCAL_BORROWED = 4, // it, or a part not behind a reference, has its address taken somewhere
};

typedef struct {
    uint16_t kind; // a LocalKind
    uint16_t flags;
    PlaceId place;
    Span span;
    Symbol name;           // NULL for a temporary
    const Region *regions; // of an annotation that names one, else NULL
} Local;

typedef enum {
    PLACE_LOCAL,   // local `index`
    PLACE_STATIC,  // item `index`
    PLACE_CONST,   // item `index`: immutable, borrowable for `static`, and copied whatever its type
    PLACE_FIELD,   // field `index` of a struct, tuple or closure
    PLACE_PAYLOAD, // payload `index` of `variant`, which the enum is known to hold
    PLACE_DEREF,   // behind a reference or view; in concrete NIR also behind a raw pointer
    PLACE_OWNED,   // the contents of an `@owner`
    PLACE_INDEX,   // the element of an array or sequence at the `usize` in local `index`, which is in bounds
} PlaceKind;

// Places form a tree. All but PLACE_INDEX are interned, so that one path has one id.
typedef struct {
    const Type *type;
    uint8_t kind; // a PlaceKind
    uint32_t variant : 24;
    uint32_t index;
    PlaceId parent, root;
    PlaceId first_child, next_sibling; // the interned children
} Place;

typedef enum {
    OPERAND_COPY,    // reads place `index`
    OPERAND_MOVE,    // reads place `index` and leaves it uninitialised
    OPERAND_PLACE,   // names place `index`; the operation says what happens to it
    OPERAND_LITERAL, // literal `index`
} OperandKind;

typedef struct {
    uint32_t kind : 2; // an OperandKind
    uint32_t index : 30;
    Span span;
} Operand;

// The comments give the operands; `place` is an OPERAND_PLACE. An operation with an arrow writes `dest`, which
// only a call may omit. Writing never destroys the old value.
#define NIR_OPS(X)                                                                                                     \
    X(NOP, "nop")                                                                                                      \
    X(USE, "use")       /* value -> */                                                                                 \
    X(UNARY, "unary")   /* value ->; `kind` is a UnaryOp */                                                            \
    X(BINARY, "binary") /* left, right ->; `kind` is a BinaryOp; `detail` is opt/'s */                                 \
    X(CAST, "cast") /* value ->; `kind` is a CastKind; when concrete, CAST_ERASE is on a reference or raw pointer and  \
                       item `detail` is its table */                                                                   \
    X(BORROW, "borrow") /* place ->; the type of `dest` says how, and may view an array; when concrete it may be a raw \
                           pointer */                                                                                  \
    X(SLICE, "slice")   /* place, low, high -> a view of part of an array or sequence; checked, for text at character  \
                           boundaries too */                                                                           \
    X(LENGTH, "length") /* place of an array or sequence -> usize; reads only the view that leads to it */             \
    X(IS_VARIANT, "is") /* place -> whether the enum holds variant `detail` */                                         \
    X(AGGREGATE, "aggregate") /* every field or element in order -> a value of variant `detail` */                     \
    X(REPEAT, "repeat")       /* value -> an array of it */                                                            \
    X(CALL, "call")           /* arguments -> the result of item `detail` */                                           \
    X(CALL_VALUE,                                                                                                      \
      "call_value") /* callee as for EXPR_CALL_VALUE, arguments ->; when concrete the callee is a function pointer */  \
    X(CHECK_INDEX, "check_index") /* index, length: panics unless the first is less */                                 \
    X(DROP, "drop")               /* place: destroys what is initialised of it; not in concrete NIR */                 \
    X(FREE, "free")               /* place: destroys an `@owner` whose contents are gone; only in elaborated NIR */    \
    X(PLACED, "placed")           /* place: runs its `@placed` methods; not in concrete NIR */                         \
    X(FORGET, "forget")   /* place: counts as its move, after INST_DESTRUCTURE took its parts; only in lowered NIR */  \
    X(TOUCH, "touch")     /* place: counts as a read of it; only in lowered NIR */                                     \
    X(DECLARE, "declare") /* place of a local that starts uninitialised */                                             \
    X(RETIRE, "retire")   /* place of a local whose storage ends; needed only if it is borrowed or was dropped */      \
    X(BLOCK, "block")                                                                                                  \
    X(IF, "if") /* condition */                                                                                        \
    X(ELSE, "else")                                                                                                    \
    X(LOOP, "loop") /* its END jumps back to it */                                                                     \
    X(END, "end")                                                                                                      \
    X(LABEL, "label")             /* `detail`, below `label_count` */                                                  \
    X(GOTO, "goto")               /* to label `detail` */                                                              \
    X(RETURN, "return")           /* moves local 0 out, unless it is `void` */                                         \
    X(PANIC, "panic")             /* `kind` is a PanicKind */                                                          \
    X(UNREACHABLE, "unreachable") /* after a call that never returns */

#define AS_OP(name, text) OP_##name,
typedef enum { NIR_OPS(AS_OP) } Op;
#undef AS_OP

enum {                     // Inst.flags
    INST_UNCHECKED = 1,    // UNARY, BINARY, SLICE: cannot fail
    INST_NEGATED = 2,      // IF: taken when the condition is false
    INST_OVERWRITE = 4,    // DROP: the old value of an assignment, which follows at once
    INST_UNPLACED = 8,     // DROP: of a temporary or `@inPlace` parameter, so a pinned value runs no `drop` block
    INST_DESTRUCTURE = 16, // its moves take apart a place that a FORGET then names, and are not tracked by themselves
    INST_NO_ALLOC = 32,    // CALL, CALL_VALUE, DROP: in the initialiser of a `stack` binding
    INST_FOR_WRITE = 64,   // BORROW: on the way to the target of an assignment
    INST_IMPLICIT = 128,   // BORROW: a reborrow, or one that only keeps a scrutinee unchanged
    INST_DISTINCT = 256,   // BORROW: of an element that a `for` visits once, so it overlaps no loan of an earlier round
    INST_LIBRARY = 512,    // it was inlined from the library
    INST_FALLBACK = 1024,  // in the copy of a loop that runs when the other copy's guard fails
    INST_IN_PLACE = 2048,  // BLOCK: an inlined call that takes a huge `@inPlace` argument
    INST_SPARES_STEP = 4096, // IF: leaves a loop only so that the step after its END does not overflow
    INST_COUNTS = 8192,      // USE: gives the length of something that fills memory
    INST_OWN_POINT = 16384,  // it reports `point` even in a `@trackCaller` function, having been inlined there
    INST_USERS = 32768,      // it was inlined from the users' code
};

enum { DETAIL_NARROW = 256 }; // of a 64-bit division or remainder whose operands both fit a `u32`

typedef struct {
    uint8_t op; // an Op
    uint8_t kind;
    uint16_t flags;
    PlaceId dest;
    uint32_t detail;
    uint32_t first_operand, operand_count;
    uint32_t point; // the position that a panic reports
    Span span;      // of the expression; for a DROP or RETIRE, of the exit or closing brace that causes it
} Inst;
_Static_assert(sizeof(Inst) == 32, "two instructions to a cache line");

// A function, constant or static that the body names.
typedef struct {
    ItemRef ref;
    const Instance *instance; // in concrete NIR, for what is called, and for tables
} Item;

// While instruction `inst` (a call or a drop) runs, `place` may own a guard.
typedef struct {
    uint32_t inst;
    PlaceId place;
} Held;

typedef struct ClosureNeeds ClosureNeeds;

struct Body {
    const Decl *decl; // NULL for glue
    uint32_t param_count, label_count;
    VEC(Local) locals;
    VEC(Place) places;
    VEC(Inst) insts;
    VEC(Operand) operands;
    VEC(Value) literals;
    VEC(Item) items;
    VEC(Held) held;            // from elaboration, in order of `inst`
    const ClosureNeeds *needs; // what a closure asks of the regions where it is made; see safety/
    const uint8_t *packed;     // see pack.h; NULL in a body that can be read
};

static inline const Operand *inst_operands(const Body *body, const Inst *inst) {
    return body->operands.at + inst->first_operand;
}
static inline const Type *place_type(const Body *body, PlaceId place) { return body->places.at[place].type; }
static inline const Type *local_type(const Body *body, LocalId local) {
    return place_type(body, body->locals.at[local].place);
}
static inline const Type *operand_type(const Body *body, Operand operand) {
    return operand.kind == OPERAND_LITERAL ? body->literals.at[operand.index].type : place_type(body, operand.index);
}

#endif
