#include "core/memory/image_format.h"

#include "runtime/floating_point.h"

#include <CL/cl_half.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <string_view>

namespace trefoil {
namespace {

enum class Encoding : std::uint8_t { Unorm, Snorm, Signed, Unsigned, Float };

struct ChannelType {
  cl_channel_type id;
  Encoding encoding;
  unsigned bytes;
};

constexpr ChannelType kChannelTypes[] = {
    {CL_UNORM_INT8, Encoding::Unorm, 1},        {CL_UNORM_INT16, Encoding::Unorm, 2},
    {CL_SNORM_INT8, Encoding::Snorm, 1},        {CL_SNORM_INT16, Encoding::Snorm, 2},
    {CL_SIGNED_INT8, Encoding::Signed, 1},      {CL_SIGNED_INT16, Encoding::Signed, 2},
    {CL_SIGNED_INT32, Encoding::Signed, 4},     {CL_UNSIGNED_INT8, Encoding::Unsigned, 1},
    {CL_UNSIGNED_INT16, Encoding::Unsigned, 2}, {CL_UNSIGNED_INT32, Encoding::Unsigned, 4},
    {CL_HALF_FLOAT, Encoding::Float, 2},        {CL_FLOAT, Encoding::Float, 4},
};

/// The channel types that the specification allows with an order.
enum class Allows : std::uint8_t { All, Bytes, NonIntegers, Depths, Srgb };

struct ChannelOrder {
  cl_channel_order id;
  std::string_view channels; ///< As they lie in memory.
  Allows allows;
  bool supported = true;
};

constexpr ChannelOrder kChannelOrders[] = {
    {CL_R, "r", Allows::All},
    {CL_A, "a", Allows::All},
    {CL_RG, "rg", Allows::All},
    {CL_RGBA, "rgba", Allows::All},
    {CL_BGRA, "bgra", Allows::Bytes},
    {CL_ARGB, "argb", Allows::Bytes},
    {CL_INTENSITY, "r", Allows::NonIntegers},
    {CL_LUMINANCE, "r", Allows::NonIntegers},
    {CL_DEPTH, "r", Allows::Depths},
    {CL_sRGBA, "rgba", Allows::Srgb},
    {CL_sBGRA, "bgra", Allows::Srgb},
    {CL_RA, "ra", Allows::All},
    {CL_Rx, "rx", Allows::All, false},
    {CL_RGx, "rgx", Allows::All, false},
    {CL_RGB, "rgb", Allows::All, false},
    {CL_RGBx, "rgbx", Allows::All, false},
    {CL_ABGR, "abgr", Allows::Bytes, false},
    {CL_sRGB, "rgb", Allows::Srgb, false},
    {CL_sRGBx, "rgbx", Allows::Srgb, false},
};

template <typename Row, std::size_t Count>
const Row *findRow(const Row (&rows)[Count], cl_uint id) {
  const Row *row = std::ranges::find(rows, id, &Row::id);
  return row == std::end(rows) ? nullptr : row;
}

bool goTogether(const ChannelOrder &order, const ChannelType &type) {
  switch (order.allows) {
  case Allows::Bytes: return type.bytes == 1;
  case Allows::NonIntegers:
    return type.encoding != Encoding::Signed && type.encoding != Encoding::Unsigned;
  case Allows::Depths: return type.id == CL_UNORM_INT16 || type.id == CL_FLOAT;
  case Allows::Srgb: return type.id == CL_UNORM_INT8;
  default: return true;
  }
}

/// Formats that pack a whole pixel into one word. None of them is supported.
std::size_t packedPixelBytes(const cl_image_format &format) {
  const bool isRgb = format.image_channel_order == CL_RGB || format.image_channel_order == CL_RGBx;
  switch (format.image_channel_data_type) {
  case CL_UNORM_SHORT_565:
  case CL_UNORM_SHORT_555: return isRgb ? 2 : 0;
  case CL_UNORM_INT_101010: return isRgb ? 4 : 0;
  case CL_UNORM_INT_101010_2: return format.image_channel_order == CL_RGBA ? 4 : 0;
  default: return 0;
  }
}

std::int64_t scaleAndRound(float value, float lowest, std::int64_t scale) {
  if (std::isnan(value)) return 0;
  return std::llrint(std::clamp(value, lowest, 1.0F) * static_cast<float>(scale));
}

std::int64_t encodeSrgb(double linear) {
  if (std::isnan(linear)) return 0;
  linear = std::clamp(linear, 0.0, 1.0);
  return std::llround(
      255 * (linear < 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055));
}

std::int64_t encodeChannel(const ChannelType &type, std::uint32_t bits) {
  const std::int64_t largest = (std::int64_t{1} << 8 * type.bytes) - 1;
  const std::int64_t largestSigned = largest / 2;
  const auto value = std::bit_cast<float>(bits);
  switch (type.encoding) {
  case Encoding::Unorm: return scaleAndRound(value, 0, largest);
  case Encoding::Snorm: return scaleAndRound(value, -1, largestSigned);
  case Encoding::Signed:
    return std::clamp<std::int64_t>(std::bit_cast<std::int32_t>(bits), ~largestSigned,
                                    largestSigned);
  case Encoding::Unsigned: return std::min<std::int64_t>(bits, largest);
  case Encoding::Float: break;
  }
  return type.bytes == 2 ? cl_half_from_float(value, CL_HALF_RTE) : bits;
}

} // namespace

std::vector<cl_image_format> supportedImageFormats(cl_mem_object_type imageType) {
  std::vector<cl_image_format> formats;
  for (const ChannelOrder &order : kChannelOrders)
    for (const ChannelType &type : kChannelTypes)
      if (isSupported({order.id, type.id}, imageType)) formats.push_back({order.id, type.id});
  return formats;
}

bool isSupported(const cl_image_format &format, cl_mem_object_type imageType) {
  if (format.image_channel_order == CL_DEPTH && imageType != CL_MEM_OBJECT_IMAGE2D &&
      imageType != CL_MEM_OBJECT_IMAGE2D_ARRAY)
    return false;
  return pixelBytes(format) > 0 && packedPixelBytes(format) == 0 &&
         findRow(kChannelOrders, format.image_channel_order)->supported;
}

bool haveSameLayout(const cl_image_format &a, const cl_image_format &b) {
  return a.image_channel_data_type == b.image_channel_data_type &&
         findRow(kChannelOrders, a.image_channel_order)->channels ==
             findRow(kChannelOrders, b.image_channel_order)->channels;
}

std::size_t pixelBytes(const cl_image_format &format) {
  const ChannelOrder *order = findRow(kChannelOrders, format.image_channel_order);
  const ChannelType *type = findRow(kChannelTypes, format.image_channel_data_type);
  if (!order || !type) return packedPixelBytes(format);
  return goTogether(*order, *type) ? order->channels.size() * type->bytes : 0;
}

std::vector<std::byte> encodePixel(const cl_image_format &format, const void *colour) {
  static_assert(std::endian::native == std::endian::little);
  const runtime::DefaultFloatingPoint environment;
  const ChannelType &type = *findRow(kChannelTypes, format.image_channel_data_type);
  const ChannelOrder &order = *findRow(kChannelOrders, format.image_channel_order);
  std::array<std::uint32_t, 4> components{};
  std::memcpy(components.data(), colour, order.id == CL_DEPTH ? sizeof(float) : sizeof components);

  std::vector<std::byte> pixel;
  for (const char channel : order.channels) {
    const std::uint32_t bits = components[std::string_view("rgba").find(channel)];
    const auto encoded = order.allows == Allows::Srgb && channel != 'a'
                             ? encodeSrgb(std::bit_cast<float>(bits))
                             : encodeChannel(type, bits);
    for (unsigned byte = 0; byte < type.bytes; ++byte)
      pixel.push_back(static_cast<std::byte>(encoded >> 8 * byte));
  }
  return pixel;
}

} // namespace trefoil
