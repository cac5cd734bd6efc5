// The math functions of half. Those that only touch its bits are in math/instructions.cl.
#include "half/in_float.h"

#define WITH_INTEGER(T, N, name)                                                                   \
  BUILTIN T##N name(T##N x, int##N n) { return narrow(name(widen(x), n)); }
FOR_HALF(FOR_WIDTHS, WITH_INTEGER, ldexp)
FOR_HALF(FOR_WIDTHS, WITH_INTEGER, pown)
FOR_HALF(FOR_WIDTHS, WITH_INTEGER, rootn)

#define ILOGB(T, N)                                                                                \
  BUILTIN int##N ilogb(T##N x) { return ilogb(widen(x)); }
FOR_HALF(FOR_WIDTHS, ILOGB)

// The product is exact in float, but rounding the sum twice would be wrong beside a tie. So the sum
// is truncated instead, and its last bit set if that lost anything.
BUILTIN half fma(half a, half b, half c) {
  float product = widen(a) * widen(b), sum = product + c;
  float added = sum - product, lost = (product - (sum - added)) + (c - added);
  uint truncated = as_uint(sum) - ((as_uint(sum) ^ as_uint(lost)) >> 31);
  return __builtin_elementwise_abs(lost) > 0 ? as_float(truncated | 1) : sum;
}
FOR_HALF(FOR_VECTORS, BY_COMPONENT_3, fma)

BUILTIN half nextafter(half x, half y) {
  ushort bits = x == 0 ? (as_ushort(y) & 0x8000) | 1 : as_ushort(x) + ((x < y) == (x > 0) ? 1 : -1);
  return x != x || y != y ? x + y : x == y ? y : as_half(bits);
}
FOR_HALF(FOR_VECTORS, BY_COMPONENT_2, nextafter)

// Functions that return a second result through a pointer.

#define WITH_SECOND_HALF(T, N, SPACE, name, result)                                                \
  BUILTIN T##N name(T##N x, SPACE T##N *second) {                                                  \
    float##N wide, first = name(widen(x), &wide);                                                  \
    *second = narrow(wide);                                                                        \
    return narrow(result);                                                                         \
  }
#define BELOW_ONE (1 - 0x1p-11f)
FOR_HALF(FOR_WIDTHS, FOR_WRITABLE_SPACES, WITH_SECOND_HALF, fract,
         first > BELOW_ONE ? BELOW_ONE : first)
FOR_HALF(FOR_WIDTHS, FOR_WRITABLE_SPACES, WITH_SECOND_HALF, modf, first)
FOR_HALF(FOR_WIDTHS, FOR_WRITABLE_SPACES, WITH_SECOND_HALF, sincos, first)

#define WITH_SECOND_INTEGER(T, N, SPACE)                                                           \
  BUILTIN T##N frexp(T##N x, SPACE int##N *exponent) { return narrow(frexp(widen(x), exponent)); } \
  BUILTIN T##N lgamma_r(T##N x, SPACE int##N *sign) { return narrow(lgamma_r(widen(x), sign)); }   \
  BUILTIN T##N remquo(T##N x, T##N y, SPACE int##N *quotient) {                                    \
    return narrow(remquo(widen(x), widen(y), quotient));                                           \
  }
FOR_HALF(FOR_WIDTHS, FOR_WRITABLE_SPACES, WITH_SECOND_INTEGER)

// clang-format off
UNARY(ceil)     UNARY(floor)    UNARY(rint)     UNARY(round)    UNARY(trunc)    UNARY(logb)
UNARY(exp)      UNARY(exp2)     UNARY(exp10)    UNARY(expm1)
UNARY(log)      UNARY(log2)     UNARY(log10)    UNARY(log1p)
UNARY(sqrt)     UNARY(rsqrt)    UNARY(cbrt)     BINARY(hypot)   BINARY(pow)     BINARY(powr)
UNARY(sin)      UNARY(cos)      UNARY(tan)      UNARY(sinpi)    UNARY(cospi)    UNARY(tanpi)
UNARY(asin)     UNARY(acos)     UNARY(atan)     BINARY(atan2)
UNARY(asinpi)   UNARY(acospi)   UNARY(atanpi)   BINARY(atan2pi)
UNARY(sinh)     UNARY(cosh)     UNARY(tanh)     UNARY(asinh)    UNARY(acosh)    UNARY(atanh)
UNARY(erf)      UNARY(erfc)     UNARY(tgamma)   UNARY(lgamma)
BINARY(fmax)    BINARY(fmin)    BINARY(maxmag)  BINARY(minmag)  BINARY(fdim)
BINARY(fmod)    BINARY(remainder)               TERNARY(mad)
