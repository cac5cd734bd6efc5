// shuffle2 as a choice between two shuffles, where libclc branches for each component.
#include "overloads.h"

#define SHUFFLE2(T, M, N)                                                                          \
  BUILTIN T##N shuffle2(T##M x, T##M y, UNSIGNED(T, N) mask) {                                     \
    return (mask & (UNSIGNED(T, ))M) == (UNSIGNED(T, ))0 ? shuffle(x, mask) : shuffle(y, mask);    \
  }

#define TO_EVERY_WIDTH(T, M)                                                                       \
  SHUFFLE2(T, M, 2) SHUFFLE2(T, M, 4) SHUFFLE2(T, M, 8) SHUFFLE2(T, M, 16)
#define FOR_EVEN_WIDTHS(DEFINE, T) DEFINE(T, 2) DEFINE(T, 4) DEFINE(T, 8) DEFINE(T, 16)
FOR_ALL_TYPES(FOR_EVEN_WIDTHS, TO_EVERY_WIDTH)
