// One kernel on its way through the pipeline: all that a step hands on to later ones.
#pragma once

#include "compiler/analysis/kernel_traits.h"
#include "compiler/debug/debugged_kernel.h"
#include "compiler/jit/code_generator.h"
#include "compiler/vectorize/vectorizer.h"
#include "compiler/workgroup/entry_point.h"
#include "contract/compiler.h"

namespace trefoil::compiler {

struct Compilation {
  /// `bitcode` is that of an executable program. All arguments must outlive this object.
  Compilation(llvm::StringRef bitcode, const KernelSignature &signature, const Target &target,
              const CompilerSettings &settings);

  /// Whether some long functions have not been inlined. Such a kernel runs without lanes.
  bool keepsCalls() const;
  /// Needs the steps that all variants share.
  KernelTraits traits() const;
  /// Needs the plan.
  GangOptions gangOptions() const;

  const llvm::StringRef bitcode;
  const KernelSignature &signature;
  const Target &target;
  const CompilerSettings &settings;
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::TargetMachine> machine;
  Optimizer optimizer;

  // The inputs that make one variant, which the steps that all variants share must not read.
  Specialization facts;
  PlanWishes wishes;
  /// If set, instructions keep their locations to the end.
  MachineCodeWatcher watchMachineCode;

  // What the steps make, in their order.
  std::unique_ptr<llvm::Module> module;
  llvm::Function *kernel = nullptr; ///< Null once there is an entry point.
  bool isDebugged = false;
  std::optional<DebuggedKernel> debugged;
  std::vector<Plan> candidates; ///< Those that meet the wishes. The plan is the first.
  Plan plan;
  MeetingPoints meetings;
  FrameLayout gangFrame, locals;
  Regions regions;
  llvm::SmallVector<llvm::Function *> scalarRegions; ///< What the widened ones were made from.
  llvm::SmallPtrSet<const llvm::Instruction *, 8> laneByLane; ///< Of the scalar regions.
  EntryPoint entry{};
  std::string objectFile;
};

} // namespace trefoil::compiler
