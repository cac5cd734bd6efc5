#include "compiler/prepare/unspecified_values.h"

#include "compiler/ir/markers.h"
#include "compiler/prepare/unwritten_variables.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

void replace(Instruction &instruction, Value *value) {
  instruction.replaceAllUsesWith(value);
  instruction.eraseFromParent();
}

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
  replace(division, result);
}

/// Sources come with such casts already; SPIR-V and vector casts do not.
void saturate(CastInst &conversion) {
  Intrinsic::ID id = isa<FPToSIInst>(conversion) ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat;
  IRBuilder<> builder(&conversion);
  replace(conversion, builder.CreateIntrinsic(conversion.getType(), id, conversion.getOperand(0)));
}

/// Clang masks the amount, as OpenCL C says. SPIR-V leaves that open.
void maskShift(Instruction &shift) {
  using namespace PatternMatch;
  unsigned bits = shift.getType()->getScalarSizeInBits();
  Value *amount = shift.getOperand(1);
  if (isPowerOf2_32(bits) && !match(amount, m_And(m_Value(), m_SpecificInt(bits - 1))))
    shift.setOperand(1, IRBuilder<>(&shift).CreateAnd(amount, bits - 1));
}

/// Only the low bits of a subscript count, as in `shuffle`.
void maskSubscript(Instruction &access) {
  unsigned count = cast<FixedVectorType>(access.getOperand(0)->getType())->getNumElements();
  Use &index = access.operands().end()[-1];
  if (auto *constant = dyn_cast<ConstantInt>(index); constant && constant->getValue().ult(count))
    return;
  IRBuilder<> builder(&access);
  index = builder.CreateAnd(index, PowerOf2Ceil(count) - 1);
  if (!isPowerOf2_32(count))
    index = builder.CreateBinaryIntrinsic(Intrinsic::umin, index,
                                          ConstantInt::get(index->getType(), count - 1));
}

/// LLVM's own operation gives either of two zeros, and treats a signalling NaN as it likes. This is
/// as short on x86, and gives the second zero.
void spellOutMinOrMax(IntrinsicInst &call) {
  IRBuilder<> builder(&call);
  Value *x = call.getArgOperand(0), *y = call.getArgOperand(1);
  // With NaN dealt with last, LLVM would merge the selects, and lose the CPU's minimum.
  y = builder.CreateSelect(builder.CreateFCmpUNO(y, y), x, y);
  Value *takesFirst = call.getIntrinsicID() == Intrinsic::minnum ? builder.CreateFCmpOLT(x, y)
                                                                 : builder.CreateFCmpOGT(x, y);
  replace(call, builder.CreateSelect(takesFirst, x, y));
}

void defineIntrinsic(IntrinsicInst &call) {
  switch (call.getIntrinsicID()) {
  case Intrinsic::minnum:
  case Intrinsic::maxnum: return spellOutMinOrMax(call);
  // The second argument makes 0 give poison.
  case Intrinsic::ctlz:
  case Intrinsic::cttz:
    call.removeRetAttr(Attribute::Range);
    return call.setArgOperand(1, ConstantInt::getFalse(call.getContext()));
  default: return;
  }
}

void fillSpareComponents(ShuffleVectorInst &shuffle) {
  unsigned count = cast<FixedVectorType>(shuffle.getOperand(0)->getType())->getNumElements();
  if (count != 3) return;
  SmallVector<int, 4> mask(shuffle.getShuffleMask());
  for (int &index : mask)
    if (index < 0 || isa<PoisonValue>(shuffle.getOperand(index / count))) index = 0;
  shuffle.setShuffleMask(mask);
}

/// What an earlier optimiser made of an unwritten variable or of `5 / 0`. Only the building of
/// vectors and structs starts from such a value on purpose.
void replaceUndefinedOperands(Instruction &instruction) {
  if (isa<ShuffleVectorInst>(instruction)) return;
  unsigned first = isa<InsertElementInst, InsertValueInst>(instruction) ? 1 : 0;
  for (Use &operand : drop_begin(instruction.operands(), first)) {
    auto *constant = dyn_cast<Constant>(operand);
    Type *type = operand->getType();
    if (!constant || !(type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy())) continue;
    if (isa<UndefValue>(constant))
      operand = Constant::getNullValue(type);
    else if (constant->containsUndefOrPoisonElement())
      operand =
          Constant::replaceUndefsWith(constant, Constant::getNullValue(type->getScalarType()));
  }
}

/// The library keeps its own conversions, shifts and subscripts in range, so they stay as they are.
void defineProgramValues(Function &function) {
  zeroUnwrittenVariables(function);
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    replaceUndefinedOperands(instruction);
    if (isa<FPToSIInst, FPToUIInst>(instruction))
      saturate(cast<CastInst>(instruction));
    else if (instruction.isShift())
      maskShift(instruction);
    else if (isa<ExtractElementInst, InsertElementInst>(instruction))
      maskSubscript(instruction);
  }
}

} // namespace

void defineUnspecifiedValues(Function &function) {
  bool isKernel = !function.hasLocalLinkage();
  if (isKernel || belongsToProgram(function)) defineProgramValues(function);
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    if (instruction.isIntDivRem())
      guardDivision(cast<BinaryOperator>(instruction));
    else if (auto *call = dyn_cast<IntrinsicInst>(&instruction))
      defineIntrinsic(*call);
    else if (auto *shuffle = dyn_cast<ShuffleVectorInst>(&instruction))
      fillSpareComponents(*shuffle);
  }
}

} // namespace trefoil::compiler
