#include "compiler/workgroup/yields.h"

#include "compiler/analysis/locks.h"
#include "compiler/analysis/primitives.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// The ways in that resuming adds bypass some definitions. Those values become variables.
void demoteBypassedValues(Function &gang) {
  DominatorTree dominators(gang);
  SmallVector<Instruction *> bypassed;
  for (Instruction &value : instructions(gang))
    if (!isa<AllocaInst>(value) &&
        any_of(value.uses(), [&](const Use &use) { return !dominators.dominates(&value, use); }))
      bypassed.push_back(&value);
  for (Instruction *value : bypassed)
    DemoteRegToStack(*value);
}

/// The group's gangs share the stack.
void moveVariablesToFrame(Function &gang, Instruction &frameStart, FrameLayout &frame) {
  SmallVector<AllocaInst *> variables;
  for (Instruction &instruction : instructions(gang))
    if (auto *variable = dyn_cast<AllocaInst>(&instruction)) variables.push_back(variable);
  IRBuilder<> builder(frameStart.getNextNode());
  for (AllocaInst *variable : variables) {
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
  SmallVector<Instruction *> yields, returns;
  for (Instruction &instruction : instructions(gang)) {
    if (isPrimitive(&instruction, Primitive::Yield)) yields.push_back(&instruction);
    if (isa<ReturnInst>(instruction)) returns.push_back(&instruction);
  }

  BasicBlock *start = &gang.getEntryBlock();
  IRBuilder<> builder(BasicBlock::Create(gang.getContext(), "dispatch", &gang, start));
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
  demoteBypassedValues(gang);
  moveVariablesToFrame(gang, *frameStart, frame);
}

} // namespace trefoil::compiler
