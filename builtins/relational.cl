// any and all, component by component: libclc reduces across the vector, which has no equivalent
// once each component is a vector of lanes.
#include "overloads.h"

#define FOLD_2(x, operator) (x.s0 operator x.s1)
#define FOLD_3(x, operator) (FOLD_2(x, operator) operator x.s2)
#define FOLD_4(x, operator) (FOLD_2(x.lo, operator) operator FOLD_2(x.hi, operator))
#define FOLD_8(x, operator) (FOLD_4(x.lo, operator) operator FOLD_4(x.hi, operator))
#define FOLD_16(x, operator) (FOLD_8(x.lo, operator) operator FOLD_8(x.hi, operator))

#define ANY_AND_ALL(T, N)                                                                          \
  BUILTIN int any(T##N x) { return FOLD_##N(x, |) < 0; }                                           \
  BUILTIN int all(T##N x) { return FOLD_##N(x, &) < 0; }
FOR_SIGNED(FOR_VECTORS, ANY_AND_ALL)
