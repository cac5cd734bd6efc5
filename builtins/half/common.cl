// The common and geometric functions of half. In float, no square or difference overflows.
#include "half/in_float.h"

#define WITH_SCALARS(T, N)                                                                         \
  BUILTIN T##N mix(T##N x, T##N y, T share) { return mix(x, y, (T##N)share); }                     \
  BUILTIN T##N step(T edge, T##N x) { return step((T##N)edge, x); }
FOR_HALF(FOR_VECTORS, WITH_SCALARS)

#define GEOMETRIC(T, N)                                                                            \
  BUILTIN T dot(T##N p, T##N q) { return dot(widen(p), widen(q)); }                                \
  BUILTIN T length(T##N p) { return length(widen(p)); }                                            \
  BUILTIN T distance(T##N p, T##N q) { return distance(widen(p), widen(q)); }                      \
  IN_FLOAT_1(T, N, normalize)
GEOMETRIC(half, )
GEOMETRIC(half, 2)
GEOMETRIC(half, 3)
GEOMETRIC(half, 4)
IN_FLOAT_2(half, 3, cross)
IN_FLOAT_2(half, 4, cross)

UNARY(degrees)
UNARY(radians)
UNARY(sign)
BINARY(max)
BINARY(min)
BINARY(step)
TERNARY(clamp)
TERNARY(mix)
TERNARY(smoothstep)
