#include "compiler/workgroup/regions.h"

#include "compiler/analysis/primitives.h"
#include "compiler/workgroup/kept_values.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

struct Barrier {
  BasicBlock *block = nullptr;  ///< Holds only the barrier.
  BasicBlock *resume = nullptr; ///< Follows it.
  SmallVector<Instruction *> live;
  BasicBlock *entry = nullptr; ///< Starts its region: restores values, then goes to `resume`.
  KeptValues::Restored restored;
};

/// Each region holds a copy of all that it can reach, so a row of conditional barriers would give
/// quadratic code. A further barrier ends the copies. It is harmless where the whole group passes,
/// and outside loops, since regions run earliest first.
void limitSharedCode(Function &kernel) {
  constexpr unsigned kMaxCopies = 4;
  LaneShapes inGroup(kernel, Neighbours::inGroup(kernel));
  DenseMap<const BasicBlock *, SmallPtrSet<const Value *, 4>> startsAtEnd;
  for (BasicBlock *block : inGroup.control().blocks()) {
    SmallPtrSet<const Value *, 4> starts;
    for (const BasicBlock *predecessor : predecessors(block))
      starts.insert_range(startsAtEnd[predecessor]);
    bool mayWait =
        !inGroup.control().nodeOf(block).enclosing || !inGroup.control().isUnderDivergence(block);
    if (starts.size() > kMaxCopies && mayWait) {
      IRBuilder<> builder(block, block->getFirstInsertionPt());
      callPrimitive(builder, Primitive::Barrier);
    }
    for (const Instruction &instruction : *block)
      if (isPrimitive(&instruction, Primitive::Barrier)) starts = {&instruction};
    startsAtEnd[block] = std::move(starts);
  }
}

SmallVector<Barrier, 0> isolateBarriers(Function &kernel) {
  SmallVector<Instruction *> calls;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&kernel))
    for (Instruction &instruction : *block)
      if (isPrimitive(&instruction, Primitive::Barrier)) calls.push_back(&instruction);
  SmallVector<Barrier, 0> barriers(calls.size());
  for (auto [call, barrier] : zip_equal(reverse(calls), reverse(barriers))) {
    barrier.resume = call->getParent()->splitBasicBlock(call->getNextNode(), "resume");
    barrier.block = call->getParent()->splitBasicBlock(call, "barrier");
  }
  return barriers;
}

void findLiveValues(Function &kernel, MutableArrayRef<Barrier> barriers) {
  DenseMap<const BasicBlock *, Barrier *> byBlock;
  for (Barrier &barrier : barriers)
    byBlock[barrier.block] = &barrier;
  for (Instruction &value : instructions(kernel)) {
    SmallPtrSet<BasicBlock *, 16> liveIn;
    SmallVector<BasicBlock *> work;
    auto reach = [&](BasicBlock *block) {
      if (block != value.getParent() && liveIn.insert(block).second) work.push_back(block);
    };
    for (Use &use : value.uses()) {
      auto *phi = dyn_cast<PHINode>(use.getUser());
      reach(phi ? phi->getIncomingBlock(use) : cast<Instruction>(use.getUser())->getParent());
    }
    while (!work.empty()) {
      BasicBlock *block = work.pop_back_val();
      if (Barrier *barrier = byBlock.lookup(block)) barrier->live.push_back(&value);
      for_each(predecessors(block), reach);
    }
  }
}

/// Live values become variables, which each region sets on entry and promotes again. That spares
/// us from repairing SSA form by hand.
class Splitter {
public:
  Splitter(Function &kernel, MutableArrayRef<Barrier> barriers, KeptValues &kept, Regions &regions)
      : kernel(kernel), barriers(barriers), kept(kept), regions(regions) {}

  void split() {
    for (Barrier &barrier : barriers) {
      barrier.entry = BasicBlock::Create(kernel.getContext(), "restore", &kernel);
      IRBuilder<> builder(barrier.entry);
      for (Instruction *value : barrier.live)
        kept.restore(builder, value, barrier.restored);
    }
    for (Barrier &barrier : barriers) {
      barrier.block->erase(barrier.block->begin(), barrier.block->end());
      IRBuilder<>(barrier.block).CreateRetVoid();
      IRBuilder<> builder(barrier.entry);
      for (auto [value, restored] : barrier.restored)
        builder.CreateStore(restored, variableOf(value));
      builder.CreateBr(barrier.resume);
    }
    // Regions copy the variables that they use, not the block that holds them all.
    BasicBlock &entry = kernel.getEntryBlock();
    extract(0, entry.splitBasicBlock(entry.getFirstNonPHIOrDbgOrAlloca()));
    for (auto [index, barrier] : enumerate(barriers))
      extract(index + 1, barrier.entry);
  }

private:
  AllocaInst *variableOf(Instruction *value) {
    AllocaInst *&variable = variables[value];
    if (!variable) variable = DemoteRegToStack(*value);
    return variable;
  }

  void extract(unsigned number, BasicBlock *start) {
    Function *region = Function::Create(kernel.getFunctionType(), Function::InternalLinkage,
                                        "region" + Twine(number), kernel.getParent());
    region->setAttributes(kernel.getAttributes());
    regions.functions.push_back(region);
    IRBuilder<> builder(BasicBlock::Create(kernel.getContext(), "entry", region));
    ValueToValueMapTy map;
    for (auto [from, to] : zip_equal(kernel.args(), region->args()))
      map[&from] = &to;
    copyBlocks(start, builder, map);
    enter(number, cast<BasicBlock>(map[start]), builder);

    SmallVector<unsigned, 2> &successors = regions.successors.emplace_back();
    for (auto [index, barrier] : enumerate(barriers)) {
      if (!map.count(barrier.block)) continue;
      successors.push_back(index + 1);
      builder.SetInsertPoint(cast<BasicBlock>(map[barrier.block])->getTerminator());
      // What the region does not compute is still in its slot.
      for (Instruction *value : make_first_range(barrier.restored))
        if (kept.needsSaving(value) && map.count(value->getParent()))
          kept.save(builder, value, builder.CreateLoad(value->getType(), map[variables[value]]));
      builder.CreateStore(builder.getInt32(index + 1), nextRegionAddress(builder));
    }
  }

  void copyBlocks(BasicBlock *start, IRBuilder<> &entry, ValueToValueMapTy &map) {
    SmallVector<BasicBlock *> copies;
    for (BasicBlock *block : depth_first(start)) {
      copies.push_back(CloneBasicBlock(block, map, "", entry.GetInsertBlock()->getParent()));
      map[block] = copies.back();
    }
    for (BasicBlock *block : copies)
      for (Instruction &instruction : *block) {
        if (auto *phi = dyn_cast<PHINode>(&instruction))
          phi->removeIncomingValueIf(
              [&](unsigned i) { return !map.count(phi->getIncomingBlock(i)); },
              /*DeletePHIIfEmpty=*/false);
        for (Value *operand : instruction.operands())
          if (auto *variable = dyn_cast<AllocaInst>(operand); variable && !map.count(variable))
            map[variable] = entry.Insert(variable->clone());
      }
    remapInstructionsInBlocks(copies, map);
  }

  void enter(unsigned number, BasicBlock *start, IRBuilder<> &builder) {
    if (!regions.resumeOffset || number == 0) return void(builder.CreateBr(start));
    Value *address = nextRegionAddress(builder);
    BasicBlock *skip = BasicBlock::Create(kernel.getContext(), "elsewhere", start->getParent());
    Value *waitsHere = builder.CreateICmpEQ(builder.CreateLoad(builder.getInt32Ty(), address),
                                            builder.getInt32(number));
    builder.CreateCondBr(waitsHere, start, skip);
    IRBuilder<>(skip).CreateRetVoid();
    IRBuilder<>(start, start->begin()).CreateStore(builder.getInt32(0), address);
  }

  Value *nextRegionAddress(IRBuilder<> &builder) const {
    if (!regions.resumeOffset) return callPrimitive(builder, Primitive::GroupState, 1);
    Value *lanes = builder.CreatePtrAdd(callPrimitive(builder, Primitive::GangFrame),
                                        builder.getInt64(*regions.resumeOffset));
    return builder.CreateGEP(builder.getInt32Ty(), lanes, callPrimitive(builder, Primitive::Lane));
  }

  Function &kernel;
  MutableArrayRef<Barrier> barriers;
  KeptValues &kept;
  Regions &regions;
  DenseMap<Instruction *, AllocaInst *> variables;
};

} // namespace

Regions splitAtBarriers(Function &kernel, const Neighbours &lanes, FrameLayout &frame,
                        Optimizer &optimizer) {
  Regions regions;
  regions.groupState.reserve(4, Align(4));
  if (none_of(instructions(kernel), [](const Instruction &instruction) {
        return isPrimitive(&instruction, Primitive::Barrier);
      })) {
    regions.functions.push_back(&kernel);
    return regions;
  }

  limitSharedCode(kernel);
  SmallVector<Barrier, 0> barriers = isolateBarriers(kernel);
  LaneShapes inGang(kernel, lanes), inGroup(kernel, Neighbours::inGroup(kernel));
  if (any_of(barriers, [&](const Barrier &barrier) {
        return inGroup.control().isUnderDivergence(barrier.block);
      }))
    regions.resumeOffset = frame.reserve(4 * lanes.width, Align(std::min(4 * lanes.width, 64U)));
  findLiveValues(kernel, barriers);
  KeptValues kept(inGang, inGroup, lanes.width, frame, regions.groupState);
  Splitter(kernel, barriers, kept, regions).split();
  kernel.deleteBody();

  for (Function *region : regions.functions) {
    optimizer.run(*region, "mem2reg,simplifycfg,early-cse,adce");
    optimizer.normalizeControlFlow(*region);
  }
  return regions;
}

} // namespace trefoil::compiler
