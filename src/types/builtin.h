// What the compiler knows about the library: built-in bounds, language items and intrinsics.
//
// Each table is the only list of its kind. docs/library-internals.md gives the Nova side.
#ifndef NOVAC_TYPES_BUILTIN_H
#define NOVAC_TYPES_BUILTIN_H

// Bounds that are decided from a type's structure. The names after `Unguarded` resolve only in the library.
#define BUILTIN_BOUNDS(X)                                                                   \
    X(COPY, "Copy")                                                                         \
    X(SEND, "Send")                                                                         \
    X(SHARE, "Share")                                                                       \
    X(STATIC, "static")                                                                     \
    X(PLAIN, "Plain")                                                                       \
    X(STATELESS, "Stateless")                                                               \
    X(MAYBE_LINEAR, "?Drop")                                                                \
    X(MAYBE_PINNED, "?Move")                                                                \
    X(UNGUARDED, "Unguarded")                                                               \
    X(INTEGER, "Integer")    /* Copy; integer operators and the literals 0 to 127 apply */  \
    X(FLOAT, "Float")        /* Copy; float operators and literals apply */                 \
    X(NUMBER, "Number")      /* either; + - * / and comparisons apply, and the literal 0 */ \
    X(UNIT_ENUM, "UnitEnum") /* an enum without payloads */

#define AS_BOUND(name, text) BOUND_##name,
typedef enum { BUILTIN_BOUNDS(AS_BOUND) } BuiltinBound;
#undef AS_BOUND
#define BOUND_BIT(bound) (1u << (bound))

// Library items that the language refers to, each marked `@lang("text")`.
#define LANG_ITEMS(X)                                                                                              \
    X(OPTIONAL, "optional")              /* enum Optional<T> { Null, Some(T) }, spelled `T?` */                    \
    X(RESULT, "result")                  /* enum Result<T, E> { Ok(T), Err(E) } */                                 \
    X(UNSAFE_CELL, "unsafeCell")         /* struct UnsafeCell<T> { value: T; } */                                  \
    X(RANGE, "range")                    /* struct Range<T: Integer> { start: T; end: T; } */                      \
    X(RANGE_INCLUSIVE, "rangeInclusive") /* struct RangeInclusive<T: Integer> { start: T; end: T; done: bool; } */ \
    X(FORMAT_HOLE, "formatHole") /* struct FormatHole<T> { before: StringView<static>; value: T; spec: u64; } */   \
    X(FORMAT_JOIN, "formatJoin") /* struct FormatJoin<A, B> { left: A; right: B; } */                              \
    X(FORMATTER, "formatter")                                                                                      \
    X(FORMAT_THROUGH, "formatThrough") /* the one way to format into a destination that has effects */             \
    X(CLONE, "clone")                                                                                              \
    X(TRY_CLONE, "tryClone")                                                                                       \
    X(EQUAL, "equal")                                                                                              \
    X(COMPARE, "compare")                                                                                          \
    X(HASH, "hash")                                                                                                \
    X(FORMAT, "format")                                                                                            \
    X(FROM, "from")                                                                                                \
    X(ITERATOR, "iterator")                                                                                        \
    X(ADD, "add")                                                                                                  \
    X(SUBTRACT, "subtract")                                                                                        \
    X(MULTIPLY, "multiply")                                                                                        \
    X(DIVIDE, "divide")                                                                                            \
    X(NEGATE, "negate")                                                                                            \
    X(ALLOCATOR, "allocator")                                                                                      \
    X(DEFAULT_HEAP, "defaultHeap") /* the alias `DefaultHeap`; absent when the profile has no heap */              \
    X(TRACE, "trace")              /* interface Trace { unsafe fn trace(borrow this, tracer: *mut void); } */      \
    X(WILD, "wild")                /* struct Wild<T> { value: T; } */                                              \
    X(GC, "gc")                    /* struct Gc<T> */                                                              \
    X(GC_WRAP, "gcWrap")           /* fn <T>(value: T) -> Gc<T>, which panics when memory runs out */              \
    X(FIXED_VECTOR, "fixedVector") /* struct { used: usize; slots: an enum whose last variant is the array } */    \
    X(CODE_BUFFER, "codeBuffer")                                                                                   \
    X(EXEC_BUFFER, "execBuffer")                                                                                   \
    X(PER_CPU, "perCpu")         /* struct PerCpu<T>, with the static function `constant` */                       \
    X(C_STRING, "cString")       /* a struct whose only field is a never-null `*mut CChar` */                      \
    X(MAIN_FAILED, "mainFailed") /* fn <E>(error: borrow E): prints the `Err` of `main` */

#define AS_LANG(name, text) LANG_##name,
typedef enum { LANG_NONE, LANG_ITEMS(AS_LANG) } LangItem;
#undef AS_LANG
#define AS_ONE(name, text) +1 // NOLINT(bugprone-macro-parentheses)
enum { LANG_LIMIT = 1 LANG_ITEMS(AS_ONE) };
#undef AS_ONE

// Library functions and methods without a body, each marked `@intrinsic("text")`. Operands are counted
// with the receiver first, and `T` is the first type parameter in scope.
#define INTRINSICS(X)                                                                                   \
    X(SIZE_OF, "sizeOf")              /* <T>() -> usize */                                              \
    X(ALIGN_OF, "alignOf")            /* <T>() -> usize */                                              \
    X(OFFSET_OF, "offsetOf")          /* <T>(field: usize) -> usize; the checker passes the index */    \
    X(SIZE_OF_VALUE, "sizeOfValue")   /* <T>(*T) -> usize; `T` may be `dyn` */                          \
    X(ALIGN_OF_VALUE, "alignOfValue") /* <T>(*T) -> usize */                                            \
    X(NEEDS_DROP, "needsDrop")        /* <T>() -> bool */                                               \
    X(IS_SIGNED, "isSigned")          /* <T>() -> bool; true for floats too */                          \
    X(IS_FLOAT, "isFloat")            /* <T>() -> bool */                                               \
    X(IS_BYTEWISE, "isBytewise")      /* <T>() -> bool: an integer or bool, equal when its bytes are */ \
    X(DISCRIMINANT, "discriminant")   /* <T>(borrow T) -> i64: the `@repr` value, else the index */     \
    X(TRUNCATE, "truncate")           /* <T, S>(S) -> T; a float out of range panics */                 \
    X(ROUND, "round")                 /* <T, S>(S) -> T, the nearest float */                           \
    X(BIT_CAST, "bitCast")            /* <T, S>(S) -> T, for types of one size */                       \
    X(WRAPPING_ADD, "wrappingAdd")    /* (T, T) -> T */                                                 \
    X(WRAPPING_SUB, "wrappingSub")                                                                      \
    X(WRAPPING_MUL, "wrappingMul")                                                                      \
    X(ADD_OVERFLOWS, "addOverflows") /* (T, T) -> bool */                                               \
    X(SUB_OVERFLOWS, "subOverflows")                                                                    \
    X(MUL_OVERFLOWS, "mulOverflows")                                                                    \
    X(MUL_HIGH, "mulHigh")           /* (u64, u64) -> u64, the upper half of the product */             \
    X(COUNT_ONES, "countOnes")       /* (T) -> u32 */                                                   \
    X(LEADING_ZEROS, "leadingZeros") /* (T) -> u32; the width for zero */                               \
    X(TRAILING_ZEROS, "trailingZeros")                                                                  \
    X(ROTATE_LEFT, "rotateLeft") /* (T, u32) -> T; the amount is taken modulo the width */              \
    X(ROTATE_RIGHT, "rotateRight")                                                                      \
    X(SWAP_BYTES, "swapBytes")      /* (T) -> T */                                                      \
    X(SQRT, "sqrt")                 /* (T) -> T */                                                      \
    X(LENGTH, "length")             /* (a slice or view) -> usize */                                    \
    X(DATA, "data")                 /* (a slice or view) -> its raw pointer */                          \
    X(VIEW_FROM_RAW, "viewFromRaw") /* (pointer, usize) -> the slice or view of the signature */        \
    X(TO_BORROW, "toBorrow")        /* (pointer) -> the reference of the signature */                   \
    X(IS_NULL, "isNull")            /* (a raw pointer or C function pointer) -> bool */                 \
    X(READ, "read")                 /* (*T) -> T */                                                     \
    X(WRITE, "write")               /* (*mut T, T) */                                                   \
    X(READ_VOLATILE, "readVolatile")                                                                    \
    X(WRITE_VOLATILE, "writeVolatile")                                                                  \
    X(READ_UNALIGNED, "readUnaligned")                                                                  \
    X(WRITE_UNALIGNED, "writeUnaligned")                                                                \
    X(POINTER_ADD, "pointerAdd")       /* (pointer, usize or isize) -> pointer */                       \
    X(POINTER_SUB, "pointerSub")       /* (pointer, usize) -> pointer */                                \
    X(COPY, "copy")                    /* (to: *mut T, from: *T, count: usize); may overlap */          \
    X(SET_BYTES, "setBytes")           /* (*mut u8, u8, usize) */                                       \
    X(COMPARE_BYTES, "compareBytes")   /* (*u8, *u8, usize) -> i32, of any magnitude */                 \
    X(DROP_IN_PLACE, "dropInPlace")    /* (*mut T) */                                                   \
    X(PLACE, "place")                  /* (*mut T, @inPlace T): writes, then runs `@placed` methods */  \
    X(FORGET, "forget")                /* <T>(T) */                                                     \
    X(DALLOC, "dalloc")                /* <T>(T); the checker turns it into a destruction */            \
    X(TRACE, "trace")                  /* <T>(borrow T, tracer: *mut void) */                           \
    X(MAY_TRACE, "mayTrace")           /* <T>() -> bool: tracing a `T` can reach a `Gc` */              \
    X(RAISE, "raise")                  /* (kind: u32, message: StringView) -> never */                  \
    X(UNLIKELY, "unlikely")            /* (bool) -> bool */                                             \
    X(IS_EVALUATED, "isEvaluated")     /* () -> bool: the evaluator runs this, not C*/                  \
    X(CALLER_ADDRESS, "callerAddress") /* () -> usize */

#define AS_INTRINSIC(name, text) INTRINSIC_##name,
typedef enum { INTRINSIC_NONE, INTRINSICS(AS_INTRINSIC) } Intrinsic;
#undef AS_INTRINSIC

// The kinds of `nv_panic_kind`, from 1, with the reasons that a program prints.
#define PANIC_KINDS(X)                                                       \
    X(OVERFLOW, "integer overflow")                                          \
    X(DIVIDE_BY_ZERO, "division by zero")                                    \
    X(SHIFT, "shift amount out of range")                                    \
    X(UNREACHABLE, "entered unreachable code")                               \
    X(INDEX, "index out of bounds")                                          \
    X(SLICE, "slice range out of bounds")                                    \
    X(UNWRAP, "unwrapped an Err value")                                      \
    X(SCRATCH, "a scratch frame is already active; nest with frame.enter()") \
    X(UNWRAP_NULL, "unwrapped null")                                         \
    X(STR_BOUNDARY, "string slice not on a character boundary")              \
    X(FFI_ENUM, "invalid enum value from C")                                 \
    X(LENGTH, "slice lengths differ")                                        \
    X(FLOAT_RANGE, "float out of range")                                     \
    X(EXPLICIT, "explicit panic")                                            \
    X(ASSERT, "assertion failed")                                            \
    X(OUT_OF_MEMORY, "out of memory")

#define AS_PANIC(name, reason) PANIC_##name,
typedef enum { PANIC_NONE, PANIC_KINDS(AS_PANIC) } PanicKind;
#undef AS_PANIC

#endif
