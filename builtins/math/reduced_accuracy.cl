// The native_ and half_ functions. Most are the full functions, which would hardly be shorter for a
// few bits less. rough.h has the other native_ functions.
#include "overloads.h"

#define SAME_AS(T, N, name, other)                                                                 \
  BUILTIN T##N name(T##N x) { return other(x); }

#define AS_FULL(T, N, prefix)                                                                      \
  SAME_AS(T, N, prefix##cos, cos)                                                                  \
  SAME_AS(T, N, prefix##exp, exp)                                                                  \
  SAME_AS(T, N, prefix##exp2, exp2)                                                                \
  SAME_AS(T, N, prefix##exp10, exp10)                                                              \
  SAME_AS(T, N, prefix##log, log)                                                                  \
  SAME_AS(T, N, prefix##sin, sin)                                                                  \
  SAME_AS(T, N, prefix##sqrt, sqrt)                                                                \
  SAME_AS(T, N, prefix##tan, tan)                                                                  \
  BUILTIN T##N prefix##divide(T##N x, T##N y) { return x / y; }                                    \
  BUILTIN T##N prefix##recip(T##N x) { return 1 / x; }
FOR_WIDTHS(AS_FULL, float, half_)
FOR_WIDTHS(AS_FULL, float, native_)

#define AS_NATIVE(T, N)                                                                            \
  SAME_AS(T, N, half_log2, native_log2)                                                            \
  SAME_AS(T, N, half_log10, native_log10)                                                          \
  SAME_AS(T, N, half_rsqrt, native_rsqrt)                                                          \
  BUILTIN T##N half_powr(T##N x, T##N y) { return native_powr(x, y); }
FOR_WIDTHS(AS_NATIVE, float)
