#include "compiler/plan/cost_model.h"

#include "compiler/analysis/adjacent_accesses.h"
#include "compiler/analysis/linear_address.h"
#include "compiler/analysis/load_forms.h"
#include "compiler/analysis/local_arrays.h"
#include "compiler/analysis/waiting_loops.h"
#include "compiler/ir/primitives.h"
#include "compiler/plan/register_pressure.h"
#include "compiler/plan/sum_passes.h"

#include <cmath>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// The loop over gangs, in scalar instructions. Each barrier starts another.
constexpr double kGangOverhead = 6;
/// With each doubling of the lanes, the slowest takes this much longer than the average.
constexpr double kDivergencePerDoubling = 0.2;
/// The same if the rounds depend only on ids, in which neighbours differ little.
constexpr double kSkewPerDoubling = 0.08;
/// A value beyond the registers is stored and loaded in each round, and again after each of these
/// many operations for each live value.
constexpr double kOperationsBetweenSpills = 12;
/// If a loop's own variables overflow the registers, each update of one costs up to this share of a
/// spill.
constexpr double kSpillsPerUpdate = 0.35;
/// Masks and idle lanes at the ends of rows, for each doubling of a gang that may not be full.
constexpr double kMaskPenalty = 0.12;
/// What remains of a miss if the line is still in the second-level cache.
constexpr double kNearMiss = 0.25;
/// For each doubling of the code: beyond the window, and beyond what the CPU keeps decoded.
constexpr double kSizePenalty = 0.03, kDecodingPenalty = 0.18;
/// For an access behind a branch, with each doubling of a gang beyond one register: more gangs have
/// lanes on both sides, and need masks.
constexpr double kMixingPenalty = 0.2;

/// The share of a gather's time that goes into testing and extracting its offsets.
constexpr double kFindingLanes = 0.5;
constexpr unsigned kLanesOfGathers = 32;

bool takesLanesInTurn(const ControlNode &loop) {
  return any_of(*loop.block, [](const Instruction &instruction) {
    return asWaitMark(instruction) == Wait::Spin || asWaitMark(instruction) == Wait::Contest;
  });
}

bool endsOnData(const Loop &loop, const LaneShapes &shapes) {
  return any_of(loop.blocks(), [&](const BasicBlock *block) {
    const auto *branch = dyn_cast<BranchInst>(block->getTerminator());
    return branch && branch->isConditional() && loop.isLoopExiting(block) &&
           shapes.of(branch->getCondition()).kind == Shape::Varying;
  });
}

bool isContiguous(const MemoryAccess &how) {
  return how.kind == MemoryAccess::Span && !how.needsCheck;
}

/// Offsets that are at most `gap` apart belong to one run.
double countRuns(std::vector<int64_t> offsets, int64_t gap) {
  sort(offsets);
  double runs = 1;
  for (size_t i = 1; i < offsets.size(); ++i)
    runs += offsets[i] - offsets[i - 1] > gap;
  return runs;
}

bool mayMispredict(const Instruction &instruction, const KernelProfile &profile) {
  const auto *branch = dyn_cast<BranchInst>(&instruction);
  return branch && branch->isConditional() &&
         profile.frequency(branch->getSuccessor(0)) == profile.frequency(branch->getSuccessor(1));
}

} // namespace

CostModel::CostModel(const KernelProfile &profile, const LaneLayout &layout, unsigned width,
                     const PackedValues &packed)
    : profile(profile), costs(profile.target.costs), layout(layout), width(width), packed(packed),
      bodies(profile.bodies.size()) {
  bodies.front().cycles.shared = kGangOverhead * costs.scalar;
  for (const LocalArray &array : findLocalArrays(profile.kernel))
    if (width > 1 && array.gainsFromPlanes(layout.shapes, packed))
      for (const LocalArray::Place &place : array.places)
        inPlanes.insert(place.access);
  for (const BasicBlock &block : profile.kernel)
    addBlock(block);
  for (const BreadthFirstLoop &loop : layout.breadthFirstLoops)
    bodies[profile.bodyOf(loop.header)].mayRunBreadthFirst = true;
  if (width > 1) measurePressure();
}

bool CostModel::differsByRow(const Value *value) const {
  return layout.rows && layout.rows->differs(value);
}

/// Whether the lanes of a load have no stride, but lie alike in all rows.
bool CostModel::rowsShareLanes(const Instruction &load) const {
  if (!isResampled(load, layout.shapes)) return false;
  const LinearAddress address(load.getOperand(0), load.getDataLayout());
  return all_of(make_first_range(address.factors), [&](const Value *term) {
    return layout.shapes.isUniform(term) || !differsByRow(term);
  });
}

bool CostModel::needsRegisters(const Value *value) const {
  return layout.shapes.needsVectors(value) && !value->getType()->isPointerTy() &&
         !(value->getType()->isIntegerTy(1) && profile.target.hasMaskRegisters);
}

void CostModel::addBlock(const BasicBlock &block) {
  BodyCosts &body = bodies[profile.bodyOf(&block)];
  const double frequency = profile.frequency(&block);
  const ControlNode *loop = layout.shapes.control().nodeOf(&block).enclosing;
  if (loop && loop->block == &block && width > 1) {
    const double growth =
        endsOnData(*loop->loop, layout.shapes) ? kDivergencePerDoubling : kSkewPerDoubling;
    if (loop->diverges)
      body.divergence = takesLanesInTurn(*loop) ? width : 1 + growth * Log2_32(width);
    for (const PHINode &phi : block.phis())
      if (needsRegisters(&phi)) body.carriedRegisters += packedCosts.registersOf(phi);
  }

  for (const Instruction &instruction : block) {
    const bool isOwn = differsByRow(&instruction);
    double cycles = 0;
    if (isa<LoadInst, StoreInst>(instruction))
      cycles = addAccess(instruction, isOwn);
    else if (isPrimitive(&instruction, Primitive::Barrier))
      cycles = kGangOverhead * costs.scalar;
    else if (packed.contains(&instruction))
      cycles = packedCosts.cyclesOf(instruction);
    else if (width > 1)
      cycles = gangCycles(instruction, layout.shapes, width, profile);
    else
      cycles = mayMispredict(instruction, profile) ? costs.misprediction
                                                   : scalarCycles(instruction, profile);
    if (!packed.empty()) cycles += packedCosts.conversionCycles(instruction);
    body.cycles[isOwn] += frequency * cycles;
    if (&block == profile.hottest) cyclesInHottest[&instruction] = cycles;
    if (isOwn && width > 1 && rowsShareLanes(instruction)) {
      hasRowsOfGathers = true;
      body.cycles.perRow -= kFindingLanes * frequency * cycles;
      body.cycles.shared += kFindingLanes * frequency * cycles;
    }
    if (cycles == 0) continue;
    const bool isWide = width > 1 && !layout.shapes.isUniform(&instruction);
    // An access may take an operation for each lane. Slow arithmetic is still one for a register.
    const double most =
        instruction.mayReadOrWriteMemory() ? width : packedCosts.registersOf(instruction);
    body.operations[isOwn] += isWide ? std::min(cycles / costs.vector, most) : 1;
  }
}

double CostModel::addAccess(const Instruction &access, bool differsByRow) {
  const BasicBlock *block = access.getParent();
  MemoryAccess how{MemoryAccess::Single};
  double cycles = scalarCycles(access, profile);
  if (width > 1) {
    how = classifyAccess(access, layout.shapes, profile.smallBuffers);
    const bool isUnrolled = profile.rowWalks.contains(&access) &&
                            !layout.shapes.control().nodeOf(block).enclosing->diverges;
    const unsigned merged =
        isUnrolled ? kRowWalkUnrolling : profile.runLengths.lookup_or(&access, 1);
    cycles = packed.contains(&access)
                 ? packedCosts.cyclesOf(access)
                 : accessCycles(access, how, merged, layout.shapes, width, profile);
    if (how.kind == MemoryAccess::Span && inPlanes.contains(&access))
      cycles = costs.memory * registersFor(getLoadStoreType(&access), width, profile);
    const bool isMasked = layout.shapes.control().isUnderDivergence(block);
    if (how.needsCheck || (isMasked && how.kind != MemoryAccess::Single)) fallbackSize += width;
    // A folded gang has more edges than a row, and a pattern needs all its lanes.
    if (how.kind == MemoryAccess::Patterned && layout.shapes.lanes().isFolded() && isMasked)
      cycles = std::lerp(cycles, accessCycles(access, {}, 1, layout.shapes, width, profile),
                         std::min(kMixingPenalty * Log2_32(width / 2), 1.0));
    if (isContiguous(how) && isMasked)
      cycles *= 1 + kMixingPenalty * Log2_64(divideCeil(width, profile.target.naturalWidth()));
  }
  if (getLoadStoreAddressSpace(&access) != kGlobal) return cycles;
  bodies[profile.bodyOf(block)].gathers += how.kind == MemoryAccess::Scattered || how.needsCheck;
  const bool isAdjacent =
      how.kind == MemoryAccess::Spaced && layout.alongRows &&
      isContiguous(classifyAccess(access, *layout.alongRows, profile.smallBuffers));
  accesses.push_back({&access, how, profile.bodyOf(block), profile.frequency(block), differsByRow,
                      isAdjacent, cycles});
  return cycles;
}

void CostModel::measurePressure() {
  const ControlTree &control = layout.shapes.control();
  const Loop *loop = control.loops().getLoopFor(profile.hottest);
  auto pressureOf = [&](bool onlyPerRow) {
    return registerPressure(control, loop, [&](const Value *value) {
      return needsRegisters(value) && (!onlyPerRow || differsByRow(value))
                 ? packedCosts.registersOf(*value)
                 : 0;
    });
  };
  pressure.perRow = layout.rows ? pressureOf(true) : 0;
  pressure.shared = pressureOf(false) - pressure.perRow;
  if (!loop) return;
  considerPasses(*loop);
  SmallPtrSet<const Value *, 32> carried;
  for (const BasicBlock *block : control.blocks()) {
    if (control.loops().getLoopFor(block) != loop) continue;
    for (const Instruction &step : *block) {
      const bool isVariable = isa<PHINode>(step) && block == loop->getHeader();
      const auto isCarried = [&](const Value *operand) { return carried.contains(operand); };
      if (!needsRegisters(&step) || (!isVariable && none_of(step.operand_values(), isCarried)))
        continue;
      carried.insert(&step);
      if (isa<BinaryOperator, CallInst>(step)) updates += packedCosts.registersOf(step);
    }
  }
}

void CostModel::considerPasses(const Loop &loop) {
  const SumPasses passes = planSumPasses(loop, profile.target, [&](const Value *value) {
    return needsRegisters(value) ? packedCosts.registersOf(*value) : 0;
  });
  if (passes.count == 1) return;
  // A pass also needs only some of the terms.
  const double carried = bodies[profile.bodyOf(profile.hottest)].carriedRegisters;
  shareOfPass = passes.registersOfLargest / carried;
  addedByPasses = (passes.count - 1) * kGangOverhead * costs.scalar;
  for (const Instruction *instruction : passes.repeated)
    addedByPasses += cyclesInHottest.lookup(instruction);
}

/// For one round of the hottest body.
double CostModel::spillCycles(unsigned rows, double operations) const {
  // Constants and addresses need a few registers too.
  const double room = 0.85 * profile.target.vectorRegisters;
  const double share = rows == 1 ? shareOfPass : 1, passes = rows == 1 ? addedByPasses : 0;
  // A few rows of gathers end up one after the other more than side by side.
  const bool takeTurns = hasRowsOfGathers && width * rows <= kLanesOfGathers;
  const double live =
      share * (pressure.shared + pressure.perRow * (takeTurns ? std::sqrt(rows) : rows));
  const double excess = live - room;
  if (excess <= 0) return passes;
  const double carried =
      std::max(share * bodies[profile.bodyOf(profile.hottest)].carriedRegisters, room);
  return passes +
         costs.spill *
             (excess / share * (1 + operations * share / (kOperationsBetweenSpills * live)) +
              kSpillsPerUpdate * rows * updates * std::pow(1 - room / carried, 2));
}

/// Accesses that are far apart between lanes, but adjacent between rows, become one.
double CostModel::savedByMerging(const Access &access, unsigned rows) const {
  if (!access.isAdjacentBetweenRows || rows == 1) return 0;
  const double merged =
      accessCycles(*access.instruction, access.how, std::min(rows, kRowWalkUnrolling),
                   layout.shapes, width, profile);
  return rows * access.frequency * std::max(access.cycles - merged, 0.0);
}

/// For one run of the access by a gang, in one row.
double CostModel::missesOf(const Access &access, const Plan &plan) const {
  const double bytes = double(bytesOf(*access.instruction));
  const double run = profile.runLengths.lookup_or(access.instruction, 1);
  // Lanes that each go on through memory of their own may be more than the prefetchers follow.
  const bool goesOn = access.body != 0 && !profile.farSteps.contains(access.instruction) &&
                      access.how.kind == MemoryAccess::Spaced &&
                      std::abs(access.how.stride) >= kFarStepBytes;
  const bool hasBarrier = profile.bodies[access.body].hasBarrier;
  const double followed = hasBarrier && plan.acrossGroups ? 0 : costs.streams;
  const double unforeseen = goesOn ? std::max(width - followed, 0.0) * bytes / costs.lineBytes : 0;
  // Apart from that, a group meets the same lines between two barriers in every plan.
  if (hasBarrier) return unforeseen;
  if (access.how.kind == MemoryAccess::Spaced) {
    const double lines = (isa<StoreInst>(access.instruction) ? 2 : 1) * width *
                         std::min(double(AbsoluteValue(access.how.stride)) / costs.lineBytes, 1.0) /
                         run;
    // A lane comes back to its line in the next round, if the others have left it in the cache.
    const bool evicts = access.how.stride % costs.wayBytes == 0 && width > costs.ways;
    const double crowding = kNearMiss * std::max(std::log2(double(width) / costs.streams), 0.0);
    const double returning =
        bytes / costs.lineBytes * kNearMiss + (evicts ? kNearMiss : crowding * 0.1);
    if (profile.rowWalks.contains(access.instruction)) return lines * returning;
    if (!access.isAdjacentBetweenRows) return unforeseen + lines * (evicts ? 2 : 1) * kNearMiss;
    return lines * (plan.narrowTiles ? returning : kNearMiss) / plan.rows;
  }
  if (access.how.kind == MemoryAccess::Patterned) {
    const double runs = countRuns(access.how.laneOffsets(width), costs.lineBytes + int64_t(bytes));
    if (!profile.farSteps.contains(access.instruction)) return (runs - 1) * kNearMiss / run;
    return runs * std::sqrt(std::max(width * bytes / runs / costs.lineBytes, 1.0)) / run;
  }
  // The misses of a gather overlap, but all that follows waits for the last. Several gathers share
  // much of that wait.
  const double wait = 2 / std::sqrt(std::max(bodies[access.body].gathers, 1U));
  if (access.how.kind == MemoryAccess::Scattered) return wait;
  if (access.how.kind != MemoryAccess::Span && width > 1) return 0;
  // Such lanes are a gather about every other time.
  if (access.how.needsCheck && !isResampled(*access.instruction, layout.shapes) &&
      layout.shapes.of(getLoadStorePointerOperand(access.instruction)).kind == Shape::Computed)
    return wait / 2 + (access.body == 0 ? 0 : width * kNearMiss);

  // One miss starts a run of adjacent lines, which come more cheaply.
  const double lines = std::sqrt(std::max(width * bytes / costs.lineBytes, 1.0)) / run;
  if (profile.farSteps.contains(access.instruction)) {
    if (plan.breadthFirst && bodies[access.body].mayRunBreadthFirst) return lines * kNearMiss;
    return lines * (plan.narrowTiles && !access.differsByRow ? kNearMiss : 1);
  }
  // Each row is another stream, and the next gang of a narrow tile is in another row.
  if (!access.differsByRow || access.body != 0) return 0;
  // Neighbouring rows of a scaled picture share their lines.
  if (!plan.narrowTiles && isResampled(*access.instruction, layout.shapes)) return 0;
  return lines * kNearMiss * (plan.narrowTiles + std::log2(plan.rows) / 2);
}

double CostModel::bodyCycles(unsigned position, const Plan &plan, double saved) const {
  const KernelProfile::Body &known = profile.bodies[position];
  const BodyCosts &body = bodies[position];
  double issue = body.cycles.with(plan.rows) - saved;
  if (width == 1 && known.isStreaming) return issue / (profile.target.naturalWidth() / 2.0);
  if (position == profile.bodyOf(profile.hottest))
    issue += known.rounds * spillCycles(plan.rows, body.operations.with(plan.rows));
  // Gangs take turns in such a loop. That hides its latency, but its variables go through memory.
  if (plan.breadthFirst && body.mayRunBreadthFirst)
    return body.divergence * (issue + known.rounds * (kGangOverhead * costs.scalar +
                                                      4 * costs.memory * body.carriedRegisters));

  // The CPU overlaps as many independent rounds, or gangs, as its window holds.
  const double operations = body.operations.with(position == 0 ? plan.rows : 1);
  const double overlap = std::max(costs.window / std::max(operations, 1.0), 1.0);
  const double chain =
      std::max(known.carriedChain[width > 1], known.longestChain[width > 1] / overlap);
  return body.divergence * std::hypot(issue, known.rounds * chain);
}

void CostModel::estimate(Plan &plan) const {
  SmallVector<double> saved(bodies.size());
  double cycles = 0, avoidable = 0;
  for (const Access &access : accesses) {
    if (const auto *store = dyn_cast<StoreInst>(access.instruction);
        store && profile.outputs.arguments && profile.outputs.contain(store->getPointerOperand())) {
      const int64_t bytes = bytesOf(*store) * width;
      const double fetch = costs.streamedByte * access.frequency * plan.rows * double(bytes);
      const int64_t run = bytes * profile.runLengths.lookup_or(store, 1);
      cycles += fetch;
      if (access.how.stride * width == run && run % costs.lineBytes == 0) avoidable += fetch;
    }
    // What no loop repeats is seldom in the first-level cache, whatever the plan.
    if (access.body == 0 && (access.how.kind != MemoryAccess::Single || width == 1))
      cycles += costs.streamedByte * width * plan.rows * double(bytesOf(*access.instruction));
    saved[access.body] += savedByMerging(access, plan.rows);
    cycles += costs.miss * access.frequency * (access.differsByRow ? plan.rows : 1) *
              missesOf(access, plan);
  }
  plan.codeSize = 1 + fallbackSize * plan.rows;
  for (unsigned position = 0; position < bodies.size(); ++position) {
    cycles += bodyCycles(position, plan, saved[position]);
    // Rows come with a copy of the kernel that runs them one by one.
    plan.codeSize += bodies[position].operations.with(plan.rows) +
                     (plan.rows > 1 ? bodies[position].operations.with(1) : 0);
  }
  plan.shareOfFetches = avoidable / cycles;
  if (width > 1)
    cycles *= 1 + kSizePenalty * std::log2(1 + plan.codeSize / costs.window) +
              kDecodingPenalty * std::log2(1 + plan.codeSize / costs.decodedOperations);
  if (!plan.alwaysFull)
    cycles *= 1 + kMaskPenalty * Log2_64(2 * divideCeil(width, profile.target.naturalWidth()));
  plan.cyclesPerItem = cycles / (width * plan.rows);
}

} // namespace trefoil::compiler
