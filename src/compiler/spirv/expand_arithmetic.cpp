// Arithmetic that the translator lacks, or reads only if the operands have one type.
#include "compiler/spirv/bypassed.h"

namespace trefoil::compiler::spirv {
namespace {

using namespace llvm;

/// A result of two words, such as a sum and its carry.
Value *wideResult(Bypassed &at, Instruction::BinaryOps operation, bool isSigned) {
  Type *narrow = at.operand(0)->getType();
  const unsigned bits = narrow->getScalarSizeInBits();
  Value *left = at.operand(0), *right = at.operand(1);
  Value *low = at.CreateBinOp(operation, left, right), *high = nullptr;
  if (operation == Instruction::Mul) {
    // OpenCL C's char, short, int and long are mangled as c, s, i and l.
    std::string type = mangled(narrow);
    if (isSigned) type.back() = "csil"[Log2_32(bits / 8)];
    high = at.callBuiltin(mangled("mul_hi", type + (narrow->isVectorTy() ? "S_" : type)), narrow,
                          {left, right});
  } else {
    high = at.CreateZExt(operation == Instruction::Add ? at.CreateICmpULT(low, left)
                                                       : at.CreateICmpULT(left, right),
                         narrow);
  }
  return at.CreateInsertValue(at.CreateInsertValue(PoisonValue::get(at.resultType), low, 0), high,
                              1);
}

Value *shift(Bypassed &at, Instruction::BinaryOps operation) {
  return at.CreateBinOp(operation, at.operand(0), at.asResult(at.operand(1)));
}

/// A field may be empty or fill the word, so each shift is guarded against the word's width.
Value *bitField(Bypassed &at) {
  Type *type = at.resultType;
  const unsigned bits = type->getScalarSizeInBits();
  const auto spread = [&](unsigned index) {
    Value *scalar = at.integer(index, bits);
    auto *vector = dyn_cast<FixedVectorType>(type);
    return vector ? at.CreateVectorSplat(vector->getNumElements(), scalar) : scalar;
  };
  Value *base = at.operand(0);
  Value *offset = spread(at.operandCount() - 2), *count = spread(at.operandCount() - 1);
  Value *rest = at.CreateSub(ConstantInt::get(type, bits), count);
  if (at.opcode == spv::OpBitFieldInsert) {
    Value *mask = at.CreateShl(at.CreateLShr(Constant::getAllOnesValue(type), rest), offset);
    Value *field = at.CreateAnd(at.CreateShl(at.operand(1), offset), mask);
    return at.CreateSelect(at.CreateIsNull(count), base,
                           at.CreateOr(at.CreateAnd(base, at.CreateNot(mask)), field));
  }
  Value *atTop = at.CreateShl(base, at.CreateSub(rest, offset));
  return at.CreateSelect(at.CreateIsNull(count), Constant::getNullValue(type),
                         at.opcode == spv::OpBitFieldSExtract ? at.CreateAShr(atTop, rest)
                                                              : at.CreateLShr(atTop, rest));
}

Value *foldComponents(Bypassed &at, Value *vector, Instruction::BinaryOps combine) {
  Value *sum = at.CreateExtractElement(vector, std::uint64_t{0});
  for (unsigned index = 1; index < cast<FixedVectorType>(vector->getType())->getNumElements();
       ++index)
    sum = at.CreateBinOp(combine, sum, at.CreateExtractElement(vector, index));
  return sum;
}

/// Of integers, the sign counts, as in OpenCL C.
Value *anyOrAll(Bypassed &at, Instruction::BinaryOps combine) {
  at.require(at.operand(0)->getType()->isIntOrIntVectorTy());
  Value *truths = at.CreateIsNeg(at.operand(0));
  return truths->getType()->isVectorTy() ? foldComponents(at, truths, combine) : truths;
}

Value *integerDot(Bypassed &at, bool isLeftSigned, bool isRightSigned) {
  Type *factors = at.operand(0)->getType();
  at.require(at.resultType->isIntegerTy() && factors == at.operand(1)->getType() &&
             factors->isIntOrIntVectorTy() && (factors->isVectorTy() || factors->isIntegerTy(32)));
  if (!factors->isVectorTy()) factors = FixedVectorType::get(at.getInt8Ty(), 4);
  const auto widen = [&](unsigned index, bool isSigned) {
    return at.CreateIntCast(at.CreateBitCast(at.operand(index), factors),
                            factors->getWithNewType(at.resultType), isSigned);
  };
  Value *left = widen(0, isLeftSigned), *right = widen(1, isRightSigned);
  Value *sum = foldComponents(at, at.CreateMul(left, right), Instruction::Add);
  if (at.opcode < spv::OpSDotAccSat) return sum;
  return at.CreateBinaryIntrinsic(isLeftSigned ? Intrinsic::sadd_sat : Intrinsic::uadd_sat, sum,
                                  at.integer(2, at.resultType->getIntegerBitWidth()));
}

} // namespace

Value *expandArithmetic(Bypassed &at) {
  switch (at.opcode) {
  case spv::OpIAddCarry: return wideResult(at, Instruction::Add, false);
  case spv::OpISubBorrow: return wideResult(at, Instruction::Sub, false);
  case spv::OpUMulExtended: return wideResult(at, Instruction::Mul, false);
  case spv::OpSMulExtended: return wideResult(at, Instruction::Mul, true);
  case spv::OpShiftLeftLogical: return shift(at, Instruction::Shl);
  case spv::OpShiftRightArithmetic: return shift(at, Instruction::AShr);
  case spv::OpShiftRightLogical: return shift(at, Instruction::LShr);
  case spv::OpBitFieldInsert:
  case spv::OpBitFieldSExtract:
  case spv::OpBitFieldUExtract: return bitField(at);
  case spv::OpBitCount:
    return at.asResult(at.CreateUnaryIntrinsic(Intrinsic::ctpop, at.operand(0)));
  case spv::OpAny: return anyOrAll(at, Instruction::Or);
  case spv::OpAll: return anyOrAll(at, Instruction::And);
  case spv::OpDot:
    return foldComponents(at, at.CreateFMul(at.operand(0), at.operand(1)), Instruction::FAdd);
  case spv::OpSDot:
  case spv::OpSDotAccSat: return integerDot(at, true, true);
  case spv::OpUDot:
  case spv::OpUDotAccSat: return integerDot(at, false, false);
  case spv::OpSUDot:
  case spv::OpSUDotAccSat: return integerDot(at, true, false);
  default: return nullptr;
  }
}

} // namespace trefoil::compiler::spirv
