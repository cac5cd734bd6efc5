#include "compiler/analysis/kernel_traits.h"

#include "compiler/analysis/lock_step.h"
#include "compiler/analysis/loop_walks.h"
#include "compiler/analysis/pointer_uses.h"
#include "compiler/ir/lane_operations.h"
#include "compiler/ir/markers.h"
#include "compiler/ir/primitives.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/StructuralHash.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

constexpr unsigned kHugeKernel = 30'000; ///< In instructions.
/// For a loop of unknown length inside another.
constexpr double kAssumedInnerTrips = 32;

void countWork(const BasicBlock &block, LoopWalks &walks, KernelTraits &traits) {
  auto work = double(block.size());
  for (const Instruction &instruction : block)
    if (const Function *math = sharedMathCalledBy(instruction)) work += math->getInstructionCount();
  uint64_t size = block.size();
  bool lengthIsOpen = false;
  for (const Loop *loop = walks.loops.getLoopFor(&block); loop; loop = loop->getParentLoop()) {
    if (unsigned trips = walks.evolution.getSmallConstantTripCount(loop)) {
      work *= trips;
      if (hasUnrollTransformation(loop) == TM_ForcedByUser)
        size = std::min<uint64_t>(size * trips, kHugeKernel);
    } else if (std::exchange(lengthIsOpen, true)) {
      work *= kAssumedInnerTrips;
    }
  }
  traits.size += size;
  (lengthIsOpen ? traits.workPerTrip : traits.fixedWork) += work;
}

bool usesLocalMemory(const Function &kernel) {
  auto isLocal = [](const Value &value) {
    return value.getType()->isPointerTy() && value.getType()->getPointerAddressSpace() == kLocal;
  };
  return any_of(kernel.args(), isLocal) || any_of(kernel.getParent()->globals(), isLocal);
}

using Values = SmallSetVector<const Value *, 32>;

/// Walks back through integer arithmetic.
void addOperands(Values &values) {
  for (size_t i = 0; i < values.size(); ++i)
    if (isa<BinaryOperator, CastInst, ICmpInst, SelectInst, PHINode, FreezeInst, MinMaxIntrinsic>(
            values[i]))
      for (const Value *operand : cast<Instruction>(values[i])->operands())
        if (operand->getType()->isIntegerTy()) values.insert(operand);
}

Values findLoopBounds(const Function &kernel, const LoopInfo &loops) {
  Values bounds;
  for (const BasicBlock &block : kernel) {
    const auto *branch = dyn_cast<BranchInst>(block.getTerminator());
    const Loop *loop = loops.getLoopFor(&block);
    if (branch && branch->isConditional() && loop && loop->isLoopExiting(&block))
      bounds.insert(branch->getCondition());
  }
  addOperands(bounds);
  return bounds;
}

/// The values for which a constant helps most.
Values findSteeringValues(const Function &kernel, const Values &loopBounds) {
  Values indices, steering = loopBounds;
  for (const Instruction &instruction : instructions(kernel)) {
    if (const auto *address = dyn_cast<GetElementPtrInst>(&instruction))
      indices.insert(address->idx_begin(), address->idx_end());
    if (instruction.isIntDivRem()) steering.insert(instruction.getOperand(1));
    // A flag, such as `transposed`, that chooses between the ways of a kernel.
    if (const auto *test = dyn_cast<ICmpInst>(&instruction); test && test->isEquality() &&
                                                             isa<Argument>(test->getOperand(0)) &&
                                                             isa<ConstantInt>(test->getOperand(1)))
      steering.insert(test->getOperand(0));
  }
  addOperands(indices);
  for (const Value *index : indices)
    if (const auto *step = dyn_cast<BinaryOperator>(index);
        step && step->getOpcode() == Instruction::Mul && !isa<Constant>(step->getOperand(1)))
      steering.insert(step);
  addOperands(steering);
  return steering;
}

} // namespace

KernelTraits findTraits(Function &kernel) {
  LoopWalks walks(kernel);
  KernelTraits traits;
  traits.cooperates = usesLocalMemory(kernel);
  traits.fingerprint = StructuralHash(kernel, /*DetailedHash=*/true);
  traits.isHuge = kernel.getInstructionCount() > kHugeKernel;
  for (const BasicBlock &block : kernel) {
    countWork(block, walks, traits);
    for (const Instruction &instruction : block)
      if (asLaneOperation(&instruction)) {
        traits.needsLockStep = traits.observesSubGroups = traits.cooperates = true;
      } else if (std::optional<PrimitiveCall> call = asPrimitive(&instruction)) {
        if (is_contained({Primitive::GlobalId, Primitive::LocalId, Primitive::GroupId},
                         call->primitive))
          traits.idDimensions = std::max(traits.idDimensions, call->dimension + 1);
        traits.observesSubGroups |= call->primitive == Primitive::SubGroupSize;
        traits.cooperates |= call->primitive == Primitive::Barrier;
        traits.observesGroups |=
            is_contained({Primitive::LocalSize, Primitive::EnqueuedLocalSize, Primitive::LocalId,
                          Primitive::LinearId, Primitive::GroupCount, Primitive::GroupId},
                         call->primitive);
      }
  }
  traits.countsOnWarps = countsOnWarps(kernel);
  traits.observesGroups |= traits.cooperates || traits.observesSubGroups;

  for (const Argument &argument : kernel.args())
    if (argument.getArgNo() < KernelTraits::kTrackedArguments &&
        argument.getType()->isPointerTy()) {
      traits.unusedBuffers[argument.getArgNo()] = argument.use_empty();
      traits.unwrittenBuffers[argument.getArgNo()] = isOnlyRead(argument);
    }

  traits.outputs = findOutputs(kernel, walks.loops);

  const Values loopBounds = findLoopBounds(kernel, walks.loops);
  for (const Value *value : findSteeringValues(kernel, loopBounds)) {
    const auto *argument = dyn_cast<Argument>(value);
    if (argument && argument->getArgNo() < KernelTraits::kTrackedArguments) {
      traits.steeringArguments.set(argument->getArgNo());
      traits.loopBounds[argument->getArgNo()] = loopBounds.contains(argument);
    }
    if (isPrimitive(value, Primitive::GlobalSize) || isPrimitive(value, Primitive::GroupCount))
      traits.steeringGlobalSize[asPrimitive(value)->dimension] = true;
  }
  return traits;
}

} // namespace trefoil::compiler
