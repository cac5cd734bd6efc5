// Work-group collectives. Sub-groups run in order on one thread, so each combines its lanes and
// leaves the running total in a slot for the next. The last barrier frees the slot.
#include "group/lanes.h"

#define SLOT(T) (*(local T *)__trefoil_group_slot())
// It changes from one sub-group to the next, with no barrier in between.
#define RUNNING_TOTAL(T) (*(volatile local T *)__trefoil_group_slot())

#define IDENTITY(...) FIRST(__VA_ARGS__)
#define FIRST(first, ...) first

#define COLLECTIVES(T, name, combine)                                                              \
  /* Gives the total of the earlier sub-groups. */                                                 \
  HELPER T accumulate_##name(T x) {                                                                \
    T earlier = RUNNING_TOTAL(T);                                                                  \
    if (ownSubGroup() == 0) earlier = IDENTITY(OPERATOR_##name(T));                                \
    RUNNING_TOTAL(T) = combine(earlier, __trefoil_lanes_reduce(x, OPERATOR_##name(T)));            \
    return earlier;                                                                                \
  }                                                                                                \
  BUILTIN T work_group_reduce_##name(T x) {                                                        \
    accumulate_##name(x);                                                                          \
    return shared(x);                                                                              \
  }                                                                                                \
  SCAN(T, name, combine, inclusive)                                                                \
  SCAN(T, name, combine, exclusive)

#define SCAN(T, name, combine, kind)                                                               \
  BUILTIN T work_group_scan_##kind##_##name(T x) {                                                 \
    T result = combine(accumulate_##name(x), __trefoil_lanes_##kind(x, OPERATOR_##name(T)));       \
    __trefoil_barrier();                                                                           \
    return result;                                                                                 \
  }

#define ADD(a, b) ((a) + (b))

#define FUNCTIONS(T, lesser, greater)                                                              \
  /* What the slot holds once all have arrived. The argument only picks the type. */               \
  HELPER T shared(T type) {                                                                        \
    __trefoil_barrier();                                                                           \
    T value = SLOT(T);                                                                             \
    __trefoil_barrier();                                                                           \
    return value;                                                                                  \
  }                                                                                                \
  BUILTIN T work_group_broadcast(T value, size_t x) {                                              \
    if (__trefoil_linear_id() == x) SLOT(T) = value;                                               \
    return shared(value);                                                                          \
  }                                                                                                \
  BUILTIN T work_group_broadcast(T value, size_t x, size_t y) {                                    \
    return work_group_broadcast(value, y * __trefoil_local_size(0) + x);                           \
  }                                                                                                \
  BUILTIN T work_group_broadcast(T value, size_t x, size_t y, size_t z) {                          \
    return work_group_broadcast(value, x, z * __trefoil_local_size(1) + y);                        \
  }                                                                                                \
  COLLECTIVES(T, add, ADD)                                                                         \
  COLLECTIVES(T, min, lesser)                                                                      \
  COLLECTIVES(T, max, greater)

FUNCTIONS(int, min, max)
FUNCTIONS(uint, min, max)
FUNCTIONS(long, min, max)
FUNCTIONS(ulong, min, max)
FUNCTIONS(half, __builtin_elementwise_minnum, __builtin_elementwise_maxnum)
FUNCTIONS(float, fmin, fmax)
FUNCTIONS(double, fmin, fmax)

BUILTIN int work_group_any(int predicate) { return work_group_reduce_max(predicate != 0); }
BUILTIN int work_group_all(int predicate) { return !work_group_any(!predicate); }
