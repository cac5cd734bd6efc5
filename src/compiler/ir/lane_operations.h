// Calls in which the active lanes of a gang exchange values. They are the base of all sub-group
// and work-group functions: see builtins/group/lanes.h.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <optional>

namespace trefoil::compiler {

enum class LaneOperation : std::uint8_t {
  Sync,    ///< (): keeps accesses to memory on their side of the call.
  Meet,    ///< (): lanes should be together here, unless that may hang.
  Ballot,  ///< (predicate): one bit for each active lane in which it holds.
  Shuffle, ///< (x, lane): that lane's x. Lanes count modulo the width.
  // These take (x, identity, LaneOperator), and combine x over...
  Reduce,    ///< ...all active lanes,
  Inclusive, ///< ...those up to the caller,
  Exclusive, ///< ...those before the caller,
  Clusters,  ///< ...those in the caller's aligned run of as many lanes as a fourth argument says.
};

enum class LaneOperator : std::uint8_t { Add, Multiply, And, Or, Xor, Min, Max, UMin, UMax };

std::optional<LaneOperation> asLaneOperation(const llvm::Value *value);

/// The result has the type of the first operand, if there is one.
llvm::CallInst *callLaneOperation(llvm::IRBuilderBase &builder, LaneOperation operation,
                                  llvm::ArrayRef<llvm::Value *> operands);

/// Tells LLVM to leave each call where it is, and that only Sync concerns the kernel's memory.
void annotateLaneOperations(llvm::Module &module);

} // namespace trefoil::compiler
