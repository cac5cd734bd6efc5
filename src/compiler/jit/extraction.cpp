#include "compiler/jit/extraction.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// LLVM goes through all uses of each input, wherever they are. So the blocks get stand-ins.
SmallVector<Instruction *> standInForInputs(ArrayRef<BasicBlock *> blocks) {
  const SmallPtrSet<const BasicBlock *, 32> inside(from_range, blocks);
  BasicBlock &entry = blocks.front()->getParent()->getEntryBlock();
  MapVector<Value *, Instruction *> standIns;
  for (BasicBlock *block : blocks)
    for (Instruction &user : *block)
      for (Use &operand : user.operands()) {
        const auto *source = dyn_cast<Instruction>(operand);
        if (source ? inside.contains(source->getParent()) : !isa<Argument>(operand)) continue;
        Instruction *&standIn = standIns[operand];
        if (!standIn) standIn = new FreezeInst(operand, operand->getName(), entry.begin());
        operand = standIn;
      }
  return to_vector(make_second_range(standIns));
}

} // namespace

CallInst *replaceByCall(ArrayRef<BasicBlock *> blocks) {
  const SmallVector<Instruction *> standIns = standInForInputs(blocks);
  // LLVM would survey the whole function for variables to move along, so it is shown an empty one.
  Function &function = *blocks.front()->getParent();
  Function *empty = Function::Create(function.getFunctionType(), Function::ExternalLinkage, "",
                                     function.getParent());
  CodeExtractor extractor(blocks, /*DT=*/nullptr, /*AggregateArgs=*/false, /*BFI=*/nullptr,
                          /*BPI=*/nullptr, /*AC=*/nullptr, /*AllowVarArgs=*/false,
                          /*AllowAlloca=*/true);
  SetVector<Value *> inputs, outputs;
  Function *piece =
      extractor.extractCodeRegion(CodeExtractorAnalysisCache(*empty), inputs, outputs);
  empty->eraseFromParent();
  for (Instruction *standIn : standIns) {
    standIn->replaceAllUsesWith(standIn->getOperand(0));
    standIn->eraseFromParent();
  }
  if (!piece) return nullptr;
  auto *call = cast<CallInst>(piece->user_back());
  for (Value *result : drop_begin(call->args(), inputs.size()))
    cast<AllocaInst>(result)->moveBefore(call->getParent()->begin());
  return call;
}

void moveVariablesToEntry(BasicBlock &block) {
  BasicBlock &entry = block.getParent()->getEntryBlock();
  for (Instruction &instruction : make_early_inc_range(block))
    if (isa<AllocaInst>(instruction)) instruction.moveBefore(entry, entry.begin());
}

} // namespace trefoil::compiler
