#include "compiler/plan/candidates.h"

#include "compiler/analysis/load_forms.h"
#include "compiler/ir/primitives.h"
#include "compiler/plan/cost_model.h"
#include "compiler/plan/group_lanes.h"
#include "compiler/plan/lane_rules.h"

#include <llvm/IR/InstIterator.h>

#include <cmath>

using namespace llvm;

namespace trefoil::compiler {
namespace {

constexpr uint64_t kMaxGangPrivateBytes = 64 << 20;
/// In a breadth-first loop, every work-item of a tile needs its own private arrays at once.
constexpr uint64_t kMaxBreadthFirstPrivateBytes = 256;
constexpr unsigned kMaxRows = 16;
/// Fewer lanes fill a register only with packed vectors.
constexpr unsigned kFewestSplitLanes = 4;

// These bound the compile time of plans that nobody has asked for, in instructions.
/// What lanes may add for work that already fills whole registers.
constexpr double kMaxIdleGrowth = 8000;
/// Of a kernel with several registers of lanes or several rows, each counted.
constexpr unsigned kMaxTiledSize = 8000;
/// Of a kernel that may have several registers of lanes at normal effort.
constexpr unsigned kMaxQuickSize = 100;

/// Dimension 0 is nearly always the contiguous one, in ways that the model cannot see.
constexpr double kOtherDimensionPenalty = 1.1;
/// Rows seem to share scalar work that the loop over gangs would have hoisted anyway.
constexpr double kRowsPenalty = 1.02;
/// Lanes across groups that seem this many times slower than the best are no candidates.
constexpr double kHopelessAcrossGroups = 2;

/// Work-items that draw their tasks from a counter need no id to differ.
bool differsAlong(const Function &kernel, unsigned dimension) {
  return any_of(instructions(kernel), [&](const Instruction &instruction) {
    if (isa<AtomicRMWInst>(instruction)) return dimension == 0;
    return (isPrimitive(&instruction, Primitive::GlobalId) ||
            isPrimitive(&instruction, Primitive::LocalId)) &&
           asPrimitive(&instruction)->dimension == dimension;
  });
}

Plan planFor(const Specialization &facts, unsigned dimension, unsigned width, Plan::Reason reason) {
  Plan plan;
  plan.width = width;
  plan.laneDimension = dimension;
  plan.reason = reason;
  const bool groupsHoldGangs =
      facts.ownTiles || (facts.localSize && (*facts.localSize)[dimension] % width == 0);
  const bool rangeHoldsGangs =
      facts.globalSizeMultiple[dimension] % width == 0 || (!facts.ownTiles && facts.uniformGroups);
  plan.alwaysFull = width == 1 || (groupsHoldGangs && rangeHoldsGangs);
  plan.alignedGlobally = groupsHoldGangs && facts.zeroOffset;
  return plan;
}

/// For a kernel that counts on its sub-groups or warps.
Plan planInStep(const Specialization &facts) {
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
  return plan;
}

class CandidateLister {
public:
  CandidateLister(Function &kernel, const Specialization &facts, const Target &target,
                  const PlanWishes &wishes)
      : kernel(kernel), facts(facts), target(target), wishes(wishes),
        profile(kernel, target, facts.smallBuffers), size(kernel.getInstructionCount()),
        rules(kernel, facts) {
    if (target.hasBypassingStores && (facts.exceedsCache || wishes[&Plan::bypassesCache] == 1U)) {
      profile.outputs = findOutputs(kernel, profile.walks.loops);
      profile.outputs.arguments &= ~facts.twinBuffers;
    }
  }

  std::vector<Plan> list(Plan::Reason noLanes) && {
    if (facts.requiredWidth()) {
      Plan plan = planInStep(facts);
      const LaneShapes shapes(kernel, plan.lanes());
      const LaneLayout layout{shapes};
      forEachVectorLayout(
          plan, layout, [&](const CostModel &model) { model.estimate(plans.emplace_back(plan)); });
    } else {
      if (noLanes == Plan::Cheapest) noLanes = addLanes();
      if (plans.empty() || (fewestLanes == 1 && !wishedWidth()))
        addAlone(planFor(facts, 0, 1, plans.empty() ? noLanes : Plan::Cheapest));
      if (noLanes == Plan::TooFewItems) addAcrossGroups();
    }
    addBypassing();
    for (const PlanChoice &choice : kPlanChoices)
      if (const std::optional<unsigned> wish = wishes[choice.field]) grant(choice.field, *wish);
    std::ranges::sort(plans, {}, &Plan::cyclesPerItem);
    for (Plan &plan : plans)
      std::tie(plan.mayWait, plan.lacksGroups) = std::pair(rules.mayWait, lacksGroups);
    return std::move(plans);
  }

private:
  unsigned wishedWidth() const { return wishes[&Plan::width].value_or(0); }
  bool isHigh() const { return facts.effort == Effort::High; }
  /// Eight lanes of bytes fill a quarter of a register, which is too slow even for the meantime.
  bool choosesWidths() const {
    return isHigh() || (size <= kMaxQuickSize && facts.ownTiles && facts.extent(0) == 0 &&
                        facts.globalSizeMultiple[0] == 1 && hasNarrowAccess(kernel));
  }

  /// Does nothing if no plan can meet the wish.
  void grant(unsigned PlanChoices::*field, unsigned wish) {
    if (none_of(plans, [&](const Plan &plan) { return plan.*field == wish; })) return;
    erase_if(plans, [&](const Plan &plan) { return plan.*field != wish; });
  }

  /// For each plan whose gangs fill whole lines of an output.
  void addBypassing() {
    for (size_t index = 0, count = plans.size(); index < count; ++index)
      if (Plan plan = plans[index]; plan.shareOfFetches > 0) {
        plan.bypassesCache = 1;
        plan.outputs = profile.outputs;
        plan.cyclesPerItem *= 1 - plan.shareOfFetches;
        plans.push_back(plan);
      }
  }

  void addAlone(Plan plan) {
    const LaneShapes shapes(kernel, plan.lanes());
    CostModel(profile, {shapes}, plan.width).estimate(plan);
    plans.push_back(plan);
  }

  double idleGrowth(unsigned width) const {
    double growth = 0;
    for (const Instruction &instruction : instructions(kernel))
      if (Type *type = instruction.getType(); isa<BinaryOperator, CallInst>(instruction) &&
                                              type->getPrimitiveSizeInBits() >= target.vectorBits)
        growth += registersFor(type, width, profile) - registersFor(type, 1, profile);
    return growth;
  }

  /// Returns why there are no plans with lanes, if there are none.
  Plan::Reason addLanes() {
    if (wishedWidth() == 1) return Plan::Setting;
    if (!wishedWidth()) fewestLanes = rules.fewestLanes();
    const unsigned usual =
        wishedWidth() ? wishedWidth() : std::max(target.naturalWidth(), fewestLanes);
    if (profile.privateBytes * usual > kMaxGangPrivateBytes) return Plan::LargePrivateMemory;
    if (!wishedWidth() && idleGrowth(usual) > kMaxIdleGrowth) return Plan::OwnVectors;

    SmallVector<unsigned, 3> dimensions;
    for (unsigned dimension = 0; dimension < (rules.allowOtherDimensions() ? 3 : 1); ++dimension)
      if (facts.extent(dimension) != 1 && differsAlong(kernel, dimension))
        dimensions.push_back(dimension);
    if (const auto wish = wishes[&Plan::laneDimension]; wish && is_contained(dimensions, *wish))
      dimensions = {*wish};
    if (dimensions.empty() && (wishedWidth() || fewestLanes > 1)) dimensions = {0};
    for (unsigned dimension : dimensions)
      addDimension(dimension, usual);
    if (isHigh() && rules.allowFolding()) {
      addFolded(0, usual);
      if (is_contained(dimensions, 1)) addFolded(1, usual);
    }
    return Plan::TooFewItems;
  }

  /// Besides the usual width.
  SmallVector<unsigned> otherWidths(unsigned dimension, unsigned usual) const {
    SmallVector<unsigned> widths;
    if (wishedWidth() || !choosesWidths()) return widths;
    for (unsigned width = std::max(fewestLanes, 2U); width < usual; width *= 2)
      widths.push_back(width);
    const uint64_t extent = facts.extent(dimension);
    const uint64_t most = extent ? bit_ceil(extent) : facts.ownTiles ? kMaxWidth : usual;
    for (unsigned width = 2 * usual; width <= std::min<uint64_t>(most, kMaxWidth); width *= 2)
      if (isAffordable(width, 1) && profile.privateBytes * width <= kMaxGangPrivateBytes)
        widths.push_back(width);
    return widths;
  }

  bool isAffordable(unsigned width, unsigned rows) const {
    return size * divideCeil(width, target.naturalWidth()) * rows <= kMaxTiledSize;
  }

  void addDimension(unsigned dimension, unsigned usual) {
    if (const uint64_t extent = facts.extent(dimension); extent && !wishedWidth())
      usual = std::min<uint64_t>(usual, bit_ceil(extent));
    const Plan plain = planFor(facts, dimension, usual, Plan::Cheapest);
    const LaneShapes shapes(kernel, plain.lanes());
    LaneLayout layout{shapes};

    const bool mayReorder = isHigh() && rules.allowOtherOrders();
    SmallVector<BreadthFirstLoop> farLoops;
    if (mayReorder && profile.privateBytes <= kMaxBreadthFirstPrivateBytes)
      layout.breadthFirstLoops = farLoops = findBreadthFirstLoops(shapes, profile.walks);
    std::optional<RowDependence> rows;
    std::optional<LaneShapes> alongRows;
    if (mayReorder && facts.ownTiles && facts.extent(plain.rowDimension()) != 1) {
      layout.rows = &rows.emplace(kernel, plain.rowDimension());
      layout.alongRows =
          &alongRows.emplace(kernel, Neighbours::inGang(plain.rowDimension(), usual, false));
    }

    addWidth(dimension, usual, layout);
    for (unsigned width : otherWidths(dimension, usual)) {
      // What is uniform among some lanes, such as `id / 16`, need not be among more.
      std::optional<LaneShapes> wider;
      if (width > usual) wider.emplace(kernel, planFor(facts, dimension, width, {}).lanes());
      addWidth(dimension, width,
               {wider ? *wider : shapes, layout.rows, layout.alongRows, layout.breadthFirstLoops});
    }
  }

  /// Where the rows of a group are shorter than a gang, and the gang can be a box within the group.
  void addFolded(unsigned dimension, unsigned usual) {
    const Size3 &size = *facts.localSize;
    const unsigned fewest =
        wishedWidth() ? usual : std::max(fewestLanes, target.naturalWidth() / 2);
    for (unsigned width = fewest; width <= (wishedWidth() ? usual : kMaxWidth); width *= 2) {
      Plan plan = planFor(facts, dimension, width, wishedWidth() ? Plan::Setting : Plan::Cheapest);
      unsigned bits = Log2_32(width);
      for (const unsigned d : {dimension, plan.rowDimension(), plan.layerDimension()}) {
        plan.foldedBits[d] = std::min<unsigned>(bits, countr_zero(size[d]));
        bits -= plan.foldedBits[d];
      }
      if (bits > 0 || count(plan.foldedBits, 0) > 1 ||
          (dimension == 1 && plan.foldedBits[1] == 0) ||
          (width > usual &&
           (!isAffordable(width, 1) || profile.privateBytes * width > kMaxGangPrivateBytes)))
        continue;
      plan.folded = plan.alwaysFull = true;
      plan.alignedGlobally = facts.zeroOffset;
      const LaneShapes shapes(kernel, plan.lanes());
      const LaneLayout layout{shapes};
      forEachVectorLayout(
          plan, layout, [&](const CostModel &model) { model.estimate(plans.emplace_back(plan)); });
    }
  }

  void addAcrossGroups() {
    const bool isWished = wishes[&Plan::acrossGroups] == 1U;
    if (wishes[&Plan::acrossGroups] == 0U || !rules.allowLanesAcrossGroups() ||
        (!isWished && !isHigh()))
      return;
    const GroupLanes lanes(profile, facts);
    const double best = std::ranges::min(plans, {}, &Plan::cyclesPerItem).cyclesPerItem;
    const unsigned usual = wishedWidth() ? wishedWidth() : target.naturalWidth();
    for (unsigned dimension = 0; dimension < 3; ++dimension) {
      if (!(isWished ? lanes.arePossibleAlong(dimension) : lanes.arePromisingAlong(dimension)))
        continue;
      const size_t before = plans.size();
      const double withPlenty = addAcrossGroups(lanes, dimension, usual);
      const uint64_t room = facts.groupRoom[dimension];
      if (withPlenty < best && room < usual) lacksGroups |= 1 << dimension;
      if (!isWished && (withPlenty > kHopelessAcrossGroups * best || room == 1)) {
        plans.resize(before);
        continue;
      }
      for (unsigned width = 2; width <= bit_ceil(room) && !wishedWidth(); width *= 2)
        if (width < usual || (width > usual && isAffordable(width, 1) &&
                              profile.privateBytes * width <= kMaxGangPrivateBytes))
          addAcrossGroups(lanes, dimension, width);
    }
  }

  /// Returns the best estimate, as if no lane were idle.
  double addAcrossGroups(const GroupLanes &lanes, unsigned dimension, unsigned width) {
    Plan plain = lanes.planFor(dimension, width);
    if (wishedWidth()) plain.reason = Plan::Setting;
    const LaneShapes shapes(kernel, plain.lanes());
    const LaneLayout layout{shapes};
    double best = INFINITY;
    forEachVectorLayout(plain, layout, [&](const CostModel &model) {
      Plan &plan = plans.emplace_back(plain);
      model.estimate(plan);
      plan.cyclesPerItem *= lanes.surcharge(width);
      best = std::min(best, plan.cyclesPerItem);
      plan.cyclesPerItem *= lanes.idleness(dimension, width);
    });
    return best;
  }

  /// Sets each layout in `plan` that differs from those before it.
  void forEachVectorLayout(Plan &plan, const LaneLayout &layout,
                           function_ref<void(const CostModel &)> add) const {
    const unsigned wish = wishes[&Plan::vectors].value_or(unsigned(VectorLayout::Mixed));
    plan.vectors = unsigned(VectorLayout::Split);
    if (plan.width >= kFewestSplitLanes || wishedWidth() || facts.requiredWidth() || !isHigh() ||
        plan.width == bit_ceil(facts.extent(plan.laneDimension)))
      add(CostModel(profile, layout, plan.width));
    if (plan.width == 1 || (!choosesWidths() && !wishes[&Plan::vectors])) return;
    const PackedValues packed = choosePackedValues(layout.shapes, VectorLayout(wish));
    plan.vectors = wish;
    if (!packed.empty()) add(CostModel(profile, layout, plan.width, packed));
  }

  void addWidth(unsigned dimension, unsigned width, const LaneLayout &layout) {
    Plan plain = planFor(facts, dimension, width,
                         wishedWidth() ? Plan::Setting
                         : fewestLanes > 1 && width > target.naturalWidth() && width == fewestLanes
                             ? Plan::LocalRaces
                             : Plan::Cheapest);
    forEachVectorLayout(plain, layout,
                        [&](const CostModel &model) { addOrders(plain, layout, model); });
  }

  void addOrders(const Plan &plain, const LaneLayout &layout, const CostModel &model) {
    const unsigned dimension = plain.laneDimension, width = plain.width;
    const uint64_t extent = facts.extent(dimension);
    const double idleness = extent ? double(alignTo(extent, width)) / double(extent) : 1;
    auto add = [&](unsigned rows, bool breadthFirst, bool narrowTiles) {
      Plan &plan = plans.emplace_back(plain);
      std::tie(plan.rows, plan.breadthFirst, plan.narrowTiles) =
          std::tuple(rows, breadthFirst, narrowTiles);
      model.estimate(plan);
      plan.cyclesPerItem *=
          idleness * (dimension == 0 ? 1 : kOtherDimensionPenalty) * (rows == 1 ? 1 : kRowsPenalty);
    };

    add(1, false, false);
    if (!layout.breadthFirstLoops.empty()) add(1, true, false);
    if (!layout.rows) return;
    add(1, false, true);
    if (!layout.rows->allowsJamming()) return;
    const uint64_t rowExtent = facts.extent(plain.rowDimension());
    for (unsigned rows = 2; rows <= std::min<uint64_t>(kMaxRows, rowExtent ? rowExtent : kMaxRows);
         rows *= 2)
      if (isAffordable(width, rows) || wishes[&Plan::rows] == rows)
        for (const bool narrowTiles : {false, true})
          add(rows, false, narrowTiles);
  }

  Function &kernel;
  const Specialization &facts;
  const Target &target;
  const PlanWishes &wishes;
  KernelProfile profile;
  const uint64_t size;
  const LaneRules rules;
  unsigned fewestLanes = 1;
  uint8_t lacksGroups = 0;
  std::vector<Plan> plans;
};

} // namespace

std::vector<Plan> listCandidates(Function &kernel, const Specialization &facts,
                                 const Target &target, const PlanWishes &wishes,
                                 Plan::Reason noLanes) {
  return CandidateLister(kernel, facts, target, wishes).list(noLanes);
}

} // namespace trefoil::compiler
