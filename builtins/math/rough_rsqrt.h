// The steps towards 1 / sqrt(x) that rsqrt and native_rsqrt share. A square root and a division
// would keep the CPU's one divider busy for longer than these take.
#pragma once

#include "math/real.h"

// Halving and negating the bits does so to the logarithm, and is right to within 3.5%.
HELPER real first_guess_at_rsqrt(real x) {
  return from_bits(PICK(0x5f376430u, 0x5fe6ec85e7de30daul) - (bits_of(x) >> 1));
}

// The exact result is root / sqrt(1 - residual).
HELPER real rsqrt_residual(real x, real root) { return mad(x * root, -root, 1); }

// Good to 20 bits in float and 15 in double.
HELPER real rough_rsqrt(real x) {
  real root = first_guess_at_rsqrt(x), residual = rsqrt_residual(x, root);
  return mad(root * residual, rough_rsqrt_polynomial(residual), root);
}

// The steps above work only for positive, normal numbers.
HELPER real checked_rsqrt(real x, real root) {
  if (RARELY(!is_positive_normal(x))) root = 1 / sqrt(x);
  return root;
}
