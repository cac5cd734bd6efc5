// The atomic functions of OpenCL C 1.x: atomic_* on 32 bits, and atom_* on 32 and 64 bits. They
// need order no other access. The exchanges do, as locks are built on them without fences.
#include "overloads.h"

// `volatile` is cast away throughout, since it would keep the compiler from merging the operations
// of neighbouring work-items.
#define ORDERED_UPDATE(T, SPACE, name, operation, order)                                           \
  BUILTIN T name(volatile SPACE T *p, T operand) { return operation((SPACE T *)p, operand, order); }
#define UPDATE(...) ORDERED_UPDATE(__VA_ARGS__, __ATOMIC_RELAXED)

#define OPERATIONS(T, N, SPACE, prefix)                                                            \
  UPDATE(T, SPACE, prefix##_add, __atomic_fetch_add)                                               \
  UPDATE(T, SPACE, prefix##_sub, __atomic_fetch_sub)                                               \
  UPDATE(T, SPACE, prefix##_min, __atomic_fetch_min)                                               \
  UPDATE(T, SPACE, prefix##_max, __atomic_fetch_max)                                               \
  UPDATE(T, SPACE, prefix##_and, __atomic_fetch_and)                                               \
  UPDATE(T, SPACE, prefix##_or, __atomic_fetch_or)                                                 \
  UPDATE(T, SPACE, prefix##_xor, __atomic_fetch_xor)                                               \
  ORDERED_UPDATE(T, SPACE, prefix##_xchg, __atomic_exchange_n, __ATOMIC_ACQ_REL)                   \
  BUILTIN T prefix##_inc(volatile SPACE T *p) { return prefix##_add(p, (T)1); }                    \
  BUILTIN T prefix##_dec(volatile SPACE T *p) { return prefix##_sub(p, (T)1); }                    \
  BUILTIN T prefix##_cmpxchg(volatile SPACE T *p, T expected, T desired) {                         \
    __atomic_compare_exchange_n((SPACE T *)p, &expected, desired, /*weak=*/false,                  \
                                __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);                               \
    return expected;                                                                               \
  }

FOR_SHARED_SPACES(int, , OPERATIONS, atomic)
FOR_SHARED_SPACES(uint, , OPERATIONS, atomic)
FOR_SHARED_SPACES(int, , OPERATIONS, atom)
FOR_SHARED_SPACES(uint, , OPERATIONS, atom)
FOR_SHARED_SPACES(long, , OPERATIONS, atom)
FOR_SHARED_SPACES(ulong, , OPERATIONS, atom)

#define EXCHANGE_FLOAT(T, N, SPACE)                                                                \
  BUILTIN T atomic_xchg(volatile SPACE T *p, T value) {                                            \
    return AS(T, atomic_xchg((volatile SPACE uint *)p, as_uint(value)));                           \
  }
FOR_SHARED_SPACES(float, , EXCHANGE_FLOAT)
