// What clEnqueueNDRangeKernel does for a kernel, for a block that a kernel enqueues.
#pragma once

#include "contract/compiler.h"
#include "contract/device_enqueue.h"
#include "core/memory/allocations.h"
#include "runtime/work.h"

namespace trefoil {

/// The memory that the kernel from the host was given, which its blocks may point into.
struct KnownMemory {
  const Allocations *allocations = nullptr;
  std::vector<MemoryExtent> arguments;

  /// One that covers all that the pointer may have been derived from.
  MemoryExtent extentOf(const std::byte *pointer) const;
};

class BlockLaunch {
public:
  BlockLaunch(CompiledKernel &block, const ChildRange &range, unsigned computeUnits);

  EnqueueStatus check(const BlockCall &call) const;
  /// Copies the captures, and generates code if none fits. Null for an empty range.
  /// Throws CompileError.
  std::unique_ptr<runtime::Work> makeWork(const BlockCall &call, const KnownMemory &memory,
                                          ChildLauncher &children, Trap &trap) const;
  /// The answer to a query about sub-groups, or 0 if the range is not valid.
  std::uint32_t describeSubGroups(BlockQuery query) const;

private:
  bool hasValidRange() const;

  CompiledKernel &block_;
  LaunchRequest request_;
};

} // namespace trefoil
