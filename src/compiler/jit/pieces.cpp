#include "compiler/jit/pieces.h"

#include "compiler/ir/long_code.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

// In instructions.
constexpr size_t kPieceSize = 800;
constexpr size_t kSmallestPiece = 60;
constexpr unsigned kBlockSize = 200;

/// A block and all that it dominates, which is code with one way in.
struct Subtree {
  BasicBlock *head = nullptr;
  bool mayLeave = false; ///< A call in place of the head would not stand in a short loop.
  size_t size = 0;
  SmallVector<BasicBlock *, 0> blocks;
  SmallVector<BasicBlock *, 0> callers; ///< What is left of the pieces that it has lost.

  void absorb(Subtree other) {
    size += other.size;
    if (blocks.size() < other.blocks.size()) std::swap(blocks, other.blocks);
    blocks.append(other.blocks);
    callers.append(other.callers);
  }
};

/// Takes out of `tree.callers` those that lead back into the tree. The others need not move, so
/// pieces that follow each other are called in turn and do not pile up on the stack.
SmallVector<BasicBlock *> takeEnclosedCallers(Subtree &tree) {
  SmallPtrSet<const BasicBlock *, 32> inside(from_range, tree.blocks);
  inside.erase(tree.head);
  SmallVector<BasicBlock *> enclosed;
  const auto isEnclosed = [&](BasicBlock *caller) {
    if (none_of(successors(caller), [&](BasicBlock *next) { return inside.contains(next); }))
      return false;
    inside.insert(caller);
    enclosed.push_back(caller);
    return true;
  };
  for (size_t before = 0; std::exchange(before, tree.callers.size()) != tree.callers.size();)
    erase_if(tree.callers, isEnclosed);
  return enclosed;
}

class Cutter {
public:
  explicit Cutter(Function &function) : function(function), extractorFacts(function) {}

  SmallVector<Function *> run() && {
    const DominatorTree dominators(function);
    DenseMap<const BasicBlock *, Subtree> trees = startSubtrees(dominators);
    for (const DomTreeNode *node : post_order(dominators.getRootNode())) {
      Subtree &tree = trees.at(node->getBlock());
      size_t size = tree.size;
      for (const DomTreeNode *child : node->children())
        size += trees.at(child->getBlock()).size;
      for (const DomTreeNode *child : node->children()) {
        Subtree &below = trees.at(child->getBlock());
        // The cases of a large switch have no way in that they could share.
        if (size > kLongCode && below.size >= kSmallestPiece) extract(below);
        tree.absorb(std::move(below));
      }
      if (tree.size >= kPieceSize) extract(tree);
    }
    for (AllocaInst *result : results) {
      BasicBlock &entry = result->getFunction()->getEntryBlock();
      result->moveBefore(entry, entry.begin());
    }
    return std::move(pieces);
  }

private:
  DenseMap<const BasicBlock *, Subtree> startSubtrees(const DominatorTree &dominators) const {
    const LoopInfo loops(dominators);
    DenseMap<const Loop *, size_t> loopSizes;
    for (const BasicBlock &block : function)
      for (const Loop *loop = loops.getLoopFor(&block); loop; loop = loop->getParentLoop())
        loopSizes[loop] += block.size();
    DenseMap<const BasicBlock *, Subtree> trees;
    for (BasicBlock &block : function) {
      const Loop *around = loops.getLoopFor(&block);
      if (loops.isLoopHeader(&block)) around = around->getParentLoop();
      trees[&block] = {.head = &block,
                       .mayLeave =
                           !block.isEntryBlock() && (!around || loopSizes[around] > kLongCode),
                       .size = block.size(),
                       .blocks = {&block}};
    }
    return trees;
  }

  void extract(Subtree &tree) {
    if (!tree.mayLeave) return;
    tree.blocks.append(takeEnclosedCallers(tree));
    std::iter_swap(tree.blocks.begin(), find(tree.blocks, tree.head));
    CodeExtractor extractor(tree.blocks, /*DT=*/nullptr, /*AggregateArgs=*/false, /*BFI=*/nullptr,
                            /*BPI=*/nullptr, /*AC=*/nullptr, /*AllowVarArgs=*/false,
                            /*AllowAlloca=*/true);
    SetVector<Value *> inputs, outputs;
    Function *piece = extractor.extractCodeRegion(extractorFacts, inputs, outputs);
    if (!piece) return;
    pieces.push_back(piece);
    auto &call = cast<CallInst>(*piece->user_back());
    tree.callers.push_back(call.getParent());
    // For now these stay with the call, which may yet move into another piece.
    for (Value *result : drop_begin(call.args(), inputs.size())) {
      results.push_back(cast<AllocaInst>(result));
      results.back()->moveBefore(call.getParent()->begin());
    }
    // A head with several ways in leaves its phis behind.
    if (tree.head->getParent() == &function) tree.callers.push_back(tree.head);
    tree.blocks.clear();
    tree.size = 0;
  }

  Function &function;
  const CodeExtractorAnalysisCache extractorFacts;
  SmallVector<Function *> pieces;
  SmallVector<AllocaInst *> results; ///< In which pieces hand their values back.
};

} // namespace

SmallVector<Function *> cutIntoPieces(Function &function) {
  cutLongBlocks(function, kBlockSize, kBlockSize);
  return Cutter(function).run();
}

} // namespace trefoil::compiler
