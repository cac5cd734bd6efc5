// The cycles that single instructions take, if all they need is at hand.
#pragma once

#include "compiler/analysis/memory_access.h"
#include "compiler/plan/kernel_profile.h"

namespace trefoil::compiler {

/// The vector registers that `width` values of `type` take.
double registersFor(llvm::Type *type, unsigned width, const KernelProfile &profile);

/// For one work-item without lanes.
double scalarCycles(const llvm::Instruction &instruction, const KernelProfile &profile);

/// For a gang. Loads and stores have a function of their own.
double gangCycles(const llvm::Instruction &instruction, const LaneShapes &shapes, unsigned width,
                  const KernelProfile &profile);

/// For a gang whose lanes each make `merged` adjacent accesses as one.
double accessCycles(const llvm::Instruction &access, const MemoryAccess &how, unsigned merged,
                    const LaneShapes &shapes, unsigned width, const KernelProfile &profile);

/// From its operands to its result.
double latencyOf(const llvm::Instruction &instruction, const CpuCosts &costs, bool inLanes);

bool callsSlowPath(const llvm::Instruction &instruction);

} // namespace trefoil::compiler
