// The relational functions of half.
#include "overloads.h"

#define MAGNITUDE(x) __builtin_elementwise_abs(x)

// The operators give 1 for a scalar and -1 for a vector's components, as these functions must.
#define TEST_1(T, N, name, condition)                                                              \
  BUILTIN IF_SCALAR(N, int, short##N) name(T##N x) { return condition; }
#define TEST_2(T, N, name, condition)                                                              \
  BUILTIN IF_SCALAR(N, int, short##N) name(T##N x, T##N y) { return condition; }

#define TESTS(T, N)                                                                                \
  TEST_1(T, N, isfinite, MAGNITUDE(x) <= HALF_MAX)                                                 \
  TEST_1(T, N, isinf, MAGNITUDE(x) > HALF_MAX)                                                     \
  TEST_1(T, N, isnan, x != x)                                                                      \
  TEST_1(T, N, isnormal, (MAGNITUDE(x) >= HALF_MIN) & (MAGNITUDE(x) <= HALF_MAX))                  \
  TEST_1(T, N, signbit, AS(short##N, x) < (short)0)                                                \
  TEST_2(T, N, isequal, x == y)                                                                    \
  TEST_2(T, N, isnotequal, x != y)                                                                 \
  TEST_2(T, N, isgreater, x > y)                                                                   \
  TEST_2(T, N, isgreaterequal, x >= y)                                                             \
  TEST_2(T, N, isless, x < y)                                                                      \
  TEST_2(T, N, islessequal, x <= y)                                                                \
  TEST_2(T, N, islessgreater, (x < y) | (x > y))                                                   \
  TEST_2(T, N, isordered, (x == x) & (y == y))                                                     \
  TEST_2(T, N, isunordered, (x != x) | (y != y))
FOR_HALF(FOR_WIDTHS, TESTS)

#define SELECTIONS(T, N)                                                                           \
  BUILTIN T##N select(T##N no, T##N yes, short##N condition) { return condition ? yes : no; }      \
  BUILTIN T##N select(T##N no, T##N yes, ushort##N condition) { return condition ? yes : no; }     \
  BUILTIN T##N bitselect(T##N zeros, T##N ones, T##N mask) {                                       \
    return AS(T##N, bitselect(AS(short##N, zeros), AS(short##N, ones), AS(short##N, mask)));       \
  }
FOR_HALF(FOR_WIDTHS, SELECTIONS)
