#include "compiler/lower/arm_masks.h"

#include "compiler/lower/mask_lanes.h"
#include "compiler/lower/sve_accesses.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsAArch64.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace trefoil::compiler {
namespace {

bool isLoweredMask(const Value *value) {
  return isMask(*value) && !isa<Constant>(value) && lengthOf(value) > 1 &&
         has_single_bit(lengthOf(value));
}

unsigned bitsIn(const Value *vector) { return vector->getType()->getPrimitiveSizeInBits(); }

class MaskLowering {
public:
  MaskLowering(Function &function, const WideMasks &wide, const Target &target)
      : builder(function.getContext()), masks(wide, target), target(target) {}

  /// Null if the instruction is best left to LLVM.
  Value *replacementFor(Instruction &user) {
    builder.SetInsertPoint(&user);
    if (auto *blend = dyn_cast<SelectInst>(&user)) return blended(*blend);
    Value *mask = nullptr;
    if (const auto *test = dyn_cast<ICmpInst>(&user);
        test && test->isEquality() && test->getOperand(0)->getType()->isIntegerTy() &&
        match(test->getOperand(0), m_BitCast(m_Value(mask))) && isLoweredMask(mask) &&
        match(test->getOperand(1), m_CombineOr(m_Zero(), m_AllOnes()))) {
      Value *differs = anyIs(mask, match(test->getOperand(1), m_Zero()));
      return test->getPredicate() == ICmpInst::ICMP_NE ? differs : builder.CreateNot(differs);
    }
    if (match(&user, m_Intrinsic<Intrinsic::vector_reduce_or>(m_Value(mask))) &&
        isLoweredMask(mask))
      return anyIs(mask, true);
    if (match(&user, m_Intrinsic<Intrinsic::vector_reduce_and>(m_Value(mask))) &&
        isLoweredMask(mask))
      return builder.CreateNot(anyIs(mask, false));
    if (match(&user, m_BitCast(m_Value(mask))) && isLoweredMask(mask) &&
        user.getType()->isIntegerTy())
      return bitsOf(mask);
    if (match(&user, m_SExt(m_Value(mask))) && isLoweredMask(mask) &&
        (isa<ShuffleVectorInst>(mask) || masks.sourceOf(mask)))
      return masks.lanes(builder, mask, user.getType()->getScalarSizeInBits());
    return nullptr;
  }

  void predicate(IntrinsicInst &access) { predicateAccess(access, masks, target); }

private:
  /// Halves the vector until it fits a register.
  Value *fold(Value *lanes, Instruction::BinaryOps operation) {
    while (bitsIn(lanes) > target.vectorBits) {
      const unsigned half = lengthOf(lanes) / 2;
      Value *low = sliceOf(builder, lanes, 0, half), *high = sliceOf(builder, lanes, half, half);
      lanes = builder.CreateBinOp(operation, low, high);
    }
    return lanes;
  }

  /// Whether some lane of the mask is on, or off.
  Value *anyIs(Value *mask, bool on) {
    const unsigned bits = masks.laneBitsOf(mask);
    if (target.vectorBits > 128 && on && bits * lengthOf(mask) == target.vectorBits)
      return builder.CreateOrReduce(masks.predicates(builder, mask, bits).front());
    Value *lanes = masks.lanes(builder, mask, std::max(bits, 64 / lengthOf(mask)));
    lanes = fold(on ? lanes : builder.CreateNot(lanes), Instruction::Or);
    if (bitsIn(lanes) > 128)
      return builder.CreateOrReduce(
          builder.CreateIsNotNull(sveRegisterOf(builder, lanes, 0, target)));
    if (bitsIn(lanes) == 128) {
      lanes = builder.CreateBitCast(lanes, FixedVectorType::get(builder.getInt32Ty(), 4));
      lanes =
          builder.CreateIntrinsic(lanes->getType(), Intrinsic::aarch64_neon_umaxp, {lanes, lanes});
    }
    Type *halves = FixedVectorType::get(builder.getInt64Ty(), bitsIn(lanes) / 64);
    return builder.CreateIsNotNull(
        builder.CreateExtractElement(builder.CreateBitCast(lanes, halves), uint64_t(0)));
  }

  /// Each lane keeps its own bit, and the lanes are added.
  Value *bitsOf(Value *mask) {
    const unsigned length = lengthOf(mask);
    const unsigned bits =
        length * 32 > 2 * target.vectorBits && masks.laneBitsOf(mask) < 32 ? 16 : 32;
    const unsigned count = std::min(length, bits);
    SmallVector<Constant *, 32> weights;
    for (unsigned lane = 0; lane < count; ++lane)
      weights.push_back(builder.getIntN(bits, uint64_t(1) << lane));
    Value *lanes = masks.lanes(builder, mask, bits), *result = builder.getIntN(length, 0);
    for (unsigned first = 0; first < length; first += count) {
      Value *own =
          builder.CreateAnd(sliceOf(builder, lanes, first, count), ConstantVector::get(weights));
      Value *sum = builder.CreateAddReduce(fold(own, Instruction::Or));
      result = builder.CreateOr(
          builder.CreateShl(builder.CreateZExtOrTrunc(sum, result->getType()), first), result);
    }
    return result;
  }

  Value *blended(SelectInst &blend) {
    Value *mask = blend.getCondition();
    Type *type = blend.getType();
    const unsigned bits = type->getScalarSizeInBits();
    if (!isLoweredMask(mask) || !is_contained({8U, 16U, 32U, 64U}, bits)) return nullptr;
    const bool isLong = target.vectorBits > 128 && bitsIn(&blend) >= target.vectorBits;
    const auto isPlain = m_CombineOr(m_Zero(), m_AllOnes());
    const bool isOneStep =
        match(blend.getFalseValue(), isPlain) || match(blend.getTrueValue(), isPlain);
    const bool hasLanes = masks.sourceOf(mask) || isa<ShuffleVectorInst>(mask);
    if (hasLanes && (!isLong || isOneStep)) {
      Value *lanes = masks.lanes(builder, mask, bits);
      const auto where = [&](Value *on, Value *value) {
        if (!isa<Constant>(value) || !isGuaranteedNotToBePoison(value))
          value = builder.CreateFreeze(value);
        return builder.CreateAnd(builder.CreateBitCast(value, lanes->getType()), on);
      };
      Value *others = builder.CreateNot(lanes);
      // Beside all ones, the other value needs no mask.
      Value *everywhere = Constant::getAllOnesValue(lanes->getType());
      Value *taken = where(match(blend.getFalseValue(), m_AllOnes()) ? everywhere : lanes,
                           blend.getTrueValue());
      Value *kept = where(match(blend.getTrueValue(), m_AllOnes()) ? everywhere : others,
                          blend.getFalseValue());
      return builder.CreateBitCast(builder.CreateOr(taken, kept), type);
    }
    if (!isLong) return nullptr;
    SmallVector<Value *, 4> registers;
    for (const auto [index, predicate] : enumerate(masks.predicates(builder, mask, bits))) {
      Value *taken = sveRegisterOf(builder, blend.getTrueValue(), index, target);
      Value *kept = sveRegisterOf(builder, blend.getFalseValue(), index, target);
      registers.push_back(builder.CreateSelect(predicate, taken, kept));
    }
    return joinSveRegisters(builder, registers, lengthOf(mask), target);
  }

  IRBuilder<> builder;
  const MaskLanes masks;
  const Target &target;
};

} // namespace

void lowerArmMasks(Function &function, const WideMasks &wide, const Target &target) {
  MaskLowering lowering(function, wide, target);
  // Nothing is replaced until all is built, as that would hide which vectors are wide masks, and
  // which integers come from masks.
  SmallVector<std::pair<Instruction *, Value *>> replacements;
  for (Instruction *user : to_vector(make_pointer_range(instructions(function))))
    if (target.instructions == InstructionSet::Sve && isMaskedAccess(*user))
      lowering.predicate(cast<IntrinsicInst>(*user));
    else if (Value *replacement = lowering.replacementFor(*user))
      replacements.emplace_back(user, replacement);
  // A replacement may itself be replaced, which its handle follows.
  SmallVector<WeakTrackingVH> handles(make_second_range(replacements));
  for (auto [user, handle] : zip_equal(make_first_range(replacements), handles))
    user->replaceAllUsesWith(handle);
}

} // namespace trefoil::compiler
