#include "core/memory/layout.h"

namespace trefoil {

std::uint64_t Layout::offsetOf(const Size3 &position) const {
  return saturatingAdd(saturatingAdd(offset, position[0]),
                       saturatingAdd(saturatingMultiply(position[1], rowPitch),
                                     saturatingMultiply(position[2], slicePitch)));
}

std::uint64_t Layout::endOf(const Size3 &box) const {
  return offsetOf({box[0], box[1] - 1, box[2] - 1});
}

bool overlap(const Layout &a, const Layout &b, const Size3 &box) {
  if (a.endOf(box) <= b.offset || b.endOf(box) <= a.offset) return false;
  // The rows of each layout ascend, so one merge compares them all.
  const std::uint64_t rows = box[1] * box[2];
  for (std::uint64_t rowOfA = 0, rowOfB = 0; rowOfA < rows && rowOfB < rows;) {
    const std::uint64_t startOfA = a.offsetOf({0, rowOfA % box[1], rowOfA / box[1]});
    const std::uint64_t startOfB = b.offsetOf({0, rowOfB % box[1], rowOfB / box[1]});
    if (startOfA + box[0] <= startOfB)
      ++rowOfA;
    else if (startOfB + box[0] <= startOfA)
      ++rowOfB;
    else
      return true;
  }
  return false;
}

} // namespace trefoil
