#include "compiler/reshape/inductions.h"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

struct Step {
  Instruction *instruction;
  unsigned previous; ///< Which operand is the value before the step.
};

/// The uniform steps that lead from `phi` to `next`, last first. Empty if anything else does.
SmallVector<Step> findSteps(PHINode &phi, Value *next, const LaneShapes &shapes) {
  SmallVector<Step> steps;
  while (next != &phi) {
    auto *step = dyn_cast<Instruction>(next);
    if (!step || (!isa<GetElementPtrInst>(step) && step->getOpcode() != Instruction::Add))
      return {};
    unsigned previous = step->isCommutative() && shapes.isUniform(step->getOperand(0)) ? 1 : 0;
    for (Use &operand : step->operands())
      if (operand.getOperandNo() != previous && !shapes.isUniform(operand)) return {};
    steps.push_back({step, previous});
    next = step->getOperand(previous);
  }
  return steps;
}

void split(PHINode &phi, const Loop &loop, ArrayRef<Step> steps) {
  const DataLayout &layout = phi.getDataLayout();
  bool isPointer = phi.getType()->isPointerTy();
  IRBuilder<> builder(&phi);
  PHINode *counter = builder.CreatePHI(isPointer ? builder.getInt64Ty() : phi.getType(), 2);
  Value *start = phi.getIncomingValueForBlock(loop.getLoopPreheader());
  auto startPlus = [&](Value *distance) {
    return isPointer ? builder.CreatePtrAdd(start, distance) : builder.CreateAdd(start, distance);
  };

  builder.SetInsertPoint(loop.getHeader()->getFirstInsertionPt());
  phi.replaceAllUsesWith(startPlus(counter));
  Value *distance = counter;
  for (auto [step, previous] : reverse(steps)) {
    builder.SetInsertPoint(step);
    distance = builder.CreateAdd(distance, isPointer ? emitGEPOffset(&builder, layout, step, true)
                                                     : step->getOperand(1 - previous));
    step->replaceAllUsesWith(startPlus(distance));
    step->eraseFromParent();
  }
  counter->addIncoming(Constant::getNullValue(counter->getType()), loop.getLoopPreheader());
  counter->addIncoming(distance, loop.getLoopLatch());
  phi.eraseFromParent();
}

} // namespace

void splitInductions(Function &kernel, const Neighbours &lanes) {
  LaneShapes shapes(kernel, lanes);
  SmallVector<std::tuple<PHINode *, const Loop *, SmallVector<Step>>> inductions;
  for (const Loop *loop : shapes.control().loops().getLoopsInPreorder())
    for (PHINode &phi : loop->getHeader()->phis()) {
      Shape shape = shapes.of(&phi);
      bool isIndex = phi.getType()->isIntegerTy() && shape.kind != Shape::Varying;
      if (shape.isUniform() || (!isIndex && !phi.getType()->isPointerTy())) continue;
      SmallVector<Step> steps =
          findSteps(phi, phi.getIncomingValueForBlock(loop->getLoopLatch()), shapes);
      if (!steps.empty()) inductions.emplace_back(&phi, loop, std::move(steps));
    }
  for (auto &[phi, loop, steps] : inductions)
    split(*phi, *loop, steps);
}

} // namespace trefoil::compiler
