// vloadN and vstoreN: vectors in memory that is aligned only for their components.
#include "overloads.h"

// Clang would access a vector of three as one of four.
#define READ_3(T, N, SPACE, p) return (T##N)(p[0], p[1], p[2])
#define WRITE_3(T, N, SPACE, p, value) p[0] = value.x, p[1] = value.y, p[2] = value.z

#define READ_WHOLE(T, N, SPACE, p)                                                                 \
  typedef T##N Unaligned __attribute__((aligned(sizeof(T))));                                      \
  return *(const SPACE Unaligned *)p
#define WRITE_WHOLE(T, N, SPACE, p, value)                                                         \
  typedef T##N Unaligned __attribute__((aligned(sizeof(T))));                                      \
  *(SPACE Unaligned *)p = value

#define LOAD(T, N, SPACE, READ)                                                                    \
  BUILTIN T##N vload##N(size_t offset, const SPACE T *p) {                                         \
    p += (ptrdiff_t)offset * N;                                                                    \
    READ(T, N, SPACE, p);                                                                          \
  }
#define STORE(T, N, SPACE, WRITE)                                                                  \
  BUILTIN void vstore##N(T##N value, size_t offset, SPACE T *p) {                                  \
    p += (ptrdiff_t)offset * N;                                                                    \
    WRITE(T, N, SPACE, p, value);                                                                  \
  }

#define ACCESSES(T, N, kind)                                                                       \
  FOR_READABLE_SPACES(T, N, LOAD, READ_##kind)                                                     \
  FOR_WRITABLE_SPACES(T, N, STORE, WRITE_##kind)
#define ALL_WIDTHS(T, N)                                                                           \
  ACCESSES(T, 2, WHOLE)                                                                            \
  ACCESSES(T, 3, 3)                                                                                \
  ACCESSES(T, 4, WHOLE)                                                                            \
  ACCESSES(T, 8, WHOLE)                                                                            \
  ACCESSES(T, 16, WHOLE)
FOR_ALL_TYPES_AND_HALF(FOR_SCALAR, ALL_WIDTHS)
