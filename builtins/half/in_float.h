// Most functions of half widen their arguments, call the float overload, and round its result. A
// CPU computes in float anyway, and float's errors and limits are far beyond half's.
#pragma once

#include "overloads.h"

#define WIDEN_AND_NARROW(T, N)                                                                     \
  HELPER float##N widen(T##N x) { return CAST(float##N, N, x); }                                   \
  HELPER T##N narrow(float##N x) { return CAST(T##N, N, x); }
FOR_HALF(FOR_WIDTHS, WIDEN_AND_NARROW)

#define IN_FLOAT_1(T, N, name)                                                                     \
  BUILTIN T##N name(T##N x) { return narrow(name(widen(x))); }
#define IN_FLOAT_2(T, N, name)                                                                     \
  BUILTIN T##N name(T##N x, T##N y) { return narrow(name(widen(x), widen(y))); }
#define IN_FLOAT_3(T, N, name)                                                                     \
  BUILTIN T##N name(T##N x, T##N y, T##N z) { return narrow(name(widen(x), widen(y), widen(z))); }

// Every width of a function with one, two or three arguments.
#define UNARY(name) FOR_HALF(FOR_WIDTHS, IN_FLOAT_1, name)
#define BINARY(name) FOR_HALF(FOR_WIDTHS, IN_FLOAT_2, name)
#define TERNARY(name) FOR_HALF(FOR_WIDTHS, IN_FLOAT_3, name)
