// Arm's forms of a mask: lanes of all ones or zeros for NEON, and predicates for SVE.
#pragma once

#include "compiler/ir/shuffles.h"
#include "compiler/lower/mask_widening.h"
#include "compiler/target/target.h"

#include <llvm/IR/IRBuilder.h>

namespace trefoil::compiler {

/// The register number `index` of a vector, as LLVM's scalable type. Lanes past the vector's end
/// are zero.
llvm::Value *sveRegisterOf(llvm::IRBuilderBase &builder, llvm::Value *vector, unsigned index,
                           const Target &target);
/// The vector of `length` elements that those registers hold in turn.
llvm::Value *joinSveRegisters(llvm::IRBuilderBase &builder, llvm::ArrayRef<llvm::Value *> registers,
                              unsigned length, const Target &target);

class MaskLanes {
public:
  MaskLanes(const WideMasks &wide, const Target &target) : wide(wide), target(target) {}

  /// The wide mask whose signs `mask` tests, or null.
  llvm::Value *sourceOf(llvm::Value *mask) const;
  /// The size of the lanes in which the mask is at hand.
  unsigned laneBitsOf(llvm::Value *mask) const;

  llvm::Value *lanes(llvm::IRBuilderBase &builder, llvm::Value *mask, unsigned bits) const;
  /// One for each register of elements with `bits`. Lanes past the mask's end are off.
  llvm::SmallVector<llvm::Value *, 4> predicates(llvm::IRBuilderBase &builder, llvm::Value *mask,
                                                 unsigned bits) const;

private:
  const WideMasks &wide;
  const Target &target;
};

} // namespace trefoil::compiler
