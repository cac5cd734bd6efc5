// Which bits of a result depend on unwritten local memory, given those of the operands.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace trefoil::compiler::check {

/// Values of the kernel that say how far another is spoiled. A struct counts as one component.
struct Spoilage {
  llvm::Value *traces; ///< A Trace for each component, which is 0 exactly if none of its bits is.
  llvm::Value *bits;   ///< Integers of the shape of the value.

  /// That of a value of this type which is not spoiled at all.
  static Spoilage none(llvm::Type *type);
  bool isNone() const;
};

/// Values that are not in it are not spoiled.
struct Spoilages : llvm::DenseMap<const llvm::Value *, Spoilage> {
  Spoilage of(const llvm::Value *value) const {
    return lookup_or(value, Spoilage::none(value->getType()));
  }
};

/// Whether the instruction only computes a value, and so passes spoilage on instead of using it.
bool passesSpoilage(const llvm::Instruction &instruction);

/// Whether a built-in function moves or drops single bits, so that its body should be followed.
bool isBestFollowedInline(const llvm::Function &builtin);

/// Inserts the code that computes the spoilage of such an instruction, which is no phi.
Spoilage deriveSpoilage(llvm::Instruction &instruction, const Spoilages &known);

/// The trace of any spoiled component, or 0.
llvm::Value *anyTrace(llvm::IRBuilder<> &builder, Spoilage spoilage);
/// One of two traces that is not 0, if there is one.
llvm::Value *eitherTrace(llvm::IRBuilder<> &builder, llvm::Value *first, llvm::Value *second);
/// Spoils all of a value too, where `trace` is not 0.
Spoilage spoilAll(llvm::IRBuilder<> &builder, Spoilage spoilage, llvm::Value *trace);

} // namespace trefoil::compiler::check
