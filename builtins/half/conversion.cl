// Conversions to and from half.
#include "half.h"
#include "half/in_float.h"

// Expands to DEFINE(T, N, suffix, mode) for each way to name a rounding mode.
#define FOR_ROUNDINGS(T, N, DEFINE)                                                                \
  DEFINE(T, N, , _rte)                                                                             \
  DEFINE(T, N, _rte, _rte)                                                                         \
  DEFINE(T, N, _rtz, _rtz)                                                                         \
  DEFINE(T, N, _rtp, _rtp)                                                                         \
  DEFINE(T, N, _rtn, _rtn)

// An integer that float must round is beyond the largest half either way.
#define INTEGER_CONVERSIONS(T, N, suffix, mode)                                                    \
  BUILTIN half##N convert_half##N##suffix(T##N x) {                                                \
    return AS(half##N, toHalf##mode(CAST(float##N, N, x)));                                        \
  }                                                                                                \
  BUILTIN T##N convert_##T##N##suffix(half##N x) { return convert_##T##N##suffix(widen(x)); }      \
  BUILTIN T##N convert_##T##N##_sat##suffix(half##N x) {                                           \
    return convert_##T##N##_sat##suffix(widen(x));                                                 \
  }
FOR_INTEGERS(FOR_WIDTHS, FOR_ROUNDINGS, INTEGER_CONVERSIONS)

#define NARROWING(T, N, suffix, mode)                                                              \
  BUILTIN half##N convert_half##N##suffix(T##N x) { return AS(half##N, toHalf##mode(x)); }
FOR_FLOATS(FOR_WIDTHS, FOR_ROUNDINGS, NARROWING)

#define EXACT(T, N, suffix, mode)                                                                  \
  BUILTIN T##N convert_##T##N##suffix(half##N x) { return CAST(T##N, N, x); }
FOR_FLOATS_AND_HALF(FOR_WIDTHS, FOR_ROUNDINGS, EXACT)
