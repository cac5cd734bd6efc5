#include "compiler/support/block_ledger.h"

#include <cstdlib>
#include <sys/mman.h>

namespace trefoil::compiler {

void freeBlock(void *block, Allocator allocator) {
  if (allocator == Allocator::Malloc) return std::free(block);
  if (allocator == Allocator::New) return ::operator delete(block);
  if (allocator == Allocator::NewArray) return ::operator delete[](block);
  const int shift = int(allocator) - int(alignedNew(std::align_val_t{1}));
  ::operator delete(block, std::align_val_t{std::size_t{1} << shift});
}

BlockLedger::~BlockLedger() {
  for (const Region &region : regions)
    if (region.table) munmap(region.table, kTableBytes);
}

bool BlockLedger::mapTable(Region &region, std::uintptr_t address) {
  if (regionCount == kRegionSlots - 1) return false; // A search ends at a free slot.
  void *table = mmap(nullptr, kTableBytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (table == MAP_FAILED) return false;
  madvise(table, kTableBytes, MADV_NOHUGEPAGE); // Most jobs touch little of it.
  region = {address / kRegionBytes, static_cast<Allocator *>(table)};
  ++regionCount;
  return true;
}

void BlockLedger::freeAll() {
  for (const Region &region : regions) {
    if (!region.table) continue;
    for (std::size_t granule = 0; granule < kTableBytes; ++granule) {
      if (region.table[granule] == Allocator::None) continue;
      const std::uintptr_t address = region.number * kRegionBytes + granule * kGranuleBytes;
      freeBlock(std::bit_cast<void *>(address), region.table[granule]);
      region.table[granule] = Allocator::None;
    }
  }
}

} // namespace trefoil::compiler
