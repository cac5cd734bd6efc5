#pragma once

#include <CL/cl.h>

#include <cstddef>
#include <vector>

namespace trefoil {

/// Each can be read and written, also by one kernel. builtins/image/ handles the same list.
std::vector<cl_image_format> supportedImageFormats(cl_mem_object_type imageType);
bool isSupported(const cl_image_format &format, cl_mem_object_type imageType);
/// Whether two supported formats put the same channels into the same bytes, as RGBA and sRGBA do.
bool haveSameLayout(const cl_image_format &a, const cl_image_format &b);

/// 0 if OpenCL has no such format.
std::size_t pixelBytes(const cl_image_format &format);

/// Converts a float4, int4 or uint4 colour, or one float for CL_DEPTH, as write_image does.
/// The format must be supported.
std::vector<std::byte> encodePixel(const cl_image_format &format, const void *colour);

} // namespace trefoil
