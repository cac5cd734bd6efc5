#include "compiler/analysis/control_tree.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

ControlNode *commonPostDominator(ControlNode *a, ControlNode *b) {
  while (a && b && a != b) {
    if (a->order > b->order) std::swap(a, b);
    a = a->postDominator;
  }
  return a == b ? a : nullptr;
}

/// With all that it dominates.
void putInDivergentRegion(ControlNode &node) {
  for (SmallVector<ControlNode *> work{&node}; !work.empty();) {
    ControlNode &next = *work.pop_back_val();
    if (!std::exchange(next.isInDivergentRegion, true)) work.append(next.children);
  }
}

} // namespace

ControlTree::ControlTree(Function &function) : dominators(function), loopInfo(dominators) {
  auto addNode = [&](BasicBlock *block, Loop *loop, Loop *enclosing) {
    return &nodes.emplace_back(ControlNode{.block = block,
                                           .loop = loop,
                                           .enclosing = loopNodes.lookup(enclosing),
                                           .order = unsigned(nodes.size())});
  };
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function)) {
    orderedBlocks.push_back(block);
    Loop *loop = loopInfo.getLoopFor(block);
    if (loop && loop->getHeader() == block) {
      ControlNode *node = addNode(block, loop, loop->getParentLoop());
      loopNodes[loop] = node;
    }
    blockNodes[block] = addNode(block, nullptr, loop);
  }
  for (BasicBlock *block : orderedBlocks)
    for (BasicBlock *successor : successors(block))
      addEdge(block, successor);
  findDominators();
  findFrontiers();
}

void ControlTree::addEdge(BasicBlock *from, BasicBlock *to) {
  ControlNode *source = blockNodes[from];
  for (; source->enclosing && !source->enclosing->loop->contains(to); source = source->enclosing)
    source->leadsToEnd = true;
  if (source->enclosing && source->enclosing->block == to) {
    source->leadsToEnd = true;
    return;
  }
  ControlNode *target = blockNodes[to];
  if (target->enclosing != source->enclosing) target = target->enclosing;
  if (!is_contained(source->successors, target)) source->successors.push_back(target);
}

void ControlTree::findDominators() {
  for (ControlNode &node : nodes) {
    if (node.dominator) node.dominator->children.push_back(&node);
    for (ControlNode *successor : node.successors) {
      // It only ever climbs, so the block after a thousand early returns takes a thousand steps.
      ControlNode *&common = successor->dominator;
      if (!common) common = &node;
      while (!dominates(common->block, node.block))
        common = common->dominator;
    }
  }
  for (ControlNode &node : reverse(nodes)) {
    if (node.dominator) node.dominator->dominatedNodes += node.dominatedNodes;
    if (node.leadsToEnd || node.successors.empty()) continue;
    node.postDominator = node.successors.front();
    for (ControlNode *successor : node.successors)
      node.postDominator = commonPostDominator(node.postDominator, successor);
  }
}

void ControlTree::findFrontiers() {
  for (ControlNode &node : reverse(nodes)) {
    SmallSetVector<ControlNode *, 4> ahead(from_range, node.successors);
    for (const ControlNode *child : node.children)
      ahead.insert_range(child->frontier);
    copy_if(ahead, std::back_inserter(node.frontier),
            [&](const ControlNode *next) { return next->dominator != &node; });
  }
}

SmallVector<BasicBlock *> ControlTree::blocksByLoop() const {
  DenseMap<const ControlNode *, SmallVector<const ControlNode *>> bodies;
  for (const ControlNode &node : reverse(nodes))
    bodies[node.enclosing].push_back(&node);
  SmallVector<BasicBlock *> blocks;
  for (SmallVector<const ControlNode *> work = bodies[nullptr]; !work.empty();) {
    const ControlNode *node = work.pop_back_val();
    if (node->loop)
      append_range(work, bodies[node]);
    else
      blocks.push_back(node->block);
  }
  return blocks;
}

bool ControlTree::markDivergent(const BasicBlock *block) {
  ControlNode &node = *blockNodes[block];
  if (node.diverges) return false;
  markDivergent(node);
  return true;
}

void ControlTree::markDivergent(ControlNode &node) {
  node.diverges = true;
  SmallSetVector<ControlNode *, 16> reached(node.successors.begin(), node.successors.end());
  // What one of these dominates gets all of its lanes or none, so the search skips to its frontier.
  for (size_t i = 0; i < reached.size(); ++i) {
    ControlNode &next = *reached[i];
    next.mergesLanes = true;
    if (&next == node.postDominator) continue;
    next.isPartial = true;
    putInDivergentRegion(next);
    reached.insert_range(next.frontier);
  }
  // Lanes that do not meet again inside the loop's body leave the loop at different times.
  if (!node.postDominator && node.enclosing && !node.enclosing->diverges)
    markDivergent(*node.enclosing);
}

bool ControlTree::isUnderDivergence(const BasicBlock *block) const {
  for (const ControlNode *node = &nodeOf(block); node; node = node->enclosing)
    if (node->isInDivergentRegion || (node->loop && node->diverges)) return true;
  return false;
}

} // namespace trefoil::compiler
