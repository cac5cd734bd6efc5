// write_imagef, write_imagei and write_imageui. A write outside the image does nothing.
#include "texel.h"

HELPER void store(Image image, Shape shape, int3 at, uint4 channels) {
  if (contains(image, shape, at)) storeWords(image, at, pack(image, channels));
}

#define WRITE(Type, N, shape, name, T, M, ACCESS)                                                  \
  BUILTIN void name(ACCESS Type image, int##N coordinates, T##M colour) {                          \
    Image descriptor = DESCRIPTOR(image);                                                          \
    store(descriptor, shape, positionOf(coordinates, shape),                                       \
          encode(descriptor, valuesOf(descriptor, (T##4)colour)));                                 \
  }
#define WRITES(ACCESS)                                                                             \
  FOR_IMAGES(WRITE, write_imagef, float, 4, ACCESS)                                                \
  FOR_IMAGES(WRITE, write_imagei, int, 4, ACCESS)                                                  \
  FOR_IMAGES(WRITE, write_imageui, uint, 4, ACCESS)                                                \
  FOR_DEPTH_IMAGES(WRITE, write_imagef, float, , ACCESS)
WRITES(write_only)
WRITES(read_write)
