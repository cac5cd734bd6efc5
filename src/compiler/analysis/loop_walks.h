// How addresses move from one iteration of a loop to the next.
#pragma once

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>

namespace trefoil::compiler {

/// LLVM's loop analyses, for stages that run outside its pass manager.
struct LoopWalks {
  explicit LoopWalks(llvm::Function &function);

  /// By how many bytes a load or store moves with each iteration of its innermost loop, if that
  /// is a constant. It guides choices and need not be exact.
  std::optional<std::int64_t> stepOf(llvm::Instruction &access);

  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  llvm::TargetLibraryInfoImpl libraryFacts;
  llvm::TargetLibraryInfo library;
  llvm::AssumptionCache assumptions;
  llvm::ScalarEvolution evolution;
};

} // namespace trefoil::compiler
