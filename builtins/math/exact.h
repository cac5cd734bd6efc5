// The functions that take numbers apart, compare them or step between them.
#pragma once

#include "math/real.h"

// x times 2^FRACTION_BITS if it is subnormal, else x.
HELPER real normalized(real x) { return fabs(x) < SMALLEST_NORMAL ? x / EPSILON : x; }

HELPER bool has_exponent(real x) { return is_finite(x) && x != 0; }

// floor(log2 |x|). Needs has_exponent(x).
HELPER int exponent_of(real x) {
  int biased = bits_of(fabs(normalized(x))) >> FRACTION_BITS;
  return biased - (fabs(x) < SMALLEST_NORMAL ? EXPONENT_BIAS + FRACTION_BITS : EXPONENT_BIAS);
}

BUILTIN int ilogb(real x) {
  int exponent = exponent_of(x), special = x == 0 ? FP_ILOGB0 : is_nan(x) ? FP_ILOGBNAN : INT_MAX;
  return has_exponent(x) ? exponent : special;
}

BUILTIN real logb(real x) {
  return choose(has_exponent(x), exponent_of(x), choose(x == 0, -INFINITY, x * x));
}

BUILTIN real frexp(real x, private int *exponent) {
  int above = exponent_of(x) + 1;
  *exponent = has_exponent(x) ? above : 0;
  RealBits kept = bits_of(normalized(x)) & (SIGN_BIT | FRACTION_MASK);
  return has_exponent(x) ? from_bits(kept | bits_of(R(0.5))) : x;
}

BUILTIN real modf(real x, private real *whole) {
  *whole = trunc(x);
  return copysign(fabs(x) == INFINITY ? 0 : x - trunc(x), x);
}

BUILTIN real fract(real x, private real *whole) {
  *whole = floor(x);
  real fraction = at_most(x - floor(x), 1 - EPSILON / 2);
  return x == 0 || fabs(x) == INFINITY ? copysign(R(0), x) : fraction;
}

BUILTIN real fdim(real x, real y) { return x <= y ? 0 : x - y; }

BUILTIN real maxmag(real x, real y) {
  return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : __builtin_elementwise_maxnum(x, y);
}

BUILTIN real minmag(real x, real y) {
  return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : __builtin_elementwise_minnum(x, y);
}

BUILTIN real nextafter(real x, real y) {
  real next = from_bits((x < y) == (x > 0) ? bits_of(x) + 1 : bits_of(x) - 1);
  next = x == 0 ? copysign(from_bits(1), y) : next;
  return is_nan(x) || is_nan(y) ? x + y : x == y ? y : next;
}
