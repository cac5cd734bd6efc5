#include "compiler/analysis/row_dependence.h"

#include "compiler/ir/primitives.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace trefoil::compiler {

RowDependence::RowDependence(Function &kernel, unsigned dimension) {
  SmallVector<const Value *> work;
  df_iterator_default_set<const BasicBlock *> afterEffects;
  for (const Instruction &instruction : instructions(kernel)) {
    canJam &= !isa<AllocaInst>(instruction);
    bool isRowId = isPrimitive(&instruction, Primitive::GlobalId) &&
                   asPrimitive(&instruction)->dimension == dimension;
    if (!isRowId && !instruction.mayHaveSideEffects()) continue;
    differing.insert(&instruction);
    work.push_back(&instruction);
    if (!isRowId)
      for ([[maybe_unused]] auto *visited :
           depth_first_ext(instruction.getParent(), afterEffects)) {
      }
  }
  while (!work.empty())
    for (const User *user : work.pop_back_val()->users())
      if (differing.insert(user).second) work.push_back(user);

  // Rows that may disagree in a loop would mostly do so, and the work would be done twice.
  ControlTree control(kernel);
  for (const BasicBlock &block : kernel)
    if (differs(block.getTerminator()))
      canJam &= !afterEffects.contains(&block) && !control.nodeOf(&block).enclosing;
}

} // namespace trefoil::compiler
