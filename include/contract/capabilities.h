// What the device offers. The device queries and the compiler's front end both read these lists,
// so that they cannot disagree.
#pragma once

#include <cstdint>
#include <string_view>

namespace trefoil {

struct Extension {
  std::string_view name;
  unsigned major = 1, minor = 0, patch = 0;
};

inline constexpr Extension kDeviceExtensions[] = {
    {"cl_khr_3d_image_writes"},
    {"cl_khr_byte_addressable_store"},
    {"cl_khr_fp64"},
    {"cl_khr_global_int32_base_atomics"},
    {"cl_khr_global_int32_extended_atomics"},
    {"cl_khr_int64_base_atomics"},
    {"cl_khr_int64_extended_atomics"},
    {"cl_khr_local_int32_base_atomics"},
    {"cl_khr_local_int32_extended_atomics"},
};

/// The optional features of OpenCL C 3.0.
inline constexpr std::string_view kLanguageFeatures[] = {
    "__opencl_c_3d_image_writes",
    "__opencl_c_fp64",
    "__opencl_c_images",
    "__opencl_c_int64",
};

inline constexpr std::uint64_t kMaxWorkGroupSize = 4096;
inline constexpr std::uint64_t kMaxLocalBytes = 256 << 10;
inline constexpr std::uint64_t kMaxArgumentBytes = 4096;
inline constexpr std::uint64_t kMaxPrivateBytes = 64 << 20;       ///< For one work-item.
inline constexpr std::uint64_t kMaxGlobalVariableBytes = 1 << 30; ///< For all of one program.
inline constexpr std::uint64_t kMaxPrintfBytes = 1 << 20;         ///< For one call of printf.

} // namespace trefoil
