// Types: interned and immutable, so two types are equal exactly when their pointers are.
//
// A type has no regions. It has `region_count` slots for them, in preorder, and signatures, fields and
// annotations list what fills the slots beside the type (`Annotated`). Every function here may run on any thread.
#ifndef NOVAC_TYPES_TYPE_H
#define NOVAC_TYPES_TYPE_H
#include "base/arena.h"
#include "base/text.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Decl Decl;
typedef struct GenericParam GenericParam;
typedef struct Layout Layout;
typedef struct Program Program;
typedef struct Type Type;
typedef struct Worker Worker;

typedef struct {
    const Type *const *at;
    uint32_t len;
} TypeList;

#define PRIMITIVE_TYPES(X) \
    X(VOID, "void")        \
    X(NEVER, "never")      \
    X(BOOL, "bool")        \
    X(I8, "i8")            \
    X(I16, "i16")          \
    X(I32, "i32")          \
    X(I64, "i64")          \
    X(ISIZE, "isize")      \
    X(U8, "u8")            \
    X(U16, "u16")          \
    X(U32, "u32")          \
    X(U64, "u64")          \
    X(USIZE, "usize")      \
    X(F32, "f32")          \
    X(F64, "f64")          \
    X(C_CHAR, "CChar")

// The comments give `args`, then the region slots that come before those of the `args`.
#define AS_TYPE_KIND(name, text) TYPE_##name,
typedef enum {
    PRIMITIVE_TYPES(AS_TYPE_KIND) TYPE_ERROR, // already reported; fits everything
    TYPE_UNKNOWN,                             // a hole in an expected type; never in a checked tree
    TYPE_CHARS,                               // unsized text: `StringView` is a shared reference to it
    TYPE_ELEMENTS,                            // [element], unsized: `Slice` and `SliceMut` are references to it
    TYPE_REF,                                 // [referent]; one slot. Two words when the referent is unsized
    TYPE_POINTER,                             // [pointee]. Two words when the pointee is `dyn`
    TYPE_ARRAY,                               // [element, length]; the length is a TYPE_VALUE or a TYPE_PARAM
    TYPE_TUPLE,                               // the fields
    TYPE_ADT, // a struct or enum `decl` (`T?` and `Result` too) and its arguments; a slot per declared region
    TYPE_FN,  // [parameters..., result]: a function pointer, or the signature inside the next two. See `binders`
    // Unsized. An interface `decl` and its arguments after `Self`, with a slot per declared region; or, with no
    // `decl`, [signature] of something callable. `borrow fn` is a reference to one with TYPE_BORROWS.
    // Bounds and impl headers name their interface or callable with such a type as well.
    TYPE_DYN,
    // [signature, tuple of captures, generic arguments of `decl`...]. `decl` is a closure, or any Nova function
    // used as a value, which captures nothing. The captures are its fields.
    TYPE_CLOSURE,
    TYPE_PARAM, // the type or const parameter `param`
    TYPE_VALUE, // the const argument `value`
} TypeKind;
#undef AS_TYPE_KIND

enum {                // Type.flags, which are part of a type's identity
    TYPE_MUT = 1,     // `borrow mut`, `*mut`, `mut fn`; a closure that changes its captures
    TYPE_ONCE = 2,    // `move fn`; a closure that gives its captures away
    TYPE_BORROWS = 4, // the callable behind `borrow fn` and `borrow mut fn`, which may hold loans
    TYPE_SEND = 8,    // `dyn … + Send`
    TYPE_SHARE = 16,  // `dyn … + Share`
    TYPE_C_ABI = 32,  // `extern "C" fn`
    TYPE_VARIADIC = 64,
};

enum { TYPE_HAS_PARAM = 1, TYPE_HAS_ERROR = 2, TYPE_HAS_UNKNOWN = 4, TYPE_HAS_FLOAT = 8 }; // Type.contains

typedef uint8_t Effects;
enum { EFFECT_SLEEP = 1, EFFECT_ALLOC = 2, EFFECTS_ALL = 3 };

// How a function type fills each region slot of its parameters and result. Free slots, in order, are the slots of
// the function type itself; those that substitution brings in are free. The others are chosen anew at each call.
typedef uint16_t Binder;
enum {
    BINDER_FREE,
    BINDER_RESULT, // omitted in the result: borrows from every slot of the parameters
    BINDER_FIRST,  // and up: omitted in a parameter, numbered by first appearance
};

struct Type {
    uint8_t kind; // a TypeKind
    uint8_t flags;
    uint8_t contains;
    Effects effects; // of a TYPE_FN
    uint32_t region_count;
    uint32_t depth, size;        // the levels of arguments, and their number at all levels, which saturates
    _Atomic uint32_t properties; // cache for types/properties.h
    uint64_t hash;               // of the content, so the same in every run
    TypeList args;
    union {
        const Decl *decl;
        const GenericParam *param;
        const Binder *binders; // one for each slot of `args`
        uint64_t value;
    };
    _Atomic(const Layout *) layout; // cache for types/layout.h
};

// A region of the enclosing declaration; see `Generics`.
typedef uint32_t Region;
#define REGION_SLOT_LIMIT 0xfff0u // no written type has more slots
#define REGION_STATIC 0u
#define REGION_INFERRED UINT32_MAX // omitted in an annotation inside a body

typedef struct {
    const Type *type;
    const Region *regions; // `type->region_count` of them
} Annotated;

// Constructors copy what they are given.
const Type *type_primitive(const Program *program, TypeKind kind); // any kind up to TYPE_CHARS
const Type *type_ref(Program *program, const Type *referent, bool is_mut);
const Type *type_slice(Program *program, const Type *element, bool is_mut);
const Type *type_text(Program *program);
const Type *type_elements(Program *program, const Type *element);
const Type *type_pointer(Program *program, const Type *pointee, bool is_mut);
const Type *type_array(Program *program, const Type *element, const Type *length);
const Type *type_tuple(Program *program, TypeList fields); // with no fields too; that is not `void`
const Type *type_adt(Program *program, const Decl *decl, TypeList args);
const Type *type_optional(Program *program, const Type *payload);
const Type *type_result(Program *program, const Type *payload, const Type *error);
// With NULL `binders` every slot is free. BINDER_RESULT becomes the parameters' binder if they have just one slot.
const Type *type_fn(Program *program, TypeList params_and_result, const Binder *binders, unsigned flags,
                    Effects effects);
const Type *type_dyn(Program *program, const Decl *interface, TypeList args, unsigned flags);
const Type *type_closure(Program *program, const Decl *decl, TypeList args, unsigned flags);
const Type *type_value(Program *program, uint64_t value);
const Type *type_param(Program *program, const GenericParam *param);

// Replaces each parameter by `args.at[param->index]`; a NULL argument gives TYPE_UNKNOWN.
const Type *type_substitute(Program *program, const Type *type, TypeList args);
TypeList type_list_substitute(Program *program, Arena *arena, TypeList list, TypeList args);

// Where a slot of a substituted type came from: slot `slot` of the original, or of the argument for `param`.
typedef struct {
    uint32_t param, slot;
} SlotOrigin;
#define ORIGIN_OWN UINT32_MAX // as `param`

// An origin for each slot of `type_substitute(type, args)`.
const SlotOrigin *type_slot_origins(Arena *arena, const Type *type, TypeList args);
uint32_t type_own_slots(const Type *type);    // the slots that precede those of its `args`
uint32_t type_binder_count(const Type *type); // of a TYPE_FN
bool type_mentions(const Type *type, const GenericParam *param);

// Structs, enums, tuples and closures. `variant` is 0 except for an enum; field types come substituted.
uint32_t type_variant_count(Worker *worker, const Type *type);
uint32_t type_field_count(Worker *worker, const Type *type, uint32_t variant);
const Type *type_field(Worker *worker, const Type *type, uint32_t variant, uint32_t field);
const Type *type_owned(Worker *worker, const Type *type); // what an `@owner` points at; NULL for other types

uint32_t type_bit_width(const Program *program, const Type *type); // of a concrete integer or float
const char *type_name(Arena *arena, const Type *type);             // as the user would write it
const char *bound_name(Arena *arena, const Type *bound);           // a TYPE_DYN, without the `dyn`

static inline bool type_is_integer(const Type *type) { return type->kind >= TYPE_I8 && type->kind <= TYPE_USIZE; }
static inline bool type_is_signed(const Type *type) { return type->kind >= TYPE_I8 && type->kind <= TYPE_ISIZE; }
static inline bool type_is_float(const Type *type) { return type->kind == TYPE_F32 || type->kind == TYPE_F64; }
static inline bool type_is_mut(const Type *type) { return (type->flags & TYPE_MUT) != 0; }
static inline bool type_is_sequence(const Type *type) {
    return type->kind == TYPE_ELEMENTS || type->kind == TYPE_CHARS;
}
static inline bool type_is_unsized(const Type *type) { return type_is_sequence(type) || type->kind == TYPE_DYN; }
// `Slice`, `SliceMut` or `StringView`. These do not read through, and a type parameter never stands for a sequence.
static inline bool type_is_view(const Type *type) {
    return type->kind == TYPE_REF && type_is_sequence(type->args.at[0]);
}

enum { VARIANT_NULL = 0, VARIANT_SOME = 1, VARIANT_OK = 0, VARIANT_ERR = 1 };

#endif
