// Declarations: what a body may know about every item. Made by check/, and immutable once resolved.
#ifndef NOVAC_TYPES_DECL_H
#define NOVAC_TYPES_DECL_H
#include "base/map.h"
#include "base/symbol.h"
#include "base/vec.h"
#include "diag/source.h"
#include "syntax/ast.h"
#include "types/builtin.h"
#include "types/type.h"

typedef struct Body Body;
typedef struct File File;
typedef struct Node Node;

typedef enum {
    DECL_FUNCTION, // also methods, `drop` blocks, externs and intrinsics
    DECL_CLOSURE,  // made while its parent's body is checked; shares the parent's generics
    DECL_STRUCT,
    DECL_ENUM,
    DECL_INTERFACE,
    DECL_IMPL,
    DECL_CONST, // also unnamed ones: array lengths, const arguments, enum values, default arguments
    DECL_STATIC,
    DECL_ALIAS,
} DeclKind;

typedef enum { ACCESS_PRIVATE, ACCESS_INTERNAL, ACCESS_PUBLIC } Access;

// Decl.flags. Most are the attribute or keyword of the same name.
#define DECL_FLAGS(X)  \
    X(UNSAFE)          \
    X(EXTERN)          \
    X(VARIADIC)        \
    X(DECLARED)        \
    X(EXPORT)          \
    X(CALLBACK)        \
    X(CONSTANT)        \
    X(TEST)            \
    X(INLINE)          \
    X(NOINLINE)        \
    X(COLD)            \
    X(TRACK_CALLER)    \
    X(PROPERTY)        \
    X(DEREF)           \
    X(VIEW)            \
    X(INDEX)           \
    X(PLACED)          \
    X(DROP_BLOCK)      \
    X(HAS_RECEIVER)    \
    X(HAS_BODY)        \
    X(HAS_SAFETY_LINE) \
    X(HAS_EFFECTS)     \
    X(CONTEXT_ATOMIC)  \
    X(CONTEXT_IRQ)     \
    X(FORBID_IRQ)      \
    X(NONCOPY)         \
    X(LINEAR)          \
    X(OWNER)           \
    X(THREAD_SAFE)     \
    X(REPR)            \
    X(OPAQUE)          \
    X(MUTABLE)         \
    X(PERCPU)          \
    X(FALLBACK)        \
    X(DERIVED)         \
    X(MOVES_CAPTURES)  \
    X(BROKEN) /* its declaration has a reported error */

#define AS_DECL_FLAG(name) DECL_##name##_BIT,
typedef enum { DECL_FLAGS(AS_DECL_FLAG) } DeclFlag;
#undef AS_DECL_FLAG
#define DECL_FLAG(name) ((uint64_t)1 << DECL_##name##_BIT)
#define DECL_IS(decl, name) (((decl)->flags & DECL_FLAG(name)) != 0)

struct GenericParam {
    Symbol name;
    Span span;
    uint32_t index;  // in the arguments of its owner and of everything declared inside that
    uint32_t bounds; // BOUND_BITs, closed under implication
    bool may_dangle;
    bool lacks_heap; // its default would be `DefaultHeap`, which the profile does not have
    bool held;       // a struct or enum holds it by value; known once `adt_complete` is true
    const Decl *owner;
    const Type *type;       // the TYPE_PARAM
    const Type *const_type; // NULL for a type parameter
    const Type *fallback;   // its default, or NULL
};

// `subject` implements the interface, or is the kind of callable, that the TYPE_DYN `bound` names.
typedef struct {
    Annotated subject, bound;
    Span span;
} Predicate;

typedef struct {
    Region longer, shorter;
} Outlives;

typedef struct {
    Symbol name; // NULL when omitted in the source
    Span span;
} RegionInfo;

// Everything in scope in a declaration: the parent's entries first, then its own.
typedef struct {
    VEC(const GenericParam *) params; // an interface's first is `Self`
    VEC(Predicate) predicates;        // an interface's first is `Self: itself`
    // Indexed by Region, so entry 0 is `static`. Named ones precede a declaration's own omitted ones. The slots of
    // a struct, enum or interface are its regions from 1.
    VEC(RegionInfo) regions;
    VEC(Outlives) outlives; // an omitted region of a result is a region of its own that each source outlives
    uint32_t inherited;     // how many `params` are the parent's
    TypeList identity;      // each parameter's own type
} Generics;

typedef struct {
    Symbol name;
    Span span;
    Annotated type;
    bool is_var, in_place, is_label, effects_at_call; // `var`, `@inPlace`, `@label`, `@effectsOf`
    const Decl *fallback;                             // the constant that is its default, or NULL
} Param;

typedef struct {
    Symbol name; // NULL for a payload; a closure's field is named for the place that it captures
    Symbol c_name;
    Span span;
    const AstItem *ast; // of a struct's field, or of a payload's variant
    Annotated type;
    Access access;
    uint32_t align; // 0 unless `@align`
    bool non_null, bitfield;
} Field;

typedef struct {
    Symbol name;
    Span span;
    const AstItem *ast;
    VEC(Field) fields;
    int64_t value; // the `@repr` value, else the index
} Variant;

typedef struct {
    VEC(Param) params; // the receiver, or a closure's environment if it captures anything, is the first
    Annotated result;
    Effects effects; // with HAS_EFFECTS; all for an extern without it
    Intrinsic intrinsic;
    const Decl *implements; // the interface's method, for a method of an impl
    const Type *closure;    // a closure's own type. Its `params` and `result` have no region lists
} FunctionInfo;

typedef enum { VARIANCE_UNUSED, VARIANCE_CO, VARIANCE_CONTRA, VARIANCE_INVARIANT } Variance;

typedef struct {
    VEC(Variant) variants; // a struct has one
    const Decl *drop, *placed;
    const Type *tag;                     // an enum's `@repr` integer, else the smallest unsigned type that fits
    uint32_t owner_field;                // the pointer of an `@owner`
    uint32_t height;                     // the longest chain of structs and enums that it holds by value
    bool is_completing;                  // the search for types that contain themselves is inside this one
    bool lacks_region;                   // a field needs a region that it does not declare, which is reported once
    bool is_complete;                    // see `adt_complete`
    const Decl *send, *share;            // the impls that override the inference
    Map parts;                           // Symbol to Field or Variant, if there are many
    _Atomic(const Variance *) variances; // cache for types/properties.h
} AdtInfo;

typedef struct {
    const Decl *derived_from; // the struct or enum, whose generic parameters a derived impl shares
    const AstExpr *request;   // the word in its `@derive`
    bool is_marker;           // it is for `Send` or `Share`, and so has no `interface`
    bool has_subject;         // its `type` has been read
} ImplInfo;

typedef struct {
    _Atomic bool can_be_dyn, cannot_be_dyn; // neither until a `dyn` of it is checked
} InterfaceInfo;

typedef enum { RESOLVE_PENDING, RESOLVE_RUNNING, RESOLVE_DONE } ResolveState;

struct Decl {
    DeclKind kind;
    Access access;
    LangItem lang;
    _Atomic ResolveState state;
    uint8_t stage;         // how much of `generics` is resolved
    uint32_t region_count; // how many regions it names; known from the start
    uint64_t flags;
    uint64_t hash;    // of its package, path and place among its siblings, so the same in every run
    Symbol name;      // NULL for an impl, a closure or an unnamed constant
    Span span;        // of the name
    uint32_t ordinal; // tells unnamed declarations of one parent or file apart
    File *file;
    const Decl *parent; // the struct, interface or impl of a member; the function of a closure
    const AstItem *ast;
    const AstExpr *initialiser; // of a constant or static
    Generics generics;
    // A constant's, static's or alias's type; `Self` in a struct, enum, interface or impl.
    Annotated type;
    Annotated interface; // the TYPE_DYN that an impl implements; no type for `impl T`
    VEC(Decl *) members;
    union {
        FunctionInfo function;
        AdtInfo adt;
        ImplInfo impl;
        InterfaceInfo methods;
    };
    struct {
        Symbol name; // the symbol of an export or extern, or the `@ctype` of an imported struct
        Symbol section, runtime;
        VEC(Symbol) headers;
        uint32_t align;
    } c;
    _Atomic(const struct Instance *) instance; // cache for instance/, if it has no type parameters
    Node *node;                 // of a plain function, once it is checked or its summary is read; see instance/graph.h
    _Atomic(const Body *) body; // see `Requests`
};

// A declaration with an argument for each of `decl->generics.params`.
typedef struct {
    const Decl *decl;
    TypeList args;
} ItemRef;

static inline bool decl_is_adt(const Decl *decl) { return decl->kind == DECL_STRUCT || decl->kind == DECL_ENUM; }

const char *decl_name(Arena *arena, const Decl *decl); // for messages: `Vector.push`, `a closure in main`

#endif
