// The work of a kernel that enqueues kernels. docs/pipes-and-enqueue.md explains its stages.
#pragma once

#include "core/program/program.h"
#include "runtime/kernel_work.h"

namespace trefoil {

/// Stands in for runtime::makeKernelWork. The work ends when the kernel's last descendant has, so
/// its `owners` outlive them all. They must include the queues among the arguments.
std::unique_ptr<runtime::Work> makeParentWork(Context &context, const Device &device,
                                              std::shared_ptr<const Program::Kernels> program,
                                              const KernelSignature &signature, Dispatch dispatch,
                                              runtime::ArgumentBlock arguments,
                                              std::vector<MemoryExtent> extents);

} // namespace trefoil
