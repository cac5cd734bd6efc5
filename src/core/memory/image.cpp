#include "core/memory/image.h"

namespace trefoil {

unsigned ImageShape::dimensions() const {
  if (type == CL_MEM_OBJECT_IMAGE3D) return 3;
  return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? 2 : 1;
}

Size3 ImageShape::toBox(const Size3 &inPixels) const {
  const std::uint64_t bytes = inPixels[0] * pixelBytes(format);
  if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY) return {bytes, inPixels[2], inPixels[1]};
  return {bytes, inPixels[1], inPixels[2]};
}

ImageDescriptor Image::descriptor() {
  const auto side = [&](unsigned dimension) {
    return static_cast<std::uint32_t>(dimension < shape_.dimensions() ? shape_.pixels[dimension]
                                                                      : 1);
  };
  return {.pixels = data(),
          .rowPitch = layout_.rowPitch,
          .slicePitch = layout_.slicePitch,
          .width = side(0),
          .height = side(1),
          .depth = side(2),
          .layers = static_cast<std::uint32_t>(shape_.layers()),
          .channelOrder = shape_.format.image_channel_order,
          .channelType = shape_.format.image_channel_data_type};
}

} // namespace trefoil
