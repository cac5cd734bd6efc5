// Moving values between the work-items of a sub-group.
#include "group/lanes.h"

#define FROM_LANE(T, N, name, lane)                                                                \
  BUILTIN T##N name(T##N x, uint n) { return __trefoil_lanes_shuffle(x, lane); }

#define SHUFFLES(T, N)                                                                             \
  FROM_LANE(T, N, sub_group_broadcast, n)                                                          \
  FROM_LANE(T, N, sub_group_non_uniform_broadcast, n)                                              \
  FROM_LANE(T, N, sub_group_shuffle, n)                                                            \
  FROM_LANE(T, N, sub_group_shuffle_xor, ownLane() ^ n)                                            \
  FROM_LANE(T, N, sub_group_shuffle_up, ownLane() - n)                                             \
  FROM_LANE(T, N, sub_group_shuffle_down, ownLane() + n)                                           \
  FROM_LANE(T, N, intel_sub_group_broadcast, n)                                                    \
  FROM_LANE(T, N, intel_sub_group_shuffle, n)                                                      \
  FROM_LANE(T, N, intel_sub_group_shuffle_xor, ownLane() ^ n)                                      \
  BUILTIN T##N intel_sub_group_shuffle_down(T##N current, T##N next, uint n) {                     \
    uint lane = ownLane() + n;                                                                     \
    T##N near = __trefoil_lanes_shuffle(current, lane), far = __trefoil_lanes_shuffle(next, lane); \
    return lane < fullSize() ? near : far;                                                         \
  }                                                                                                \
  BUILTIN T##N intel_sub_group_shuffle_up(T##N previous, T##N current, uint n) {                   \
    return intel_sub_group_shuffle_down(previous, current, fullSize() - n);                        \
  }
FOR_ALL_TYPES_AND_HALF(FOR_WIDTHS, SHUFFLES)

#define ROTATIONS(T, N)                                                                            \
  BUILTIN T sub_group_rotate(T x, int delta) {                                                     \
    return __trefoil_lanes_shuffle(x, ownLane() + delta);                                          \
  }                                                                                                \
  BUILTIN T sub_group_clustered_rotate(T x, int delta, uint size) {                                \
    return __trefoil_lanes_shuffle(x, (ownLane() & -size) | ((ownLane() + delta) & (size - 1)));   \
  }
FOR_ALL_TYPES_AND_HALF(FOR_SCALAR, ROTATIONS)
