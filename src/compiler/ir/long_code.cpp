#include "compiler/ir/long_code.h"

#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace trefoil::compiler {

size_t weightOf(const BasicBlock &block) {
  constexpr size_t kBranchWeight = 48;
  return block.size() + (block.getTerminator()->getNumSuccessors() > 1 ? kBranchWeight : 0);
}

size_t weightOf(const Function &function) {
  size_t weight = 0;
  for (const BasicBlock &block : function)
    weight += weightOf(block);
  return weight;
}

SmallVector<BasicBlock *> cutLongBlocks(Function &function, unsigned limit, unsigned partSize) {
  SmallVector<Instruction *> starts;
  for (BasicBlock &block : function) {
    const size_t size = block.size();
    if (size <= limit) continue;
    const size_t step = divideCeil(size, divideCeil(size, partSize));
    size_t count = 0;
    for (Instruction &instruction : block) {
      // Variables must stay in the entry block.
      if (isa<PHINode, AllocaInst>(instruction)) {
        while (!starts.empty() && starts.back()->getParent() == &block)
          starts.pop_back();
        continue;
      }
      ++count;
      if (count % step == 0 && count + step / 2 < size) starts.push_back(&instruction);
    }
  }
  SmallVector<BasicBlock *> parts;
  // Last first: a cut moves the rest of the block.
  for (Instruction *start : reverse(starts))
    parts.push_back(start->getParent()->splitBasicBlock(start, "part"));
  return parts;
}

} // namespace trefoil::compiler
