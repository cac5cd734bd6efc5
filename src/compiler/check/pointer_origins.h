// Follows each pointer back to the object that it came from.
#pragma once

#include "compiler/check/table_builder.h"
#include "contract/kernel_signature.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/ValueHandle.h>

namespace trefoil::compiler::check {

/// Both are values of the kernel, as a pointer may come from one object or another.
struct Origin {
  llvm::TrackingVH<llvm::Value> object; ///< Its number in the table.
  llvm::TrackingVH<llvm::Value> offset; ///< In bytes from where the argument or variable points.
};

class PointerOrigins {
public:
  /// Enters the objects that come first in `table`. The others follow as they are met.
  PointerOrigins(llvm::Function &kernel, const KernelSignature &signature, TableBuilder &table);

  /// Inserts the code that computes the origin beside the code that computes the pointer.
  Origin of(llvm::Value *pointer);

  /// Notes in the table that every object which `origin` can stand for is written.
  void noteWrite(const Origin &origin);

  /// Makes a variable so well aligned that its offsets tell whether an access is.
  void alignVariable(std::uint32_t object, llvm::Align alignment);

  /// The private variables that a pointer of unknown origin may lead to, and their numbers.
  /// Needs the origins of all accesses.
  llvm::SmallVector<std::pair<std::uint32_t, llvm::Value *>> reachableVariables();

private:
  Origin derive(llvm::Value *pointer);
  Origin merge(llvm::PHINode &phi);
  Origin startOf(std::uint32_t object) const;
  std::uint32_t addVariable(const llvm::GlobalVariable &variable);
  std::uint32_t addVariable(const llvm::AllocaInst &variable);

  llvm::Function &kernel;
  TableBuilder &table;
  llvm::DenseMap<const llvm::Value *, Origin> origins;
  llvm::SmallPtrSet<const llvm::Value *, 16> written;
  llvm::DenseMap<std::uint32_t, llvm::Value *> variables;
  llvm::SmallVector<llvm::Value *> escaping; ///< Private variables whose address may be stored.
  bool hasUnknownPrivate = false;
};

} // namespace trefoil::compiler::check
