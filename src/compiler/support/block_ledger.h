// A set of blocks of heap memory, cheap enough to follow every allocation.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <new>

namespace trefoil::compiler {

/// Which function gave a block, and so which must take it back. Larger values are those of
/// `alignedNew`.
enum class Allocator : std::uint8_t { None, Malloc, New, NewArray };

constexpr Allocator alignedNew(std::align_val_t alignment) {
  return Allocator(int(Allocator::NewArray) + std::bit_width(std::size_t(alignment)));
}

void freeBlock(void *block, Allocator allocator);

/// Has one byte for every 16 of address space, in tables that are mapped on demand. Blocks that lie
/// together thus share cache lines here too, and the blocks themselves stay as they are.
class BlockLedger {
public:
  BlockLedger() = default;
  BlockLedger(const BlockLedger &) = delete;
  /// Leaves the blocks allocated.
  ~BlockLedger();

  /// False if the ledger itself is out of memory.
  bool add(void *block, Allocator allocator) {
    const auto address = reinterpret_cast<std::uintptr_t>(block);
    if (address % kGranuleBytes != 0) return true; // Some allocators pack blocks of 8 bytes.
    Region &region = regionOf(address);
    if (!region.table && !mapTable(region, address)) return false;
    region.entry(address) = allocator;
    return true;
  }

  /// Returns what the block was added with, or None.
  Allocator remove(void *block) {
    const auto address = reinterpret_cast<std::uintptr_t>(block);
    const Region &region = regionOf(address);
    if (!region.table || address % kGranuleBytes != 0) return Allocator::None;
    const Allocator allocator = region.entry(address);
    region.entry(address) = Allocator::None;
    return allocator;
  }

  void freeAll();

private:
  static constexpr std::size_t kGranuleBytes = 16;
  static constexpr std::size_t kRegionBytes = 64 << 20;
  static constexpr std::size_t kTableBytes = kRegionBytes / kGranuleBytes;
  static constexpr std::size_t kRegionSlots = 4096;

  struct Region {
    Allocator &entry(std::uintptr_t address) const {
      return table[address % kRegionBytes / kGranuleBytes];
    }

    std::uintptr_t number;
    Allocator *table;
  };

  /// The region's slot, or the free one that it would get.
  Region &regionOf(std::uintptr_t address) {
    const std::uintptr_t number = address / kRegionBytes;
    for (std::size_t slot = number;; ++slot)
      if (Region &region = regions[slot % kRegionSlots]; !region.table || region.number == number)
        return region;
  }

  bool mapTable(Region &region, std::uintptr_t address);

  std::array<Region, kRegionSlots> regions{};
  std::size_t regionCount = 0;
};

} // namespace trefoil::compiler
