#include "compiler/host/check/shadow_memory.h"

#include <cstdlib>
#include <thread>

namespace trefoil::compiler::check {
namespace {

std::atomic<std::uint64_t> bytesInProcess = 0;

/// A lock is held for nanoseconds, and on a busy machine a yield costs milliseconds.
constexpr unsigned kSpinsBeforeYield = 20'000;

} // namespace

ShadowMemory::Lock::Lock(ShadowMemory &shadow, std::uintptr_t address, std::uint64_t bytes)
    : shadow(shadow) {
  // Threads work at even distances from each other, which must not put them on one stripe.
  constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  for (std::uint64_t page = address / kPageBytes; page * kPageBytes < address + bytes; ++page)
    stripes |= std::uint64_t(1) << (page * kGoldenRatio >> 58);
  // All threads take them in rising order.
  for (std::uint64_t left = stripes; left != 0; left &= left - 1) {
    std::atomic<bool> &isTaken = shadow.stripes[std::countr_zero(left)].isTaken;
    while (isTaken.exchange(true, std::memory_order_acquire))
      for (unsigned spins = 0; isTaken.load(std::memory_order_relaxed); ++spins)
        if (spins > kSpinsBeforeYield) std::this_thread::yield();
  }
}

ShadowMemory::Lock::~Lock() {
  for (std::uint64_t left = stripes; left != 0; left &= left - 1)
    shadow.stripes[std::countr_zero(left)].isTaken.store(false, std::memory_order_release);
}

ShadowMemory::~ShadowMemory() {
  for (void *block : blocks)
    std::free(block);
  bytesInProcess -= allocatedBytes;
}

void *ShadowMemory::allocate(std::size_t bytes) {
  if (isIncomplete()) return nullptr;
  void *block = bytesInProcess + bytes <= kBudgetBytes ? std::calloc(1, bytes) : nullptr;
  if (!block) {
    lacksMemory = true;
    return nullptr;
  }
  bytesInProcess += bytes;
  std::scoped_lock lock(mutex);
  blocks.push_back(block);
  allocatedBytes += bytes;
  return block;
}

template <typename Node> Node *ShadowMemory::makeNode(std::atomic<Node *> &entry) {
  Node *node = entry;
  if (node) return node;
  auto *fresh = static_cast<Node *>(allocate(sizeof(Node)));
  return entry.compare_exchange_strong(node, fresh) ? fresh : node;
}

ShadowMemory::Page *ShadowMemory::makePage(std::uintptr_t address, unsigned shift) {
  Branch *branch = makeNode(root[indexAt(3, address)]);
  Leaf *leaf = branch ? makeNode((*branch)[indexAt(2, address)]) : nullptr;
  if (!leaf) return nullptr;
  std::atomic<Page *> &entry = (*leaf)[indexAt(1, address)];
  const std::size_t cells = kPageBytes >> shift;
  Page *old = entry;
  auto *page =
      static_cast<Page *>(allocate(sizeof(Page) + cells * wordsPerCell * sizeof(ShadowWord)));
  if (!page) return nullptr;
  page->shift = shift;
  for (std::size_t cell = 0; old && cell < cells; ++cell)
    std::copy_n(old->cells() + (cell >> (old->shift - shift)) * wordsPerCell, wordsPerCell,
                page->cells() + cell * wordsPerCell);
  entry = page;
  return page;
}

} // namespace trefoil::compiler::check
