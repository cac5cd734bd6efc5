#include "compiler/ir/promotion.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

bool isOnlyLoadedAndStored(const AllocaInst &variable) {
  return all_of(variable.uses(), [&](const Use &use) {
    const auto *load = dyn_cast<LoadInst>(use.getUser());
    const auto *store = dyn_cast<StoreInst>(use.getUser());
    const bool isPlain =
        load ? load->isSimple() : store && store->isSimple() && use.getOperandNo() == 1;
    return isPlain && getLoadStoreType(use.getUser()) == variable.getAllocatedType();
  });
}

/// The store that all others come before on every path, if there is one.
StoreInst *findLastStore(ArrayRef<Instruction *> accesses, const DominatorTree &dominators) {
  StoreInst *last = nullptr;
  for (Instruction *access : accesses)
    if (auto *store = dyn_cast<StoreInst>(access)) {
      if (!last || dominators.dominates(last, store))
        last = store;
      else if (!dominators.dominates(store, last))
        return nullptr;
    }
  return last;
}

void promote(AllocaInst &variable, const DominatorTree &dominators) {
  auto accesses = to_vector(map_range(variable.users(), CastTo<Instruction>));
  // However far away such a load is, it needs no search.
  if (StoreInst *last = findLastStore(accesses, dominators))
    erase_if(accesses, [&](Instruction *access) {
      if (!isa<LoadInst>(access) || !dominators.dominates(last, access)) return false;
      access->replaceAllUsesWith(last->getValueOperand());
      access->eraseFromParent();
      return true;
    });
  SSAUpdater values;
  if (!accesses.empty()) LoadAndStorePromoter(accesses, values).run(accesses);
  variable.eraseFromParent();
}

} // namespace

void promoteVariables(Function &function) {
  EliminateUnreachableBlocks(function);
  const DominatorTree dominators(function);
  SmallVector<AllocaInst *> variables;
  for (Instruction &instruction : function.getEntryBlock())
    if (auto *variable = dyn_cast<AllocaInst>(&instruction);
        variable && isOnlyLoadedAndStored(*variable))
      variables.push_back(variable);
  for (AllocaInst *variable : variables)
    promote(*variable, dominators);
}

} // namespace trefoil::compiler
