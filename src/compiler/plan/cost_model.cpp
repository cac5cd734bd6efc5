#include "compiler/plan/cost_model.h"

#include "compiler/analysis/adjacent_accesses.h"
#include "compiler/analysis/memory_access.h"
#include "compiler/analysis/waiting_loops.h"
#include "compiler/ir/lane_operations.h"
#include "compiler/ir/primitives.h"

#include <llvm/Analysis/IVDescriptors.h>
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

using namespace llvm;

namespace trefoil::compiler {
namespace {

constexpr double kAssumedTrips = 16;
constexpr double kMaxFrequency = 1e12;
constexpr double kRareFrequency = 0.01;

constexpr double kScalarCycles = 0.3;
constexpr double kVectorCycles = 0.6;
constexpr double kMemoryCycles = 0.6;
constexpr double kDivisionCycles = 5;
constexpr double kMispredictionCycles = 3;
constexpr double kGatherLaneCycles = 1.4;
constexpr double kScatterLaneCycles = 2;
constexpr double kLaneLoopCycles = 2.5;
constexpr double kAtomicCycles = 10;
/// Lanes that have left a loop wait for the slowest.
constexpr double kDivergentLoopPenalty = 1.5;

constexpr double kLoadLatency = 5;
constexpr double kFloatLatency = 3;
/// The CPU runs ahead into the code after a loop, which hides the rest of its latency.
constexpr double kExposedLatency = 0.7;
/// Longer loops have enough else to do.
constexpr unsigned kMaxChainedLoopSize = 100;

bool isFree(const Instruction &instruction) {
  return isa<PHINode, FreezeInst, AllocaInst, LifetimeIntrinsic, AddrSpaceCastInst, BitCastInst>(
             instruction) ||
         asPrimitive(&instruction) || asLaneOperation(&instruction) == LaneOperation::Meet;
}

bool isSlowArithmetic(const Instruction &instruction) {
  if (instruction.isIntDivRem()) return !isa<Constant>(instruction.getOperand(1));
  const auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  return instruction.getOpcode() == Instruction::FDiv ||
         (intrinsic && intrinsic->getIntrinsicID() == Intrinsic::sqrt);
}

bool callsSlowPath(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  return call && call->hasFnAttr(Attribute::Cold);
}

bool takesLanesInTurn(const ControlNode &loop) {
  return any_of(*loop.block, [](const Instruction &instruction) {
    return asWaitMark(instruction) == Wait::Spin || asWaitMark(instruction) == Wait::Contest;
  });
}

double latencyOf(const Instruction &instruction) {
  if (isFree(instruction) || isa<GetElementPtrInst, ZExtInst, TruncInst>(instruction)) return 0;
  if (isa<LoadInst>(instruction)) return kLoadLatency;
  return isa<FPMathOperator>(instruction) ? kFloatLatency : 1;
}

/// The cycles from one value of a loop's variable to the next.
double roundLatency(const PHINode &variable, LoopBlocksRPO &blocks, const BasicBlock *latch) {
  DenseMap<const Value *, double> readyAt{{&variable, 0}};
  for (const BasicBlock *block : blocks)
    for (const Instruction &instruction : *block)
      for (const Value *operand : instruction.operands())
        if (readyAt.contains(operand) && &instruction != &variable)
          readyAt[&instruction] = std::max(readyAt.lookup(&instruction),
                                           readyAt.lookup(operand) + latencyOf(instruction));
  return readyAt.lookup(variable.getIncomingValueForBlock(latch));
}

/// Floating-point sums must stay in order, and a hash or a random number needs the one before it.
bool letsRoundsOverlap(PHINode &phi, Loop &loop, LoopWalks &walks) {
  InductionDescriptor counter;
  RecurrenceDescriptor sum;
  return phi.getType()->isIntOrPtrTy() &&
         (InductionDescriptor::isInductionPHI(&phi, &loop, &walks.evolution, counter) ||
          RecurrenceDescriptor::isReductionPHI(&phi, &loop, sum));
}

/// Whether LLVM can run the loop's rounds in lanes, if work-items do not.
bool isStreaming(Loop &loop, LoopWalks &walks) {
  return loop.getNumBlocks() == 1 && walks.evolution.hasLoopInvariantBackedgeTakenCount(&loop) &&
         all_of(*loop.getHeader(), [&](Instruction &instruction) {
           if (auto *phi = dyn_cast<PHINode>(&instruction))
             return letsRoundsOverlap(*phi, loop, walks);
           if (!isa<LoadInst, StoreInst>(instruction)) return !instruction.mayReadOrWriteMemory();
           return !getLoadStoreType(&instruction)->isVectorTy() &&
                  walks.stepOf(instruction) == bytesOf(instruction);
         });
}

} // namespace

uint64_t privateBytesOf(const Function &kernel) {
  uint64_t bytes = 0;
  for (const Instruction &instruction : instructions(kernel))
    if (const auto *array = dyn_cast<AllocaInst>(&instruction))
      bytes += array->getAllocationSize(kernel.getDataLayout()).value_or(TypeSize::getZero());
  return bytes;
}

CostModel::CostModel(Function &kernel, const Target &target, bool smallBuffers)
    : kernel(kernel), target(target), smallBuffers(smallBuffers) {
  LoopWalks walks(kernel);
  DenseMap<const Loop *, double> rounds{{nullptr, 1}};
  for (Loop *loop : walks.loops.getLoopsInPreorder()) {
    unsigned exact = walks.evolution.getSmallConstantTripCount(loop);
    unsigned most = walks.evolution.getSmallConstantMaxTripCount(loop);
    double trips = exact ? exact : most ? std::min<double>(most, kAssumedTrips) : kAssumedTrips;
    double total = std::min(rounds[loop->getParentLoop()] * trips, kMaxFrequency);
    rounds[loop] = total;
    if (trips >= kAssumedTrips && isStreaming(*loop, walks))
      streamingLoops.insert(loop->getHeader());
    rowWalks.insert_range(findRowWalks(*loop, walks));
  }
  for (const BasicBlock &block : kernel)
    frequencies[&block] = rounds[walks.loops.getLoopFor(&block)] *
                          (any_of(block, callsSlowPath) ? kRareFrequency : 1);
  for (const AccessRun &run : findAdjacentRuns(kernel, [](const Instruction &) { return true; }))
    for (const Instruction *access : run)
      runLengths[access] = run.size();
  for (Loop *loop : walks.loops.getLoopsInPreorder())
    if (loop->isInnermost() && !streamingLoops.contains(loop->getHeader()))
      stallCycles += stallCyclesOf(*loop, walks.loops);
}

double CostModel::registersFor(Type *type, unsigned width) const {
  if (!type->isSized()) return 1;
  auto *vector = dyn_cast<FixedVectorType>(type);
  double components = vector ? vector->getNumElements() : 1;
  double bits = kernel.getDataLayout().getTypeSizeInBits(type->getScalarType());
  if (width == 1) return std::ceil(components * bits / target.vectorBits);
  return components * std::ceil(width * bits / target.vectorBits);
}

double CostModel::scalarCyclesOf(const Instruction &instruction) const {
  if (isFree(instruction)) return 0;
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction))
    return instruction.getOperand(0)->getType()->getPointerAddressSpace() == kLocal
               ? 2 * kMemoryCycles
               : kAtomicCycles;
  if (isa<LoadInst, StoreInst>(instruction))
    return kMemoryCycles * registersFor(getLoadStoreType(&instruction), 1);
  if (isSlowArithmetic(instruction)) return kDivisionCycles;
  Type *type = instruction.getType();
  return type->isVectorTy() || type->isFloatingPointTy() ? kVectorCycles * registersFor(type, 1)
                                                         : kScalarCycles;
}

double CostModel::scalarCyclesOf(const BasicBlock &block) const {
  double cycles = 0;
  for (const Instruction &instruction : block) {
    const auto *branch = dyn_cast<BranchInst>(&instruction);
    bool mayMispredict = branch && branch->isConditional() &&
                         frequency(branch->getSuccessor(0)) == frequency(branch->getSuccessor(1));
    cycles += mayMispredict ? kMispredictionCycles : scalarCyclesOf(instruction);
  }
  double speedUp = streamingLoops.contains(&block) ? target.naturalWidth() / 2.0 : 1;
  return frequency(&block) * cycles / speedUp;
}

double CostModel::stallCyclesOf(Loop &loop, const LoopInfo &loops) const {
  double busy = 0, latency = 0;
  size_t size = 0;
  for (const BasicBlock *block : loop.blocks()) {
    busy += scalarCyclesOf(*block);
    size += block->size();
  }
  if (size > kMaxChainedLoopSize) return 0;
  LoopBlocksRPO blocks(&loop);
  blocks.perform(&loops);
  for (const PHINode &variable : loop.getHeader()->phis())
    latency = std::max(latency, roundLatency(variable, blocks, loop.getLoopLatch()));
  return std::max(0.0, frequency(loop.getHeader()) * kExposedLatency * latency - busy);
}

double CostModel::scalarCycles() const {
  double cycles = stallCycles;
  for (const BasicBlock &block : kernel)
    cycles += scalarCyclesOf(block);
  return cycles;
}

unsigned CostModel::mergedWith(const Instruction &access, const LaneShapes &shapes) const {
  bool isUnrolled = rowWalks.contains(&access) &&
                    !shapes.control().nodeOf(access.getParent()).enclosing->diverges;
  return isUnrolled ? kRowWalkUnrolling : runLengths.lookup_or(&access, 1);
}

double CostModel::accessCycles(const Instruction &access, const LaneShapes &shapes,
                               unsigned width) const {
  MemoryAccess plan = classifyAccess(access, shapes, smallBuffers);
  Type *type = getLoadStoreType(&access);
  double registers = registersFor(type, width);
  double transposition = 3 * kVectorCycles * registers;
  double shuffles = type->isVectorTy() ? transposition : 0;
  double scattered = width * (isa<LoadInst>(access) ? kGatherLaneCycles : kScatterLaneCycles);
  unsigned merged = plan.isNear ? mergedWith(access, shapes) : 1;
  scattered = merged > 1 ? scattered / merged + transposition : scattered + shuffles;
  if (shapes.of(getLoadStorePointerOperand(&access)).kind == Shape::Computed) return scattered;

  double check = plan.needsCheck ? 4 * kVectorCycles : 0;
  switch (plan.kind) {
  case MemoryAccess::Single: return check + kMemoryCycles;
  case MemoryAccess::Span: {
    double spread =
        double(AbsoluteValue(plan.stride)) / kernel.getDataLayout().getTypeStoreSize(type);
    return check + 2 * kMemoryCycles * registers * spread + shuffles;
  }
  case MemoryAccess::Spaced:
  case MemoryAccess::Scattered: return scattered;
  case MemoryAccess::LaneByLane: break;
  }
  return width * kLaneLoopCycles;
}

double CostModel::cyclesOf(const Instruction &instruction, const LaneShapes &shapes,
                           unsigned width) const {
  if (isa<LoadInst, StoreInst>(instruction)) return accessCycles(instruction, shapes, width);
  if (asLaneOperation(&instruction) && !isFree(instruction)) return kVectorCycles * Log2_32(width);
  Shape shape = shapes.of(&instruction);
  if (isFree(instruction) || shape.isUniform() || shape.kind == Shape::Strided)
    return scalarCyclesOf(instruction);
  if (instruction.isTerminator())
    return shapes.control().nodeOf(instruction.getParent()).diverges ? 2 : kScalarCycles;
  if (isa<ShuffleVectorInst, GetElementPtrInst>(instruction)) return 0;
  // With a variable index, each component takes a comparison and a blend.
  if (isa<InsertElementInst, ExtractElementInst>(instruction))
    return isa<Constant>(instruction.operands().end()[-1])
               ? 0
               : 2 * kVectorCycles * registersFor(instruction.getOperand(0)->getType(), width);
  if (const auto *update = dyn_cast<AtomicRMWInst>(&instruction);
      update && identityOf(*update) && shapes.isUniform(update->getPointerOperand()))
    return 2 * kAtomicCycles;
  if (instruction.mayReadOrWriteMemory() || callsSlowPath(instruction))
    return width * (kLaneLoopCycles + scalarCyclesOf(instruction));
  return registersFor(instruction.getType(), width) *
         (isSlowArithmetic(instruction) ? 2 * kDivisionCycles : kVectorCycles);
}

double CostModel::gangCycles(const LaneShapes &shapes, unsigned width) const {
  double cycles = 0;
  for (const BasicBlock &block : kernel) {
    const ControlNode *loop = shapes.control().nodeOf(&block).enclosing;
    double weight = frequency(&block);
    if (loop && loop->diverges) weight *= takesLanesInTurn(*loop) ? width : kDivergentLoopPenalty;
    for (const Instruction &instruction : block)
      cycles += weight * cyclesOf(instruction, shapes, width);
  }
  return cycles;
}

} // namespace trefoil::compiler
