// Turns a compiled kernel and its arguments into work: one unit for each work-group.
#pragma once

#include "contract/kernel_abi.h"
#include "runtime/work.h"

#include <span>

namespace trefoil::runtime {

/// One launch's own copy of the arguments, aligned to kMemoryAlignment.
class ArgumentBlock {
public:
  explicit ArgumentBlock(std::span<const std::byte> initial);
  std::span<std::byte> bytes() const { return bytes_; }

private:
  std::unique_ptr<std::byte[]> allocation_;
  std::span<std::byte> bytes_;
};

/// Throws std::bad_alloc if scratch memory for `seats` threads cannot be had.
std::unique_ptr<Work> makeKernelWork(const Dispatch &dispatch, ArgumentBlock arguments,
                                     unsigned seats);

} // namespace trefoil::runtime
