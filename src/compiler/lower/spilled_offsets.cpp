#include "compiler/lower/spilled_offsets.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// With fewer, the wait for the store costs more than is saved.
constexpr unsigned kFewestLanes = 7;

bool becomesOffset(const ExtractElementInst &lane) {
  const User *last = &lane;
  if (lane.hasOneUse() && isa<SExtInst, ZExtInst>(lane.user_back())) last = lane.user_back();
  return lane.getType()->isIntegerTy(32) && isa<ConstantInt>(lane.getIndexOperand()) &&
         all_of(last->users(), IsaPred<GetElementPtrInst>);
}

} // namespace

void spillOffsets(Function &function, const Target &target) {
  const Align alignment(target.vectorBits / 8);
  // The loads of a slot are in the block of its store, so other blocks can use it again.
  DenseMap<std::pair<Type *, unsigned>, AllocaInst *> slots;
  for (BasicBlock &block : function) {
    unsigned taken = 0;
    MapVector<Value *, SmallVector<ExtractElementInst *, 16>> lanesOf;
    for (Instruction &instruction : block)
      if (auto *lane = dyn_cast<ExtractElementInst>(&instruction); lane && becomesOffset(*lane))
        lanesOf[lane->getVectorOperand()].push_back(lane);

    for (auto &[vector, lanes] : lanesOf) {
      if (lanes.size() < kFewestLanes) continue;
      BasicBlock &entry = function.getEntryBlock();
      AllocaInst *&slot = slots[{vector->getType(), taken++}];
      if (!slot) slot = IRBuilder<>(&entry, entry.begin()).CreateAlloca(vector->getType());
      slot->setAlignment(alignment);
      IRBuilder<> builder(lanes.front());
      // Were it not volatile, the back end would turn the loads into extractions again.
      builder.CreateAlignedStore(vector, slot, alignment, /*isVolatile=*/true);
      for (ExtractElementInst *lane : lanes) {
        builder.SetInsertPoint(lane);
        Value *place = builder.CreateGEP(lane->getType(), slot, lane->getIndexOperand());
        lane->replaceAllUsesWith(builder.CreateLoad(lane->getType(), place));
      }
    }
  }
}

} // namespace trefoil::compiler
