#include "compiler/vectorize/lane_addresses.h"

#include <llvm/ADT/MapVector.h>

using namespace llvm;

namespace trefoil::compiler {

LaneAddresses::LaneAddresses(Gang &gang, Value *pointer, bool isNear)
    : gang(gang), pointerType(pointer->getType()) {
  if (!isNear || !findNearOffsets(pointer))
    offsets = gang.builder.CreatePtrToInt(gang.vector(pointer),
                                          gang.vectorType(gang.builder.getInt64Ty()));
}

bool LaneAddresses::findNearOffsets(Value *pointer) {
  IRBuilder<> &builder = gang.builder;
  const DataLayout &layout = builder.GetInsertBlock()->getDataLayout();
  SmallMapVector<Value *, APInt, 4> indices;
  APInt constant(64, 0);
  // Only the start of the chain is known to lie near the object: a step on the way need not.
  for (; auto *step = dyn_cast<GEPOperator>(pointer); pointer = step->getPointerOperand())
    if (!step->collectOffset(layout, 64, indices, constant)) return false;
  if (!gang.shapes.isUniform(pointer)) return false;

  base = gang.scalar(pointer);
  Value *uniformPart = builder.getInt(constant.trunc(32));
  Value *varyingPart = Constant::getNullValue(gang.vectorType(builder.getInt32Ty()));
  for (auto &[index, scale] : indices) {
    bool isUniform = gang.shapes.isUniform(index);
    Value *&part = isUniform ? uniformPart : varyingPart;
    Value *term = builder.CreateSExtOrTrunc(isUniform ? gang.scalar(index) : gang.vector(index),
                                            part->getType());
    part = builder.CreateAdd(
        part, builder.CreateMul(term, ConstantInt::get(part->getType(), scale.trunc(32))));
  }
  offsets = builder.CreateAdd(varyingPart, gang.splat(uniformPart));
  return true;
}

Value *LaneAddresses::at(Value *offset) const {
  if (base) return gang.builder.CreatePtrAdd(base, offset);
  return gang.builder.CreateIntToPtr(offset, offset->getType()->getWithNewType(pointerType));
}

SmallVector<Value *, 16> LaneAddresses::readable() const {
  IRBuilder<> &builder = gang.builder;
  Value *safe = offsets;
  if (!gang.mask.isFull())
    safe = builder.CreateSelect(gang.mask.lanes, offsets,
                                gang.splat(builder.CreateExtractElement(offsets, gang.mask.first)));
  SmallVector<Value *, 16> pointers;
  for (unsigned lane = 0; lane < gang.width; ++lane)
    pointers.push_back(at(builder.CreateExtractElement(safe, lane)));
  return pointers;
}

LaneAddresses::StrideTest LaneAddresses::testStride(int64_t stride) const {
  IRBuilder<> &builder = gang.builder;
  Value *starts =
      builder.CreateSub(offsets, gang.ramp(offsets->getType()->getScalarType(), stride));
  Value *start = builder.CreateExtractElement(starts, gang.mask.first);
  return {gang.holdsWhereActive(builder.CreateICmpEQ(starts, gang.splat(start))), at(start)};
}

} // namespace trefoil::compiler
