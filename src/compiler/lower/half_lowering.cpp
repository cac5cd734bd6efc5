#include "compiler/lower/half_lowering.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// Their results are exact, but for the square root, which `float` is wide enough to round twice.
constexpr Intrinsic::ID kSameInFloat[] = {Intrinsic::ceil,      Intrinsic::floor, Intrinsic::trunc,
                                          Intrinsic::roundeven, Intrinsic::round, Intrinsic::sqrt,
                                          Intrinsic::minnum,    Intrinsic::maxnum};

bool isHalf(const Value *value) { return value->getType()->getScalarType()->isHalfTy(); }

Type *asFloat(const Value *value) {
  return value->getType()->getWithNewType(Type::getFloatTy(value->getContext()));
}

void callInFloat(IntrinsicInst &call) {
  IRBuilder<> builder(&call);
  SmallVector<Value *, 2> arguments;
  for (Value *argument : call.args())
    arguments.push_back(builder.CreateFPExt(argument, asFloat(argument)));
  Value *result = builder.CreateIntrinsic(asFloat(&call), call.getIntrinsicID(), arguments);
  call.replaceAllUsesWith(builder.CreateFPTrunc(result, call.getType()));
  call.eraseFromParent();
}

/// One component of a short vector, in every lane.
bool isSpreadComponent(const Value *value) {
  constexpr unsigned kMaxComponents = 8;
  const auto *spread = dyn_cast<ShuffleVectorInst>(value);
  return spread && isa<LoadInst>(spread->getOperand(0)) && spread->increasesLength() &&
         getSplatIndex(spread->getShuffleMask()) >= 0 && isa<PoisonValue>(spread->getOperand(1)) &&
         cast<FixedVectorType>(spread->getOperand(0)->getType())->getNumElements() <=
             kMaxComponents;
}

/// One conversion serves all the components, and floats are spread in fewer steps than halves.
void spreadInFloat(BinaryOperator &operation) {
  IRBuilder<> builder(&operation);
  const auto widen = [&](Value *operand) {
    if (!isSpreadComponent(operand)) return builder.CreateFPExt(operand, asFloat(operand));
    auto *spread = cast<ShuffleVectorInst>(operand);
    Value *components = spread->getOperand(0);
    return builder.CreateShuffleVector(builder.CreateFPExt(components, asFloat(components)),
                                       spread->getShuffleMask());
  };
  Value *x = widen(operation.getOperand(0)), *y = widen(operation.getOperand(1));
  operation.replaceAllUsesWith(
      builder.CreateFPTrunc(builder.CreateBinOp(operation.getOpcode(), x, y), operation.getType()));
  operation.eraseFromParent();
}

/// Truncates a double to a float, and sets the last bit if that lost anything. Unlike the nearest
/// float, this one rounds to the same half as the double does.
Value *roundToOdd(IRBuilder<> &builder, Value *exact) {
  Value *nearest = builder.CreateFPTrunc(exact, asFloat(exact));
  Value *magnitude = builder.CreateUnaryIntrinsic(Intrinsic::fabs, exact);
  Value *rounded =
      builder.CreateUnaryIntrinsic(Intrinsic::fabs, builder.CreateFPExt(nearest, exact->getType()));
  Type *bits = exact->getType()->getWithNewType(builder.getInt32Ty());
  Value *excess = builder.CreateZExt(builder.CreateFCmpOGT(rounded, magnitude), bits);
  Value *isInexact = builder.CreateZExt(builder.CreateFCmpONE(rounded, magnitude), bits);
  Value *truncated = builder.CreateSub(builder.CreateBitCast(nearest, bits), excess);
  return builder.CreateBitCast(builder.CreateOr(truncated, isInexact), nearest->getType());
}

void convertThroughFloat(CastInst &conversion) {
  IRBuilder<> builder(&conversion);
  Value *source = conversion.getOperand(0);
  if (isa<FPToSIInst, FPToUIInst>(conversion) && isHalf(source))
    conversion.setOperand(0, builder.CreateFPExt(source, asFloat(source)));
  else if (isa<FPTruncInst>(conversion) && isHalf(&conversion) &&
           source->getType()->getScalarType()->isDoubleTy())
    conversion.setOperand(0, roundToOdd(builder, source));
}

} // namespace

void lowerHalfOperations(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    auto *call = dyn_cast<IntrinsicInst>(&instruction);
    if (call && isHalf(call) && is_contained(kSameInFloat, call->getIntrinsicID()))
      callInFloat(*call);
    else if (auto *conversion = dyn_cast<CastInst>(&instruction))
      convertThroughFloat(*conversion);
    else if (isa<BinaryOperator>(instruction) && isHalf(&instruction) &&
             any_of(instruction.operand_values(), isSpreadComponent))
      spreadInFloat(cast<BinaryOperator>(instruction));
  }
}

} // namespace trefoil::compiler
