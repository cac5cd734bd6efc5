#include "compiler/check/spoilable_values.h"

#include "compiler/check/accesses.h"
#include "compiler/check/expose_faults.h"
#include "compiler/check/spoilage.h"
#include "compiler/ir/address_spaces.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace trefoil::compiler::check {
namespace {

/// A branch with more than this before its paths meet again counts as a use.
constexpr unsigned kMaxChoiceBlocks = 32;

bool hasNoEffect(const Instruction &instruction) {
  return !instruction.mayHaveSideEffects() || isa<LifetimeIntrinsic>(instruction) ||
         markedZeroDivisor(instruction);
}

class Finder {
public:
  Finder(Function &kernel, PointerOrigins &origins) : kernel(kernel), origins(origins) {}

  SpoilableValues run() && {
    SmallVector<Instruction *> sources;
    for (Instruction &instruction : instructions(kernel))
      for (const Access &access : accessesOf(instruction))
        if (!changesMemory(access.action) && mayBeLocal(*access.pointer))
          sources.push_back(&instruction);
    if (sources.empty()) return std::move(found);
    postDominators.recalculate(kernel);
    for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&kernel))
      ranks.try_emplace(block, ranks.size());

    for (Instruction *source : sources)
      add(*source);
    while (!work.empty())
      follow(*work.pop_back_val());
    return std::move(found);
  }

private:
  /// A value, or a copy of memory that may be spoiled.
  void add(Instruction &carrier) {
    if (found.values.insert(&carrier).second) work.push_back(&carrier);
  }

  void follow(Instruction &carrier) {
    if (auto *copy = dyn_cast<MemTransferInst>(&carrier)) return addVariableOf(copy->getRawDest());
    for (User *user : to_vector(carrier.users())) {
      auto &instruction = *cast<Instruction>(user);
      if (passesSpoilage(instruction))
        add(instruction);
      else if (auto *store = dyn_cast<StoreInst>(user); store && store->getOperand(0) == &carrier)
        addVariableOf(store->getPointerOperand());
      else if (isa<BranchInst, SwitchInst>(instruction))
        addChoice(instruction);
    }
  }

  void addVariableOf(Value *pointer) {
    auto *variable =
        dyn_cast<AllocaInst>(const_cast<Value *>(getUnderlyingObjectAggressive(pointer)));
    if (!variable || !seenVariables.insert(variable).second) return;
    SmallSetVector<Value *, 16> pointers;
    SmallVector<Value *> accessed;
    SmallVector<Instruction *> reads;
    pointers.insert(variable);
    for (size_t i = 0; i < pointers.size(); ++i)
      for (Use &use : pointers[i]->uses()) {
        auto *user = cast<Instruction>(use.getUser());
        if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(user)) {
          pointers.insert(user);
        } else if (isa<LoadInst, MemIntrinsic>(user) ||
                   (isa<StoreInst>(user) && use.getOperandNo() == 1)) {
          accessed.push_back(use.get());
          if (isa<LoadInst>(user) || (isa<MemTransferInst>(user) && use.getOperandNo() == 1))
            reads.push_back(user);
        } else if (!isa<LifetimeIntrinsic, ICmpInst>(user)) {
          return;
        }
      }
    if (!all_of(accessed, [&](Value *at) { return isa<ConstantInt>(&*origins.of(at).object); }))
      return;
    found.privatePointers.insert_range(pointers);
    for (Instruction *read : reads)
      add(*read);
  }

  void addChoice(Instruction &branch) {
    const DomTreeNode *below = postDominators[branch.getParent()]->getIDom();
    BasicBlock *join = below ? below->getBlock() : nullptr;
    if (!join) return;
    SmallSetVector<BasicBlock *, 8> blocks;
    blocks.insert(branch.getParent());
    for (size_t i = 0; i < blocks.size(); ++i) {
      if (i > kMaxChoiceBlocks || (i > 0 && !all_of(*blocks[i], hasNoEffect))) return;
      for (BasicBlock *next : successors(blocks[i])) {
        if (next == join) continue;
        // Values leave a loop without passing a phi of the join.
        if (ranks[next] <= ranks[blocks[i]]) return;
        blocks.insert(next);
      }
    }
    found.choices[&branch] = join;
    for (PHINode &outcome : join->phis())
      add(outcome);
  }

  Function &kernel;
  PointerOrigins &origins;
  PostDominatorTree postDominators;
  DenseMap<const BasicBlock *, unsigned> ranks; ///< Only the edge back into a loop lowers it.
  SmallPtrSet<const AllocaInst *, 8> seenVariables;
  SmallVector<Instruction *> work;
  SpoilableValues found;
};

} // namespace

SpoilableValues findSpoilableValues(Function &kernel, PointerOrigins &origins) {
  return Finder(kernel, origins).run();
}

bool mayBeLocal(const Value *pointer) {
  const unsigned space = pointer->getType()->getPointerAddressSpace();
  return space == kLocal || space == kGeneric;
}

} // namespace trefoil::compiler::check
