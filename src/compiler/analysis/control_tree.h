// A function's control flow as nested acyclic graphs, and where lanes part ways in it.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <deque>

namespace trefoil::compiler {

/// A block, or a whole loop seen from outside. The nodes of one loop's body (or of the function's
/// top level) form an acyclic graph, in which back edges, exits and returns all lead to "the end".
struct ControlNode {
  llvm::BasicBlock *block = nullptr; ///< For a loop, its header.
  llvm::Loop *loop = nullptr;        ///< Set if the node stands for a loop.
  ControlNode *enclosing = nullptr;  ///< The node of the loop whose body this is in.
  unsigned order = 0;                ///< Every edge leads to a higher number.
  llvm::SmallVector<ControlNode *, 2> successors;
  bool leadsToEnd = false;
  ControlNode *dominator = nullptr;
  ControlNode *postDominator = nullptr;         ///< Null if paths meet only at the end.
  llvm::SmallVector<ControlNode *, 2> children; ///< The nodes it dominates directly, in order.
  unsigned dominatedNodes = 1;                  ///< With itself.
  /// The nodes that it does not dominate, but that those it dominates lead to.
  llvm::SmallVector<ControlNode *, 2> frontier;

  /// Lanes may take different ways out. For a loop: they may leave at different times.
  bool diverges = false;
  /// Only some of the lanes that ran the dominator may arrive.
  bool isPartial = false;
  /// Lanes may arrive over different edges, or at different times.
  bool mergesLanes = false;
  /// Lies between a divergent node and the place where its lanes meet again.
  bool isInDivergentRegion = false;
};

/// Needs: Reducible control flow without switches, loops in simplified and LCSSA form.
class ControlTree {
public:
  explicit ControlTree(llvm::Function &function);

  const llvm::LoopInfo &loops() const { return loopInfo; }
  /// Definitions come before their uses, except along back edges.
  llvm::ArrayRef<llvm::BasicBlock *> blocks() const { return orderedBlocks; }

  /// The same, and all blocks of a loop come before any that follow the loop.
  llvm::SmallVector<llvm::BasicBlock *> blocksByLoop() const;

  const ControlNode &nodeOf(const llvm::BasicBlock *block) const { return *blockNodes.at(block); }
  const ControlNode &nodeOf(const llvm::Loop *loop) const { return *loopNodes.at(loop); }

  bool dominates(const llvm::BasicBlock *a, const llvm::BasicBlock *b) const {
    return dominators.dominates(a, b);
  }

  /// Whether `user` may use the values of `definer` as they are, without a phi.
  bool isInScope(const llvm::BasicBlock *definer, const llvm::BasicBlock *user) const {
    const llvm::Loop *loop = loopInfo.getLoopFor(definer);
    return dominators.dominates(definer, user) && (!loop || loop->contains(user));
  }

  /// Records that lanes may disagree on the branch that ends `block`. False if that was known.
  bool markDivergent(const llvm::BasicBlock *block);

  /// Whether some lanes may skip `block`, or run it less often than others.
  bool isUnderDivergence(const llvm::BasicBlock *block) const;

private:
  void addEdge(llvm::BasicBlock *from, llvm::BasicBlock *to);
  void findDominators();
  void findFrontiers();
  void markDivergent(ControlNode &node);

  llvm::DominatorTree dominators;
  llvm::LoopInfo loopInfo;
  llvm::SmallVector<llvm::BasicBlock *> orderedBlocks;
  std::deque<ControlNode> nodes;
  llvm::DenseMap<const llvm::BasicBlock *, ControlNode *> blockNodes;
  llvm::DenseMap<const llvm::Loop *, ControlNode *> loopNodes;
};

} // namespace trefoil::compiler
