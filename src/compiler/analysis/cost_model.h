// Estimates of running time, in cycles. They need only rank the plans for one kernel.
#pragma once

#include "compiler/analysis/lane_shapes.h"
#include "compiler/analysis/target.h"

namespace trefoil::compiler {

class CostModel {
public:
  /// Needs normalised control flow.
  CostModel(llvm::Function &kernel, const Target &target, bool smallBuffers);

  /// How often one work-item is expected to run `block`.
  double frequency(const llvm::BasicBlock *block) const { return frequencies.lookup(block); }

  double scalarCycles() const;
  double gangCycles(const LaneShapes &shapes, unsigned width) const;
  double cyclesOf(const llvm::Instruction &instruction, const LaneShapes &shapes,
                  unsigned width) const;
  double registersFor(llvm::Type *type, unsigned width) const;

private:
  double scalarCyclesOf(const llvm::Instruction &instruction) const;
  double accessCycles(const llvm::Instruction &access, const LaneShapes &shapes,
                      unsigned width) const;

  llvm::Function &kernel;
  const Target &target;
  bool smallBuffers;
  llvm::DenseMap<const llvm::BasicBlock *, double> frequencies;
  /// Loops that walk along arrays, which LLVM vectorizes by itself when a gang is one work-item.
  llvm::SmallPtrSet<const llvm::BasicBlock *, 4> streamingLoops;
};

/// Of one work-item's private arrays.
std::uint64_t privateBytesOf(const llvm::Function &kernel);

} // namespace trefoil::compiler
