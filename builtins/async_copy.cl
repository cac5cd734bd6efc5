// Copies between global and local memory. One work-item copies for the whole group, at once, and
// waiting for the copy is a barrier.
#include "overloads.h"
#include "primitives.h"

// The first work-item copies, since a test of bounds may have ended the last. The barrier suits
// kernels that forget their own before a copy.
HELPER bool copiesForGroup(void) {
  __trefoil_barrier();
  return (__trefoil_local_id(0) | __trefoil_local_id(1) | __trefoil_local_id(2)) == 0;
}

#define COPIES(Type, TO, FROM, toStride, fromStride)                                               \
  BUILTIN event_t async_work_group_copy(TO Type *to, const FROM Type *from, size_t count,          \
                                        event_t event) {                                           \
    if (copiesForGroup()) __builtin_memcpy(to, from, count * sizeof(Type));                        \
    return event;                                                                                  \
  }                                                                                                \
  BUILTIN event_t async_work_group_strided_copy(TO Type *to, const FROM Type *from, size_t count,  \
                                                size_t stride, event_t event) {                    \
    if (copiesForGroup())                                                                          \
      for (size_t i = 0; i < count; ++i)                                                           \
        __builtin_memcpy(to + i * toStride, from + i * fromStride, sizeof(Type));                  \
    return event;                                                                                  \
  }

// The stride applies to the side in global memory.
#define BOTH_WAYS(T, N)                                                                            \
  COPIES(T##N, local, global, 1, stride) COPIES(T##N, global, local, stride, 1)
FOR_ALL_TYPES_AND_HALF(FOR_WIDTHS, BOTH_WAYS)

// A hint that the CPU's own prefetcher does not need. libclc has it for the other types.
#define PREFETCH(T, N)                                                                             \
  BUILTIN void prefetch(const global T##N *p, size_t count) {}
FOR_HALF(FOR_WIDTHS, PREFETCH)

BUILTIN void wait_group_events(int count, private event_t *events) { __trefoil_barrier(); }

// Clang declares the function with a generic pointer in every version of the language.
BUILTIN void wait_group_events(int count, __attribute__((opencl_generic)) event_t *events) {
  __trefoil_barrier();
}
