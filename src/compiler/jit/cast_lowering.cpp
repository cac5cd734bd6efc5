#include "compiler/jit/cast_lowering.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownFPClass.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// Leaves out the steps for values that the source cannot have, as after `fmax(x, 0)`.
Value *saturate(IRBuilder<> &builder, Value *source, Type *type, bool isSigned) {
  KnownFPClass known = computeKnownFPClass(source, builder.GetInsertBlock()->getDataLayout());
  if (source->getType()->getScalarType()->isHalfTy())
    source = builder.CreateFPExt(source, type->getWithNewType(builder.getFloatTy()));
  unsigned bits = type->getScalarSizeInBits();
  APInt smallest = isSigned ? APInt::getSignedMinValue(bits) : APInt::getZero(bits);
  auto toReal = [&](const APInt &limit) {
    return builder.CreateCast(isSigned ? Instruction::SIToFP : Instruction::UIToFP,
                              ConstantInt::get(type, limit), source->getType());
  };
  Value *low = toReal(smallest), *high = toReal(~smallest);

  Value *value = source;
  if (!known.isKnownNever(fcNan | fcNegInf | fcNegNormal))
    value = builder.CreateSelect(builder.CreateFCmpOGT(value, low), value, low);
  // Where the largest integer is not exact, `high` is the first value beyond it.
  bool isHighExact = int(bits - isSigned) <= source->getType()->getFPMantissaWidth();
  if (isHighExact) value = builder.CreateSelect(builder.CreateFCmpOLT(value, high), value, high);
  Value *result = isSigned ? builder.CreateFPToSI(value, type) : builder.CreateFPToUI(value, type);
  if (!isHighExact)
    result = builder.CreateSelect(builder.CreateFCmpOGE(source, high),
                                  ConstantInt::get(type, ~smallest), result);
  if (!isSigned || known.isKnownNeverNaN()) return result;
  return builder.CreateSelect(builder.CreateFCmpORD(source, source), result,
                              Constant::getNullValue(type));
}

} // namespace

void lowerSaturatingCasts(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    auto *call = dyn_cast<IntrinsicInst>(&instruction);
    if (!call ||
        !is_contained({Intrinsic::fptosi_sat, Intrinsic::fptoui_sat}, call->getIntrinsicID()))
      continue;
    Value *source = call->getArgOperand(0);
    if (!call->getType()->isVectorTy() && !source->getType()->isHalfTy()) continue;
    IRBuilder<> builder(call);
    call->replaceAllUsesWith(saturate(builder, source, call->getType(),
                                      call->getIntrinsicID() == Intrinsic::fptosi_sat));
    call->eraseFromParent();
  }
}

} // namespace trefoil::compiler
