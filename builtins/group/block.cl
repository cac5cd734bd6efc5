// Intel's block reads and writes: the work-items of a sub-group take neighbouring elements, so
// each component is one vector access.
#include "group/lanes.h"
#include "image/texel.h"

#define COMPONENT(N, value, i) IF_SCALAR(N, value, value[i])
#define FOR_COMPONENTS(N, i) _Pragma("unroll") for (int i = 0; i < COUNT(N); ++i)

#define OF_MEMORY(T, N, SPACE, suffix)                                                             \
  BUILTIN T##N intel_sub_group_block_read##suffix##N(const SPACE T *p) {                           \
    T##N value;                                                                                    \
    FOR_COMPONENTS(N, i) COMPONENT(N, value, i) = p[ownLane() + (size_t)i * fullSize()];           \
    return value;                                                                                  \
  }                                                                                                \
  BUILTIN void intel_sub_group_block_write##suffix##N(SPACE T *p, T##N value) {                    \
    FOR_COMPONENTS(N, i) p[ownLane() + (size_t)i * fullSize()] = COMPONENT(N, value, i);           \
  }

// The x coordinate counts bytes, and the components lie in successive rows.
#define OWN_BYTE(T, x) (x + ownLane() * sizeof(T))
#define OF_IMAGE(T, N, suffix, READABLE, WRITABLE)                                                 \
  BUILTIN T##N intel_sub_group_block_read##suffix##N(READABLE image2d_t image, int2 at) {          \
    T##N value;                                                                                    \
    FOR_COMPONENTS(N, i) {                                                                         \
      COMPONENT(N, value, i) = read_##T(DESCRIPTOR(image), OWN_BYTE(T, at.x), at.y + i);           \
    }                                                                                              \
    return value;                                                                                  \
  }                                                                                                \
  BUILTIN void intel_sub_group_block_write##suffix##N(WRITABLE image2d_t image, int2 at,           \
                                                      T##N value) {                                \
    FOR_COMPONENTS(N, i) {                                                                         \
      write_##T(DESCRIPTOR(image), OWN_BYTE(T, at.x), at.y + i, COMPONENT(N, value, i));           \
    }                                                                                              \
  }

// Reads beyond an edge give the texel at that edge, and writes there are dropped.
#define ELEMENTS(T)                                                                                \
  typedef T __attribute__((aligned(1))) Unaligned_##T;                                             \
  HELPER T read_##T(Image image, int x, int y) {                                                   \
    int texel = texelBits(image) / 8, bytes = image->width * texel;                                \
    global uchar *row = rowOf(image, (int3)(0, clamp(y, 0, (int)image->height - 1), 0));           \
    if (x >= 0 && x <= bytes - (int)sizeof(T)) return *(global Unaligned_##T *)(row + x);          \
    T value = 0;                                                                                   \
    for (int i = 0; i < (int)sizeof(T); ++i) {                                                     \
      int within = (x + i) & (texel - 1);                                                          \
      value |= (T)row[clamp(x + i - within, 0, bytes - texel) + within] << 8 * i;                  \
    }                                                                                              \
    return value;                                                                                  \
  }                                                                                                \
  HELPER void write_##T(Image image, int x, int y, T value) {                                      \
    int bytes = image->width * (texelBits(image) / 8);                                             \
    if ((uint)y >= image->height) return;                                                          \
    global uchar *row = rowOf(image, (int3)(0, y, 0));                                             \
    if (x >= 0 && x <= bytes - (int)sizeof(T))                                                     \
      *(global Unaligned_##T *)(row + x) = value;                                                  \
    else                                                                                           \
      for (int i = 0; i < (int)sizeof(T); ++i)                                                     \
        if ((uint)(x + i) < (uint)bytes) row[x + i] = value >> 8 * i;                              \
  }

#define BLOCKS(T, N, suffix)                                                                       \
  FOR_SHARED_SPACES(T, N, OF_MEMORY, suffix)                                                       \
  OF_IMAGE(T, N, suffix, read_only, write_only)                                                    \
  OF_IMAGE(T, N, suffix, read_write, read_write)

#define UP_TO_8(T, suffix)                                                                         \
  BLOCKS(T, , suffix) BLOCKS(T, 2, suffix) BLOCKS(T, 4, suffix) BLOCKS(T, 8, suffix)

ELEMENTS(uchar)
ELEMENTS(ushort)
ELEMENTS(uint)
ELEMENTS(ulong)
UP_TO_8(uchar, _uc)
UP_TO_8(ushort, _us)
UP_TO_8(uint, )
UP_TO_8(uint, _ui)
UP_TO_8(ulong, _ul)
BLOCKS(uchar, 16, _uc)
BLOCKS(ushort, 16, _us)
BLOCKS(ulong, 16, _ul)
