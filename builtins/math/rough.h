// The native_ functions that give up a few bits for speed. They keep the usual results for zeros,
// infinities and subnormals.
#pragma once

#include "math/logarithm.h"
#include "math/rough_rsqrt.h"

BUILTIN float native_rsqrt(float x) { return checked_rsqrt(x, rough_rsqrt(x)); }

HELPER float rough_log2(Split parts) {
  float s = (parts.mantissa - 1) / (parts.mantissa + 1);
  return mad(s, rough_log2_polynomial(s * s), parts.exponent);
}

BUILTIN float native_log2(float x) { return rough_log2(split(x)); }
BUILTIN float native_log10(float x) { return native_log2(x) * R(M_LN2 / M_LN10); }

// Without the extra precision of powr, the error grows with the exponent of the result.
BUILTIN float native_powr(float x, float y) {
  float exponent = y * rough_log2(split_normal(x));
  Integer k = nearest_to(exponent);
  float result = add_to_exponent(exp2_of_fraction(exponent - k.value), k);
  if (RARELY(!is_positive_normal(x) || !(fabs(exponent) < EXPONENT_BIAS - 2)))
    result = exp2(y * native_log2(x));
  return result;
}
