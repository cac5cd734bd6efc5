#include "compiler/plan/far_loops.h"

#include "compiler/analysis/adjacent_accesses.h"
#include "compiler/analysis/memory_access.h"
#include "compiler/ir/primitives.h"

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// Prefetchers follow this many streams side by side.
constexpr unsigned kFewStreams = 8;

bool isAccess(const Instruction &instruction) { return isa<LoadInst, StoreInst>(instruction); }

} // namespace

SmallVector<BreadthFirstLoop> findBreadthFirstLoops(const LaneShapes &shapes, LoopWalks &walks) {
  SmallVector<BreadthFirstLoop> found;
  // Only outermost loops: a work-item that leaves early must not come round to the loop again.
  for (Loop *loop : walks.loops) {
    unsigned trips = walks.evolution.getSmallConstantMaxTripCount(loop);
    if (!loop->isInnermost() || (trips != 0 && trips <= kFewStreams)) continue;
    // Lanes that walk along rows of their own must keep their cache lines from round to round.
    if (any_of(findRowWalks(*loop, walks), [&](const Instruction *access) {
          return classifyAccess(*access, shapes, true).kind == MemoryAccess::Spaced;
        }))
      continue;
    BreadthFirstLoop candidate{loop->getHeader()};
    bool hasBarrier = false;
    for (BasicBlock *block : loop->blocks())
      for (Instruction &instruction : *block) {
        hasBarrier |= isPrimitive(&instruction, Primitive::Barrier);
        if (!isAccess(instruction) || getLoadStoreAddressSpace(&instruction) != kGlobal ||
            classifyAccess(instruction, shapes, true).kind != MemoryAccess::Span ||
            shapes.of(getLoadStorePointerOperand(&instruction)).kind != Shape::Strided)
          continue;
        int64_t step = walks.stepOf(instruction).value_or(0);
        if (std::abs(step) >= kFarStepBytes) candidate.farAccesses.emplace_back(&instruction, step);
      }
    unsigned carried = count_if(loop->getHeader()->phis(),
                                [&](const PHINode &phi) { return shapes.of(&phi).needsVectors(); });
    size_t far = candidate.farAccesses.size();
    if (!hasBarrier && far > 0 && carried <= 2 * far) found.push_back(std::move(candidate));
  }
  return found;
}

} // namespace trefoil::compiler
