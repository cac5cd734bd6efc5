// A few words of state for each address that a kernel touches.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <mutex>
#include <vector>

namespace trefoil::compiler::check {

using ShadowWord = std::uint64_t;

/// A page table whose pages appear, zeroed, at their first access. A page has one cell for each run
/// of 1 to 16 bytes: as many as its accesses so far can tell apart. Threads that share it must
/// hold a Lock for the range that they visit.
class ShadowMemory {
public:
  /// For all shadow memory of the process.
  static constexpr std::uint64_t kBudgetBytes = std::uint64_t(2) << 30;

  /// Keeps other threads from the pages of a range, so that of two accesses to one byte, the second
  /// sees all that the first has recorded.
  class Lock {
  public:
    Lock(ShadowMemory &shadow, std::uintptr_t address, std::uint64_t bytes);
    Lock(const Lock &) = delete;
    ~Lock();

  private:
    ShadowMemory &shadow;
    std::uint64_t stripes = 0; ///< A bit for each that it holds.
  };

  explicit ShadowMemory(unsigned wordsPerCell) : wordsPerCell(wordsPerCell) {}
  ShadowMemory(const ShadowMemory &) = delete;
  ~ShadowMemory();

  /// Calls `visit` with the first word of each cell of a range, but for pages that had no room.
  [[gnu::always_inline]] void forEachCell(std::uintptr_t address, std::uint64_t bytes,
                                          auto &&visit) {
    while (bytes != 0) {
      std::uint64_t start = address % kPageBytes, length = std::min(bytes, kPageBytes - start);
      unsigned shift = std::countr_zero(start | length | kLargestCell);
      Page *page = find(address);
      if (!page || page->shift > shift) page = makePage(address, shift);
      if (page) {
        ShadowWord *cell = page->cells() + (start >> page->shift) * wordsPerCell;
        for (std::uint64_t count = length >> page->shift; count != 0; --count, cell += wordsPerCell)
          visit(cell);
      }
      address += length;
      bytes -= length;
    }
  }

  /// Whether some access went unrecorded for lack of memory.
  bool isIncomplete() const { return lacksMemory.load(std::memory_order_relaxed); }

private:
  static constexpr unsigned kLevelBits = 12;
  static constexpr std::uint64_t kPageBytes = 1 << kLevelBits, kLargestCell = 16;

  struct alignas(16) Page {
    unsigned shift; ///< A cell stands for 2^shift bytes.
    ShadowWord *cells() { return reinterpret_cast<ShadowWord *>(this + 1); }
  };
  /// The lock of all pages whose numbers hash to it.
  struct alignas(64) Stripe {
    std::atomic<bool> isTaken = false;
  };
  template <typename Child> using Level = std::array<std::atomic<Child *>, 1 << kLevelBits>;
  using Leaf = Level<Page>;
  using Branch = Level<Leaf>;

  static std::size_t indexAt(unsigned level, std::uintptr_t address) {
    return (address >> (kLevelBits * level)) % (1 << kLevelBits);
  }

  Page *find(std::uintptr_t address) const {
    Branch *branch = root[indexAt(3, address)].load(std::memory_order_acquire);
    Leaf *leaf = branch ? (*branch)[indexAt(2, address)].load(std::memory_order_acquire) : nullptr;
    return leaf ? (*leaf)[indexAt(1, address)].load(std::memory_order_acquire) : nullptr;
  }

  Page *makePage(std::uintptr_t address, unsigned shift);
  template <typename Node> Node *makeNode(std::atomic<Node *> &entry);
  void *allocate(std::size_t bytes);

  std::array<Stripe, 64> stripes;
  Level<Branch> root{};
  const unsigned wordsPerCell;
  std::atomic<bool> lacksMemory = false;
  std::mutex mutex;
  std::vector<void *> blocks;
  std::uint64_t allocatedBytes = 0;
};

} // namespace trefoil::compiler::check
