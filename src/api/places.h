// Checks of the boxes that transfers name.
#pragma once

#include "api/entry.h"
#include "core/queue/commands.h"

namespace trefoil {

inline Size3 readSize3(const size_t *values, std::string_view name) {
  requirePointer(values, name);
  return {values[0], values[1], values[2]};
}

inline Size3 readRegion(const size_t *region) {
  const Size3 size = readSize3(region, "region");
  require(volume(size) > 0, CL_INVALID_VALUE, "the region {}x{}x{} is empty", size[0], size[1],
          size[2]);
  return size;
}

/// Replaces pitches of 0 with the tightest ones, and fails with `error` for any that is smaller.
inline Layout layoutWithPitches(const Size3 &box, std::uint64_t rowPitch, std::uint64_t slicePitch,
                                cl_int error = CL_INVALID_VALUE) {
  if (rowPitch == 0) rowPitch = box[0];
  require(rowPitch >= box[0], error, "the row pitch is {}, but a row has {} bytes", rowPitch,
          box[0]);
  const std::uint64_t sliceBytes = saturatingMultiply(rowPitch, box[1]);
  if (slicePitch == 0) slicePitch = sliceBytes;
  require(slicePitch >= sliceBytes, error, "the slice pitch is {}, but a slice has {} bytes",
          slicePitch, sliceBytes);
  return {.rowPitch = rowPitch, .slicePitch = slicePitch};
}

inline Place placeInBuffer(Memory &buffer, const Layout &layout, const Size3 &box) {
  require(layout.endOf(box) <= buffer.bytes(), CL_INVALID_VALUE,
          "the region reaches from byte {} to {}, but the buffer has {} bytes", layout.offset,
          layout.endOf(box), buffer.bytes());
  return {.memory = &buffer, .layout = layout};
}

inline Place placeOnHost(const void *pointer, const Layout &layout, const Size3 &box) {
  requirePointer(pointer, "ptr");
  require(layout.endOf(box) <= PTRDIFF_MAX, CL_INVALID_VALUE,
          "the region in host memory exceeds the address space");
  return {.host = pointer, .layout = layout};
}

} // namespace trefoil
