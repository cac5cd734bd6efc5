#include "compiler/jit/object_memory.h"

#include <llvm/ExecutionEngine/JITLink/JITLink.h>

namespace trefoil::compiler {
namespace {

namespace jitlink = llvm::jitlink;
namespace orc = llvm::orc;
using Manager = jitlink::JITLinkMemoryManager;

bool isWritable(const orc::AllocGroup &group) {
  return llvm::to_underlying(group.getMemProt()) & llvm::to_underlying(orc::MemProt::Write);
}

class UnsealedPages final : public Manager::InFlightAlloc {
public:
  explicit UnsealedPages(PooledPages &pages) : pages(pages) {}

  void finalize(OnFinalizedFunction next) override {
    if (!pages.seal()) return next(llvm::errorCodeToError(llvm::errnoAsErrorCode()));
    next(Manager::FinalizedAlloc(orc::ExecutorAddr::fromPtr(&pages)));
  }

  void abandon(OnAbandonedFunction next) override { next(llvm::Error::success()); }

private:
  PooledPages &pages;
};

} // namespace

void ObjectMemory::allocate(const jitlink::JITLinkDylib *, jitlink::LinkGraph &graph,
                            OnAllocatedFunction next) {
  jitlink::BasicLayout layout(graph);
  std::size_t codeBytes = 0, dataBytes = 0;
  for (const auto &[group, segment] : layout.segments())
    (isWritable(group) ? dataBytes : codeBytes) +=
        segment.Alignment.value() - 1 + segment.ContentSize + segment.ZeroFillSize;

  pages = PooledPages::take(codeBytes, dataBytes);
  if (!pages) {
    const std::error_code cause = llvm::errnoAsErrorCode();
    hasRunOut = cause == std::errc::not_enough_memory;
    return next(llvm::errorCodeToError(cause));
  }

  char *nextCode = pages->code.data(), *nextData = pages->data.data();
  for (auto &[group, segment] : layout.segments()) {
    char *&place = isWritable(group) ? nextData : nextCode;
    place += llvm::offsetToAlignedAddr(place, segment.Alignment);
    segment.WorkingMem = place;
    segment.Addr = orc::ExecutorAddr::fromPtr(place);
    place += segment.ContentSize + segment.ZeroFillSize;
  }
  if (llvm::Error error = layout.apply()) return next(std::move(error));
  next(std::make_unique<UnsealedPages>(*pages));
}

void ObjectMemory::deallocate(std::vector<FinalizedAlloc> allocations, OnDeallocatedFunction next) {
  for (FinalizedAlloc &allocation : allocations)
    allocation.release();
  pages.reset();
  next(llvm::Error::success());
}

} // namespace trefoil::compiler
