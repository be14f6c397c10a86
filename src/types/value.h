// Values known at compile time: the literals of NIR, and the initialiser trees of constants and statics.
#ifndef NOVAC_TYPES_VALUE_H
#define NOVAC_TYPES_VALUE_H
#include "types/decl.h"

typedef enum {
    VALUE_INT,      // `bits`, sign-extended if the type is signed: an integer, a `bool`, or a pointer made from one
    VALUE_FLOAT,    // `number`, already rounded to the type
    VALUE_ZERO,     // all bytes zero: `()`, or a field of imported type that a literal leaves out
    VALUE_TEXT,     // `text` in static storage, with a zero byte after it; the type is a view or a raw pointer
    VALUE_FUNCTION, // the address of `*function`; the type is a Nova or C function pointer
    VALUE_PARAM,    // the const parameter `param`; only in generic NIR
    VALUE_HERE,     // the address of the place that the enclosing macro initialises
    // The rest come only from the evaluator.
    VALUE_AGGREGATE, // `items`: every field of variant `variant`, or every element
    VALUE_REPEAT,    // an array whose every element is `items.at[0]`
    VALUE_ADDRESS,   // `*address`: a reference, view or raw pointer
    VALUE_C_CALL,    // `*call`: a C initialiser macro, or `sizeOf`, `alignOf` or `offsetOf` of a layout left to C
} ValueKind;

typedef struct Value Value;

typedef struct {
    const Value *at;
    uint32_t len;
} ValueList;

typedef struct {
    const Decl *item;    // a static, or NULL when it points into `object`
    const Value *object; // unnamed, immutable, and never part of a cycle
    // The way from the start of that to the referent: an index for each field or element, where a payload
    // takes two, its variant's and its own.
    VEC(uint64_t) path;
    uint64_t length;    // of a view, whose path leads to its first element, or to the array if it is empty
    const Type *erased; // the real type behind a `dyn`
} Address;

typedef struct {
    ItemRef callee;
    ValueList args;
} CCall;

struct Value {
    ValueKind kind;
    uint32_t variant;
    const Type *type;
    union {
        uint64_t bits;
        double number;
        Str text;
        const ItemRef *function;
        const GenericParam *param;
        ValueList items;
        const Address *address;
        const CCall *call;
    };
};

#endif
