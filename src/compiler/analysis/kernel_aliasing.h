// What OpenCL, and the launch, say about which pointers can meet.
#pragma once

#include <llvm/Analysis/AliasAnalysis.h>

namespace trefoil::compiler {

/// Address spaces do not overlap, and constant memory does not change. Nor do local arguments
/// overlap, or the buffers of a kernel that `assumeDisjointBuffers` has marked.
///
/// Why not `noalias`: it also promises that no call touches the memory, and LLVM would move
/// accesses across barriers.
class KernelAliasing : public llvm::AnalysisInfoMixin<KernelAliasing> {
public:
  class Result : public llvm::AAResultBase {
  public:
    llvm::AliasResult alias(const llvm::MemoryLocation &a, const llvm::MemoryLocation &b,
                            llvm::AAQueryInfo &, const llvm::Instruction *);
    llvm::ModRefInfo getModRefInfoMask(const llvm::MemoryLocation &location, llvm::AAQueryInfo &,
                                       bool);
    bool invalidate(llvm::Function &, const llvm::PreservedAnalyses &,
                    llvm::FunctionAnalysisManager::Invalidator &) {
      return false;
    }
  };

  Result run(llvm::Function &, llvm::FunctionAnalysisManager &) { return Result(); }

  static void assumeDisjointBuffers(llvm::Function &kernel);

  /// Whether no offset can make the two pointers meet.
  static bool areApart(const llvm::Value *a, const llvm::Value *b);

  static llvm::AnalysisKey Key;
};

} // namespace trefoil::compiler
