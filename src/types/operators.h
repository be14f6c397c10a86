// The primitive operations that the typed tree and NIR share.
#ifndef NOVAC_TYPES_OPERATORS_H
#define NOVAC_TYPES_OPERATORS_H

typedef enum { UNARY_NEGATE, UNARY_NOT, UNARY_COMPLEMENT } UnaryOp;

// On numbers. Comparisons also take `bool` and raw pointers, and equality also C function pointers, enums without
// payloads and StringViews. Both operands have one type, except that a shift's amount is any integer.
#define BINARY_OPS(X)    \
    X(ADD, "+")          \
    X(SUBTRACT, "-")     \
    X(MULTIPLY, "*")     \
    X(DIVIDE, "/")       \
    X(REMAINDER, "%")    \
    X(SHIFT_LEFT, "<<")  \
    X(SHIFT_RIGHT, ">>") \
    X(BIT_AND, "&")      \
    X(BIT_OR, "|")       \
    X(BIT_XOR, "^")      \
    X(EQUAL, "==")       \
    X(NOT_EQUAL, "!=")   \
    X(LESS, "<")         \
    X(LESS_EQUAL, "<=")  \
    X(GREATER, ">")      \
    X(GREATER_EQUAL, ">=")

#define AS_BINARY_OP(name, text) BINARY_##name,
typedef enum { BINARY_OPS(AS_BINARY_OP) } BinaryOp;
#undef AS_BINARY_OP

typedef enum {
    CAST_NUMBER,   // a number, `bool` or `@repr` enum to a number that holds every value
    CAST_POINTER,  // among raw pointers, C function pointers and `usize`, or from a reference, whose loan ends
    CAST_ERASE,    // a reference or owning pointer to the same with a `dyn` pointee
    CAST_FUNCTION, // a TYPE_CLOSURE without captures to a function pointer
    // Between types with one representation: a function or `dyn` type, or a pointer to one, to another with other
    // binders, more effects or fewer promises. A mutable reference to a callable is reborrowed first.
    CAST_RELAX,
} CastKind;

#endif
