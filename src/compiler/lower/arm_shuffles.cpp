#include "compiler/lower/arm_shuffles.h"

#include "compiler/lower/mask_lanes.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsAArch64.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

Value *lookUpLane(ExtractElementInst &lane) {
  Value *vector = lane.getVectorOperand();
  const unsigned bytes = lane.getType()->getScalarSizeInBits() / 8,
                 total = bytes * lengthOf(vector);
  if (isa<Constant>(lane.getIndexOperand()) || isa<Constant, LoadInst>(vector) ||
      !is_contained({16U, 32U, 64U}, total) || bytes > 8)
    return nullptr;
  IRBuilder<> builder(&lane);
  Value *all = builder.CreateBitCast(builder.CreateFreeze(vector),
                                     FixedVectorType::get(builder.getInt8Ty(), total));
  SmallVector<Value *, 5> operands;
  for (unsigned first = 0; first < total; first += 16)
    operands.push_back(sliceOf(builder, all, first, 16));
  // Byte k of this is the number of the lane's byte k.
  Value *places = builder.CreateAdd(
      builder.CreateMul(builder.CreateZExtOrTrunc(lane.getIndexOperand(), builder.getInt64Ty()),
                        builder.getInt64(bytes * 0x0101010101010101)),
      builder.getInt64(0x0706050403020100));
  Type *eight = FixedVectorType::get(builder.getInt8Ty(), 8);
  operands.push_back(builder.CreateBitCast(places, eight));
  const Intrinsic::ID table = total == 16   ? Intrinsic::aarch64_neon_tbl1
                              : total == 32 ? Intrinsic::aarch64_neon_tbl2
                                            : Intrinsic::aarch64_neon_tbl4;
  return builder.CreateExtractElement(
      builder.CreateBitCast(builder.CreateIntrinsic(eight, table, operands),
                            FixedVectorType::get(lane.getType(), 8 / bytes)),
      uint64_t(0));
}

/// LLVM makes one instruction of it and its access.
bool isPartOfAccess(const ShuffleVectorInst &shuffle) {
  const unsigned sources = 2 * lengthOf(shuffle.getOperand(0));
  const auto parts = [&](const User *user) {
    const auto *other = dyn_cast<ShuffleVectorInst>(user);
    const unsigned factor = other ? sources / 2 / lengthOf(other) : 0;
    return factor >= 2 && factor <= 4 &&
           ShuffleVectorInst::isDeInterleaveMaskOfFactor(other->getShuffleMask(), factor);
  };
  if (isa<LoadInst>(shuffle.getOperand(0)) && all_of(shuffle.getOperand(0)->users(), parts))
    return true;
  return shuffle.hasOneUse() && isa<StoreInst>(shuffle.user_back()) &&
         any_of(seq(2U, 5U), [&](unsigned factor) {
           return ShuffleVectorInst::isInterleaveMask(shuffle.getShuffleMask(), factor, sources);
         });
}

/// An index that is out of range gives zero, so the look-ups in all sources can be joined by `or`.
Value *lookUpRegister(IRBuilder<> &builder, ShuffleVectorInst &shuffle, ArrayRef<int> positions,
                      const Target &target) {
  const unsigned bits = shuffle.getType()->getScalarSizeInBits(), lanes = target.vectorBits / bits;
  const unsigned length = lengthOf(shuffle.getOperand(0));
  Type *index = builder.getIntNTy(bits);
  SmallMapVector<std::pair<Value *, unsigned>, SmallVector<Constant *, 16>, 4> bySource;
  for (const auto [lane, position] : enumerate(positions)) {
    if (position < 0) continue;
    const unsigned place = position % length;
    auto &indices = bySource[{shuffle.getOperand(position / length), place / lanes}];
    indices.resize(lanes, Constant::getAllOnesValue(index));
    indices[lane] = ConstantInt::get(index, place % lanes);
  }
  Type *type = ScalableVectorType::get(index, 128 / bits);
  Value *result = Constant::getNullValue(type);
  for (const auto &[source, indices] : bySource) {
    const auto [vector, number] = source;
    if (match(vector, PatternMatch::m_Zero())) continue;
    // Only lanes that are looked up matter, so a short vector needs no zeros behind it.
    Value *own = sliceOf(builder, builder.CreateFreeze(vector), number * lanes, lanes);
    Value *table = builder.CreateBitCast(sveRegisterOf(builder, own, 0, target), type);
    Value *found = builder.CreateIntrinsic(
        type, Intrinsic::aarch64_sve_tbl,
        {table, sveRegisterOf(builder, ConstantVector::get(indices), 0, target)});
    result = isa<Constant>(result) ? found : builder.CreateOr(result, found);
  }
  return result;
}

Value *lookUpShuffle(ShuffleVectorInst &shuffle, const Target &target) {
  const unsigned bits = shuffle.getType()->getScalarSizeInBits();
  if (!isa<FixedVectorType>(shuffle.getType()) || !is_contained({8U, 16U, 32U, 64U}, bits))
    return nullptr;
  const ArrayRef<int> positions = shuffle.getShuffleMask();
  int start = 0;
  const bool isSlice = shuffle.isExtractSubvectorMask(start) && start % positions.size() == 0;
  if (std::max<size_t>(positions.size(), lengthOf(shuffle.getOperand(0))) * bits <= 128 ||
      isSlice || getSplatIndex(positions) == 0 || shuffle.isConcat() ||
      shuffle.isIdentityWithPadding() || shuffle.isIdentity() || isPartOfAccess(shuffle))
    return nullptr;
  IRBuilder<> builder(&shuffle);
  const unsigned lanes = target.vectorBits / bits;
  SmallVector<Value *, 4> registers;
  for (size_t first = 0; first < positions.size(); first += lanes)
    registers.push_back(
        lookUpRegister(builder, shuffle, positions.drop_front(first).take_front(lanes), target));
  return builder.CreateBitCast(joinSveRegisters(builder, registers, positions.size(), target),
                               shuffle.getType());
}

} // namespace

void lowerArmShuffles(Function &function, const Target &target) {
  for (Instruction *move : to_vector(make_pointer_range(instructions(function)))) {
    Value *replacement = nullptr;
    if (auto *lane = dyn_cast<ExtractElementInst>(move); lane && target.vectorBits == 128)
      replacement = lookUpLane(*lane);
    if (auto *shuffle = dyn_cast<ShuffleVectorInst>(move); shuffle && target.vectorBits > 128)
      replacement = lookUpShuffle(*shuffle, target);
    if (replacement) move->replaceAllUsesWith(replacement);
  }
}

} // namespace trefoil::compiler
