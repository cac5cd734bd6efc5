#pragma once

#include <CL/cl.h>

#include <cstddef>
#include <vector>

namespace trefoil {

/// Each can be read and written, in every type of image. builtins/image/ handles the same list.
std::vector<cl_image_format> supportedImageFormats();
bool isSupported(const cl_image_format &format);

/// 0 if OpenCL has no such format.
std::size_t pixelBytes(const cl_image_format &format);

/// Converts a float4, int4 or uint4 colour as write_image does. The format must be supported.
std::vector<std::byte> encodePixel(const cl_image_format &format, const void *colour);

} // namespace trefoil
