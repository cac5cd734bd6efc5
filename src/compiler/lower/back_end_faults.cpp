#include "compiler/lower/back_end_faults.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

bool isMaskedLoad(const Value *value) {
  const auto *call = dyn_cast<IntrinsicInst>(value);
  return call && call->getIntrinsicID() == Intrinsic::masked_load;
}

} // namespace

void shieldMaskedLoads(Function &function) {
  for (Instruction &load : instructions(function))
    if (isMaskedLoad(&load)) {
      Value *shield = IRBuilder<>(load.getNextNode()).CreateFreeze(&load);
      load.replaceUsesWithIf(shield, [&](Use &use) { return use.getUser() != shield; });
    }
}

void unshieldMaskedLoads(Function &function) {
  for (Instruction &shield : instructions(function))
    if (isa<FreezeInst>(shield) && isMaskedLoad(shield.getOperand(0)))
      shield.replaceAllUsesWith(shield.getOperand(0));
}

void keepJoinedLoadsApart(Function &function, const Target &target) {
  // A CPU with AVX but not AVX2 has such registers too.
  const unsigned registerBits = std::max(target.vectorBits, 256U);
  for (Instruction &instruction : instructions(function))
    if (auto *join = dyn_cast<ShuffleVectorInst>(&instruction); join && join->isConcat())
      for (Value *piece : join->operands())
        if (auto *load = dyn_cast<LoadInst>(piece);
            load && load->getType()->getPrimitiveSizeInBits() >= 64 &&
            load->getType()->getPrimitiveSizeInBits() < registerBits)
          load->setVolatile(true);
}

void freezeVariableIndices(Function &function) {
  for (Instruction &access : instructions(function))
    if (isa<ExtractElementInst, InsertElementInst>(access))
      if (Use &index = access.operands().end()[-1]; !isa<Constant>(index))
        index = IRBuilder<>(&access).CreateFreeze(index);
}

void keepLoadsMasked(Function &function) {
  for (Instruction &load : instructions(function)) {
    if (!isMaskedLoad(&load)) continue;
    Use &mask = load.getOperandUse(1);
    const unsigned lanes = cast<FixedVectorType>(mask->getType())->getNumElements();
    if (lanes > 64 || isa<Constant>(mask) || none_of(mask->users(), IsaPred<SelectInst>)) continue;
    IRBuilder<> builder(&load);
    Type *exact = builder.getIntNTy(lanes),
         *whole = builder.getIntNTy(std::max(bit_ceil(lanes), 8U));
    CallInst *copy =
        builder.CreateCall(InlineAsm::get(FunctionType::get(whole, whole, false), "", "=k,0",
                                          /*hasSideEffects=*/false),
                           builder.CreateZExt(builder.CreateBitCast(mask, exact), whole));
    copy->setDoesNotAccessMemory();
    mask = builder.CreateBitCast(builder.CreateTrunc(copy, exact), mask->getType());
  }
}

void keepSelectsExact(Function &function) {
  using namespace PatternMatch;
  for (Instruction &instruction : instructions(function)) {
    auto *choice = dyn_cast<SelectInst>(&instruction);
    auto *test = choice ? dyn_cast<FCmpInst>(choice->getCondition()) : nullptr;
    if (!test || !choice->getType()->isFPOrFPVectorTy()) continue;
    const bool isSafe =
        match(test->getOperand(1), m_NonZeroFP()) &&
        match(test->getOperand(0), m_CombineOr(m_BinOp(), m_Intrinsic<Intrinsic::fma>()));
    if (!isSafe) choice->setCondition(IRBuilder<>(choice).CreateFreeze(test));
  }
}

} // namespace trefoil::compiler
