// Inlines a kernel's calls.
#pragma once

#include "compiler/ir/optimizer.h"

namespace trefoil::compiler {

/// Inlining can grow a program exponentially. The largest real kernels stay below a tenth of this.
inline constexpr std::uint64_t kMaxInstructions = 4'000'000;

/// Inlines all functions but the library's slow paths. Where that would give a huge kernel made of
/// copies of a few long functions, and `mayKeepCalls`, it leaves those out of line. They use
/// no primitive, lane operation or local variable. Throws CompileError.
void inlineCalls(llvm::Function &kernel, Optimizer &optimizer, bool mayKeepCalls);

/// The long functions that `inlineCalls` has left.
llvm::SmallVector<llvm::Function *> keptFunctions(llvm::Module &module);

/// The instructions that `function` has with its calls inlined.
std::uint64_t inlinedSize(const llvm::Function &function);

} // namespace trefoil::compiler
