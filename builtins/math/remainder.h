// fmod, remainder and remquo, which are exact.
#pragma once

#include "math/exact.h"

// A quotient below this is found by one division.
#define QUOTIENT_BITS (FRACTION_BITS - 1)
// How many low bits of the quotient remquo returns.
#define REMQUO_BITS 7

typedef struct {
  real quotient, rest;
} Division;

HELPER Division divide_once(real a, real b) {
  real quotient = trunc(a / b), rest = fma(-quotient, b, a);
  // The division may have rounded up to an integer.
  return (Division){rest < 0 ? quotient - 1 : quotient, rest < 0 ? rest + b : a < b ? a : rest};
}

// a = quotient b + rest, for a and b without sign. Only the quotient's low bits are kept.
HELPER Division divide(real a, real b) {
  while (RARELY(a / b >= (1l << QUOTIENT_BITS) && a < INFINITY && b > 0)) {
    int excess = exponent_of(a) - exponent_of(b) - (QUOTIENT_BITS - 1);
    a = divide_once(a, ldexp(b, __builtin_elementwise_max(excess, REMQUO_BITS))).rest;
  }
  return divide_once(a, b);
}

BUILTIN real fmod(real x, real y) { return copysign(divide(fabs(x), fabs(y)).rest, x); }

BUILTIN real remquo(real x, real y, private int *quotient) {
  Division down = divide(fabs(x), fabs(y));
  RealBits bits = nearest_to(down.quotient).bits;
  real to_next = fabs(y) - down.rest;
  bool rounds_up = down.rest > to_next || (down.rest == to_next && bits & 1);
  int magnitude = is_nan(down.rest) ? 0 : (bits + rounds_up) % (1 << REMQUO_BITS);
  *quotient = has_sign_bit(x) != has_sign_bit(y) ? -magnitude : magnitude;
  return flip_sign(rounds_up ? -to_next : down.rest, bits_of(x));
}

BUILTIN real remainder(real x, real y) {
  int quotient;
  return remquo(x, y, &quotient);
}
