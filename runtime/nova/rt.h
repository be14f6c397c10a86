// What the C that novac writes relies on: panics, checked arithmetic, views and `dyn` tables.
//
// This file is the same for every program. A unit defines NV_FREESTANDING or NV_FLOAT before including it.
#ifndef NOVA_RT_H
#define NOVA_RT_H

// A port without the standard headers names one that has bool, NULL, offsetof, size_t, ptrdiff_t and the intN_t types.
#if defined(NV_TYPES_HEADER)
#include NV_TYPES_HEADER
#elif defined(__KERNEL__)
#include <linux/stddef.h>
#include <linux/string.h>
#include <linux/types.h>
#elif defined(__TINYC__) && defined(__linux__) && defined(__LP64__)
// Reading <stdint.h> would be a tenth of TinyCC's time on a typical unit.
#include <stdbool.h>
#include <stddef.h>
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned uint32_t;
typedef unsigned long uint64_t, uintptr_t;
#else
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#endif

#if defined(__GNUC__) && !defined(__TINYC__)
#define NV_GNU 1
#define NV_COLD __attribute__((__cold__))
#define NV_HOT __attribute__((__hot__))
#define NV_NOINLINE __attribute__((__noinline__))
#define NV_HELPER static __inline__ __attribute__((__unused__))
#define NV_FAILURE static __attribute__((__unused__, __cold__, __noinline__)) _Noreturn
#define NV_UNREACHABLE() __builtin_trap()
#define nv_unlikely(...) (__builtin_expect((__VA_ARGS__), 0) != 0)
#else
#define NV_GNU 0
#define NV_COLD
#define NV_HOT
#define NV_NOINLINE
#define NV_HELPER static inline
#define NV_FAILURE static inline _Noreturn
#define NV_UNREACHABLE() for (;;)
#define nv_unlikely(...) (__VA_ARGS__)
#endif
// glibc defines the spelling `__attribute__` away for TinyCC.
#define NV_SECTION(name) __attribute((__section__(name)))
#define NV_USED __attribute__((__used__))
// Another symbol for a function, which only a debugger uses.
#if NV_GNU && defined(__ELF__)
#define NV_ALIAS(function, name, symbol) \
    static __typeof__(function) name __asm__(symbol) __attribute__((__alias__(#function), __used__));
#else
#define NV_ALIAS(function, name, symbol)
#endif
#ifdef __APPLE__
#define NV_SYMBOL(name) __asm__("_" name)
#else
#define NV_SYMBOL(name) __asm__(name)
#endif
#define NV_WEAK __attribute((__weak__))
#define NV_ALIGNED(bytes) __attribute((__aligned__(bytes)))
#define NV_RETURN_ADDRESS() ((size_t)__builtin_return_address(0))

// Touches each page of a large frame from the top, so that an overflow meets the stack's guard. Other compilers have
// -fstack-clash-protection, and on other machines TinyCC must leave such a unit to them.
#if !defined(__TINYC__)
#define NV_PROBE_STACK() (void)0
#elif defined(__x86_64__)
#define NV_PROBE_STACK() \
    __asm__ volatile("mov %%rbp, %%rax; 1: orb $0, (%%rax); sub $4096, %%rax; cmp %%rsp, %%rax; jae 1b" ::: "rax")
#else
#define NV_PROBE_STACK() _Static_assert(0, "TinyCC cannot probe the stack")
#endif

// NV_GENERATED_CODE turns off the warnings that guess at mistakes in a program's logic. novac has proved these
// harmless, as with a variable that only a drop flag guards, or Nova allows them, as with `x >= 0` on an unsigned type.
#define NV_PRAGMA(text) _Pragma(#text)
#define NV_ALLOW(warning) NV_PRAGMA(GCC diagnostic ignored warning)
// clang-format off
#define NV_ALLOW_COMMON                                                                                              \
    NV_ALLOW("-Wunused-variable") NV_ALLOW("-Wunused-parameter") NV_ALLOW("-Wunused-but-set-variable")               \
    NV_ALLOW("-Wunused-but-set-parameter") NV_ALLOW("-Wunused-function") NV_ALLOW("-Wunused-const-variable")         \
    NV_ALLOW("-Wunused-result") NV_ALLOW("-Wtype-limits") NV_ALLOW("-Wtautological-compare") NV_ALLOW("-Waddress")   \
    NV_ALLOW("-Winfinite-recursion") NV_ALLOW("-Warray-bounds") NV_ALLOW("-Woverlength-strings")                     \
    NV_ALLOW("-Wformat-nonliteral") NV_ALLOW("-Wformat-security") NV_ALLOW("-Wuninitialized")                        \
    NV_ALLOW("-Wfree-nonheap-object") NV_ALLOW("-Wmissing-braces") NV_ALLOW("-Wmissing-field-initializers")
#if defined(__clang__)
#define NV_GENERATED_CODE                                                                                            \
    NV_ALLOW("-Wunknown-warning-option") NV_ALLOW_COMMON NV_ALLOW("-Wnull-dereference")                              \
    NV_ALLOW("-Wtautological-pointer-compare") NV_ALLOW("-Wunneeded-internal-declaration")                           \
    NV_ALLOW("-Wincompatible-library-redeclaration") NV_ALLOW("-Wbuiltin-requires-header")                           \
    NV_ALLOW("-Wnull-pointer-arithmetic") NV_ALLOW("-Wbitwise-instead-of-logical")                                   \
    NV_PRAGMA(STDC FP_CONTRACT OFF)
#elif NV_GNU
#define NV_GENERATED_CODE                                                                                            \
    NV_ALLOW("-Wpragmas") NV_ALLOW_COMMON NV_ALLOW("-Wmaybe-uninitialized") NV_ALLOW("-Wbool-compare")               \
    NV_ALLOW("-Wstringop-overflow") NV_ALLOW("-Wstringop-overread") NV_ALLOW("-Wdangling-pointer")                   \
    NV_ALLOW("-Wuse-after-free") NV_ALLOW("-Wrestrict") NV_ALLOW("-Wbuiltin-declaration-mismatch")                   \
    NV_ALLOW("-Wdiv-by-zero") NV_ALLOW("-Waggressive-loop-optimizations") NV_ALLOW("-Wnonnull")                      \
    NV_ALLOW("-Walloc-size-larger-than=") NV_ALLOW("-Wreturn-local-addr")                                            \
    NV_ALLOW("-Wsign-compare") NV_ALLOW("-Wbool-operation")
#else
#define NV_GENERATED_CODE
#endif

// A store to a bit-field or an enum member of an imported struct, which C narrows.
#if NV_GNU
#define NV_NARROWING(...)                                                                                            \
    do {                                                                                                             \
        NV_PRAGMA(GCC diagnostic push) NV_ALLOW("-Wconversion") NV_ALLOW("-Wsign-conversion") NV_ALLOW("-Woverflow") \
        __VA_ARGS__;                                                                                                 \
        NV_PRAGMA(GCC diagnostic pop)                                                                                \
    } while (0)
#else
#define NV_NARROWING(...) __VA_ARGS__
#endif

// The checks on the members of an imported struct. Plain `char` passes for either sign.
#define NV_MEMBER(type, member) (((type *)0)->member)
#define NV_IS_SIGNED(x) _Generic((x), char: 1, signed char: 1, short: 1, int: 1, long: 1, long long: 1, default: 0)
#define NV_IS_UNSIGNED(x)                                                                                            \
    _Generic((x), char: 1, unsigned char: 1, unsigned short: 1, unsigned: 1, unsigned long: 1,                       \
             unsigned long long: 1, default: 0)
#define NV_IS(x, type) _Generic((x), type: 1, default: 0)
#define NV_IS_POINTER(x) (!NV_IS_SIGNED(x) && !NV_IS_UNSIGNED(x) && sizeof((x) == 0))
// clang-format on

#define NV_LAYOUT(type, size, align)                                                                           \
    _Static_assert(sizeof(type) == (size) && _Alignof(type) == (align), "novac expects another layout: check " \
                                                                        "--target")

// Panics.

typedef struct nv_loc {
    const char *file;
    uint32_t line;
    uint32_t column;
} nv_loc;

typedef enum nv_panic_kind {
    NV_PANIC_OVERFLOW = 1,
    NV_PANIC_DIVIDE_BY_ZERO,
    NV_PANIC_SHIFT,
    NV_PANIC_UNREACHABLE,
    NV_PANIC_INDEX,
    NV_PANIC_SLICE,
    NV_PANIC_UNWRAP,
    NV_PANIC_SCRATCH,
    NV_PANIC_UNWRAP_NULL,
    NV_PANIC_STR_BOUNDARY,
    NV_PANIC_FFI_ENUM,
    NV_PANIC_LENGTH,
    NV_PANIC_FLOAT_RANGE,
    NV_PANIC_EXPLICIT,
    NV_PANIC_ASSERT,
    NV_PANIC_OUT_OF_MEMORY
} nv_panic_kind;

// The hosted runtime defines the hook; a freestanding program's environment must.
_Noreturn void nova_panic(nv_panic_kind kind, nv_loc loc);
const char *nova_panic_reason(nv_panic_kind kind);

// A position in Nova source travels as two arguments, the file and a number: 42007 is line 42, column 7. One that
// does not fit that form in 32 bits is written with NV_FAR.
#define NV_SITE_PARAMS const char *nv_file, uint64_t nv_position
#define NV_SITE nv_file, nv_position
#define NV_FAR(line, column) ((uint64_t)(line) << 32 | (column))

NV_HELPER nv_loc nv_locate(NV_SITE_PARAMS) {
    uint32_t far_line = (uint32_t)(nv_position >> 32), rest = (uint32_t)nv_position;
    nv_loc loc = {nv_file, far_line ? far_line : rest / 1000, far_line ? rest : rest % 1000};
    return loc;
}

NV_FAILURE void nv_panic(nv_panic_kind kind, NV_SITE_PARAMS) {
    nv_loc loc = nv_locate(NV_SITE);
#ifdef __KERNEL__
    // Linux's objtool cannot tell that a function of another object never returns, and needs to see the trap.
    void (*volatile hook)(nv_panic_kind, nv_loc) = nova_panic;
    hook(kind, loc);
    __builtin_trap();
#else
    nova_panic(kind, loc);
#endif
}

// The commonest checks pass one argument less.
NV_FAILURE void nv_overflowed(NV_SITE_PARAMS) { nv_panic(NV_PANIC_OVERFLOW, NV_SITE); }
NV_FAILURE void nv_out_of_bounds(NV_SITE_PARAMS) { nv_panic(NV_PANIC_INDEX, NV_SITE); }

// Views and `dyn`. Generated code has no `const`; Nova's own rules keep shared data unchanged.

struct nv_str {
    uint8_t *ptr;
    size_t length;
};

// The start of every table; the methods follow it.
struct nv_table {
    size_t size, align;
    void (*drop)(void *); // null when there is nothing to destroy
};

struct nv_dyn {
    void *ptr;
    const struct nv_table *table;
};

#define NV_UNCONST(type, ...) ((type)(uintptr_t)(__VA_ARGS__))
// clang-format off
#define NV_TEXT(text) {NV_UNCONST(uint8_t *, text), sizeof(text) - 1}
// clang-format on
#define NV_STR(text) ((struct nv_str)NV_TEXT(text))
// The address of anything whose size is zero.
#define NV_NOWHERE ((void *)(uintptr_t)1)

#define nv_memcpy __builtin_memcpy
#define nv_memmove __builtin_memmove
#define nv_memset __builtin_memset
#define nv_memcmp __builtin_memcmp

// With a count of zero, the pointers may be null.
NV_HELPER void nv_copy_bytes(void *to, const void *from, size_t count) {
    if (count) nv_memmove(to, from, count);
}
NV_HELPER void nv_set_bytes(void *to, uint8_t byte, size_t count) {
    if (count) nv_memset(to, byte, count);
}
NV_HELPER int32_t nv_compare_bytes(const void *a, const void *b, size_t count) {
    return count ? nv_memcmp(a, b, count) : 0;
}
NV_HELPER bool nv_str_equal(struct nv_str a, struct nv_str b) {
    return a.length == b.length && nv_memcmp(a.ptr, b.ptr, a.length) == 0;
}
NV_HELPER void nv_dyn_drop(struct nv_dyn value) {
    if (value.table->drop) value.table->drop(value.ptr);
}

NV_HELPER void nv_check_index(size_t index, size_t length, NV_SITE_PARAMS) {
    if (index >= length) nv_out_of_bounds(NV_SITE);
}
NV_HELPER void nv_check_slice(size_t low, size_t high, size_t length, NV_SITE_PARAMS) {
    if (low > high || high > length) nv_panic(NV_PANIC_SLICE, NV_SITE);
}
NV_HELPER void nv_check_text(size_t low, size_t high, struct nv_str text, NV_SITE_PARAMS) {
    nv_check_slice(low, high, text.length, NV_SITE);
    if ((low < text.length && (text.ptr[low] & 0xc0) == 0x80) ||
        (high < text.length && (text.ptr[high] & 0xc0) == 0x80))
        nv_panic(NV_PANIC_STR_BOUNDARY, NV_SITE);
}
NV_HELPER char *nv_check_c_string(char *text, NV_SITE_PARAMS) {
    if (!text) nv_panic(NV_PANIC_UNWRAP_NULL, NV_SITE);
    return text;
}

// Bits. Narrower types use these on their zero-extended value.

NV_HELPER uint32_t nv_count_ones(uint64_t x) {
    x -= x >> 1 & 0x5555555555555555u;
    x = (x & 0x3333333333333333u) + (x >> 2 & 0x3333333333333333u);
    return (uint32_t)(((x + (x >> 4)) & 0x0f0f0f0f0f0f0f0fu) * 0x0101010101010101u >> 56);
}

NV_HELPER uint32_t nv_leading_zeros(uint64_t x, uint32_t width) {
#if NV_GNU
    return x ? (uint32_t)__builtin_clzll(x) - (64 - width) : width;
#else
    for (; x; x >>= 1) width--;
    return width;
#endif
}

NV_HELPER uint32_t nv_trailing_zeros(uint64_t x, uint32_t width) {
#if NV_GNU && __SIZEOF_POINTER__ == 8
    return x ? (uint32_t)__builtin_ctzll(x) : width;
#else
    return x ? nv_count_ones(~x & (x - 1)) : width;
#endif
}

NV_HELPER uint64_t nv_swap_bytes(uint64_t x, uint32_t width) {
    x = (x & 0x00ff00ff00ff00ffu) << 8 | (x >> 8 & 0x00ff00ff00ff00ffu);
    x = (x & 0x0000ffff0000ffffu) << 16 | (x >> 16 & 0x0000ffff0000ffffu);
    return (x << 32 | x >> 32) >> (64 - width);
}

NV_HELPER uint64_t nv_mul_high(uint64_t a, uint64_t b) {
#ifdef __SIZEOF_INT128__
    return (uint64_t)(__extension__((unsigned __int128)a * b) >> 64);
#else
    uint64_t a_low = (uint32_t)a, b_low = (uint32_t)b, middle = (a >> 32) * b_low + (a_low * b_low >> 32);
    return (a >> 32) * (b >> 32) + (middle >> 32) + ((a_low * (b >> 32) + (uint32_t)middle) >> 32);
#endif
}

// Integers. A unit expands NV_INTEGER for each type whose helpers it calls. `T` is the type, `U` its unsigned twin, and
// `W` an unsigned type that is not promoted.

#if NV_GNU
#define NV_OVERFLOWS(op, T, W, is_signed, a, b, result) __builtin_##op##_overflow(a, b, &(result))
#else
#define NV_OVERFLOWS(op, T, W, is_signed, a, b, result) NV_OVERFLOWS_##op(T, W, is_signed, a, b, result)
#define NV_OVERFLOWS_add(T, W, is_signed, a, b, r) \
    ((r) = (T)((W)(a) + (W)(b)), (is_signed) ? (((a) ^ (r)) & ((b) ^ (r))) < 0 : (r) < (a))
#define NV_OVERFLOWS_sub(T, W, is_signed, a, b, r) \
    ((r) = (T)((W)(a) - (W)(b)), (is_signed) ? (((a) ^ (b)) & ((a) ^ (r))) < 0 : (a) < (b))
#define NV_OVERFLOWS_mul(T, W, is_signed, a, b, r) \
    ((r) = (T)((W)(a) * (W)(b)), (is_signed) && (a) == (T)-1 ? (b) != 0 && (r) == (b) : (a) != 0 && (r) / (a) != (b))
#endif

#define NV_CHECKED(op, name, T, W, is_signed)                                        \
    NV_HELPER bool nv_##op##_overflows_##name(T a, T b) {                            \
        T result;                                                                    \
        return NV_OVERFLOWS(op, T, W, is_signed, a, b, result);                      \
    }                                                                                \
    NV_HELPER T nv_##op##_##name(T a, T b, NV_SITE_PARAMS) {                         \
        T result;                                                                    \
        if (NV_OVERFLOWS(op, T, W, is_signed, a, b, result)) nv_overflowed(NV_SITE); \
        return result;                                                               \
    }

#define NV_INTEGER(name, T, U, W, is_signed)                                          \
    NV_CHECKED(add, name, T, W, is_signed)                                            \
    NV_CHECKED(sub, name, T, W, is_signed)                                            \
    NV_CHECKED(mul, name, T, W, is_signed)                                            \
    NV_HELPER T nv_div_##name(T a, T b, NV_SITE_PARAMS) {                             \
        if (b == 0) nv_panic(NV_PANIC_DIVIDE_BY_ZERO, NV_SITE);                       \
        return (T)((is_signed) && b == (T)-1 ? nv_sub_##name(0, a, NV_SITE) : a / b); \
    }                                                                                 \
    NV_HELPER T nv_rem_##name(T a, T b, NV_SITE_PARAMS) {                             \
        if (b == 0) nv_panic(NV_PANIC_DIVIDE_BY_ZERO, NV_SITE);                       \
        return (T)((is_signed) && b == (T)-1 ? 0 : a % b);                            \
    }                                                                                 \
    NV_HELPER T nv_shl_##name(T a, uint64_t amount, NV_SITE_PARAMS) {                 \
        if (amount >= 8 * sizeof a) nv_panic(NV_PANIC_SHIFT, NV_SITE);                \
        return (T)((W)a << amount);                                                   \
    }                                                                                 \
    NV_HELPER T nv_shr_##name(T a, uint64_t amount, NV_SITE_PARAMS) {                 \
        if (amount >= 8 * sizeof a) nv_panic(NV_PANIC_SHIFT, NV_SITE);                \
        return (T)(a >> amount);                                                      \
    }                                                                                 \
    NV_HELPER T nv_rotate_left_##name(T a, uint32_t amount) {                         \
        uint32_t mask = 8 * sizeof a - 1;                                             \
        return (T)((W)(U)a << (amount & mask) | (W)(U)a >> ((0 - amount) & mask));    \
    }

#ifdef NV_FLOAT
#if NV_GNU && !defined(__clang__) && !defined(__STRICT_ANSI__) && defined(__FP_FAST_FMA)
#pragma GCC optimize("fp-contract=off")
#endif

#if NV_GNU
#define NV_INFINITY __builtin_inf()
#define NV_NAN __builtin_nan("")
#else
#define NV_INFINITY 1e999
#define NV_NAN (-(0.0 / 0.0))
#endif

// Returns `x` if it lies strictly between the bounds.
NV_HELPER double nv_check_float(double x, double below, double above, NV_SITE_PARAMS) {
    if (!(x > below && x < above)) nv_panic(NV_PANIC_FLOAT_RANGE, NV_SITE);
    return x;
}

// A `float` goes through these too: rounding their result again is exact.
NV_HELPER double nv_sqrt(double x) {
#if NV_GNU && defined(__x86_64__) && !defined(__NO_MATH_ERRNO__)
    __asm__("sqrtsd %0, %0" : "+x"(x));
    return x;
#elif NV_GNU && defined(__aarch64__) && !defined(__NO_MATH_ERRNO__)
    __asm__("fsqrt %d0, %d0" : "+w"(x));
    return x;
#elif NV_GNU
    return __builtin_sqrt(x);
#else
    extern double sqrt(double);
    return sqrt(x);
#endif
}

NV_HELPER double nv_remainder(double x, double y) {
#if NV_GNU && !defined(NV_FREESTANDING)
    return __builtin_fmod(x, y);
#else
    double rest = x < 0 ? -x : x, divisor = y < 0 ? -y : y, step = divisor;
    if (!(rest < NV_INFINITY && divisor > 0)) return NV_NAN;
    if (rest < divisor) return x;
    while (step * 2 <= rest) step *= 2;
    for (; rest >= divisor; step /= 2)
        if (rest >= step) rest -= step;
    return x < 0 ? -rest : rest;
#endif
}
#endif

// For each CPU, how deeply the kernel library has disabled interrupts, and their state before that.
typedef struct {
    _Alignas(64) size_t saved;
    uint32_t depth;
} nv_irq_nesting;
extern nv_irq_nesting nv_irq_nestings[64];

#ifdef NV_FREESTANDING
// The hook takes no message. A port that can show one defines this macro again.
#define nv_raise(kind, message, ...) ((void)(message), nv_panic((nv_panic_kind)(kind), __VA_ARGS__))
#else
// The part `start`.

extern int nv_argc;
extern char **nv_argv;

void nv_start(int argc, char **argv);
// Flushes standard output and ends the process; a status of 0 becomes 1 if some output was lost.
_Noreturn void nv_exit(int status);
// The same when `main` returns, which also ends its thread.
_Noreturn void nv_finish(int status);
// An empty message stands for the reason of `kind`.
NV_COLD _Noreturn void nv_raise(uint32_t kind, struct nv_str message, NV_SITE_PARAMS);

// For TinyCC, which has no atomics: a sequentially consistent load, compare-and-exchange and fence on `size` bytes.
uint64_t nv_shared_load(void *at, size_t size);
uint64_t nv_shared_replace(void *at, size_t size, uint64_t expected, uint64_t value);
void nv_shared_fence(void);

// Every thread that the library starts runs between these two.
void nv_thread_begin(void);
void nv_thread_end(void);
// Asks for a call when the current thread ends. Asking twice for one function has no further effect.
void nv_at_thread_end(void (*function)(void));
#endif

#endif
