// What the cost model knows of a kernel before there is a plan.
#pragma once

#include "compiler/analysis/loop_walks.h"
#include "compiler/analysis/outputs.h"
#include "compiler/target/target.h"

namespace trefoil::compiler {

class KernelProfile {
public:
  /// The blocks of one loop, without its inner loops, or else all that is in no loop.
  struct Body {
    double rounds = 1; ///< For one work-item.
    /// In cycles, for scalar and for vector code: the longest chain of dependent instructions...
    std::array<double, 2> longestChain{};
    /// ...and the longest that leads from one round to the next.
    std::array<double, 2> carriedChain{};
    /// Whether LLVM can run its rounds in lanes, if work-items do not.
    bool isStreaming = false;
    bool hasBarrier = false; ///< In it, or in a loop within it.
  };

  /// Needs normalised control flow.
  KernelProfile(llvm::Function &kernel, const Target &target, bool smallBuffers);

  /// How often one work-item is expected to run `block`.
  double frequency(const llvm::BasicBlock *block) const { return frequencies.lookup(block); }
  /// The position of the block's body in `bodies`. That of the code outside loops is 0.
  unsigned bodyOf(const llvm::BasicBlock *block) const {
    return positions.lookup(walks.loops.getLoopFor(block));
  }

  llvm::Function &kernel;
  const Target &target;
  const bool smallBuffers;
  const std::uint64_t privateBytes; ///< Of one work-item's private arrays.
  LoopWalks walks;
  Outputs outputs; ///< Set by the caller, if their stores may bypass the caches.
  std::vector<Body> bodies;
  const llvm::BasicBlock *hottest = nullptr;
  /// Accesses that walk along a row, and can be merged once their loop is unrolled.
  llvm::SmallPtrSet<const llvm::Instruction *, 8> rowWalks;
  /// How many accesses, itself included, are adjacent to one.
  llvm::DenseMap<const llvm::Instruction *, unsigned> runLengths;
  /// Accesses to buffers that move by kFarStepBytes or more in each round of their loop.
  llvm::DenseMap<const llvm::Instruction *, std::int64_t> farSteps;

private:
  void addLoop(llvm::Loop &loop);
  void measureChains();

  llvm::DenseMap<const llvm::BasicBlock *, double> frequencies;
  llvm::DenseMap<const llvm::Loop *, unsigned> positions;
};

} // namespace trefoil::compiler
