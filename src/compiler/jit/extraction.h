// Moves blocks into a function of their own, in time that depends on those blocks alone.
#pragma once

#include <llvm/IR/Instructions.h>

namespace trefoil::compiler {

/// Needs:      Blocks that are entered only at the first.
/// Guarantees: The call has a block of its own, or is null if nothing could be moved. The variables
///             for its results stand in that block, so that they go along if it is moved in turn.
llvm::CallInst *replaceByCall(llvm::ArrayRef<llvm::BasicBlock *> blocks);

/// For a call's block, once it stays where it is.
void moveVariablesToEntry(llvm::BasicBlock &block);

} // namespace trefoil::compiler
