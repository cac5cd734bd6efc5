#include "compiler/workgroup/code_writer.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace trefoil::compiler {

void CodeWriter::loop(Value *begin, Value *end, unsigned step, function_ref<void(Value *)> body) {
  if (auto *count = dyn_cast<ConstantInt>(end); count && count->getZExtValue() <= step)
    return body(begin);
  BasicBlock *head = newBlock("items");
  BasicBlock *before = CreateBr(head)->getParent();
  SetInsertPoint(head);
  PHINode *index = CreatePHI(getInt64Ty(), 2);
  body(index);
  Value *next = CreateAdd(index, getInt64(step), "", true, true);
  index->addIncoming(begin, before);
  index->addIncoming(next, GetInsertBlock());
  BasicBlock *after = newBlock("items.done");
  CreateCondBr(CreateICmpULT(next, end), head, after);
  SetInsertPoint(after);
}

void CodeWriter::onlyIf(Value *condition, function_ref<void()> body) {
  BasicBlock *then = newBlock("then"), *after = newBlock("endif");
  CreateCondBr(condition, then, after);
  SetInsertPoint(then);
  body();
  CreateBr(after);
  SetInsertPoint(after);
}

void CodeWriter::absorb(Function &other) {
  for (Instruction &instruction : make_early_inc_range(other.getEntryBlock()))
    if (isa<AllocaInst>(instruction))
      instruction.moveBefore(function.getEntryBlock(), function.getEntryBlock().begin());
  CreateBr(&other.getEntryBlock());
  BasicBlock *after = newBlock("gang.done");
  for (BasicBlock &block : other)
    if (isa<ReturnInst>(block.getTerminator()))
      ReplaceInstWithInst(block.getTerminator(), BranchInst::Create(after));
  function.splice(after->getIterator(), &other);
  SetInsertPoint(after);
}

} // namespace trefoil::compiler
