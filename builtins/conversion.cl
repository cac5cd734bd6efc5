// Saturating conversions from floating point to integers. libclc's leave NaN undefined, where the
// specification asks for 0.
#include "overloads.h"

#define IS_SIGNED(T) ((T) - 1 < 0)
#define VALUE_BITS(T) (BITS(T) - IS_SIGNED(T))
#define LARGEST(T) ((T)(ULONG_MAX >> (64 - VALUE_BITS(T))))
#define SMALLEST(T) ((T)~LARGEST(T))
#define PRECISION(F) (sizeof(F) == sizeof(float) ? FLT_MANT_DIG : DBL_MANT_DIG)

// Where F cannot hold the largest T, that rounds up to the first value that is out of range.
#define SATURATE(T, N, F)                                                                          \
  BUILTIN T##N convert_##T##N##_sat(F##N x) {                                                      \
    const F##N low = SMALLEST(T), high = (F)LARGEST(T);                                            \
    if (IS_SIGNED(T)) x = x == x ? x : 0;                                                          \
    x = x > low ? x : low;                                                                         \
    if (VALUE_BITS(T) <= PRECISION(F)) return CAST(T##N, N, x < high ? x : high);                  \
    return CAST(SIGNED(T, N), N, x >= high) ? (T##N)LARGEST(T) : CAST(T##N, N, x);                 \
  }

#define ROUNDED(T, N, F, mode, rounded)                                                            \
  BUILTIN T##N convert_##T##N##_sat_##mode(F##N x) { return convert_##T##N##_sat(rounded); }

#define CONVERSIONS(T, N, F)                                                                       \
  SATURATE(T, N, F)                                                                                \
  ROUNDED(T, N, F, rtz, x)                                                                         \
  ROUNDED(T, N, F, rte, __builtin_elementwise_roundeven(x))                                        \
  ROUNDED(T, N, F, rtp, __builtin_elementwise_ceil(x))                                             \
  ROUNDED(T, N, F, rtn, __builtin_elementwise_floor(x))

FOR_INTEGERS(FOR_WIDTHS, CONVERSIONS, float)
FOR_INTEGERS(FOR_WIDTHS, CONVERSIONS, double)
