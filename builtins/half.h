// Conversions between float or double and the bits of a half.
#pragma once

#include "overloads.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// 1 where `condition` holds and 0 elsewhere, as integers of `Type`.
#define ONE_IF(Type, N, condition) (CAST(Type, N, condition) & (Type)1)

// Every rounding starts from the nearest half, and steps to its neighbour where that lies on the
// wrong side. A step is an addition to the bits, even from zero or from infinity.
#define ROUND_FLOAT(T, N, mode, isOutwards)                                                        \
  HELPER ushort##N toHalf##mode(T##N x) {                                                          \
    ushort##N nearest = toHalf_rte(x);                                                             \
    T##N magnitude = __builtin_elementwise_abs(x);                                                 \
    T##N rounded = __builtin_elementwise_abs(fromHalf(nearest));                                   \
    int##N outwards = isOutwards;                                                                  \
    return nearest + ONE_IF(ushort##N, N, outwards & (rounded < magnitude)) -                      \
           ONE_IF(ushort##N, N, ~outwards & (rounded > magnitude));                                \
  }

#define ROUND_DOUBLE(N, mode)                                                                      \
  HELPER ushort##N toHalf##mode(double##N x) { return toHalf##mode(roundToOdd(x)); }

#define HALF_CONVERSIONS(T, N)                                                                     \
  HELPER T##N fromHalf(ushort##N bits) { return CAST(T##N, N, AS(half##N, bits)); }                \
  HELPER ushort##N toHalf_rte(T##N x) { return AS(ushort##N, CAST(half##N, N, x)); }               \
  ROUND_FLOAT(T, N, _rtz, 0)                                                                       \
  ROUND_FLOAT(T, N, _rtp, x > 0)                                                                   \
  ROUND_FLOAT(T, N, _rtn, x < 0)                                                                   \
                                                                                                   \
  /* Truncates, and sets the last bit if that lost anything: a second rounding is then exact. */   \
  HELPER T##N roundToOdd(double##N x) {                                                            \
    T##N nearest = CAST(T##N, N, x);                                                               \
    double##N magnitude = __builtin_elementwise_abs(x);                                            \
    double##N rounded = __builtin_elementwise_abs(CAST(double##N, N, nearest));                    \
    uint##N truncated = AS(uint##N, nearest) - ONE_IF(uint##N, N, rounded > magnitude);            \
    return AS(T##N, truncated | ONE_IF(uint##N, N, rounded != magnitude));                         \
  }                                                                                                \
  ROUND_DOUBLE(N, _rte)                                                                            \
  ROUND_DOUBLE(N, _rtz)                                                                            \
  ROUND_DOUBLE(N, _rtp)                                                                            \
  ROUND_DOUBLE(N, _rtn)

FOR_WIDTHS(HALF_CONVERSIONS, float)
