// read_imagef, read_imagei and read_imageui: addressing and filtering. No coordinate, however wild,
// leads to an access outside the image.
#include "texel.h"

#pragma OPENCL FP_CONTRACT ON
// The loop over corners can be unrolled only at launch, when the sampler is known.
#pragma clang diagnostic ignored "-Wpass-failed"

HELPER uint addressingOf(uint sampler) {
  return sampler & (CLK_ADDRESS_CLAMP_TO_EDGE | CLK_ADDRESS_CLAMP | CLK_ADDRESS_MIRRORED_REPEAT);
}

// Zeroes the axes that the image lacks, so that they drop out of its addresses.
HELPER int3 onAxesOf(Shape shape, int3 at) {
  return (int3)(at.x, shape.dimensions > 1 ? at.y : 0,
                shape.dimensions > 2 || shape.isArray ? at.z : 0);
}

// The channels of the texel at `at`. Outside the image, those of the border or of the nearest edge.
HELPER uint4 fetch(Image image, Shape shape, int3 at, bool hasBorder) {
  int3 nearest = clamp(at, 0, extentOf(image, shape) - 1);
  if (shape.isArray) at.z = nearest.z;
  // A branch, unlike a clamp, leaves the addresses of neighbouring work-items contiguous.
  if (hasBorder && !contains(image, shape, at)) return 0;
  return unpack(image, loadWords(image, onAxesOf(shape, hasBorder ? at : nearest)));
}

// Integer coordinates allow neither filtering nor repetition.
HELPER uint4 fetchNearest(Image image, Shape shape, uint sampler, int3 at) {
  return fetch(image, shape, at, addressingOf(sampler) != CLK_ADDRESS_CLAMP_TO_EDGE);
}

// Scales a position to texels, after folding it into the image if the sampler repeats.
HELPER float3 toTexels(Image image, Shape shape, uint sampler, float3 position) {
  if (addressingOf(sampler) == CLK_ADDRESS_REPEAT)
    position -= __builtin_elementwise_floor(position);
  else if (addressingOf(sampler) == CLK_ADDRESS_MIRRORED_REPEAT)
    position =
        __builtin_elementwise_abs(position - 2 * __builtin_elementwise_roundeven(0.5f * position));
  if (sampler & CLK_NORMALIZED_COORDS_TRUE) position *= CAST(float3, 3, extentOf(image, shape));
  return position;
}

// Converts whole numbers. Those beyond any image, and NaN, stay outside it without overflowing.
HELPER int3 toIndex(float3 whole) {
  whole = whole > -2 ? whole : -2;
  return CAST(int3, 3, whole < 0x1p30f ? whole : 0x1p30f);
}

// The texel that holds `texels`, in the layer that the kernel's own `position` names.
HELPER int3 texelAt(Shape shape, float3 texels, float3 position) {
  float3 whole = __builtin_elementwise_floor(texels);
  if (shape.isArray) whole.z = __builtin_elementwise_roundeven(position.z);
  return onAxesOf(shape, toIndex(whole));
}

// Like fetch(), for a texel that filtering or rounding may have put one step beyond a repeat.
HELPER uint4 fetchAddressed(Image image, Shape shape, uint sampler, int3 at) {
  if (addressingOf(sampler) == CLK_ADDRESS_REPEAT) {
    int3 extent = extentOf(image, shape);
    int3 wrapped = at < 0 ? extent - 1 : at >= extent ? 0 : at;
    at = (int3)(wrapped.xy, shape.isArray ? at.z : wrapped.z);
  }
  return fetch(image, shape, at, addressingOf(sampler) == CLK_ADDRESS_CLAMP);
}

HELPER uint4 fetchNearest(Image image, Shape shape, uint sampler, float3 position) {
  int3 at = texelAt(shape, toTexels(image, shape, sampler, position), position);
  return fetchAddressed(image, shape, sampler, at);
}

// Sums the corners of the cell around `position`. The nearest filter is the case of one corner.
HELPER float4 filter(Image image, Shape shape, uint sampler, float3 position) {
  bool isLinear = sampler & CLK_FILTER_LINEAR;
  float3 texels = toTexels(image, shape, sampler, position);
  if (isLinear) texels -= 0.5f;
  int3 first = texelAt(shape, texels, position);
  float3 fraction = isLinear ? texels - __builtin_elementwise_floor(texels) : 0;

  int3 isFiltered = (int3)(1, shape.dimensions > 1, shape.dimensions > 2);
  int cornerCount = isLinear ? 1 << shape.dimensions : 1;
  float4 sum = -0.0f; // Adding to +0 would lose the sign of a zero.
#pragma clang loop unroll(full)
  for (int corner = 0; corner < cornerCount; ++corner) {
    int3 step = ((int3)corner >> (int3)(0, 1, 2)) & isFiltered;
    float3 share = step != 0 ? fraction : 1 - fraction;
    float weight = share.x * (isFiltered.y ? share.y : 1) * (isFiltered.z ? share.z : 1);
    sum += weight * decode_float(image, fetchAddressed(image, shape, sampler, first + step));
  }
  return sum;
}

#define NEAREST_VALUES(T, shape, sampler)                                                          \
  decode_##T(DESCRIPTOR(image),                                                                    \
             fetchNearest(DESCRIPTOR(image), shape, sampler, positionOf(coordinates, shape)))
#define FILTERED_VALUES(shape)                                                                     \
  filter(DESCRIPTOR(image), shape, __trefoil_sampler(sampler), positionOf(coordinates, shape))

#define READ_WITHOUT_SAMPLER(Type, N, shape, name, T, ACCESS)                                      \
  BUILTIN T##4 name(ACCESS Type image, int##N coordinates) {                                       \
    return colourOf(DESCRIPTOR(image), NEAREST_VALUES(T, shape, CLK_ADDRESS_NONE));                \
  }
#define READS_WITHOUT_SAMPLER(name, T)                                                             \
  FOR_IMAGES(READ_WITHOUT_SAMPLER, name, T, read_only)                                             \
  FOR_IMAGES(READ_WITHOUT_SAMPLER, name, T, read_write)
READS_WITHOUT_SAMPLER(read_imagef, float)
READS_WITHOUT_SAMPLER(read_imagei, int)
READS_WITHOUT_SAMPLER(read_imageui, uint)

#define READ_NEAREST(Type, N, shape, name, T, Coordinate)                                          \
  BUILTIN T##4 name(read_only Type image, sampler_t sampler, Coordinate##N coordinates) {          \
    return colourOf(DESCRIPTOR(image), NEAREST_VALUES(T, shape, __trefoil_sampler(sampler)));      \
  }
FOR_SAMPLED_IMAGES(READ_NEAREST, read_imagef, float, int)
FOR_SAMPLED_IMAGES(READ_NEAREST, read_imagei, int, int)
FOR_SAMPLED_IMAGES(READ_NEAREST, read_imagei, int, float)
FOR_SAMPLED_IMAGES(READ_NEAREST, read_imageui, uint, int)
FOR_SAMPLED_IMAGES(READ_NEAREST, read_imageui, uint, float)

#define READ_FILTERED(Type, N, shape)                                                              \
  BUILTIN float4 read_imagef(read_only Type image, sampler_t sampler, float##N coordinates) {      \
    return colourOf(DESCRIPTOR(image), FILTERED_VALUES(shape));                                    \
  }
FOR_SAMPLED_IMAGES(READ_FILTERED)

#define READ_DEPTH(Type, N, shape)                                                                 \
  BUILTIN float read_imagef(read_only Type image, int##N coordinates) {                            \
    return NEAREST_VALUES(float, shape, CLK_ADDRESS_NONE).x;                                       \
  }                                                                                                \
  BUILTIN float read_imagef(read_write Type image, int##N coordinates) {                           \
    return NEAREST_VALUES(float, shape, CLK_ADDRESS_NONE).x;                                       \
  }                                                                                                \
  BUILTIN float read_imagef(read_only Type image, sampler_t sampler, int##N coordinates) {         \
    return NEAREST_VALUES(float, shape, __trefoil_sampler(sampler)).x;                             \
  }                                                                                                \
  BUILTIN float read_imagef(read_only Type image, sampler_t sampler, float##N coordinates) {       \
    return FILTERED_VALUES(shape).x;                                                               \
  }
FOR_DEPTH_IMAGES(READ_DEPTH)
