"""The fixed text of the C twin: checked arithmetic, which opens every unit, and `main`."""
PRELUDE = '''\
typedef long long i64;
typedef struct { int err; i64 val; } Res;
_Noreturn void nv_panic(void);
void *nv_grow(void *p, i64 *cap, i64 size);
void nv_free(void *p);
#if defined __TINYC__
static inline i64 add(i64 a, i64 b) { i64 r = (unsigned long long)a + b; if (((a ^ r) & (b ^ r)) < 0) nv_panic(); \
return r; }
static inline i64 sub(i64 a, i64 b) { i64 r = (unsigned long long)a - b; if (((a ^ b) & (a ^ r)) < 0) nv_panic(); \
return r; }
static inline i64 mul(i64 a, i64 b) { i64 r = (unsigned long long)a * b; \
if ((a != (int)a || b != (int)b) && a && (a == -1 ? b && r == b : r / a != b)) nv_panic(); return r; }
#elif defined NV_MACRO /* checks expanded in place, even at -O0 */
#define CHECKED(op, a, b) ({ i64 r_; if (__builtin_##op##_overflow((i64)(a), (i64)(b), &r_)) nv_panic(); r_; })
#define add(a, b) CHECKED(add, a, b)
#define sub(a, b) CHECKED(sub, a, b)
#define mul(a, b) CHECKED(mul, a, b)
#else
static inline i64 add(i64 a, i64 b) { i64 r; if (__builtin_add_overflow(a, b, &r)) nv_panic(); return r; }
static inline i64 sub(i64 a, i64 b) { i64 r; if (__builtin_sub_overflow(a, b, &r)) nv_panic(); return r; }
static inline i64 mul(i64 a, i64 b) { i64 r; if (__builtin_mul_overflow(a, b, &r)) nv_panic(); return r; }
#endif
static inline i64 wrap(i64 i, i64 n) { if (!n) nv_panic(); i %= n; if (i < 0 || i >= n) nv_panic(); return i; }
static inline i64 or_minus_one(Res r) { return r.err ? -1 : r.val; }
'''

MAIN = '''\
#include <stdio.h>
#include <stdlib.h>
typedef long long i64;
void nv_panic(void) {{ abort(); }}
void nv_free(void *p) {{ free(p); }}
void *nv_grow(void *p, i64 *cap, i64 size) {{ *cap = *cap ? *cap * 2 : 4; \
if (!(p = realloc(p, *cap * size))) abort(); return p; }}
{prototypes}int main(int argc, char **argv) {{
    i64 n = argc > 1 ? atoll(argv[1]) : 1, h = n;
    for (i64 i = 0; i < n; i++) {{
{steps}    }}
    printf("%lld\\n", h);
    return 0;
}}
'''
