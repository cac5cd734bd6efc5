// The native_ and half_ functions. The full functions are short enough to stand in for most of
// them, and then programs get the usual results for zeros, infinities and large arguments too.
#define PICK(for_float, for_double) for_float
#include "math/rough_rsqrt.h"

BUILTIN float native_rsqrt(float x) { return checked_rsqrt(x, rough_rsqrt(x)); }
BUILTIN float half_rsqrt(float x) { return native_rsqrt(x); }
FOR_VECTORS(BY_COMPONENT_1, float, native_rsqrt)
FOR_VECTORS(BY_COMPONENT_1, float, half_rsqrt)

#define SAME_AS_FULL(T, N, prefix, name)                                                           \
  BUILTIN T##N prefix##name(T##N x) { return name(x); }

#define REDUCED_ACCURACY(T, N, prefix)                                                             \
  SAME_AS_FULL(T, N, prefix, cos)                                                                  \
  SAME_AS_FULL(T, N, prefix, exp)                                                                  \
  SAME_AS_FULL(T, N, prefix, exp2)                                                                 \
  SAME_AS_FULL(T, N, prefix, exp10)                                                                \
  SAME_AS_FULL(T, N, prefix, log)                                                                  \
  SAME_AS_FULL(T, N, prefix, log2)                                                                 \
  SAME_AS_FULL(T, N, prefix, log10)                                                                \
  SAME_AS_FULL(T, N, prefix, sin)                                                                  \
  SAME_AS_FULL(T, N, prefix, sqrt)                                                                 \
  SAME_AS_FULL(T, N, prefix, tan)                                                                  \
  BUILTIN T##N prefix##divide(T##N x, T##N y) { return x / y; }                                    \
  BUILTIN T##N prefix##powr(T##N x, T##N y) { return powr(x, y); }                                 \
  BUILTIN T##N prefix##recip(T##N x) { return 1 / x; }

FOR_WIDTHS(REDUCED_ACCURACY, float, half_)
FOR_WIDTHS(REDUCED_ACCURACY, float, native_)
