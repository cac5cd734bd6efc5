// What the specification makes of one call of an image function.
#pragma once

#include "compiler/host/check/check_table.h"
#include "contract/kernel_abi.h"

#include <llvm/ADT/SmallVector.h>

#include <string>

namespace trefoil::compiler::check {

/// The arguments of the call.
struct ImageRequest {
  std::uint32_t sampler = 0;
  std::array<std::uint32_t, 3> coordinate{}; ///< The bits of integers or floats, the layer last.
};

/// The bits of the colour that a call writes.
using Colour = std::array<std::uint32_t, 4>;

class ImageAccess {
public:
  ImageAccess(const ImageDescriptor &image, const Site &site, const ImageRequest &request)
      : image(image), use(site.image), isWrite(site.action == Action::Write), request(request) {}

  bool suitsChannelType() const;
  /// Why the function may not be used with this sampler, or null.
  const char *samplerFault() const;
  /// Whether the coordinate lies outside the image, and no sampler says what is there.
  bool isOutOfBounds() const;

  /// The addresses of the pixels that are written, or that have a share in the result.
  llvm::SmallVector<std::uintptr_t, 8> pixels() const;
  unsigned pixelBytes() const;
  /// Equal for colours that differ only in channels which the image lacks.
  std::uint64_t digestOf(Colour colour) const;

  std::string coordinateText() const;
  std::string sizeText() const;
  std::string channelTypeText() const;

private:
  std::uint32_t addressing() const;
  bool isLinear() const { return request.sampler & kSamplerFilterLinear; }
  unsigned axes() const { return use.dimensions + (use.isArray ? 1 : 0); }
  std::uint32_t extent(unsigned axis) const;
  double coordinate(unsigned axis) const;
  double position(unsigned axis) const;
  llvm::SmallVector<std::uint64_t, 2> indices(unsigned axis) const;

  const ImageDescriptor &image;
  const ImageUse use;
  const bool isWrite;
  const ImageRequest request;
};

} // namespace trefoil::compiler::check
