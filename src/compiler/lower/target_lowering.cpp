#include "compiler/lower/target_lowering.h"

#include "compiler/ir/long_code.h"
#include "compiler/lower/arm_masks.h"
#include "compiler/lower/arm_shuffles.h"
#include "compiler/lower/atomic_extremes.h"
#include "compiler/lower/back_end_faults.h"
#include "compiler/lower/broadcast_loads.h"
#include "compiler/lower/cast_lowering.h"
#include "compiler/lower/cpu_operation_lowering.h"
#include "compiler/lower/half_lowering.h"
#include "compiler/lower/half_slices.h"
#include "compiler/lower/ldexp_lowering.h"
#include "compiler/lower/mask_widening.h"
#include "compiler/lower/narrow_arithmetic.h"
#include "compiler/lower/slow_path_saves.h"
#include "compiler/lower/spilled_offsets.h"
#include "compiler/lower/sum_order.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// A blend looks only at the sign bit, so it needs no comparison where that is the only bit.
void blendBySignBits(Function &function) {
  using namespace PatternMatch;
  for (Instruction &instruction : instructions(function)) {
    auto *blend = dyn_cast<SelectInst>(&instruction);
    const unsigned bits = instruction.getType()->getScalarSizeInBits();
    Value *sign = nullptr;
    if (!blend || !isMask(*blend->getCondition()) ||
        !match(blend->getCondition(), m_SpecificICmp(ICmpInst::ICMP_EQ, m_Value(sign), m_Zero())) ||
        sign->getType()->getScalarSizeInBits() != bits ||
        !match(sign, m_Shl(m_Value(), m_SpecificInt(bits - 1))))
      continue;
    blend->setCondition(IRBuilder<>(blend).CreateIsNeg(sign));
    blend->swapValues();
  }
}

/// Selecting and scheduling instructions take quadratic time in the size of a block.
void boundBlocks(Function &function) {
  constexpr unsigned kLongBlock = 600, kPartSize = 300;
  SmallVector<Constant *> addresses;
  for (BasicBlock *part : cutLongBlocks(function, kLongBlock, kPartSize))
    addresses.push_back(BlockAddress::get(part));
  if (addresses.empty()) return;
  // LLVM does not merge a block whose address is in use. With this linkage the table is not
  // emitted.
  Constant *table = ConstantStruct::getAnon(addresses);
  function.getParent()->insertGlobalVariable(
      new GlobalVariable(table->getType(), /*isConstant=*/true,
                         GlobalValue::AvailableExternallyLinkage, table, "parts"));
}

/// LLVM does not align the stack for the sake of spills alone, and they would straddle cache lines.
void alignSpills(Function &function, const Target &target) {
  if (any_of(instructions(function), [](const Instruction &instruction) {
        return instruction.getType()->getPrimitiveSizeInBits() > 128;
      }))
    function.addFnAttr(
        Attribute::getWithStackAlignment(function.getContext(), Align(target.vectorBits / 8)));
}

void finishForX86(Function &function, const Target &target) {
  spillOffsets(function, target);
  freezeVariableIndices(function);
  keepJoinedLoadsApart(function, target);
  if (!target.hasMaskRegisters) blendBySignBits(function);
  saveVectorsAroundSlowPaths(function, target);
  boundBlocks(function);
  alignSpills(function, target);
  if (target.hasMaskRegisters)
    keepLoadsMasked(function);
  else
    widenMasks(function, target);
}

void finishForArm(Function &function, const Target &target) {
  if (target.vectorBits > 128) convertBeforeNarrowing(function);
  freezeVariableIndices(function);
  saveVectorsAroundSlowPaths(function, target);
  boundBlocks(function);
  lowerArmMasks(function, widenMasks(function, target), target);
  lowerArmShuffles(function, target);
  keepSelectsExact(function);
}

} // namespace

void lowerForTarget(Function &function, const Target &target) {
  unshieldMaskedLoads(function);
  skipIdleExtremes(function);
  narrowArithmetic(function, target);
  orderSums(function);
  if (target.isX86()) broadcastFromMemory(function);
  lowerCpuOperations(function, target);
  lowerSaturatingCasts(function, target);
  lowerHalfOperations(function);
  sliceHalfExpressions(function, target);
  if (!target.hasExponentOperations) lowerLdexp(function);
  if (target.isX86())
    finishForX86(function, target);
  else
    finishForArm(function, target);
}

} // namespace trefoil::compiler
