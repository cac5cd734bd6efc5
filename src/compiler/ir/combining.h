// LLVM's InstCombine, kept from taking quadratic time in functions with many branches.
#pragma once

#include <llvm/IR/PassManager.h>

namespace trefoil::compiler {

/// Runs InstCombine. If there are many branches, it first guards against two habits of that pass:
///
/// - For each question about a value, it goes through all branches that test the value.
/// - It moves instructions towards their users: into the last block, or block by block. All terms
///   of a long sum would go that way, and their operands would be live until the end.
///
/// This leaves empty blocks, for `simplifycfg` to remove.
struct Combining : llvm::PassInfoMixin<Combining> {
  static llvm::PreservedAnalyses run(llvm::Function &function,
                                     llvm::FunctionAnalysisManager &analyses);
};

} // namespace trefoil::compiler
