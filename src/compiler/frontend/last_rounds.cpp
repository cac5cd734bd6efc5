#include "compiler/frontend/last_rounds.h"

#include "compiler/library/builtin_library.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// Defined in builtins/group/rounds.cl.
constexpr StringLiteral kGoesRound = "__trefoil_goes_round";

using Functions = SmallSetVector<Function *, 8>;

/// The sub-group functions, those of other objects, and all that call them.
Functions findSubGroupUsers(Module &module) {
  Functions users;
  for (Function &function : module) {
    const StringRef name = function.getName();
    if (function.isDeclaration() &&
        ((name.contains("sub_group_") && !name.contains("get_")) || !isBuiltin(function)))
      users.insert(&function);
  }
  for (size_t i = 0; i < users.size(); ++i) // NOLINT(modernize-loop-convert): it grows.
    for (User *user : users[i]->users())
      if (auto *call = dyn_cast<CallInst>(user)) users.insert(call->getFunction());
  return users;
}

StringRef roleOf(const Value &value) { return value.getName().rtrim("0123456789"); }

bool startsLoop(const BasicBlock &block) {
  // Clang merges the empty test of `while (1)` with the body.
  return is_contained({"while.cond", "for.cond", "do.body"}, roleOf(block)) ||
         (roleOf(block) == "while.body" && !block.getSinglePredecessor());
}

/// Clang's own names have a dot, but for those of the blocks that end a scope.
bool isLabel(const BasicBlock &block) {
  return !block.getName().contains('.') && !isa<LifetimeIntrinsic>(block.front());
}

/// Clang lays blocks out as the source has them. Those after the cycle's last can only leave.
SmallVector<BasicBlock *> blocksInSource(const Loop &loop, const DominatorTree &dominators) {
  SmallVector<BasicBlock *> blocks, innerStarts;
  unsigned leftOfCycle = loop.getNumBlocks();
  for (BasicBlock *block = loop.getHeader(); block; block = block->getNextNode()) {
    if (leftOfCycle > 0) {
      leftOfCycle -= loop.contains(block);
    } else if (is_contained({"while.end", "for.end", "do.end"}, roleOf(*block))) {
      if (innerStarts.empty() || !dominators.dominates(innerStarts.pop_back_val(), block)) break;
    } else if (isLabel(*block) || !dominators.dominates(loop.getHeader(), block)) {
      break;
    } else if (startsLoop(*block)) {
      innerStarts.push_back(block);
    }
    if (dominators.dominates(loop.getHeader(), block)) blocks.push_back(block);
  }
  return blocks;
}

/// A jump out of a scope with variables notes its target, and shares the scope's end with others.
bool canGoRound(const BasicBlock &start, const Loop &loop) {
  SmallSetVector<std::pair<const BasicBlock *, const ConstantInt *>, 16> reached;
  reached.insert({&start, nullptr});
  for (size_t i = 0; i < reached.size(); ++i) { // NOLINT(modernize-loop-convert): it grows.
    auto [block, target] = reached[i];
    if (!loop.contains(block)) continue;
    for (const Instruction &store : *block)
      if (isa<StoreInst>(store) && roleOf(*store.getOperand(1)) == "cleanup.dest.slot")
        target = dyn_cast<ConstantInt>(store.getOperand(0));
    SmallVector<const BasicBlock *, 2> next(successors(block));
    if (const auto *choice = dyn_cast<SwitchInst>(block->getTerminator());
        choice && target && roleOf(*choice->getCondition()) == "cleanup.dest")
      next = {choice->findCaseValue(target)->getCaseSuccessor()};
    if (is_contained(next, loop.getHeader())) return true;
    for (const BasicBlock *successor : next)
      reached.insert({successor, target});
  }
  return false;
}

void addEdgeBack(BasicBlock &block, BasicBlock &header) {
  BasicBlock *onward = block.splitBasicBlock(block.getTerminator());
  block.getTerminator()->eraseFromParent();
  IRBuilder<> builder(&block);
  builder.SetCurrentDebugLocation(onward->getTerminator()->getDebugLoc());
  CallInst *goesRound =
      builder.CreateCall(block.getModule()->getOrInsertFunction(kGoesRound, builder.getInt32Ty()));
  builder.CreateCondBr(builder.CreateIsNotNull(goesRound), &header, onward);
}

void keepCallsInRounds(Function &function, const Functions &subGroupUsers) {
  const auto isSubGroupCall = [&](const Instruction &instruction) {
    const auto *call = dyn_cast<CallInst>(&instruction);
    return call && subGroupUsers.contains(call->getCalledFunction());
  };
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  SmallVector<std::pair<BasicBlock *, BasicBlock *>> edges;
  for (const Loop *loop : loops.getLoopsInPreorder()) {
    if (!startsLoop(*loop->getHeader())) continue;
    const SmallVector<BasicBlock *> blocks = blocksInSource(*loop, dominators);
    SmallVector<BasicBlock *> leaving, latches;
    loop->getLoopLatches(latches);
    copy_if(blocks, std::back_inserter(leaving),
            [&](const BasicBlock *block) { return !canGoRound(*block, *loop); });
    for (BasicBlock *block : blocks) {
      const auto follows = [&](const BasicBlock *later) {
        return dominators.dominates(block, later);
      };
      // The test before a `break` may turn out to be constant.
      if (any_of(*block, isSubGroupCall) && any_of(leaving, follows) && !all_of(latches, follows))
        edges.emplace_back(block, loop->getHeader());
    }
  }
  for (auto [block, header] : edges)
    addEdgeBack(*block, *header);
}

} // namespace

void keepSubGroupCallsInTheirRounds(Module &module) {
  const Functions users = findSubGroupUsers(module);
  for (Function *function : users)
    if (!function->isDeclaration()) keepCallsInRounds(*function, users);
}

} // namespace trefoil::compiler
