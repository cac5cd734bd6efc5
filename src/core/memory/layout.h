// Arithmetic on sizes that the application chose, and on boxes of bytes.
#pragma once

#include "contract/kernel_abi.h"

namespace trefoil {

/// These give UINT64_MAX in place of wrapping around, so the result fails any bounds check.
inline std::uint64_t saturatingAdd(std::uint64_t a, std::uint64_t b) {
  return __builtin_add_overflow(a, b, &a) ? UINT64_MAX : a;
}
inline std::uint64_t saturatingMultiply(std::uint64_t a, std::uint64_t b) {
  return __builtin_mul_overflow(a, b, &a) ? UINT64_MAX : a;
}
inline std::uint64_t volume(const Size3 &size) {
  return saturatingMultiply(saturatingMultiply(size[0], size[1]), size[2]);
}

/// Where a box lies in memory. A box is bytes per row, rows per slice, and slices; none is 0.
struct Layout {
  std::uint64_t offset = 0;
  std::uint64_t rowPitch = 0;
  std::uint64_t slicePitch = 0;

  std::uint64_t offsetOf(const Size3 &position) const;
  /// The offset after the last byte of the box.
  std::uint64_t endOf(const Size3 &box) const;
};

/// Whether the box has a byte in common when laid out in these two ways.
bool overlap(const Layout &a, const Layout &b, const Size3 &box);

} // namespace trefoil
