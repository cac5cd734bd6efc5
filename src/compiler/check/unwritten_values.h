// Follows values that may have been read from unwritten local memory, and reports their use.
#pragma once

#include "compiler/check/host_calls.h"
#include "compiler/check/spoilable_values.h"

namespace trefoil::compiler::check {

/// Site::componentBytes for a load or store of this type.
std::uint8_t componentBytesOf(llvm::Type *type, const llvm::DataLayout &layout);

/// Needs:      The verdicts of all reads, and steps that are otherwise as the program has them.
/// Guarantees: The kernel knows which bits of each value are spoiled, and the host those of local
///             and private memory. A step whose operand has such a bit is reported.
/// Why:        Correct scans and tiled kernels read past the valid part of a local array, and then
///             drop the value. Only a read whose value is used is a fault.
void followUnwrittenValues(llvm::Function &kernel, const SpoilableValues &spoilable,
                           llvm::ArrayRef<Step> steps, HostCalls &host);

} // namespace trefoil::compiler::check
