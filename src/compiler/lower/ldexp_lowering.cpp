#include "compiler/lower/ldexp_lowering.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

void expandLdexp(IntrinsicInst &call) {
  Type *type = call.getType();
  const fltSemantics &format = type->getScalarType()->getFltSemantics();
  int highest = APFloat::semanticsMaxExponent(format), lowest = 1 - highest;
  IRBuilder<> builder(&call);
  Value *exponent = builder.CreateFreeze(call.getArgOperand(1));
  auto constant = [&](int value) { return ConstantInt::getSigned(exponent->getType(), value); };
  auto clamp = [&](Value *value) {
    return builder.CreateBinaryIntrinsic(
        Intrinsic::smin, builder.CreateBinaryIntrinsic(Intrinsic::smax, value, constant(lowest)),
        constant(highest));
  };
  auto scale = [&](Value *value, Value *power) {
    Type *bits = type->getWithNewType(builder.getIntNTy(type->getScalarSizeInBits()));
    Value *biased = builder.CreateZExtOrTrunc(builder.CreateAdd(power, constant(highest)), bits);
    Value *factor = builder.CreateShl(biased, APFloat::semanticsPrecision(format) - 1);
    return builder.CreateFMul(value, builder.CreateBitCast(factor, type));
  };

  Value *last = clamp(exponent);
  Value *isExtreme = builder.CreateICmpNE(last, exponent);
  if (type->isVectorTy()) isExtreme = builder.CreateOrReduce(isExtreme);
  BasicBlock *before = call.getParent();
  Instruction *extreme =
      SplitBlockAndInsertIfThen(isExtreme, call.getIterator(), false,
                                MDBuilder(call.getContext()).createUnlikelyBranchWeights());

  // The excess goes first: if that rounds, the last factor takes the result to zero anyway.
  builder.SetInsertPoint(extreme);
  Value *excess = builder.CreateSub(exponent, last);
  Value *second = clamp(excess);
  Value *scaled =
      scale(scale(call.getArgOperand(0), clamp(builder.CreateSub(excess, second))), second);

  builder.SetInsertPoint(&call);
  PHINode *start = builder.CreatePHI(type, 2);
  start->addIncoming(call.getArgOperand(0), before);
  start->addIncoming(scaled, extreme->getParent());
  call.replaceAllUsesWith(scale(start, last));
  call.eraseFromParent();
}

} // namespace

void lowerLdexp(Function &function) {
  SmallVector<IntrinsicInst *> scalings;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<IntrinsicInst>(&instruction);
        call && call->getIntrinsicID() == Intrinsic::ldexp)
      scalings.push_back(call);
  for (IntrinsicInst *call : reverse(scalings))
    expandLdexp(*call);
}

} // namespace trefoil::compiler
