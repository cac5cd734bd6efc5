// asin, acos, atan and atan2, in radians and in half turns.
#pragma once

#include "math/real.h"

// The unit of a result.
typedef struct {
  real radian, half_turn;
  real quarter_turn_excess; // By how much rounding has made half_turn / 2 too large.
} AngleUnit;

#define RADIANS ((AngleUnit){1, M_PI, PICK(0x1.777a5cp-25f, -0x1.1a62633145c07p-54)})
#define HALF_TURNS ((AngleUnit){M_1_PI, 1, 0})

// asin(a) for a <= 1/2. Above that, half of acos(a), which is asin(sqrt((1 - a) / 2)).
HELPER real asin_or_half_acos(real a, AngleUnit unit) {
  real z = a > R(0.5) ? mad(a, -0.5, 0.5) : a * a;
  real s = a > R(0.5) ? sqrt(z) : a;
  return mad(s * z, asin_polynomial(z), s) * unit.radian;
}

HELPER real asin_in(AngleUnit unit, real x) {
  real angle = asin_or_half_acos(fabs(x), unit);
  return copysign(fabs(x) > R(0.5) ? mad(angle, -2, unit.half_turn / 2) : angle, x);
}

HELPER real acos_in(AngleUnit unit, real x) {
  real angle = flip_sign(asin_or_half_acos(fabs(x), unit), bits_of(x));
  return fabs(x) > R(0.5) ? mad(angle, 2, x < 0 ? unit.half_turn : 0) : unit.half_turn / 2 - angle;
}

// atan(t) for 0 <= t <= 1.
HELPER real atan_of_reduced(real t) { return mad(t * (t * t), atan_polynomial(t * t), t); }

HELPER real atan_in(AngleUnit unit, real x) {
  real a = fabs(x);
  real angle = atan_of_reduced(a > 1 ? 1 / a : a) * unit.radian;
  return copysign(a > 1 ? unit.half_turn / 2 - (angle + unit.quarter_turn_excess) : angle, x);
}

HELPER real atan2_in(AngleUnit unit, real y, real x) {
  real rise = fabs(y), run = fabs(x);
  bool is_steep = rise > run;
  real angle = atan_of_reduced((is_steep ? run : rise) / (is_steep ? rise : run)) * unit.radian;
  // Two zeros or two infinities have no quotient.
  angle = choose(rise != run, angle, choose(run == 0, 0, unit.half_turn / 4));
  angle = is_steep ? unit.half_turn / 2 - angle : angle;
  return copysign(has_sign_bit(x) ? unit.half_turn - angle : angle, y);
}

BUILTIN real asin(real x) { return asin_in(RADIANS, x); }
BUILTIN real acos(real x) { return acos_in(RADIANS, x); }
BUILTIN real atan(real x) { return atan_in(RADIANS, x); }
BUILTIN real atan2(real y, real x) { return atan2_in(RADIANS, y, x); }
BUILTIN real asinpi(real x) { return asin_in(HALF_TURNS, x); }
BUILTIN real acospi(real x) { return acos_in(HALF_TURNS, x); }
BUILTIN real atanpi(real x) { return atan_in(HALF_TURNS, x); }
BUILTIN real atan2pi(real y, real x) { return atan2_in(HALF_TURNS, y, x); }
