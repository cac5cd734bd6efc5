// write_imagef, write_imagei and write_imageui. A write outside the image does nothing.
#include "texel.h"

HELPER void store(Image image, Shape shape, int3 at, uint4 channels) {
  if (contains(image, shape, at)) storeWords(image, at, pack(image, channels));
}

#define WRITE(Type, N, shape, name, T)                                                             \
  BUILTIN void name(write_only Type image, int##N coordinates, T##4 colour) {                      \
    Image descriptor = DESCRIPTOR(image);                                                          \
    store(descriptor, shape, positionOf(coordinates, shape),                                       \
          encode(descriptor, valuesOf(descriptor, colour)));                                       \
  }
FOR_IMAGES(WRITE, write_imagef, float)
FOR_IMAGES(WRITE, write_imagei, int)
FOR_IMAGES(WRITE, write_imageui, uint)
