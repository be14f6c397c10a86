// The C library's functions of floats, named without its header so that they cannot clash with a program's own.
#ifndef NOVA_MATH_H
#define NOVA_MATH_H

#ifdef __TINYC__
double sin(double), cos(double), tan(double), asin(double), acos(double), atan(double), tanh(double);
double exp(double), log(double), log2(double), log10(double), cbrt(double);
double atan2(double, double), pow(double, double), hypot(double, double);
#define NV_MATH(name) name
#else
#define NV_MATH(name) __builtin_##name
#endif

#define nv_sin NV_MATH(sin)
#define nv_cos NV_MATH(cos)
#define nv_tan NV_MATH(tan)
#define nv_asin NV_MATH(asin)
#define nv_acos NV_MATH(acos)
#define nv_atan NV_MATH(atan)
#define nv_tanh NV_MATH(tanh)
#define nv_exp NV_MATH(exp)
#define nv_log NV_MATH(log)
#define nv_log2 NV_MATH(log2)
#define nv_log10 NV_MATH(log10)
#define nv_cbrt NV_MATH(cbrt)
#define nv_atan2 NV_MATH(atan2)
#define nv_pow NV_MATH(pow)
#define nv_hypot NV_MATH(hypot)

#endif
