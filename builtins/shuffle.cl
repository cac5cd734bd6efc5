// shuffle2 as a choice between two shuffles, where libclc branches for each component, and the
// shuffles of half, which it lacks.
#include "overloads.h"

#define SHUFFLE_BITS(T, M, N)                                                                      \
  BUILTIN T##N shuffle(T##M x, UNSIGNED(T, N) mask) {                                              \
    return AS(T##N, shuffle(AS(UNSIGNED(T, M), x), mask));                                         \
  }

#define SHUFFLE2(T, M, N)                                                                          \
  BUILTIN T##N shuffle2(T##M x, T##M y, UNSIGNED(T, N) mask) {                                     \
    return (mask & (UNSIGNED(T, ))M) == (UNSIGNED(T, ))0 ? shuffle(x, mask) : shuffle(y, mask);    \
  }

#define TO_EVERY_WIDTH(T, M, DEFINE)                                                               \
  DEFINE(T, M, 2) DEFINE(T, M, 4) DEFINE(T, M, 8) DEFINE(T, M, 16)
#define FOR_PAIRS_OF_WIDTHS(DEFINE, T)                                                             \
  TO_EVERY_WIDTH(T, 2, DEFINE)                                                                     \
  TO_EVERY_WIDTH(T, 4, DEFINE) TO_EVERY_WIDTH(T, 8, DEFINE) TO_EVERY_WIDTH(T, 16, DEFINE)
FOR_HALF(FOR_PAIRS_OF_WIDTHS, SHUFFLE_BITS)
FOR_ALL_TYPES_AND_HALF(FOR_PAIRS_OF_WIDTHS, SHUFFLE2)
