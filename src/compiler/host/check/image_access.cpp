#include "compiler/host/check/image_access.h"

#include <CL/cl.h>
#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <bit>
#include <cmath>

using llvm::formatv;

namespace trefoil::compiler::check {
namespace {

struct ChannelType {
  cl_channel_type number;
  const char *name;
  unsigned bytes;
  Texel texel;
};

constexpr ChannelType kChannelTypes[] = {
    {CL_SNORM_INT8, "CL_SNORM_INT8", 1, Texel::Float},
    {CL_SNORM_INT16, "CL_SNORM_INT16", 2, Texel::Float},
    {CL_UNORM_INT8, "CL_UNORM_INT8", 1, Texel::Float},
    {CL_UNORM_INT16, "CL_UNORM_INT16", 2, Texel::Float},
    {CL_HALF_FLOAT, "CL_HALF_FLOAT", 2, Texel::Float},
    {CL_SIGNED_INT8, "CL_SIGNED_INT8", 1, Texel::Signed},
    {CL_SIGNED_INT16, "CL_SIGNED_INT16", 2, Texel::Signed},
    {CL_SIGNED_INT32, "CL_SIGNED_INT32", 4, Texel::Signed},
    {CL_UNSIGNED_INT8, "CL_UNSIGNED_INT8", 1, Texel::Unsigned},
    {CL_UNSIGNED_INT16, "CL_UNSIGNED_INT16", 2, Texel::Unsigned},
    {CL_UNSIGNED_INT32, "CL_UNSIGNED_INT32", 4, Texel::Unsigned},
    {CL_FLOAT, "CL_FLOAT", 4, Texel::Float}};

const ChannelType &channelTypeOf(const ImageDescriptor &image) {
  // The device has no other types, so the last needs no test.
  return *std::ranges::find(std::begin(kChannelTypes), std::end(kChannelTypes) - 1,
                            image.channelType, &ChannelType::number);
}

/// A bit for each of red, green, blue and alpha that a pixel stores.
unsigned channelsOf(const ImageDescriptor &image) {
  switch (image.channelOrder) {
  case CL_A: return 0b1000;
  case CL_RG: return 0b0011;
  case CL_RA: return 0b1001;
  case CL_RGBA:
  case CL_BGRA:
  case CL_ARGB:
  case CL_sRGBA:
  case CL_sBGRA: return 0b1111;
  default: return 0b0001;
  }
}

const char *suffixFor(Texel texel) {
  return texel == Texel::Float ? "f" : texel == Texel::Signed ? "i" : "ui";
}

} // namespace

std::uint32_t ImageAccess::addressing() const {
  return request.sampler & (kSamplerAddressRepeat | kSamplerAddressMirroredRepeat);
}

std::uint32_t ImageAccess::extent(unsigned axis) const {
  if (axis == use.dimensions) return image.layers;
  return axis == 0 ? image.width : axis == 1 ? image.height : image.depth;
}

double ImageAccess::coordinate(unsigned axis) const {
  const std::uint32_t bits = request.coordinate[axis];
  return use.hasFloatCoordinates ? double(std::bit_cast<float>(bits)) : double(std::int32_t(bits));
}

/// In pixels, and rounded as the built-in library rounds it.
double ImageAccess::position(unsigned axis) const {
  if (!(request.sampler & kSamplerNormalizedCoordinates)) return coordinate(axis);
  auto share = float(coordinate(axis));
  if (addressing() == kSamplerAddressRepeat) share -= std::floor(share);
  if (addressing() == kSamplerAddressMirroredRepeat)
    share = std::abs(share - 2 * std::nearbyint(0.5F * share));
  return share * float(extent(axis));
}

bool ImageAccess::suitsChannelType() const { return channelTypeOf(image).texel == use.texel; }

const char *ImageAccess::samplerFault() const {
  const bool isNormalized = request.sampler & kSamplerNormalizedCoordinates;
  const bool repeats = addressing() >= kSamplerAddressRepeat;
  if (isLinear() && use.texel != Texel::Float)
    return "read_imagei and read_imageui allow only CLK_FILTER_NEAREST";
  if (!use.hasFloatCoordinates) {
    if (isLinear()) return "integer coordinates allow only CLK_FILTER_NEAREST";
    if (isNormalized) return "integer coordinates allow only CLK_NORMALIZED_COORDS_FALSE";
  }
  if (repeats && !isNormalized)
    return "CLK_ADDRESS_REPEAT and CLK_ADDRESS_MIRRORED_REPEAT need normalized float coordinates";
  return nullptr;
}

bool ImageAccess::isOutOfBounds() const {
  if (addressing() != kSamplerAddressNone) return false;
  // A read clamps its layer. A filter may look at the very edge, from either side.
  for (unsigned axis = 0; axis < (isWrite ? axes() : use.dimensions); ++axis) {
    const double at = position(axis);
    const bool isInside = at >= 0 && (isLinear() ? at <= extent(axis) : at < extent(axis));
    if (!isInside) return true;
  }
  return false;
}

llvm::SmallVector<std::uint64_t, 2> ImageAccess::indices(unsigned axis) const {
  const double last = extent(axis) - 1;
  auto clamp = [&](double index) { return std::uint64_t(std::fmin(std::fmax(index, 0), last)); };
  if (axis == use.dimensions) return {clamp(std::nearbyint(coordinate(axis)))};

  const double at = position(axis) - (isLinear() ? 0.5 : 0), first = std::floor(at);
  llvm::SmallVector<std::uint64_t, 2> found;
  for (int step = 0; step < (isLinear() && at != first ? 2 : 1); ++step) {
    const double index = first + step;
    const bool isInside = index >= 0 && index <= last;
    if (!isInside && addressing() == kSamplerAddressRepeat)
      found.push_back(index < 0 ? clamp(last) : 0);
    else if (isInside || addressing() != kSamplerAddressClamp)
      found.push_back(clamp(index));
  }
  return found;
}

llvm::SmallVector<std::uintptr_t, 8> ImageAccess::pixels() const {
  llvm::SmallVector<std::uintptr_t, 8> found{reinterpret_cast<std::uintptr_t>(image.pixels)};
  for (unsigned axis = 0; axis < axes(); ++axis) {
    const std::uint64_t pitch = axis == 0                             ? pixelBytes()
                                : axis == 1 && axis != use.dimensions ? image.rowPitch
                                                                      : image.slicePitch;
    const auto starts = std::exchange(found, {});
    for (std::uint64_t index : indices(axis))
      for (std::uintptr_t start : starts)
        found.push_back(start + index * pitch);
  }
  return found;
}

unsigned ImageAccess::pixelBytes() const {
  return std::popcount(channelsOf(image)) * channelTypeOf(image).bytes;
}

std::uint64_t ImageAccess::digestOf(Colour colour) const {
  for (unsigned channel = 0; channel < colour.size(); ++channel)
    if (!(channelsOf(image) & 1U << channel)) colour[channel] = 0;
  return llvm::hash_combine_range(colour);
}

std::string ImageAccess::coordinateText() const {
  llvm::SmallVector<std::string, 3> parts;
  for (unsigned axis = 0; axis < axes(); ++axis) {
    std::string &part = parts.emplace_back();
    llvm::raw_string_ostream(part)
        << llvm::format(use.hasFloatCoordinates ? "%.9g" : "%.0f", coordinate(axis));
  }
  const bool isNormalized = request.sampler & kSamplerNormalizedCoordinates;
  return "(" + llvm::join(parts, ", ") + (isNormalized ? "), normalized," : ")");
}

std::string ImageAccess::sizeText() const {
  std::string text = std::to_string(image.width);
  for (unsigned axis = 1; axis < use.dimensions; ++axis)
    text += " x " + std::to_string(extent(axis));
  text += " pixels";
  if (use.isArray) text += formatv(" in {0} layer{1}", image.layers, image.layers == 1 ? "" : "s");
  return text;
}

std::string ImageAccess::channelTypeText() const {
  const ChannelType &type = channelTypeOf(image);
  return formatv("its channels are {0}, which need {1}_image{2}", type.name,
                 isWrite ? "write" : "read", suffixFor(type.texel));
}

} // namespace trefoil::compiler::check
