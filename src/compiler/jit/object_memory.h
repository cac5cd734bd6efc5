// Gives the linker pages from the pool.
#pragma once

#include "compiler/jit/page_pool.h"

#include <llvm/ExecutionEngine/JITLink/JITLinkMemoryManager.h>

namespace trefoil::compiler {

/// Serves one object, and owns its pages. Constants share the code's pages, so a small kernel
/// takes one page.
class ObjectMemory final : public llvm::jitlink::JITLinkMemoryManager {
public:
  void allocate(const llvm::jitlink::JITLinkDylib *, llvm::jitlink::LinkGraph &graph,
                OnAllocatedFunction next) override;
  void deallocate(std::vector<FinalizedAlloc> allocations, OnDeallocatedFunction next) override;

  /// Whether linking failed because there were no pages to be had.
  bool ranOut() const { return hasRunOut; }
  /// No other object will ever get these addresses.
  void keepForever() { std::ignore = pages.release(); }

private:
  std::unique_ptr<PooledPages> pages;
  bool hasRunOut = false;
};

} // namespace trefoil::compiler
