#include "compiler/lower/mask_lanes.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace trefoil::compiler {
namespace {

/// A freeze means nothing to the machine, and this late nothing draws conclusions from its lack.
Value *thawed(Value *mask) {
  auto *freeze = dyn_cast<FreezeInst>(mask);
  return freeze && isa<CmpInst>(freeze->getOperand(0)) ? freeze->getOperand(0) : mask;
}

unsigned comparedBitsOf(Value *mask) {
  const auto *test = dyn_cast<CmpInst>(thawed(mask));
  return test ? test->getOperand(0)->getType()->getScalarSizeInBits() : 0;
}

} // namespace

Value *sveRegisterOf(IRBuilderBase &builder, Value *vector, unsigned index, const Target &target) {
  const unsigned bits = vector->getType()->getScalarSizeInBits(), lanes = target.vectorBits / bits;
  auto *type = ScalableVectorType::get(vector->getType()->getScalarType(), 128 / bits);
  const unsigned length = lengthOf(vector);
  if (auto *constant = dyn_cast<Constant>(vector); constant && (index + 1) * lanes <= length)
    if (Constant *element = constant->getSplatValue())
      return ConstantVector::getSplat(type->getElementCount(), element);
  return builder.CreateInsertVector(type, PoisonValue::get(type),
                                    sliceOf(builder, vector, index * lanes, lanes), uint64_t(0));
}

Value *joinSveRegisters(IRBuilderBase &builder, ArrayRef<Value *> registers, unsigned length,
                        const Target &target) {
  Type *element = registers.front()->getType()->getScalarType();
  auto *type = FixedVectorType::get(
      element, std::min(bit_ceil(length), target.vectorBits / element->getScalarSizeInBits()));
  SmallVector<Value *, 4> parts;
  for (Value *each : registers)
    parts.push_back(builder.CreateExtractVector(type, each, uint64_t(0)));
  Value *all = joinVectors(builder, parts);
  return sliceOf(builder, all, 0, length);
}

Value *MaskLanes::sourceOf(Value *mask) const {
  Value *source = nullptr;
  return match(thawed(mask), m_SpecificICmp(ICmpInst::ICMP_SLT, m_Value(source), m_Zero())) &&
                 wide.contains(source)
             ? source
             : nullptr;
}

unsigned MaskLanes::laneBitsOf(Value *mask) const {
  const unsigned bits = comparedBitsOf(mask);
  return is_contained({8U, 16U, 64U}, bits) ? bits : 32;
}

Value *MaskLanes::lanes(IRBuilderBase &builder, Value *mask, unsigned bits) const {
  Type *type = mask->getType()->getWithNewBitWidth(bits);
  if (Value *source = sourceOf(mask)) return builder.CreateSExtOrTrunc(source, type);
  if (Value *shared = getSplatValue(mask))
    return builder.CreateVectorSplat(lengthOf(mask),
                                     builder.CreateSExt(shared, type->getScalarType()));
  if (auto *shuffle = dyn_cast<ShuffleVectorInst>(mask))
    return builder.CreateShuffleVector(lanes(builder, shuffle->getOperand(0), bits),
                                       lanes(builder, shuffle->getOperand(1), bits),
                                       shuffle->getShuffleMask());
  return builder.CreateSExt(mask, type);
}

SmallVector<Value *, 4> MaskLanes::predicates(IRBuilderBase &builder, Value *mask,
                                              unsigned bits) const {
  const unsigned perRegister = target.vectorBits / bits, length = lengthOf(mask);
  const bool comparesAgain = comparedBitsOf(mask) == bits && length % perRegister == 0;
  Value *all = comparesAgain ? nullptr : lanes(builder, mask, bits);
  SmallVector<Value *, 4> result;
  for (unsigned index = 0; index * perRegister < length; ++index) {
    const auto part = [&](Value *vector) { return sveRegisterOf(builder, vector, index, target); };
    if (all) {
      result.push_back(builder.CreateIsNotNull(part(all)));
    } else {
      const auto *test = cast<CmpInst>(thawed(mask));
      Value *left = part(test->getOperand(0)), *right = part(test->getOperand(1));
      result.push_back(builder.CreateCmp(test->getPredicate(), left, right));
    }
  }
  return result;
}

} // namespace trefoil::compiler
