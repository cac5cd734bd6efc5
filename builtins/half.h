// Conversions between float or double and the bits of a half.
#pragma once

#include "overloads.h"

// 1 where `condition` holds and 0 elsewhere, as integers of `Type`.
#define ONE_IF(Type, N, condition) (CAST(Type, N, condition) & (Type)1)

#define FROM_HALF(T, N)                                                                            \
  HELPER T##N fromHalf(ushort##N bits) { return CAST(T##N, N, AS(half##N, bits)); }
FOR_WIDTHS(FROM_HALF, float)

// Every rounding starts from the nearest half, and steps to its neighbour where that lies on the
// wrong side. A step is an addition to the bits, even from zero or from infinity.
#define TO_HALF_DIRECTED(T, N, mode, isOutwards)                                                   \
  HELPER ushort##N toHalf##mode(T##N x) {                                                          \
    ushort##N nearest = toHalf_rte(x);                                                             \
    T##N magnitude = __builtin_elementwise_abs(x);                                                 \
    T##N rounded = CAST(T##N, N, __builtin_elementwise_abs(fromHalf(nearest)));                    \
    SIGNED(T, N) outwards = isOutwards;                                                            \
    return nearest + ONE_IF(ushort##N, N, outwards & (rounded < magnitude)) -                      \
           ONE_IF(ushort##N, N, ~outwards & (rounded > magnitude));                                \
  }

#define TO_HALF(T, N)                                                                              \
  HELPER ushort##N toHalf_rte(T##N x) { return AS(ushort##N, CAST(half##N, N, x)); }               \
  TO_HALF_DIRECTED(T, N, _rtz, 0)                                                                  \
  TO_HALF_DIRECTED(T, N, _rtp, x > 0)                                                              \
  TO_HALF_DIRECTED(T, N, _rtn, x < 0)
FOR_FLOATS(FOR_WIDTHS, TO_HALF)
