#include "compiler/lower/cast_lowering.h"

#include "compiler/lower/by_register.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/PatternMatch.h>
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

/// x86 gives INT_MIN for NaN and for all that is out of range, where LLVM's casts give poison.
Value *convertOnX86(IRBuilder<> &builder, Value *floats, bool toNearest, const Target &target) {
  return applyByRegister(builder, floats, target, [&](ArrayRef<Value *> each) -> Value * {
    Value *operand = each.front();
    switch (operand->getType()->getPrimitiveSizeInBits()) {
    case 128:
      return builder.CreateIntrinsic(
          toNearest ? Intrinsic::x86_sse2_cvtps2dq : Intrinsic::x86_sse2_cvttps2dq, operand);
    case 256:
      return builder.CreateIntrinsic(toNearest ? Intrinsic::x86_avx_cvt_ps2dq_256
                                               : Intrinsic::x86_avx_cvtt_ps2dq_256,
                                     operand);
    default:
      constexpr unsigned kCurrentRounding = 4;
      return builder.CreateIntrinsic(
          toNearest ? Intrinsic::x86_avx512_mask_cvtps2dq_512
                    : Intrinsic::x86_avx512_mask_cvttps2dq_512,
          {operand, PoisonValue::get(operand->getType()->getWithNewType(builder.getInt32Ty())),
           builder.getInt16(UINT16_MAX), builder.getInt32(kCurrentRounding)});
    }
  });
}

/// From floats to `int` or anything narrower. The conversion also does the rounding of `_rte`.
class X86Saturation {
public:
  X86Saturation(IntrinsicInst &call, const Target &target)
      : builder(&call), call(call), target(target), source(call.getArgOperand(0)) {
    using namespace PatternMatch;
    toNearest = match(source, m_Intrinsic<Intrinsic::roundeven>(m_Value(source)));
  }

  static bool applies(const IntrinsicInst &call, const Target &target) {
    const unsigned bits = call.getType()->getScalarSizeInBits();
    return target.isX86() && call.getArgOperand(0)->getType()->getScalarType()->isFloatTy() &&
           (bits == 8 || bits == 16 ||
            (bits == 32 && call.getIntrinsicID() == Intrinsic::fptosi_sat));
  }

  Value *emit() {
    const unsigned bits = call.getType()->getScalarSizeInBits();
    if (bits == 32) return toInt();
    return call.getIntrinsicID() == Intrinsic::fptosi_sat ? toNarrowSigned(maxIntN(bits))
                                                          : toNarrowUnsigned(maxUIntN(bits));
  }

private:
  Value *real(double value) const { return ConstantFP::get(source->getType(), value); }
  Value *convert(Value *floats) { return convertOnX86(builder, floats, toNearest, target); }

  /// Both keep a NaN.
  Value *atMost(Value *x, double limit) {
    return builder.CreateSelect(builder.CreateFCmpOLT(real(limit), x), real(limit), x);
  }
  Value *atLeast(Value *x, double limit) {
    return builder.CreateSelect(builder.CreateFCmpOGT(real(limit), x), real(limit), x);
  }

  Value *toInt() {
    Value *result = convert(source);
    Value *isTooLarge = builder.CreateFCmpOGE(source, real(0x1p31));
    if (!computeKnownFPClass(source, call.getDataLayout(), fcNan).isKnownNeverNaN())
      result = builder.CreateSelect(builder.CreateFCmpORD(source, source), result,
                                    Constant::getNullValue(call.getType()));
    // Adding -1 to INT_MIN gives INT_MAX.
    return builder.CreateAdd(result, builder.CreateSExt(isTooLarge, call.getType()));
  }

  /// The low bits of INT_MIN are the 0 that NaN must give.
  Value *toNarrowSigned(int64_t largest) {
    return builder.CreateTrunc(
        convert(atMost(atLeast(source, -double(largest) - 1), double(largest))), call.getType());
  }

  Value *toNarrowUnsigned(uint64_t largest) {
    Value *result = convert(atMost(source, double(largest)));
    Type *type = result->getType();
    result = builder.CreateBinaryIntrinsic(Intrinsic::smax, result, ConstantInt::get(type, 0));
    // LLVM cannot see that the high bits are clear already.
    for (User *user : call.users())
      if (isa<ZExtInst>(user) && user->getType() == type) user->replaceAllUsesWith(result);
    // This changes no value, but lets LLVM narrow by saturating, which takes in the maximum too.
    result =
        builder.CreateBinaryIntrinsic(Intrinsic::smin, result, ConstantInt::get(type, largest));
    return builder.CreateTrunc(result, call.getType());
  }

  IRBuilder<> builder;
  IntrinsicInst &call;
  const Target &target;
  Value *source;
  bool toNearest;
};

} // namespace

void lowerSaturatingCasts(Function &function, const Target &target) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    auto *call = dyn_cast<IntrinsicInst>(&instruction);
    if (!call ||
        !is_contained({Intrinsic::fptosi_sat, Intrinsic::fptoui_sat}, call->getIntrinsicID()))
      continue;
    Value *source = call->getArgOperand(0);
    if (!call->getType()->isVectorTy() && !source->getType()->isHalfTy()) continue;
    // NEON's conversions saturate. So do SVE's, but LLVM does not use them for that.
    if (!target.isX86() && target.vectorBits == 128 &&
        !source->getType()->getScalarType()->isHalfTy() &&
        call->getType()->getScalarSizeInBits() <= source->getType()->getScalarSizeInBits())
      continue;
    IRBuilder<> builder(call);
    call->replaceAllUsesWith(X86Saturation::applies(*call, target)
                                 ? X86Saturation(*call, target).emit()
                                 : saturate(builder, source, call->getType(),
                                            call->getIntrinsicID() == Intrinsic::fptosi_sat));
    call->eraseFromParent();
  }
}

void convertBeforeNarrowing(Function &function) {
  for (Instruction &conversion : make_early_inc_range(instructions(function))) {
    if (!isa<FPToSIInst, FPToUIInst>(conversion) || !conversion.getType()->isVectorTy()) continue;
    Value *source = conversion.getOperand(0);
    const unsigned bits = source->getType()->getScalarSizeInBits();
    if (conversion.getType()->getScalarSizeInBits() >= bits) continue;
    IRBuilder<> builder(&conversion);
    Value *whole = builder.CreateCast(cast<CastInst>(conversion).getOpcode(), source,
                                      conversion.getType()->getWithNewBitWidth(bits));
    conversion.replaceAllUsesWith(builder.CreateTrunc(whole, conversion.getType()));
    conversion.eraseFromParent();
  }
}

} // namespace trefoil::compiler
