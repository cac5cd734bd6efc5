// Follows values that may have been read from unwritten local memory.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Function.h>

namespace trefoil::compiler::check {

/// For each value, one that holds the trace of the read that spoiled it (see Verdict), or 0.
using Traces = llvm::DenseMap<const llvm::Value *, llvm::Value *>;

/// Whether the instruction only computes a value, and so passes traces on instead of using them.
bool passesTraces(const llvm::Instruction &instruction);

/// Extends `traces` from some loads to all that is computed from them.
///
/// Why: Correct scans and tiled kernels read past the valid part of a local array, and then drop
///      the value. Only a read whose value is used is a fault.
void propagateTraces(llvm::Function &kernel, Traces &traces);

} // namespace trefoil::compiler::check
