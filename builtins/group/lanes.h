// Operations across the active lanes of a sub-group. A kernel that uses one runs with whole
// sub-groups in each gang.
// src/compiler/ir/lane_operations.h says what each does.
#pragma once

#include "overloads.h"
#include "primitives.h"

#define ACROSS_LANES BUILTIN __attribute__((convergent))

// In the order of LaneOperator.
enum { kAdd, kMultiply, kAnd, kOr, kXor, kMin, kMax, kUnsignedMin, kUnsignedMax };

ACROSS_LANES void __trefoil_lanes_sync(void);
ACROSS_LANES ulong __trefoil_lanes_ballot(bool predicate);

#define DECLARE_SHUFFLE(T, N) ACROSS_LANES T##N __trefoil_lanes_shuffle(T##N x, uint lane);
FOR_ALL_TYPES_AND_HALF(FOR_WIDTHS, DECLARE_SHUFFLE)

#define DECLARE_COMBINATIONS(T, N)                                                                 \
  ACROSS_LANES T __trefoil_lanes_reduce(T x, T identity, int combine);                             \
  ACROSS_LANES T __trefoil_lanes_inclusive(T x, T identity, int combine);                          \
  ACROSS_LANES T __trefoil_lanes_exclusive(T x, T identity, int combine);                          \
  ACROSS_LANES T __trefoil_lanes_clusters(T x, T identity, int combine, uint size);
FOR_ALL_TYPES_AND_HALF(FOR_SCALAR, DECLARE_COMBINATIONS)

#define IS_UNSIGNED(T) ((T) - 1 > 0)
#define IS_FLOATING(T) ((T)0.5f != 0)
#define HIGHEST_INTEGER(T) (~0UL >> (64 - BITS(T) + !IS_UNSIGNED(T)))
#define HIGHEST(T) (T)(IS_FLOATING(T) ? (T)INFINITY : (T)HIGHEST_INTEGER(T))
#define LOWEST(T) (T)(IS_FLOATING(T) ? (T) - INFINITY : (T)~HIGHEST_INTEGER(T))

// The identity and the operator, by the name that a function ends in.
#define OPERATOR_add(T) (T)0, kAdd
#define OPERATOR_mul(T) (T)1, kMultiply
#define OPERATOR_and(T) (T) - 1, kAnd
#define OPERATOR_or(T) (T)0, kOr
#define OPERATOR_xor(T) (T)0, kXor
#define OPERATOR_min(T) HIGHEST(T), IS_UNSIGNED(T) ? kUnsignedMin : kMin
#define OPERATOR_max(T) LOWEST(T), IS_UNSIGNED(T) ? kUnsignedMax : kMax

// Sub-groups are runs of local linear ids, and their size is a power of two.
HELPER uint fullSize(void) { return (uint)__trefoil_sub_group_size(); }
HELPER uint ownLane(void) { return (uint)__trefoil_linear_id() & (fullSize() - 1); }
HELPER uint ownSubGroup(void) { return (uint)__trefoil_linear_id() / fullSize(); }
