// Rewrites without which LLVM would crash, or give wrong code. docs/llvm-workarounds.md lists them.
#pragma once

#include "compiler/target/target.h"

namespace trefoil::compiler {

/// LLVM 22's InstCombine folds a blend into a masked load by loading again where the blend stands,
/// even past stores. The first of these puts a freeze between the two, and the second takes it away
/// again.
void shieldMaskedLoads(llvm::Function &function);
void unshieldMaskedLoads(llvm::Function &function);

/// LLVM 22 crashes if it finds that several loads which are joined into one register have one
/// address, and makes a broadcast of them. It leaves volatile loads as they are.
void keepJoinedLoadsApart(llvm::Function &function, const Target &target);

/// A variable index goes through the stack, and LLVM 22 drops the mask that keeps it in bounds if
/// it infers the range. That fails for poison, such as the last lane of an empty mask in hoisted
/// code.
void freezeVariableIndices(llvm::Function &function);

/// LLVM 22 folds a masked load into an operation under the same mask, and may later take it out
/// again without the mask. An empty `asm` hides that the two masks are the same.
void keepLoadsMasked(llvm::Function &function);

/// For Arm, LLVM 22 makes a minimum of `x < y ? x : y`. That differs for two zeros, and for a
/// signalling NaN, which no arithmetic gives.
void keepSelectsExact(llvm::Function &function);

} // namespace trefoil::compiler
