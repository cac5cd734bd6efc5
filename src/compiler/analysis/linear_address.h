// Addresses as sums.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/DataLayout.h>

namespace trefoil::compiler {

/// root + constant + the sum of factor * term, modulo 2^32. In that arithmetic extensions and
/// wrap-around make no difference, and for near accesses it loses nothing.
struct LinearAddress {
  llvm::Value *root = nullptr;
  llvm::SmallMapVector<llvm::Value *, std::uint32_t, 4> factors;
  std::uint32_t constant = 0;

  LinearAddress(llvm::Value *pointer, const llvm::DataLayout &layout);

  /// In bytes, if it is a constant.
  std::optional<std::int32_t> distanceFrom(const LinearAddress &other) const;

private:
  void add(llvm::Value *value, std::uint32_t factor, unsigned depth);
};

} // namespace trefoil::compiler
