// Reductions and scans over a sub-group.
#include "group/lanes.h"

// `operand` is an expression of the parameter x.
#define REDUCE_AND_SCAN(T, prefix, name, operand, ...)                                             \
  BUILTIN T prefix##_reduce_##name(T x) { return __trefoil_lanes_reduce(operand, __VA_ARGS__); }   \
  BUILTIN T prefix##_scan_inclusive_##name(T x) {                                                  \
    return __trefoil_lanes_inclusive(operand, __VA_ARGS__);                                        \
  }                                                                                                \
  BUILTIN T prefix##_scan_exclusive_##name(T x) {                                                  \
    return __trefoil_lanes_exclusive(operand, __VA_ARGS__);                                        \
  }

#define OF_ACTIVE_LANES(T, name, operand, ...)                                                     \
  REDUCE_AND_SCAN(T, sub_group_non_uniform, name, operand, __VA_ARGS__)                            \
  BUILTIN T sub_group_clustered_reduce_##name(T x, uint size) {                                    \
    return __trefoil_lanes_clusters(operand, __VA_ARGS__, size);                                   \
  }

#define NON_UNIFORM(T, N, name) OF_ACTIVE_LANES(T, name, x, OPERATOR_##name(T))
#define EVERY_FORM(T, N, name)                                                                     \
  NON_UNIFORM(T, N, name)                                                                          \
  REDUCE_AND_SCAN(T, sub_group, name, x, OPERATOR_##name(T))                                       \
  REDUCE_AND_SCAN(T, intel_sub_group, name, x, OPERATOR_##name(T))

FOR_ALL_TYPES_AND_HALF(FOR_SCALAR, EVERY_FORM, add)
FOR_ALL_TYPES_AND_HALF(FOR_SCALAR, EVERY_FORM, min)
FOR_ALL_TYPES_AND_HALF(FOR_SCALAR, EVERY_FORM, max)
FOR_ALL_TYPES_AND_HALF(FOR_SCALAR, NON_UNIFORM, mul)
FOR_INTEGERS(FOR_SCALAR, NON_UNIFORM, and)
FOR_INTEGERS(FOR_SCALAR, NON_UNIFORM, or)
FOR_INTEGERS(FOR_SCALAR, NON_UNIFORM, xor)
OF_ACTIVE_LANES(int, logical_and, x != 0, 1, kAnd)
OF_ACTIVE_LANES(int, logical_or, x != 0, 0, kOr)
OF_ACTIVE_LANES(int, logical_xor, x != 0, 0, kXor)
