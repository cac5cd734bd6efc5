// Runs LLVM's own passes.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/Target/TargetMachine.h>

#include <memory>

namespace trefoil::compiler {

class Optimizer {
public:
  explicit Optimizer(llvm::TargetMachine &machine, bool verifies = false);
  ~Optimizer();

  llvm::TargetMachine &machine() const { return targetMachine; }

  /// `pipeline` lists function passes as `opt -passes` does. `combine` names Combining.
  void run(llvm::Function &function, llvm::StringRef pipeline);

  /// Gives each cycle one entry, and changes nothing if all have one.
  void makeReducible(llvm::Function &function);

  /// Gives control flow the form that ControlTree needs.
  void normalizeControlFlow(llvm::Function &function);

private:
  struct Managers;
  llvm::TargetMachine &targetMachine;
  std::unique_ptr<Managers> managers;
  bool verifies; ///< The function before and after each pipeline.
};

/// Throws CompileError if the IR is not valid, so that a fault of ours does not become a crash.
void verify(const llvm::Function &function, const llvm::Twine &when);

/// Moves arithmetic out of loops. Unlike LLVM's pass it leaves memory alone, and so takes linear
/// time in functions with thousands of accesses.
void hoistInvariants(llvm::Function &function);

/// Erases the functions and variables that no external definition needs.
void removeUnusedDefinitions(llvm::Module &module);

} // namespace trefoil::compiler
