// Which bytes of a group's local and private memory are unwritten local memory, or stem from it.
#pragma once

#include "compiler/host/check/check_table.h"

#include <llvm/ADT/DenseMap.h>

#include <algorithm>
#include <vector>

namespace trefoil::compiler::check {

struct SpoiledByte {
  std::uint8_t bits = 0;
  Trace trace = 0; ///< None if the byte itself was never written.
};

class SpoiledBytes {
public:
  /// The address of a byte: its offset in local memory, or what privatePlace gives.
  using Place = std::uint64_t;

  static Place privatePlace(std::uint32_t item, std::uint32_t object, std::uint32_t offset) {
    return Place(item) << 50 | Place(object) << 32 | offset;
  }

  void startGroup(std::uint64_t localBytes) {
    local.assign(localBytes, kUnwritten);
    copies.clear();
  }

  bool isLocalClean(Place place, std::uint64_t bytes) const {
    return std::all_of(local.begin() + place, local.begin() + place + bytes,
                       [](State state) { return state == kClean; });
  }
  void cleanLocal(Place place, std::uint64_t bytes) {
    std::fill_n(local.begin() + place, bytes, kClean);
  }

  SpoiledByte get(Place place) const {
    if (place >= local.size() || local[place] == kCopied) return copies.lookup(place);
    return {.bits = std::uint8_t(local[place] == kUnwritten ? 0xff : 0)};
  }
  void set(Place place, SpoiledByte byte) {
    if (place < local.size()) local[place] = byte.bits ? kCopied : kClean;
    if (byte.bits)
      copies[place] = byte;
    else
      copies.erase(place);
  }

private:
  enum State : std::uint8_t { kClean, kUnwritten, kCopied };

  std::vector<State> local;
  llvm::DenseMap<Place, SpoiledByte> copies; ///< The bytes that spoiled values were written to.
};

} // namespace trefoil::compiler::check
