// Writes the loops and branches of an entry point.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace trefoil::compiler {

class CodeWriter : public llvm::IRBuilder<> {
public:
  /// Starts the body of `function`.
  explicit CodeWriter(llvm::Function &function)
      : IRBuilder(llvm::BasicBlock::Create(function.getContext(), "entry", &function)),
        function(function) {}

  llvm::BasicBlock *newBlock(const llvm::Twine &name) {
    return llvm::BasicBlock::Create(getContext(), name, &function);
  }
  llvm::AllocaInst *newVariable(llvm::Type *type) {
    llvm::BasicBlock &entry = function.getEntryBlock();
    return llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
  }
  llvm::Value *load(llvm::AllocaInst *variable) {
    return CreateLoad(variable->getAllocatedType(), variable);
  }

  /// Runs `body` for begin, begin + step, ... below `end`, which must be above `begin`.
  void loop(llvm::Value *begin, llvm::Value *end, unsigned step,
            llvm::function_ref<void(llvm::Value *)> body);

  void onlyIf(llvm::Value *condition, llvm::function_ref<void()> body);

  /// Moves the body of `other` to the insertion point. Needs its parameters replaced.
  void absorb(llvm::Function &other);

private:
  llvm::Function &function;
};

} // namespace trefoil::compiler
