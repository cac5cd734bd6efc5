#include "compiler/lower/atomic_extremes.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// How the operand must compare with the old value to replace it.
std::optional<CmpInst::Predicate> winsIf(const AtomicRMWInst &update) {
  switch (update.getOperation()) {
  case AtomicRMWInst::Min: return CmpInst::ICMP_SLT;
  case AtomicRMWInst::Max: return CmpInst::ICMP_SGT;
  case AtomicRMWInst::UMin: return CmpInst::ICMP_ULT;
  case AtomicRMWInst::UMax: return CmpInst::ICMP_UGT;
  default: return std::nullopt;
  }
}

} // namespace

void skipIdleExtremes(Function &function) {
  SmallVector<std::pair<AtomicRMWInst *, CmpInst::Predicate>> extremes;
  for (Instruction &instruction : instructions(function))
    if (auto *update = dyn_cast<AtomicRMWInst>(&instruction);
        update && update->getOrdering() != AtomicOrdering::SequentiallyConsistent)
      if (const std::optional<CmpInst::Predicate> predicate = winsIf(*update))
        extremes.emplace_back(update, *predicate);

  for (const auto [update, predicate] : extremes) {
    IRBuilder<> builder(update);
    LoadInst *seen = builder.CreateAlignedLoad(update->getType(), update->getPointerOperand(),
                                               update->getAlign(), /*isVolatile=*/true);
    seen->setAtomic(isAcquireOrStronger(update->getOrdering()) ? AtomicOrdering::Acquire
                                                               : AtomicOrdering::Monotonic,
                    update->getSyncScopeID());
    Value *wins =
        builder.CreateFreeze(builder.CreateICmp(predicate, update->getValOperand(), seen));
    Instruction *written = SplitBlockAndInsertIfThen(wins, update, /*Unreachable=*/false);
    builder.SetInsertPoint(update);
    PHINode *old = builder.CreatePHI(update->getType(), 2);
    update->replaceAllUsesWith(old);
    update->moveBefore(written->getIterator());
    old->addIncoming(seen, seen->getParent());
    old->addIncoming(update, update->getParent());
  }
}

} // namespace trefoil::compiler
