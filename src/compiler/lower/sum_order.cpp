#include "compiler/lower/sum_order.h"

#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// Longer sums are reductions. Their terms would all have to wait in registers for the last.
constexpr unsigned kMaxTerms = 8;

bool isSum(const Value *value) {
  const auto *operation = dyn_cast<BinaryOperator>(value);
  return operation && operation->getOpcode() == Instruction::Add;
}

/// Whether only a longer sum in the same block uses `value`.
bool isPartialSum(const Value *value) {
  return isSum(value) && value->hasOneUse() && isSum(value->user_back()) &&
         cast<Instruction>(value->user_back())->getParent() ==
             cast<Instruction>(value)->getParent();
}

/// Scalar sums are left to LLVM where they form addresses, which the CPU adds up for nothing.
bool feedsAddress(const Instruction &sum) {
  return any_of(sum.users(), IsaPred<GetElementPtrInst, SExtInst, ZExtInst, IntToPtrInst>);
}

class BlockOrderer {
public:
  void run(BasicBlock &block) {
    for (Instruction &instruction : make_early_inc_range(block)) {
      noteDepth(instruction);
      if (isSum(&instruction) && !isPartialSum(&instruction) && !feedsAddress(instruction))
        reorder(instruction);
    }
  }

private:
  /// The operations on the longest chain from the start of the block. What comes from before the
  /// block is ready at 0, and what a phi brings a little later.
  void noteDepth(const Instruction &instruction) {
    unsigned depth = 0;
    if (!isa<PHINode>(instruction))
      for (const Value *operand : instruction.operands())
        depth = std::max(depth, depths.lookup(operand));
    depths[&instruction] = depth + 1;
  }

  void reorder(Instruction &sum) {
    SmallVector<Instruction *, kMaxTerms> additions{&sum};
    SmallVector<Value *, kMaxTerms> terms;
    auto isEarlier = [&](Value *a, Value *b) { return depths.lookup(a) < depths.lookup(b); };
    for (unsigned next = 0; next < additions.size(); ++next) {
      if (additions.size() >= kMaxTerms) return;
      for (Value *operand : additions[next]->operands())
        if (isPartialSum(operand))
          additions.push_back(cast<Instruction>(operand));
        else
          terms.insert(upper_bound(terms, operand, isEarlier), operand);
    }
    unsigned depth = depths.lookup(terms.front());
    for (Value *term : drop_begin(terms))
      depth = std::max(depth, depths.lookup(term)) + 1;
    if (depth >= depths.lookup(&sum)) return;

    Value *partial = terms.front();
    for (auto [addition, term] : zip_equal(reverse(additions), drop_begin(terms))) {
      if (addition != &sum) addition->moveBefore(sum.getIterator());
      addition->dropPoisonGeneratingFlags();
      addition->setOperand(0, partial);
      addition->setOperand(1, term);
      noteDepth(*addition);
      partial = addition;
    }
  }

  DenseMap<const Value *, unsigned> depths;
};

} // namespace

void orderSums(Function &function) {
  for (BasicBlock &block : function)
    BlockOrderer().run(block);
}

} // namespace trefoil::compiler
