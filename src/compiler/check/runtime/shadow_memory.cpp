#include "compiler/check/runtime/shadow_memory.h"

#include <cstdlib>

namespace trefoil::compiler::check {
namespace {

std::atomic<std::uint64_t> bytesInProcess = 0;

} // namespace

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
  while (!old || old->shift > shift) {
    auto *page =
        static_cast<Page *>(allocate(sizeof(Page) + cells * wordsPerCell * sizeof(ShadowWord)));
    if (!page) return nullptr;
    page->shift = shift;
    for (std::size_t cell = 0; old && cell < cells; ++cell) {
      const ShadowWord *coarse = old->cells() + (cell >> (old->shift - shift)) * wordsPerCell;
      for (unsigned word = 0; word < wordsPerCell; ++word)
        page->cells()[cell * wordsPerCell + word].store(coarse[word], std::memory_order_relaxed);
    }
    if (entry.compare_exchange_strong(old, page)) return page;
  }
  return old;
}

} // namespace trefoil::compiler::check
