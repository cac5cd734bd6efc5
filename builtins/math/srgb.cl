// The transfer function of sRGB images. A square root or two bring each power so near to a
// straight line that a short polynomial does the rest. Both directions keep 0 and 1 exactly.
#define PICK(for_float, for_double) for_float
#include "math/real.h"

HELPER float to_linear(float encoded) {
  float base = mad(encoded - 1, 1 / 1.055f, 1), offset = sqrt(base) - 1;
  float curve = base * base * mad(offset, from_srgb_polynomial(offset), 1); // base^2.4
  return choose(encoded <= 0.04045f, encoded * (1 / 12.92f), curve);
}

// Beyond [0, 1], the result is beyond it on the same side, or is 1.
HELPER float to_srgb(float linear) {
  float offset = sqrt(sqrt(at_most(linear, 1))) - 1;
  float curve = mad(offset * 1.055f, to_srgb_polynomial(offset), 1); // 1.055 linear^(1/2.4) - 0.055
  return choose(linear < 0.0031308f, linear * 12.92f, curve);
}

float3 __trefoil_srgb_to_linear(float3 x) { return (float3)(COMPONENTS(3, CALL_1, to_linear)); }
float3 __trefoil_linear_to_srgb(float3 x) { return (float3)(COMPONENTS(3, CALL_1, to_srgb)); }
