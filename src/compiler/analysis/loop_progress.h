// Whether a loop waits for another work-item.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

namespace trefoil::compiler {

/// Also if it calls a function that does.
bool readsAtomically(const llvm::Instruction &instruction);
bool isPrivateAccess(const llvm::Instruction &instruction);

class LoopProgress {
public:
  LoopProgress(const llvm::Loop &loop, const llvm::DominatorTree &dominators)
      : loop(loop), dominators(dominators) {}

  /// Only variables of its own decide when it ends, or tickets that it draws up to a limit.
  bool endsByItself() const;

  /// `atomic` is a compare-and-swap with the value last seen, whose success ends the loop.
  bool onlyRetries(const llvm::Instruction &atomic) const;

  /// Weaker: `atomic` expects the value last seen, or moves to another address in each round. Such
  /// a loop may wait for a lock, but not for a work-item that has yet to start.
  bool getsOnByItself(const llvm::Instruction &atomic) const;

  /// The opposite: it writes nothing that others could see, and reads the same place in each round.
  bool onlyWatches(const llvm::LoadInst &load) const;

private:
  bool runsInEachRound(const llvm::Instruction &instruction) const;
  const llvm::BranchInst *regularTest(const llvm::BasicBlock &block) const;

  const llvm::Loop &loop;
  const llvm::DominatorTree &dominators;
};

} // namespace trefoil::compiler
