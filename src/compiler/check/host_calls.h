// How a checked kernel speaks to the run-time support.
#pragma once

#include "compiler/check/accesses.h"
#include "compiler/check/pointer_origins.h"

#include <llvm/IR/IRBuilder.h>

namespace trefoil::compiler::check {

struct CheckedAccess : Access {
  Origin origin;
  std::uint32_t site = 0;
  /// Set where the kernel can test the bounds by itself, and no other work-item can write.
  std::optional<std::uint64_t> knownSize;
  llvm::Value *verdict = nullptr; ///< Of a read that the host checks.
};

/// An instruction of the program that does more than compute a value.
struct Step {
  llvm::Instruction *instruction;
  llvm::SmallVector<CheckedAccess, 1> accesses;

  /// The host makes plain writes to shared memory, so that it can compare values.
  bool isWrittenByHost() const;
};

using Arguments = llvm::SmallVector<llvm::Value *, 9>;

/// The site, object, offset, address and size that the host takes for an access.
Arguments describe(llvm::IRBuilder<> &builder, const CheckedAccess &access);

class HostCalls {
public:
  /// Inserts the call with which each work-item starts.
  explicit HostCalls(llvm::Function &kernel);

  void setTable(llvm::GlobalVariable *table);
  /// The first place where the host can be called.
  llvm::Instruction *start() const { return item->getNextNode(); }

  /// Each passes the host's state for the work-item first.
  llvm::CallInst *tell(llvm::IRBuilder<> &builder, llvm::StringRef symbol, Arguments arguments);
  llvm::Value *ask(llvm::IRBuilder<> &builder, llvm::StringRef symbol, Arguments arguments);
  /// The call becomes conditional in finish(), so that until then no block is split.
  void tellIf(llvm::IRBuilder<> &builder, llvm::Value *condition, llvm::StringRef symbol,
              Arguments arguments);
  void finish();

  /// A variable that passes a value of this type to the host, or back.
  llvm::AllocaInst *slotFor(llvm::Type *type);

private:
  llvm::Function &kernel;
  llvm::CallInst *item;
  llvm::DenseMap<llvm::Type *, llvm::AllocaInst *> slots;
  std::vector<std::pair<llvm::CallInst *, llvm::TrackingVH<llvm::Value>>> conditionalCalls;
};

} // namespace trefoil::compiler::check
