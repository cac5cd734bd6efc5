// The stages between a program's bitcode and one variant's machine code, in order.
#pragma once

#include "compiler/analysis/kernel_traits.h"
#include "compiler/debug/debugged_kernel.h"
#include "compiler/driver/jit_kernel.h"
#include "compiler/explain/slow_spots.h"
#include "compiler/ir/optimizer.h"
#include "compiler/vectorize/vectorizer.h"
#include "compiler/workgroup/entry_point.h"

namespace trefoil::compiler {

struct VariantLayout {
  Plan plan;
  ScratchNeeds scratch;
};

struct VariantCode {
  VariantLayout layout;
  std::string slowSpots; ///< For TREFOIL_EXPLAIN.
  std::string objectFile;
};

/// Compiles one kernel once. Use it on the compiler's thread. Throws CompileError.
class Pipeline {
public:
  Pipeline(const ProgramCode &program, const KernelSignature &signature,
           const Toolchain &toolchain);

  KernelTraits traits() const;
  VariantCode compile(const Specialization &facts) &&;

private:
  bool keepsCalls() const;
  void reshapeForLanes(const Specialization &facts, const Plan &plan, const GangOptions &options);
  llvm::Function &lowerToEntryPoint(const Specialization &facts, VariantLayout &layout);
  void finish(llvm::StringRef stage) const;
  void dump(llvm::StringRef stage, llvm::function_ref<void(llvm::raw_ostream &)> write) const;
  void dumpModule(llvm::StringRef stage) const;

  const KernelSignature &signature;
  const Toolchain &toolchain;
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
  llvm::Function *kernel;
  std::unique_ptr<llvm::TargetMachine> machine;
  Optimizer optimizer;
  std::optional<DebuggedKernel> debugged;
  std::optional<SlowSpots> slowSpots;
};

} // namespace trefoil::compiler
