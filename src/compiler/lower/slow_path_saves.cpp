#include "compiler/lower/slow_path_saves.h"

#include "compiler/ir/markers.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

bool isSlowPathCall(const Instruction &instruction) {
  return asLaneCall(instruction) == LaneCall::SlowPath;
}

BasicBlock *blockOf(const Use &use) {
  auto *user = cast<Instruction>(use.getUser());
  auto *phi = dyn_cast<PHINode>(user);
  return phi ? phi->getIncomingBlock(use) : user->getParent();
}

class Saver {
public:
  Saver(Function &function, const Target &target)
      : function(function), target(target), dominators(function), loops(dominators) {}

  void run() {
    const ReversePostOrderTraversal<Function *> blocks(&function);
    for (auto [position, block] : enumerate(blocks))
      positions[block] = position;
    for (BasicBlock *block : blocks)
      if (const Loop *lanes = loops.getLoopFor(block);
          lanes && lanes->getNumBlocks() == 1 && any_of(*block, isSlowPathCall))
        saveAround(*lanes);
  }

private:
  void saveAround(const Loop &lanes) {
    BasicBlock *before = lanes.getLoopPreheader(), *after = lanes.getExitBlock();
    if (!lanes.getParentLoop() || !before || !after || !after->getSinglePredecessor() ||
        isa<PHINode>(after->front()) || loops.getLoopFor(after) != lanes.getParentLoop())
      return;
    DenseMap<Type *, unsigned> usedSlots;
    for (Instruction *value : heldAcross(lanes)) {
      AllocaInst *slot = slotFor(value->getType(), usedSlots[value->getType()]++);
      Value *restored =
          IRBuilder<>(&after->front()).CreateAlignedLoad(value->getType(), slot, slot->getAlign());
      SSAUpdater updater;
      updater.Initialize(value->getType(), value->getName());
      updater.AddAvailableValue(value->getParent(), value);
      updater.AddAvailableValue(after, restored);
      for (Use *use : to_vector(make_pointer_range(value->uses())))
        updater.RewriteUseAfterInsertions(*use);
      IRBuilder<>(before->getTerminator())
          .CreateAlignedStore(updater.GetValueAtEndOfBlock(before), slot, slot->getAlign());
    }
  }

  /// What the enclosing loop computes before `lanes` and uses after it. Nothing if that is more
  /// than the registers hold, as some of it must be spilled anyway.
  SmallVector<Instruction *> heldAcross(const Loop &lanes) const {
    const unsigned position = positions.lookup(lanes.getHeader());
    const auto isLater = [&](const Use &use) { return positions.lookup(blockOf(use)) > position; };
    SmallVector<Instruction *> held;
    uint64_t registers = 0;
    for (const DomTreeNode *node = dominators[lanes.getLoopPreheader()];
         node && lanes.getParentLoop()->contains(node->getBlock()); node = node->getIDom())
      for (Instruction &value : *node->getBlock()) {
        Type *type = value.getType();
        if (!type->isVectorTy() || type->getScalarSizeInBits() < 8 ||
            none_of(value.uses(), isLater))
          continue;
        registers += divideCeil(type->getPrimitiveSizeInBits().getFixedValue(), target.vectorBits);
        if (registers > target.vectorRegisters) return {};
        held.push_back(&value);
      }
    return held;
  }

  /// All calls share the slots.
  AllocaInst *slotFor(Type *type, unsigned number) {
    AllocaInst *&slot = slots[{type, number}];
    if (!slot) {
      slot = IRBuilder<>(&function.getEntryBlock().front()).CreateAlloca(type);
      slot->setAlignment(Align(target.vectorBits / 8));
    }
    return slot;
  }

  Function &function;
  const Target &target;
  DominatorTree dominators;
  LoopInfo loops;
  DenseMap<const BasicBlock *, unsigned> positions;
  DenseMap<std::pair<Type *, unsigned>, AllocaInst *> slots;
};

} // namespace

void saveVectorsAroundSlowPaths(Function &function, const Target &target) {
  if (any_of(instructions(function), isSlowPathCall)) Saver(function, target).run();
}

} // namespace trefoil::compiler
