#include "compiler/workgroup/yields.h"

#include "compiler/analysis/locks.h"
#include "compiler/analysis/primitives.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// The ways in that resuming adds bypass some definitions. Those values move to the frame.
void keepBypassedValues(Function &gang, Instruction &frameStart, FrameLayout &frame) {
  DominatorTree dominators(gang);
  SmallVector<Instruction *> bypassed;
  for (Instruction &value : instructions(gang))
    if (any_of(value.uses(), [&](const Use &use) { return !dominators.dominates(&value, use); }))
      bypassed.push_back(&value);
  IRBuilder<> builder(frameStart.getNextNode());
  for (Instruction *value : bypassed) {
    AllocaInst *variable = DemoteRegToStack(*value);
    uint64_t bytes = gang.getDataLayout().getTypeAllocSize(variable->getAllocatedType());
    variable->replaceAllUsesWith(builder.CreatePtrAdd(
        &frameStart, builder.getInt64(frame.reserve(bytes, variable->getAlign()))));
    variable->eraseFromParent();
  }
}

} // namespace

bool insertYields(Function &kernel) {
  SmallVector<BackEdge> edges = findWaitingLoops(kernel);
  for (auto [latch, header] : edges) {
    IRBuilder<> builder(SplitEdge(latch, header)->getTerminator());
    callPrimitive(builder, Primitive::Yield);
  }
  return !edges.empty();
}

void makeResumable(Function &gang, uint64_t progressOffset, FrameLayout &frame,
                   Optimizer &optimizer) {
  optimizer.run(gang, "mem2reg,adce");
  SmallVector<Instruction *> yields, returns, variables;
  for (Instruction &instruction : instructions(gang)) {
    if (isPrimitive(&instruction, Primitive::Yield)) yields.push_back(&instruction);
    if (isa<ReturnInst>(instruction)) returns.push_back(&instruction);
    if (isa<AllocaInst>(instruction)) variables.push_back(&instruction);
  }

  BasicBlock *start = &gang.getEntryBlock();
  IRBuilder<> builder(BasicBlock::Create(gang.getContext(), "dispatch", &gang, start));
  // What is left on the stack lasts for one widened instruction only.
  for (Instruction *variable : variables)
    variable->moveBefore(*builder.GetInsertBlock(), builder.GetInsertPoint());
  CallInst *frameStart = callPrimitive(builder, Primitive::GangFrame);
  Value *progress = builder.CreatePtrAdd(frameStart, builder.getInt64(progressOffset));
  BasicBlock *idle = BasicBlock::Create(gang.getContext(), "finished", &gang);
  IRBuilder<>(idle).CreateRetVoid();
  SwitchInst *next = builder.CreateSwitch(builder.CreateLoad(builder.getInt32Ty(), progress), idle);
  next->addCase(builder.getInt32(kNotStarted), start);

  for (Instruction *end : returns)
    IRBuilder<>(end).CreateStore(builder.getInt32(kFinished), progress);
  for (auto [index, yield] : enumerate(yields)) {
    BasicBlock *block = yield->getParent();
    ConstantInt *number = builder.getInt32(index + 1);
    next->addCase(number, block->splitBasicBlock(yield->getNextNode(), "resume"));
    block->erase(yield->getIterator(), block->end());
    builder.SetInsertPoint(block);
    builder.CreateStore(number, progress);
    builder.CreateRetVoid();
  }
  keepBypassedValues(gang, *frameStart, frame);
}

} // namespace trefoil::compiler
