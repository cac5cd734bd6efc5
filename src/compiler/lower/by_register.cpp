#include "compiler/lower/by_register.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace trefoil::compiler {

Value *applyByRegister(IRBuilderBase &builder, ArrayRef<Value *> operands, const Target &target,
                       function_ref<Value *(ArrayRef<Value *>)> emit) {
  Type *type = operands.front()->getType();
  auto *vector = dyn_cast<FixedVectorType>(type);
  const unsigned count = vector ? vector->getNumElements() : 1, bits = type->getScalarSizeInBits();
  const unsigned lanes = std::clamp(bit_ceil(count), 128 / bits, target.vectorBits / bits);

  SmallVector<Value *, 4> results;
  for (unsigned first = 0; first < count; first += lanes) {
    // Spare lanes repeat an element, as an arbitrary value might be a slow subnormal.
    SmallVector<int, 16> positions;
    for (unsigned lane = 0; lane < lanes; ++lane)
      positions.push_back(int(std::min(first + lane, count - 1)));
    results.push_back(emit(map_to_vector(operands, [&](Value *operand) {
      return vector ? builder.CreateShuffleVector(operand, positions)
                    : builder.CreateVectorSplat(lanes, operand);
    })));
  }
  if (!vector) return builder.CreateExtractElement(results.front(), uint64_t{0});
  Value *all = results.size() == 1 ? results.front() : concatenateVectors(builder, results);
  if (count % lanes == 0) return all;
  return builder.CreateShuffleVector(all, createSequentialMask(0, count, 0));
}

} // namespace trefoil::compiler
