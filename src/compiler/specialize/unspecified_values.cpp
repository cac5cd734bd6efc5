#include "compiler/specialize/unspecified_values.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// The CPU traps on x / 0 and INT_MIN / -1.
void guardDivision(BinaryOperator &division) {
  using namespace PatternMatch;
  if (match(division.getOperand(1),
            m_CheckedInt([](const APInt &value) { return !value.isZero() && !value.isAllOnes(); })))
    return;
  IRBuilder<> builder(&division);
  Value *divisor = builder.CreateFreeze(division.getOperand(1));
  Value *one = ConstantInt::get(divisor->getType(), 1);
  if (division.getOpcode() == Instruction::UDiv || division.getOpcode() == Instruction::URem)
    return division.setOperand(1, builder.CreateBinaryIntrinsic(Intrinsic::umax, divisor, one));

  // The guard reads only the divisor, so that a uniform divisor stays uniform.
  Value *isZeroOrMinusOne = builder.CreateICmpULE(builder.CreateAdd(divisor, one), one);
  Value *result = builder.CreateBinOp(division.getOpcode(), division.getOperand(0),
                                      builder.CreateSelect(isZeroOrMinusOne, one, divisor));
  if (division.getOpcode() == Instruction::SDiv)
    result = builder.CreateSelect(isZeroOrMinusOne, builder.CreateNeg(result), result);
  division.replaceAllUsesWith(result);
  division.eraseFromParent();
}

/// The back end converts to at least 32 bits, and would trust a narrower result to fit.
void guardConversion(Instruction &conversion, bool isSigned) {
  IRBuilder<> builder(&conversion);
  Type *type = conversion.getType();
  bool isNarrow = type->getScalarSizeInBits() < 32;
  Value *wide =
      builder.CreateCast(isSigned || isNarrow ? Instruction::FPToSI : Instruction::FPToUI,
                         conversion.getOperand(0), isNarrow ? type->getWithNewBitWidth(32) : type);
  conversion.replaceAllUsesWith(builder.CreateTrunc(builder.CreateFreeze(wide), type));
  conversion.eraseFromParent();
}

/// Clang is told to make casts saturate, so that `int best = INFINITY` means what it does on a GPU.
/// Only constants get that for free.
bool isCastAtRunTime(const IntrinsicInst &call) {
  return is_contained({Intrinsic::fptosi_sat, Intrinsic::fptoui_sat}, call.getIntrinsicID()) &&
         !isa<Constant>(call.getArgOperand(0));
}

void fillSpareComponents(ShuffleVectorInst &shuffle) {
  unsigned count = cast<FixedVectorType>(shuffle.getOperand(0)->getType())->getNumElements();
  if (count != 3) return;
  SmallVector<int, 4> mask(shuffle.getShuffleMask());
  for (int &index : mask)
    if (index < 0 || isa<PoisonValue>(shuffle.getOperand(index / count))) index = 0;
  shuffle.setShuffleMask(mask);
}

/// What Clang makes of `5 / 0`. Only the building of vectors and structs starts from it on purpose.
void replaceFoldedPoison(Instruction &instruction) {
  if (isa<PHINode, ShuffleVectorInst>(instruction)) return;
  unsigned first = isa<InsertElementInst, InsertValueInst>(instruction) ? 1 : 0;
  for (Use &operand : drop_begin(instruction.operands(), first))
    if (auto *constant = dyn_cast<Constant>(operand);
        constant && constant->getType()->isIntOrIntVectorTy() &&
        (isa<PoisonValue>(constant) || constant->containsPoisonElement()))
      operand = Constant::replaceUndefsWith(
          constant, Constant::getNullValue(isa<PoisonValue>(constant)
                                               ? constant->getType()
                                               : constant->getType()->getScalarType()));
}

} // namespace

void defineUnspecifiedValues(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    replaceFoldedPoison(instruction);
    auto *call = dyn_cast<IntrinsicInst>(&instruction);
    if (instruction.isIntDivRem())
      guardDivision(cast<BinaryOperator>(instruction));
    else if (isa<FPToSIInst, FPToUIInst>(instruction))
      guardConversion(instruction, isa<FPToSIInst>(instruction));
    else if (call && isCastAtRunTime(*call))
      guardConversion(*call, call->getIntrinsicID() == Intrinsic::fptosi_sat);
    else if (auto *shuffle = dyn_cast<ShuffleVectorInst>(&instruction))
      fillSpareComponents(*shuffle);
  }
}

} // namespace trefoil::compiler
