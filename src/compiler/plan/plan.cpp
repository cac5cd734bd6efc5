#include "compiler/plan/candidates.h"

#include "compiler/analysis/lock_step.h"
#include "compiler/ir/primitives.h"
#include "compiler/plan/cost_model.h"
#include "compiler/plan/tiling.h"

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
  Plan plan;
  plan.width = width;
  plan.laneDimension = dimension;
  plan.reason = reason;
  fitToLaunch(plan, facts);
  return plan;
}

Plan planInStep(Function &kernel, const Specialization &facts, const CostModel &costs) {
  unsigned width = facts.requiredWidth();
  if (const std::optional<Size3> &size = facts.localSize; size && !facts.inLockStep)
    width = std::min<uint64_t>(width, bit_ceil((*size)[0] * (*size)[1] * (*size)[2]));
  Plan plan =
      planFor(facts, 0, width,
              facts.inLockStep && width == facts.subGroupSize ? Plan::SubGroups : Plan::Warps);
  if (facts.inLockStep) plan.subGroups = width / facts.subGroupSize;
  plan.flatGroups = facts.hasFlatGroups();
  if (plan.flatGroups && facts.localSize && facts.uniformGroups) {
    auto [x, y, z] = *facts.localSize;
    plan.alwaysFull = x * y * z % plan.width == 0;
  }
  plan.cyclesPerItem = costs.gangCycles(LaneShapes(kernel, plan.lanes()), plan.width) / plan.width;
  return plan;
}

/// The fewest lanes along dimension 0 with which a kernel's races come out alike on every CPU.
unsigned fewestLanes(const Function &kernel, const Specialization &facts) {
  const uint64_t extent = facts.extent(0) ? bit_ceil(facts.extent(0)) : kMaxWidth;
  if (extent < kFewestRacingLanes / 2 || !mayRaceInLocalMemory(kernel)) return 1;
  return std::min<uint64_t>(kFewestRacingLanes, extent);
}

Plan chooseLanes(Function &kernel, const Specialization &facts, const Target &target,
                 unsigned forcedWidth, bool mayWait) {
  CostModel costs(kernel, target, facts.smallBuffers);
  if (facts.requiredWidth()) return planInStep(kernel, facts, costs);
  Plan best = planFor(facts, 0, 1, forcedWidth ? Plan::Setting : Plan::TooFewItems);
  best.cyclesPerItem = costs.scalarCycles();
  const unsigned fewest = forcedWidth ? 1 : fewestLanes(kernel, facts);
  const unsigned widest = forcedWidth ? forcedWidth : std::max(target.naturalWidth(), fewest);
  if (widest == 1) return best;
  if (privateBytesOf(kernel) * widest > kMaxGangPrivateBytes) {
    best.reason = Plan::LargePrivateMemory;
    return best;
  }
  if (!forcedWidth && idleGrowth(kernel, costs, target, widest) > kMaxIdleGrowth) {
    best.reason = Plan::OwnVectors;
    return best;
  }

  double bestScore = forcedWidth ? INFINITY : best.cyclesPerItem;
  // Only along dimension 0 do tiles keep the order of the groups that they hold.
  const unsigned dimensions = fewest > 1 || (mayWait && facts.ownTiles) ? 1 : 3;
  for (unsigned dimension = 0; dimension < dimensions; ++dimension) {
    uint64_t extent = facts.extent(dimension);
    bool isLastResort = dimension == 0 && (forcedWidth || fewest > 1);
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
    if (fewest > 1 && score >= bestScore) plan.reason = Plan::LocalRaces;
    if (score < bestScore || savesMisses || fewest > 1)
      std::tie(best, bestScore) = std::pair(plan, score);
    // Without a known shape, the other dimensions may well have size 1.
    if (!facts.localSize && !facts.ownTiles) break;
  }
  if (facts.effort == Effort::High && best.width > 1) {
    chooseTiling(best, kernel, facts, target, costs);
    best.width = std::max(best.width, fewest);
    fitToLaunch(best, facts);
  }
  return best;
}

} // namespace

std::vector<Plan> listCandidates(Function &kernel, const Specialization &facts,
                                 const Target &target, const PlanWishes &wishes,
                                 Plan::Reason noLanes) {
  const bool mayWait = callsPrimitive(kernel, Primitive::Wait);
  Plan plan =
      chooseLanes(kernel, facts, target,
                  noLanes != Plan::Cheapest ? 1 : wishes[&Plan::width].value_or(0), mayWait);
  if (plan.width == 1 && noLanes != Plan::Cheapest) plan.reason = noLanes;
  plan.mayWait = mayWait;
  return {plan};
}

} // namespace trefoil::compiler
