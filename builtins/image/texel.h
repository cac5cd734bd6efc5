// Image formats: the way from a texel's bytes to a colour, and back.
//
//   memory  <->  words  <->  channels  <->  values  <->  colour
//
// Words are the texel's bytes, 32 bits at a time. Channels are its fields, one in each component,
// and values are what they mean. A colour has them in the order red, green, blue, alpha.
#pragma once

#include "half.h"
#include "image.h"

HELPER int channelCount(Image image) {
  switch (image->channelOrder) {
  case CLK_RG:
  case CLK_RA: return 2;
  case CLK_RGBA:
  case CLK_BGRA:
  case CLK_ARGB:
  case CLK_sRGBA:
  case CLK_sBGRA: return 4;
  default: return 1;
  }
}

HELPER int channelBits(Image image) {
  switch (image->channelType) {
  case CLK_SIGNED_INT32:
  case CLK_UNSIGNED_INT32:
  case CLK_FLOAT: return 32;
  case CLK_SIGNED_INT16:
  case CLK_UNSIGNED_INT16:
  case CLK_SNORM_INT16:
  case CLK_UNORM_INT16:
  case CLK_HALF_FLOAT: return 16;
  default: return 8;
  }
}

HELPER int texelBits(Image image) { return channelCount(image) * channelBits(image); }
HELPER uint largestUnsigned(Image image) { return UINT_MAX >> (32 - channelBits(image)); }
HELPER int largestSigned(Image image) { return largestUnsigned(image) >> 1; }

// Memory and words. An application's own memory may have any alignment.

typedef ushort Bits16 __attribute__((aligned(1)));
typedef uint Bits32 __attribute__((aligned(1)));
typedef uint2 Bits64 __attribute__((aligned(1)));
typedef uint4 Bits128 __attribute__((aligned(1)));

HELPER uint4 loadWords(Image image, int3 at) {
  global uchar *row = rowOf(image, at);
  switch (texelBits(image)) {
  case 8: return (uint4)(row[at.x], 0, 0, 0);
  case 16: return (uint4)(((global Bits16 *)row)[at.x], 0, 0, 0);
  case 32: return (uint4)(((global Bits32 *)row)[at.x], 0, 0, 0);
  case 64: return (uint4)(((global Bits64 *)row)[at.x], 0, 0);
  default: return ((global Bits128 *)row)[at.x];
  }
}

HELPER void storeWords(Image image, int3 at, uint4 words) {
  global uchar *row = rowOf(image, at);
  switch (texelBits(image)) {
  case 8: row[at.x] = words.x; break;
  case 16: ((global Bits16 *)row)[at.x] = words.x; break;
  case 32: ((global Bits32 *)row)[at.x] = words.x; break;
  case 64: ((global Bits64 *)row)[at.x] = words.xy; break;
  default: ((global Bits128 *)row)[at.x] = words;
  }
}

// Words and channels.

HELPER uint4 unpack(Image image, uint4 words) {
  switch (channelBits(image)) {
  case 8: return (words.xxxx >> (uint4)(0, 8, 16, 24)) & 0xff;
  case 16: return (words.xxyy >> (uint4)(0, 16, 0, 16)) & 0xffff;
  default: return words;
  }
}

HELPER uint4 pack(Image image, uint4 channels) {
  uint4 c = channels & largestUnsigned(image);
  switch (channelBits(image)) {
  case 8: return c.x | c.y << 8 | c.z << 16 | c.w << 24;
  case 16: return (c.even | c.odd << 16).xyxy;
  default: return c;
  }
}

// Channels and values. The values of an sRGB image are linear, as filtering needs them.

// In math/srgb.cl.
__attribute__((const)) float3 __trefoil_srgb_to_linear(float3 encoded);
__attribute__((const)) float3 __trefoil_linear_to_srgb(float3 linear);

HELPER bool isSrgb(Image image) {
  return image->channelOrder == CLK_sRGBA || image->channelOrder == CLK_sBGRA;
}

HELPER uint4 decode_uint(Image image, uint4 channels) { return channels; }

HELPER int4 decode_int(Image image, uint4 channels) {
  int spareBits = 32 - channelBits(image);
  return as_int4(channels << spareBits) >> spareBits;
}

// Multiplying by these reciprocals gives exactly 1 for the largest channel.
HELPER float4 decode_float(Image image, uint4 channels) {
  switch (image->channelType) {
  case CLK_FLOAT: return as_float4(channels);
  case CLK_HALF_FLOAT: return fromHalf(CAST(ushort4, 4, channels));
  case CLK_SNORM_INT8:
  case CLK_SNORM_INT16:
    return max(CAST(float4, 4, decode_int(image, channels)) * (1.0f / largestSigned(image)), -1.0f);
  default: {
    float4 values = CAST(float4, 4, as_int4(channels)) * (1.0f / largestUnsigned(image));
    if (isSrgb(image)) values.xyz = __trefoil_srgb_to_linear(values.xyz);
    return values;
  }
  }
}

HELPER uint4 encode(Image image, uint4 values) { return min(values, largestUnsigned(image)); }

HELPER uint4 encode(Image image, int4 values) {
  return as_uint4(clamp(values, ~largestSigned(image), largestSigned(image)));
}

// The nearest integer within [low, high], or `low` for NaN.
HELPER uint4 quantize(float4 x, float low, float high) {
  x = x > low ? x : low;
  return as_uint4(CAST(int4, 4, __builtin_elementwise_roundeven(x < high ? x : high)));
}

HELPER uint4 encode(Image image, float4 values) {
  switch (image->channelType) {
  case CLK_FLOAT: return as_uint4(values);
  case CLK_HALF_FLOAT: return CAST(uint4, 4, toHalf_rte(values));
  case CLK_SNORM_INT8:
  case CLK_SNORM_INT16: {
    float one = largestSigned(image);
    return quantize(values == values ? values * one : 0, -one - 1, one);
  }
  default: {
    if (isSrgb(image)) values.xyz = __trefoil_linear_to_srgb(values.xyz);
    float one = largestUnsigned(image);
    return quantize(values * one, 0, one);
  }
  }
}

// Values and colours. A texel of zeros yields exactly the border colour of its channel order.

#define CHANNEL_ORDERS(T)                                                                          \
  HELPER T##4 colourOf(Image image, T##4 values) {                                                 \
    switch (image->channelOrder) {                                                                 \
    case CLK_DEPTH:                                                                                \
    case CLK_R: return (T##4)(values.x, 0, 0, 1);                                                  \
    case CLK_A: return (T##4)(0, 0, 0, values.x);                                                  \
    case CLK_RG: return (T##4)(values.xy, 0, 1);                                                   \
    case CLK_RA: return (T##4)(values.x, 0, 0, values.y);                                          \
    case CLK_sBGRA:                                                                                \
    case CLK_BGRA: return values.zyxw;                                                             \
    case CLK_ARGB: return values.yzwx;                                                             \
    case CLK_INTENSITY: return values.xxxx;                                                        \
    case CLK_LUMINANCE: return (T##4)(values.xxx, 1);                                              \
    default: return values;                                                                        \
    }                                                                                              \
  }                                                                                                \
  HELPER T##4 valuesOf(Image image, T##4 colour) {                                                 \
    switch (image->channelOrder) {                                                                 \
    case CLK_A:                                                                                    \
    case CLK_ARGB: return colour.wxyz;                                                             \
    case CLK_RA: return colour.xwyz;                                                               \
    case CLK_sBGRA:                                                                                \
    case CLK_BGRA: return colour.zyxw;                                                             \
    default: return colour;                                                                        \
    }                                                                                              \
  }
CHANNEL_ORDERS(float)
CHANNEL_ORDERS(int)
CHANNEL_ORDERS(uint)
