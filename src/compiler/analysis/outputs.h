// The buffers that a kernel only writes.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

namespace trefoil::compiler {

/// Plain bytes, so that the kernel cache can hold it.
struct Outputs {
  bool has(std::size_t argument) const { return argument < 64 && (arguments >> argument & 1); }
  /// Whether the pointer is made from one of them.
  bool contain(const llvm::Value *pointer) const;

  std::uint64_t arguments = 0; ///< A bit for each of the first 64.
  double bytesPerItem = 0;     ///< At most. It is infinite if a loop writes them.
};

/// None if the kernel may tell another thread of its stores while it runs, so that nothing but the
/// end of a launch's groups has to put those stores in order.
Outputs findOutputs(const llvm::Function &kernel, const llvm::LoopInfo &loops);

} // namespace trefoil::compiler
