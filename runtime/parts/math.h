// The C library's functions of floats, named without its header so that they cannot clash with a program's own.
#ifndef NOVA_MATH_H
#define NOVA_MATH_H

#define nv_sin __builtin_sin
#define nv_cos __builtin_cos
#define nv_tan __builtin_tan
#define nv_asin __builtin_asin
#define nv_acos __builtin_acos
#define nv_atan __builtin_atan
#define nv_tanh __builtin_tanh
#define nv_exp __builtin_exp
#define nv_log __builtin_log
#define nv_log2 __builtin_log2
#define nv_log10 __builtin_log10
#define nv_cbrt __builtin_cbrt
#define nv_atan2 __builtin_atan2
#define nv_pow __builtin_pow
#define nv_hypot __builtin_hypot

#endif
