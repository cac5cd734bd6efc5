// Atomic updates. When all lanes update one address, the gang combines its values first.
#include "compiler/analysis/memory_access.h"
#include "compiler/vectorize/widen.h"

#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace trefoil::compiler {

Components widenAtomicUpdate(Gang &gang, AtomicRMWInst &update) {
  std::optional<APInt> identity = identityOf(update);
  if (!identity || !gang.shapes.isUniform(update.getPointerOperand()))
    return runLaneByLane(gang, update);

  IRBuilder<> &builder = gang.builder;
  Value *neutral = ConstantInt::get(gang.vectorType(update.getType()), *identity);
  auto moveUp = [&](Value *vector, unsigned lanes) {
    SmallVector<int, 16> sources;
    for (unsigned lane = 0; lane < gang.width; ++lane)
      sources.push_back(lane < lanes ? gang.width : lane - lanes);
    return builder.CreateShuffleVector(vector, neutral, sources);
  };
  AtomicRMWInst::BinOp operation = update.getOperation();
  AtomicRMWInst::BinOp combine = operation == AtomicRMWInst::Sub ? AtomicRMWInst::Add : operation;

  Value *prefixes =
      builder.CreateSelect(gang.mask.lanes, gang.vector(update.getValOperand()), neutral);
  for (unsigned lanes = 1; lanes < gang.width; lanes *= 2)
    prefixes = buildAtomicRMWValue(combine, builder, prefixes, moveUp(prefixes, lanes));
  Value *old = builder.CreateAtomicRMW(operation, gang.scalar(update.getPointerOperand()),
                                       builder.CreateExtractElement(prefixes, gang.width - 1),
                                       update.getAlign(), update.getOrdering());
  // Each lane sees what it would have if the lanes had gone in order.
  return {buildAtomicRMWValue(operation, builder, gang.splat(old), moveUp(prefixes, 1))};
}

} // namespace trefoil::compiler
