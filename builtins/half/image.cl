// read_imageh and write_imageh.
#include "half/in_float.h"
#include "image/image.h"

#define READ(Type, N, shape, ACCESS)                                                               \
  BUILTIN half4 read_imageh(ACCESS Type image, int##N coordinates) {                               \
    return narrow(read_imagef(image, coordinates));                                                \
  }
FOR_IMAGES(READ, read_only)
FOR_IMAGES(READ, read_write)

#define READ_WITH_SAMPLER(Type, N, shape, Coordinate)                                              \
  BUILTIN half4 read_imageh(read_only Type image, sampler_t sampler, Coordinate##N coordinates) {  \
    return narrow(read_imagef(image, sampler, coordinates));                                       \
  }
FOR_SAMPLED_IMAGES(READ_WITH_SAMPLER, int)
FOR_SAMPLED_IMAGES(READ_WITH_SAMPLER, float)

#define WRITE(Type, N, shape, ACCESS)                                                              \
  BUILTIN void write_imageh(ACCESS Type image, int##N coordinates, half4 colour) {                 \
    write_imagef(image, coordinates, widen(colour));                                               \
  }
FOR_IMAGES(WRITE, write_only)
FOR_IMAGES(WRITE, read_write)
