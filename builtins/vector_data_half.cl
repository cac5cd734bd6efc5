// vload_half, vstore_half and their aligned forms.
#include "half.h"

// The aligned forms keep vectors of three at intervals of four.
#define STEP_(N) COUNT(N)
#define STEP_a(N) (COUNT(N) == 3 ? 4 : COUNT(N))

#define LOAD(T, N, SPACE, a)                                                                       \
  BUILTIN T##N vload##a##_half##N(size_t offset, const SPACE half *p) {                            \
    const SPACE ushort *bits = (const SPACE ushort *)p + (ptrdiff_t)offset * STEP_##a(N);          \
    return fromHalf(IF_SCALAR(N, *bits, vload##N(0, bits)));                                       \
  }

#define STORE_ROUNDED(T, N, SPACE, a, suffix, mode)                                                \
  BUILTIN void vstore##a##_half##N##suffix(T##N value, size_t offset, SPACE half *p) {             \
    SPACE ushort *bits = (SPACE ushort *)p + (ptrdiff_t)offset * STEP_##a(N);                      \
    IF_SCALAR(N, *bits = toHalf##mode(value), vstore##N(toHalf##mode(value), 0, bits));            \
  }

#define STORE(T, N, SPACE, a)                                                                      \
  STORE_ROUNDED(T, N, SPACE, a, , _rte)                                                            \
  STORE_ROUNDED(T, N, SPACE, a, _rte, _rte)                                                        \
  STORE_ROUNDED(T, N, SPACE, a, _rtz, _rtz)                                                        \
  STORE_ROUNDED(T, N, SPACE, a, _rtp, _rtp)                                                        \
  STORE_ROUNDED(T, N, SPACE, a, _rtn, _rtn)

FOR_WIDTHS(FOR_READABLE_SPACES, float, LOAD, )
FOR_VECTORS(FOR_READABLE_SPACES, float, LOAD, a)
FOR_FLOATS(FOR_WIDTHS, FOR_WRITABLE_SPACES, STORE, )
FOR_FLOATS(FOR_VECTORS, FOR_WRITABLE_SPACES, STORE, a)
