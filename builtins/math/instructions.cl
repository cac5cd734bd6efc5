// The math functions that are a single operation at every width.
#include "overloads.h"

#define UNARY(T, N, name, operation)                                                               \
  BUILTIN T##N name(T##N x) { return __builtin_elementwise_##operation(x); }
#define BINARY(T, N, name, operation)                                                              \
  BUILTIN T##N name(T##N x, T##N y) { return __builtin_elementwise_##operation(x, y); }

FOR_FLOATS(FOR_WIDTHS, UNARY, ceil, ceil)
FOR_FLOATS_AND_HALF(FOR_WIDTHS, UNARY, fabs, abs)
FOR_FLOATS(FOR_WIDTHS, UNARY, floor, floor)
FOR_FLOATS(FOR_WIDTHS, UNARY, rint, roundeven)
FOR_FLOATS(FOR_WIDTHS, UNARY, round, round)
FOR_FLOATS(FOR_WIDTHS, UNARY, sqrt, sqrt)
FOR_FLOATS(FOR_WIDTHS, UNARY, trunc, trunc)
FOR_FLOATS_AND_HALF(FOR_WIDTHS, BINARY, copysign, copysign)
FOR_FLOATS(FOR_WIDTHS, BINARY, fmax, maxnum)
FOR_FLOATS(FOR_WIDTHS, BINARY, fmin, minnum)

#define FMA(T, N)                                                                                  \
  BUILTIN T##N fma(T##N a, T##N b, T##N c) { return __builtin_elementwise_fma(a, b, c); }
FOR_FLOATS(FOR_WIDTHS, FMA)

// Fused where the CPU has the instruction.
#pragma clang fp contract(on)
#define MAD(T, N)                                                                                  \
  BUILTIN T##N mad(T##N a, T##N b, T##N c) { return a * b + c; }
FOR_FLOATS(FOR_WIDTHS, MAD)

#define LDEXP(T, N)                                                                                \
  BUILTIN T##N ldexp(T##N x, int##N n) { return __builtin_elementwise_ldexp(x, n); }
FOR_FLOATS(FOR_WIDTHS, LDEXP)

// The code goes into the fraction of a quiet NaN.
#define NAN_WITH_CODE(T, N, quiet)                                                                 \
  BUILTIN T##N nan(UNSIGNED(T, N) code) { return AS(T##N, (UNSIGNED(T, N))(code | quiet)); }
FOR_WIDTHS(NAN_WITH_CODE, half, (ushort)0x7e00)
FOR_WIDTHS(NAN_WITH_CODE, float, 0x7fc00000u)
FOR_WIDTHS(NAN_WITH_CODE, double, 0x7ff8000000000000ul)

// The overloads whose second argument is a scalar.
#define WITH_SCALAR(T, N)                                                                          \
  BUILTIN T##N fmax(T##N x, T y) { return fmax(x, (T##N)y); }                                      \
  BUILTIN T##N fmin(T##N x, T y) { return fmin(x, (T##N)y); }                                      \
  BUILTIN T##N ldexp(T##N x, int n) { return ldexp(x, (int##N)n); }
FOR_FLOATS_AND_HALF(FOR_VECTORS, WITH_SCALAR)
