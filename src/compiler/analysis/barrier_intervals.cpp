#include "compiler/analysis/barrier_intervals.h"

#include "compiler/ir/primitives.h"

#include <llvm/ADT/IntEqClasses.h>

using namespace llvm;

namespace trefoil::compiler {

SmallVector<Interval> findBarrierIntervals(const Function &kernel) {
  SmallVector<Interval> pieces;
  DenseMap<const BasicBlock *, std::pair<unsigned, unsigned>> firstAndLast;
  for (const BasicBlock &block : kernel) {
    const unsigned first = pieces.size();
    pieces.emplace_back();
    for (const Instruction &instruction : block) {
      if (isPrimitive(&instruction, Primitive::Barrier))
        pieces.emplace_back();
      else if (instruction.mayReadOrWriteMemory())
        pieces.back().push_back(&instruction);
    }
    firstAndLast[&block] = {first, pieces.size() - 1};
  }
  IntEqClasses joined(pieces.size());
  for (const BasicBlock &block : kernel)
    for (const BasicBlock *next : successors(&block))
      joined.join(firstAndLast[&block].second, firstAndLast[next].first);
  joined.compress();
  SmallVector<Interval> intervals(joined.getNumClasses());
  for (auto [index, piece] : enumerate(pieces))
    append_range(intervals[joined[index]], piece);
  return intervals;
}

} // namespace trefoil::compiler
