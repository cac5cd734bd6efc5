// Estimates of running time, in cycles. They need only rank the plans for one kernel.
#pragma once

#include "compiler/analysis/lane_shapes.h"
#include "compiler/target/target.h"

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
  double scalarCyclesOf(const llvm::BasicBlock &block) const;
  double stallCyclesOf(llvm::Loop &loop, const llvm::LoopInfo &loops) const;
  /// How many adjacent accesses, itself included, share the cost of reaching each lane.
  unsigned mergedWith(const llvm::Instruction &access, const LaneShapes &shapes) const;
  double accessCycles(const llvm::Instruction &access, const LaneShapes &shapes,
                      unsigned width) const;

  llvm::Function &kernel;
  const Target &target;
  bool smallBuffers;
  llvm::DenseMap<const llvm::BasicBlock *, double> frequencies;
  /// Loops that walk along arrays, which LLVM vectorizes by itself when a gang is one work-item.
  llvm::SmallPtrSet<const llvm::BasicBlock *, 4> streamingLoops;
  llvm::SmallPtrSet<const llvm::Instruction *, 8> rowWalks;
  llvm::DenseMap<const llvm::Instruction *, unsigned> runLengths;
  /// For which a lone work-item waits in loops whose rounds depend on each other.
  double stallCycles = 0;
};

/// Of one work-item's private arrays.
std::uint64_t privateBytesOf(const llvm::Function &kernel);

} // namespace trefoil::compiler
