#pragma once

#include "core/memory/image_format.h"
#include "core/memory/layout.h"
#include "core/memory/memory.h"

namespace trefoil {

inline constexpr std::uint64_t kMaxImageSide = 1 << 14; ///< Of 1-D and 2-D images.
inline constexpr std::uint64_t kMax3dImageSide = 1 << 11;
inline constexpr std::uint64_t kMaxImageLayers = 1 << 11;
/// In pixels, which take up to 16 bytes each.
inline std::uint64_t maxBufferImageWidth() {
  return std::min<std::uint64_t>(1 << 27, Device::maxAllocationBytes() / 16);
}

/// The type, format and size of an image.
struct ImageShape {
  cl_mem_object_type type = 0;
  cl_image_format format{};
  /// In the coordinates of the API: an array's layers follow its last dimension.
  Size3 pixels{1, 1, 1};

  bool isArray() const {
    return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
  }
  bool hasSlices() const { return isArray() || type == CL_MEM_OBJECT_IMAGE3D; }
  /// Not counting the layers.
  unsigned dimensions() const;
  std::uint64_t layers() const { return isArray() ? pixels[dimensions()] : 1; }

  /// Turns a position or a size in pixels into bytes, rows and slices. Layers count as slices.
  Size3 toBox(const Size3 &inPixels) const;
};

class Image : public Memory {
public:
  Image(Context &context, Description description, const ImageShape &shape, const Layout &layout)
      : Memory(context, std::move(description)), shape_(shape), layout_(layout) {}

  const ImageShape &shape() const { return shape_; }
  const Layout &layout() const { return layout_; }
  /// The image as a kernel sees it. Allocates its storage.
  ImageDescriptor descriptor();

private:
  ImageShape shape_;
  Layout layout_;
};

} // namespace trefoil
