// sin, cos and tan, and their forms in half turns.
#pragma once

#include "math/huge_angle.h"

#define PI_MIDDLE PICK(-0x1.777a5cp-24f, PI_TAIL)
#define PI_LOW PICK(-0x1.ee59dap-49f, -0x1.f1976b7ed8fbcp-109)

// Below this, three terms of pi are enough, and a rounded product finds the quadrant.
#define HUGE_ANGLE PICK(0x1p17f, 0x1p42)

// x - k pi
HELPER real minus_pi_times(real x, real k) {
  return fma(k, -PI_LOW, fma(k, -PI_MIDDLE, fma(k, -R(M_PI), x)));
}

// sin(r) for |r| <= pi/2. Programs rely on its not exceeding 1, as in acos(cos(x)).
HELPER real sin_of_reduced(real r) {
  return clamp_magnitude(mad(r * (r * r), sin_polynomial(r * r), r), 1);
}

BUILTIN real sin(real x) {
  real magnitude = fabs(x);
  Integer k = nearest_to_product(magnitude, M_1_PI);
  real r = minus_pi_times(magnitude, k.value);
  RealBits sign = k.bits << (BITS(real) - 1);
  if (RARELY(magnitude > HUGE_ANGLE)) {
    r = angle_with_same_sine(magnitude, 0);
    sign = 0;
  }
  return flip_sign(sin_of_reduced(r), sign ^ bits_of(x));
}

BUILTIN real cos(real x) {
  real magnitude = fabs(x);
  Integer k = nearest_to(mad(magnitude, M_1_PI, 0.5));
  real r = flip_sign(minus_pi_times(magnitude, k.value - R(0.5)), k.bits << (BITS(real) - 1));
  if (RARELY(magnitude > HUGE_ANGLE)) r = angle_with_same_sine(magnitude, 1);
  return sin_of_reduced(r);
}

typedef struct {
  real sin, cos;
} SinCos;

// The sine and cosine of r + quadrant pi/2, for |r| <= pi/4.
HELPER SinCos sincos_of_reduced(real r, RealBits quadrant) {
  real z = r * r;
  real sin_r = mad(r * z, short_sin_polynomial(z), r), cos_r = mad(z, short_cos_polynomial(z), 1);
  return (SinCos){flip_sign(quadrant & 1 ? cos_r : sin_r, quadrant << (BITS(real) - 2)),
                  flip_sign(quadrant & 1 ? sin_r : cos_r, (quadrant + 1) << (BITS(real) - 2))};
}

// The angle r + quadrant pi/2, where |r| <= pi/4.
typedef struct {
  real r;
  RealBits quadrant;
} ReducedAngle;

HELPER ReducedAngle reduce_to_quadrant(real magnitude) {
  Integer k = nearest_to_product(magnitude, M_2_PI);
  real r = minus_pi_times(magnitude, k.value * R(0.5));
  if (RARELY(magnitude > HUGE_ANGLE)) {
    // The smaller of these is the distance to the nearest axis, and the other tells which axis.
    real from_x_axis = angle_with_same_sine(magnitude, 0);
    real from_y_axis = angle_with_same_sine(magnitude, 1);
    bool is_steep = fabs(from_y_axis) < fabs(from_x_axis);
    k.bits = is_steep ? (from_x_axis > 0 ? 1 : 3) : (from_y_axis > 0 ? 0 : 2);
    r = flip_sign(is_steep ? from_y_axis : from_x_axis, (k.bits + 1) << (BITS(real) - 2));
  }
  return (ReducedAngle){r, k.bits};
}

BUILTIN real sincos(real x, private real *cosine) {
  ReducedAngle angle = reduce_to_quadrant(fabs(x));
  SinCos both = sincos_of_reduced(angle.r, angle.quadrant);
  *cosine = both.cos;
  return flip_sign(both.sin, bits_of(x));
}

// Lambert's continued fraction, cut short: tan(r) = r (1 + z P(z)) / (1 + z Q(z)), z = r^2.
#if IS_DOUBLE
POLYNOMIAL(tan_numerator, -7.0 / 51, 1.0 / 255, -2.0 / 69615, 1.0 / 34459425)
POLYNOMIAL(tan_denominator, -8.0 / 17, 7.0 / 255, -4.0 / 9945, 1.0 / 765765)
#else
POLYNOMIAL(tan_numerator, -1.0 / 9, 1.0 / 945)
POLYNOMIAL(tan_denominator, -4.0 / 9, 1.0 / 63)
#endif

BUILTIN real tan(real x) {
  ReducedAngle angle = reduce_to_quadrant(fabs(x));
  real r = angle.r, z = r * r;
  real rise = mad(r * z, tan_numerator(z), r), run = mad(z, tan_denominator(z), 1);
  bool is_steep = angle.quadrant & 1;
  return flip_sign(choose(is_steep, -run, rise) / choose(is_steep, rise, run), bits_of(x));
}

// x less the nearest even integer: exact, and in [-1, 1].
HELPER real within_one_turn(real x) { return mad(rint(x * R(0.5)), -2, x); }

BUILTIN real sinpi(real x) {
  real half_turns = within_one_turn(fabs(x)), a = fabs(half_turns);
  real sine = flip_sign(sin_of_reduced(at_most(a, 1 - a) * R(M_PI)), bits_of(half_turns));
  // Adding zero turns -0 into +0: at integers the result must have the sign of x.
  return flip_sign(sine + 0, bits_of(x));
}

BUILTIN real cospi(real x) { return sin_of_reduced((R(0.5) - fabs(within_one_turn(x))) * R(M_PI)); }

BUILTIN real tanpi(real x) {
  real half_turns = within_one_turn(x);
  Integer k = nearest_to_product(half_turns, 2);
  SinCos both = sincos_of_reduced(mad(k.value, -0.5, half_turns) * R(M_PI), k.bits);
  // The zeros of sinpi and cospi give zeros and poles their specified signs.
  return choose(both.sin == 0, x * 0, both.sin) / (both.cos + 0);
}
