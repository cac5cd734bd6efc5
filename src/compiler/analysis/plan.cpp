#include "compiler/analysis/plan.h"

#include "compiler/analysis/cost_model.h"
#include "compiler/analysis/locks.h"
#include "compiler/analysis/primitives.h"
#include "compiler/analysis/tiling.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include <cmath>

using namespace llvm;

namespace trefoil::compiler {
namespace {

constexpr uint64_t kMaxGangPrivateBytes = 64 << 20;

/// Dimension 0 is nearly always the contiguous one, so another must be clearly better.
constexpr double kOtherDimensionPenalty = 1.2;

/// In instructions, which take about a second to compile. Beyond that the time grows steeply.
constexpr double kMaxIdleGrowth = 8000;

/// How many instructions widening adds for work that already fills whole registers.
double idleGrowth(const Function &kernel, const CostModel &costs, const Target &target,
                  unsigned width) {
  double growth = 0;
  for (const Instruction &instruction : instructions(kernel))
    if (Type *type = instruction.getType(); isa<BinaryOperator, CallInst>(instruction) &&
                                            type->getPrimitiveSizeInBits() >= target.vectorBits)
      growth += costs.registersFor(type, width) - costs.registersFor(type, 1);
  return growth;
}

/// Work-items that draw their tasks from a counter need no id to differ.
bool differsAlong(const Function &kernel, unsigned dimension) {
  return any_of(instructions(kernel), [&](const Instruction &instruction) {
    if (isa<AtomicRMWInst>(instruction)) return dimension == 0;
    return (isPrimitive(&instruction, Primitive::GlobalId) ||
            isPrimitive(&instruction, Primitive::LocalId)) &&
           asPrimitive(&instruction)->dimension == dimension;
  });
}

void fitToLaunch(Plan &plan, const Specialization &facts) {
  unsigned dimension = plan.laneDimension;
  bool groupsHoldGangs =
      facts.ownTiles || (facts.localSize && (*facts.localSize)[dimension] % plan.width == 0);
  bool rangeHoldsGangs = facts.globalSizeMultiple[dimension] % plan.width == 0 ||
                         (!facts.ownTiles && facts.uniformGroups);
  plan.alwaysFull = plan.width == 1 || (groupsHoldGangs && rangeHoldsGangs);
  plan.alignedGlobally = groupsHoldGangs && facts.zeroOffset;
}

Plan planFor(const Specialization &facts, unsigned dimension, unsigned width, Plan::Reason reason) {
  Plan plan{.width = width, .laneDimension = dimension, .reason = reason};
  fitToLaunch(plan, facts);
  return plan;
}

Plan planForSubGroups(Function &kernel, const Specialization &facts, const CostModel &costs) {
  Plan plan = planFor(facts, 0, facts.subGroupSize, Plan::SubGroups);
  plan.flatGroups = facts.hasFlatGroups();
  if (plan.flatGroups && facts.localSize && facts.uniformGroups) {
    auto [x, y, z] = *facts.localSize;
    plan.alwaysFull = x * y * z % plan.width == 0;
  }
  plan.cyclesPerItem = costs.gangCycles(LaneShapes(kernel, plan.lanes()), plan.width) / plan.width;
  return plan;
}

} // namespace

Plan choosePlan(Function &kernel, const Specialization &facts, const Target &target,
                unsigned forcedWidth) {
  CostModel costs(kernel, target, facts.smallBuffers);
  if (facts.inLockStep) return planForSubGroups(kernel, facts, costs);
  Plan best = planFor(facts, 0, 1, forcedWidth ? Plan::Setting : Plan::TooFewItems);
  best.cyclesPerItem = costs.scalarCycles();
  unsigned widest = forcedWidth ? forcedWidth : target.naturalWidth();
  if (widest == 1) return best;
  if (privateBytesOf(kernel) * widest > kMaxGangPrivateBytes) {
    best.reason = Plan::LargePrivateMemory;
    return best;
  }
  if (mayTakeLocks(kernel)) {
    best.reason = Plan::Locks;
    return best;
  }
  if (!forcedWidth && idleGrowth(kernel, costs, target, widest) > kMaxIdleGrowth) {
    best.reason = Plan::OwnVectors;
    return best;
  }

  double bestScore = forcedWidth ? INFINITY : best.cyclesPerItem;
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    uint64_t extent = facts.extent(dimension);
    bool isLastResort = dimension == 0 && forcedWidth;
    if (!isLastResort && (extent == 1 || !differsAlong(kernel, dimension))) continue;
    unsigned width = widest;
    if (extent && !forcedWidth) width = std::min<uint64_t>(width, bit_ceil(extent));
    if (!forcedWidth) best.reason = Plan::Cheapest;

    Plan plan = planFor(facts, dimension, width, best.reason);
    double itemsPerGang = extent ? double(extent) / divideCeil(extent, width) : width;
    plan.cyclesPerItem = costs.gangCycles(LaneShapes(kernel, plan.lanes()), width) / itemsPerGang;
    double score = plan.cyclesPerItem * (dimension == 0 ? 1 : kOtherDimensionPenalty);
    // Without lanes, each round of such a loop would wait for a cache line of its own.
    bool savesMisses =
        best.width == 1 && score >= bestScore && gainsFromBreadthFirst(kernel, plan.lanes());
    if (score < bestScore || savesMisses) std::tie(best, bestScore) = std::pair(plan, score);
    // Without a known shape, the other dimensions may well have size 1.
    if (!facts.localSize && !facts.ownTiles) break;
  }
  if (facts.effort == Effort::High && best.width > 1) {
    chooseTiling(best, kernel, facts, target, costs);
    fitToLaunch(best, facts);
  }
  return best;
}

} // namespace trefoil::compiler
