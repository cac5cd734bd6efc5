// What all image functions share: the descriptor, the image types, and where a texel is.
//
// Every image is a box of texels, with the layers of an array along z. The compiler makes the
// format and the sampler constants at launch, so that tests on them cost nothing.
#pragma once

#include "overloads.h"

// The layout of ImageDescriptor in include/contract/kernel_abi.h.
typedef struct {
  global uchar *pixels;
  ulong rowPitch;
  ulong slicePitch;
  uint width, height, depth, layers;
  uint channelOrder, channelType;
} ImageDescriptor;

typedef constant ImageDescriptor *Image;

// What an image's type says about it.
typedef struct {
  int dimensions; // Not counting layers.
  bool isArray;
} Shape;

// Each expands to DEFINE(type, width of a coordinate, shape, ...).
#define FOR_SAMPLED_IMAGES(DEFINE, ...)                                                            \
  DEFINE(image1d_t, , ((Shape){1, false}), ##__VA_ARGS__)                                          \
  DEFINE(image1d_array_t, 2, ((Shape){1, true}), ##__VA_ARGS__)                                    \
  DEFINE(image2d_t, 2, ((Shape){2, false}), ##__VA_ARGS__)                                         \
  DEFINE(image2d_array_t, 4, ((Shape){2, true}), ##__VA_ARGS__)                                    \
  DEFINE(image3d_t, 4, ((Shape){3, false}), ##__VA_ARGS__)
#define FOR_IMAGES(DEFINE, ...)                                                                    \
  FOR_SAMPLED_IMAGES(DEFINE, ##__VA_ARGS__)                                                        \
  DEFINE(image1d_buffer_t, , ((Shape){1, false}), ##__VA_ARGS__)
#define FOR_DEPTH_IMAGES(DEFINE, ...)                                                              \
  DEFINE(image2d_depth_t, 2, ((Shape){2, false}), ##__VA_ARGS__)                                   \
  DEFINE(image2d_array_depth_t, 4, ((Shape){2, true}), ##__VA_ARGS__)

// Expands to DEFINE(access qualifier, ...).
#define FOR_ACCESSES(DEFINE, ...)                                                                  \
  DEFINE(read_only, __VA_ARGS__) DEFINE(write_only, __VA_ARGS__) DEFINE(read_write, __VA_ARGS__)

// The compiler defines these.
#define DECLARE_DESCRIPTOR(ACCESS, Type)                                                           \
  BUILTIN __attribute__((const)) constant void *__trefoil_image(ACCESS Type image);
#define DECLARE_DESCRIPTORS(Type, N, shape) FOR_ACCESSES(DECLARE_DESCRIPTOR, Type)
FOR_IMAGES(DECLARE_DESCRIPTORS)
FOR_DEPTH_IMAGES(DECLARE_DESCRIPTORS)
__attribute__((const)) uint __trefoil_sampler(sampler_t sampler);

#define DESCRIPTOR(image) ((Image)__trefoil_image(image))

// Turns the coordinates that a kernel passes into a position in the box.
#define POSITION(T)                                                                                \
  HELPER T##3 positionOf(T x, Shape shape) { return (T##3)(x, 0, 0); }                             \
  HELPER T##3 positionOf(T##2 c, Shape shape) {                                                    \
    return shape.isArray ? (T##3)(c.x, 0, c.y) : (T##3)(c, 0);                                     \
  }                                                                                                \
  HELPER T##3 positionOf(T##4 c, Shape shape) { return c.xyz; }
POSITION(int)
POSITION(float)

HELPER int3 extentOf(Image image, Shape shape) {
  int depth = shape.isArray ? image->layers : shape.dimensions > 2 ? image->depth : 1;
  return (int3)(image->width, shape.dimensions > 1 ? image->height : 1, depth);
}

HELPER bool contains(Image image, Shape shape, int3 at) {
  int3 extent = extentOf(image, shape);
  return ((uint)at.x < (uint)extent.x) & ((uint)at.y < (uint)extent.y) &
         ((uint)at.z < (uint)extent.z);
}

// The first texel of the row that holds `at`.
HELPER global uchar *rowOf(Image image, int3 at) {
  return image->pixels + (long)at.z * (long)image->slicePitch + (long)at.y * (long)image->rowPitch;
}
