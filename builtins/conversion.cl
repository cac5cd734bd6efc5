// Conversions from floating point to integers. All saturate and give 0 for NaN, as casts in a
// program do. libclc's leave NaN undefined, even with _sat.
#include "overloads.h"

// The parts of the name of LLVM's saturating conversion, for which Clang has no built-in.
#define LANES(N) IF_SCALAR(N, "", "v" #N)
#define SOURCE_float "f32"
#define SOURCE_double "f64"
#define RESULT_char(N) "si.sat." LANES(N) "i8."
#define RESULT_uchar(N) "ui.sat." LANES(N) "i8."
#define RESULT_short(N) "si.sat." LANES(N) "i16."
#define RESULT_ushort(N) "ui.sat." LANES(N) "i16."
#define RESULT_int(N) "si.sat." LANES(N) "i32."
#define RESULT_uint(N) "ui.sat." LANES(N) "i32."
#define RESULT_long(N) "si.sat." LANES(N) "i64."
#define RESULT_ulong(N) "ui.sat." LANES(N) "i64."

#define ROUNDED(T, N, F, mode, rounded)                                                            \
  BUILTIN T##N convert_##T##N##mode(F##N x) { return saturate_##T##N(rounded); }                   \
  BUILTIN T##N convert_##T##N##_sat##mode(F##N x) { return saturate_##T##N(rounded); }

#define CONVERSIONS(T, N, F)                                                                       \
  BUILTIN T##N saturate_##T##N(F##N) __asm("llvm.fpto" RESULT_##T(N) LANES(N) SOURCE_##F);         \
  ROUNDED(T, N, F, , x)                                                                            \
  ROUNDED(T, N, F, _rtz, x)                                                                        \
  ROUNDED(T, N, F, _rte, __builtin_elementwise_roundeven(x))                                       \
  ROUNDED(T, N, F, _rtp, __builtin_elementwise_ceil(x))                                            \
  ROUNDED(T, N, F, _rtn, __builtin_elementwise_floor(x))

FOR_INTEGERS(FOR_WIDTHS, CONVERSIONS, float)
FOR_INTEGERS(FOR_WIDTHS, CONVERSIONS, double)
