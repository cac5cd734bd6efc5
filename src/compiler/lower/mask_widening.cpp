#include "compiler/lower/mask_widening.h"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

class MaskWidener {
public:
  explicit MaskWidener(const Target &target) : target(target) {}

  WideMasks run(Function &function) {
    chooseLaneSizes(function);
    SmallVector<Use *> consumers;
    for (Instruction &user : instructions(function))
      for (Use &use : user.operands()) {
        auto *mask = dyn_cast<Instruction>(use);
        if (mask && isMask(*mask) && !combinesMasks(user) &&
            (combinesMasks(*mask) || mask->getParent() != user.getParent()))
          consumers.push_back(&use);
      }
    for (Use *use : consumers) {
      Value *lanes = widen(use->get());
      use->set(IRBuilder<>(cast<Instruction>(use->getUser())).CreateIsNeg(lanes));
    }
    return {from_range, make_second_range(wide)};
  }

private:
  static bool combinesMasks(const Instruction &instruction) {
    return isMask(instruction) &&
           (instruction.isBitwiseLogicOp() || isa<PHINode, SelectInst>(instruction));
  }

  /// Masks that are combined need lanes of one size. That is 32 bits, unless all agree on another.
  void chooseLaneSizes(Function &function) {
    for (Instruction &mask : instructions(function)) {
      if (!isMask(mask)) continue;
      webs.insert(&mask);
      if (combinesMasks(mask))
        for (Value *operand : mask.operands())
          if (isMask(*operand) && !isa<Constant>(operand)) webs.unionSets(&mask, operand);
    }
    for (Instruction &mask : instructions(function))
      if (isMask(mask) && !combinesMasks(mask) && !getSplatValue(&mask)) {
        const unsigned own = preferredBits(isa<FreezeInst>(mask) ? mask.getOperand(0) : &mask);
        unsigned &shared = laneBits.try_emplace(webs.getLeaderValue(&mask), own).first->second;
        if (shared != own) shared = 32;
      }
  }

  unsigned preferredBits(const Value *mask) const {
    const auto *test = dyn_cast<CmpInst>(mask);
    if (!test || test->getOperand(0)->getType()->getPrimitiveSizeInBits() < 128) return 32;
    const unsigned bits = test->getOperand(0)->getType()->getScalarSizeInBits();
    return bits == 8 || (!target.isX86() && (bits == 16 || bits == 64)) ? bits : 32;
  }

  Value *widen(Value *mask) {
    return widen(mask, laneBits.lookup_or(webs.getOrInsertLeaderValue(mask), 32));
  }

  Value *widen(Value *mask, unsigned bits) {
    IRBuilder<> builder(mask->getContext());
    Type *type = mask->getType()->getWithNewBitWidth(bits);
    if (isa<Constant>(mask)) return builder.CreateSExt(mask, type);
    if (Value *known = wide.lookup(mask)) return known;
    auto *instruction = dyn_cast<Instruction>(mask);
    if (auto *argument = dyn_cast<Argument>(mask))
      builder.SetInsertPointPastAllocas(argument->getParent());
    if (!instruction) return wide[mask] = builder.CreateSExt(mask, type);
    if (!combinesMasks(*instruction)) {
      builder.SetInsertPoint(instruction->getNextNode());
      return wide[mask] = builder.CreateSExt(mask, type);
    }

    builder.SetInsertPoint(instruction);
    Instruction *copy = instruction->clone();
    copy->mutateType(type);
    copy->dropPoisonGeneratingFlags();
    wide[mask] = builder.Insert(copy);
    builder.SetInsertPoint(copy);
    for (Use &operand : copy->operands()) {
      if (!isMask(*operand)) continue;
      Value *lanes = widen(operand, bits);
      bool isCondition = isa<SelectInst>(copy) && operand.getOperandNo() == 0;
      operand = isCondition ? builder.CreateIsNeg(lanes) : lanes;
    }
    return copy;
  }

  const Target &target;
  DenseMap<Value *, Value *> wide;
  EquivalenceClasses<const Value *> webs;
  DenseMap<const Value *, unsigned> laneBits; ///< By the leaders of the webs.
};

} // namespace

WideMasks widenMasks(Function &function, const Target &target) {
  return MaskWidener(target).run(function);
}

} // namespace trefoil::compiler
