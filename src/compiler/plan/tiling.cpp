#include "compiler/plan/tiling.h"

#include "compiler/analysis/adjacent_accesses.h"
#include "compiler/analysis/memory_access.h"
#include "compiler/analysis/row_dependence.h"
#include "compiler/ir/primitives.h"
#include "compiler/plan/register_pressure.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// Instructions times registers for each: bounds the compile time that tiling may add.
constexpr unsigned kMaxTiledSize = 3000;
/// Spills cost less than waiting for a chain of dependent instructions.
constexpr double kTolerablePressure = 1.5;
constexpr unsigned kMaxRows = 16;
constexpr int64_t kFarStepBytes = 1024;
/// Every work-item of a tile needs its own private arrays at once.
constexpr uint64_t kMaxBreadthFirstPrivateBytes = 256;
/// Prefetchers follow this many streams side by side.
constexpr unsigned kFewStreams = 8;

bool isAccess(const Instruction &instruction) { return isa<LoadInst, StoreInst>(instruction); }

/// Such as double16. Half as many lanes still fill a register, and the components hide latency.
bool isVectorOf64Bits(const Value *value) {
  return value->getType()->isVectorTy() && value->getType()->getScalarSizeInBits() == 64;
}

class Tiler {
public:
  Tiler(Plan &plan, Function &kernel, const Specialization &facts, const Target &target,
        const CostModel &costs)
      : plan(plan), kernel(kernel), facts(facts), target(target), costs(costs),
        shapes(kernel, plan.lanes()), total(costs.gangCycles(shapes, plan.width)) {
    const BasicBlock *hottest = *max_element(shapes.control().blocks(), [&](auto *a, auto *b) {
      return costs.frequency(a) < costs.frequency(b);
    });
    hotLoop = shapes.control().loops().getLoopFor(hottest);
  }

  void choose() {
    bool isGatherBound = shareOf([&](const Instruction &i) { return isSpaced(i); }) > 0.3;
    if (facts.ownTiles && chooseRows(isGatherBound)) return;
    plan.breadthFirst = gainsFromBreadthFirst(kernel, plan.lanes());
    if (plan.reason != Plan::Setting &&
        shareOf([&](const Instruction &i) { return evictsOtherLanes(i); }) > 0.3) {
      plan.width = std::min(plan.width, target.cacheWays);
      return;
    }
    // More lanes would only mean more streams of memory at once.
    if (isGatherBound) return;
    double pressure = pressureOf([](const Value *) { return true; });
    if (pressure > kTolerablePressure * target.vectorRegisters && plan.reason != Plan::Setting &&
        plan.width == target.naturalWidth() && pressureOf(isVectorOf64Bits) > 0.8 * pressure) {
      plan.width /= 2;
      return;
    }
    // In a divergent loop, more lanes also wait for a slower slowest.
    bool isChain = hotLoop && !plan.breadthFirst && !shapes.control().nodeOf(hotLoop).diverges;
    for (unsigned factor = isChain ? 4 : 2; factor > 1; factor /= 2)
      if (factor * pressure <= kTolerablePressure * target.vectorRegisters && widen(factor)) return;
  }

private:
  bool isSpaced(const Instruction &instruction) const {
    if (!isAccess(instruction)) return false;
    return classifyAccess(instruction, shapes, facts.smallBuffers).kind == MemoryAccess::Spaced;
  }

  /// Each lane comes back to its cache line in the next round, if the others have left it there.
  bool evictsOtherLanes(const Instruction &instruction) const {
    if (!isSpaced(instruction) || !shapes.control().loops().getLoopFor(instruction.getParent()))
      return false;
    int64_t stride = classifyAccess(instruction, shapes, facts.smallBuffers).stride;
    return stride % target.cacheWayBytes == 0;
  }

  double shareOf(function_ref<bool(const Instruction &)> selects) const {
    double cycles = 0;
    for (const Instruction &instruction : instructions(kernel))
      if (selects(instruction))
        cycles += costs.frequency(instruction.getParent()) *
                  costs.cyclesOf(instruction, shapes, plan.width);
    return cycles / total;
  }

  double pressureOf(function_ref<bool(const Value *)> selects) const {
    return registerPressure(shapes.control(), hotLoop, [&](const Value *value) {
      bool isVector = shapes.of(value).needsVectors() && !value->getType()->isPointerTy() &&
                      !value->getType()->isIntegerTy(1);
      return isVector && selects(value) ? costs.registersFor(value->getType(), plan.width) : 0;
    });
  }

  bool widen(unsigned factor) {
    unsigned width = plan.width * factor;
    uint64_t extent = facts.extent(plan.laneDimension);
    bool fillsGangs = extent ? extent % width == 0 : facts.ownTiles;
    if (plan.reason == Plan::Setting || width > kMaxWidth || !fillsGangs ||
        kernel.getInstructionCount() * factor > kMaxTiledSize)
      return false;
    plan.width = width;
    return true;
  }

  bool chooseRows(bool isGatherBound) {
    uint64_t extent = facts.extent(plan.rowDimension());
    if (extent == 1 || callsPrimitive(kernel, Primitive::Wait)) return false;
    RowDependence rows(kernel, plan.rowDimension());
    LaneShapes alongRows(kernel, Neighbours::inGang(plan.rowDimension(), plan.width, false));
    // Accesses that are far apart between lanes, but adjacent between rows, merge into one.
    double transposed = shareOf([&](const Instruction &instruction) {
      return isSpaced(instruction) &&
             classifyAccess(instruction, alongRows, facts.smallBuffers).kind == MemoryAccess::Span;
    });
    double sharedLoads = shareOf([&](const Instruction &instruction) {
      return isa<LoadInst>(instruction) && !rows.differs(&instruction) &&
             !shapes.isUniform(&instruction) && hotLoop && hotLoop->contains(&instruction);
    });
    plan.narrowTiles = transposed > 0.2 || sharedLoads > 0.1;
    if (!plan.narrowTiles || !rows.allowsJamming()) return false;

    // Most of the registers hold the rows' running values, the rest what they share.
    double perRow =
        std::max(1.0, pressureOf([&](const Value *value) { return rows.differs(value); }));
    auto most = bit_floor(unsigned(0.75 * target.vectorRegisters / perRow));
    most = std::min({most, kMaxRows, bit_floor(kMaxTiledSize / kernel.getInstructionCount())});
    if (extent) most = std::min<unsigned>(most, extent);
    if (most < 2) return false;
    // Two registers of lanes halve the broadcasts, if loading them is cheap.
    plan.rows = most >= 8 && !isGatherBound && transposed == 0 && widen(2) ? most / 2 : most;
    return true;
  }

  Plan &plan;
  Function &kernel;
  const Specialization &facts;
  const Target &target;
  const CostModel &costs;
  LaneShapes shapes;
  double total;
  const Loop *hotLoop;
};

} // namespace

void chooseTiling(Plan &plan, Function &kernel, const Specialization &facts, const Target &target,
                  const CostModel &costs) {
  Tiler(plan, kernel, facts, target, costs).choose();
}

bool gainsFromBreadthFirst(Function &kernel, const Neighbours &lanes) {
  // The barrier would keep a work-item from one that waits for it.
  return privateBytesOf(kernel) <= kMaxBreadthFirstPrivateBytes &&
         !callsPrimitive(kernel, Primitive::Wait) && !findBreadthFirstLoops(kernel, lanes).empty();
}

SmallVector<BreadthFirstLoop> findBreadthFirstLoops(Function &kernel, const Neighbours &lanes) {
  LaneShapes shapes(kernel, lanes);
  LoopWalks walks(kernel);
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
