#include "compiler/lower/broadcast_loads.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// More would take too many registers, if they are used long after the load.
constexpr unsigned kMaxComponents = 4;

std::optional<unsigned> componentSpreadBy(const User *user, const LoadInst &load) {
  const auto *shuffle = dyn_cast<ShuffleVectorInst>(user);
  if (!shuffle || shuffle->getOperand(0) != &load) return std::nullopt;
  const int index = getSplatIndex(shuffle->getShuffleMask());
  if (index < 0 || unsigned(index) >= cast<FixedVectorType>(load.getType())->getNumElements())
    return std::nullopt;
  return index;
}

bool isOnlySpread(const LoadInst &load) {
  const auto *type = dyn_cast<FixedVectorType>(load.getType());
  return type && load.isSimple() && type->getNumElements() <= kMaxComponents &&
         type->getScalarSizeInBits() >= 32 && all_of(load.users(), [&](const User *user) {
           return componentSpreadBy(user, load).has_value();
         });
}

} // namespace

void broadcastFromMemory(Function &function) {
  for (Instruction &instruction : instructions(function)) {
    auto *load = dyn_cast<LoadInst>(&instruction);
    if (!load || !isOnlySpread(*load)) continue;
    IRBuilder<> builder(load);
    Type *element = load->getType()->getScalarType();
    for (User *user : load->users()) {
      Value *address = builder.CreateConstGEP1_32(element, load->getPointerOperand(),
                                                  componentSpreadBy(user, *load).value_or(0));
      user->replaceAllUsesWith(
          builder.CreateVectorSplat(cast<VectorType>(user->getType())->getElementCount(),
                                    builder.CreateAlignedLoad(element, address, Align(1))));
    }
  }
}

} // namespace trefoil::compiler
