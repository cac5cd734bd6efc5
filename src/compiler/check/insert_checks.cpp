#include "compiler/check/insert_checks.h"

#include "compiler/check/expose_faults.h"
#include "compiler/check/image_functions.h"
#include "compiler/check/spoilage.h"
#include "compiler/check/unwritten_values.h"
#include "compiler/ir/lane_operations.h"
#include "compiler/ir/primitives.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace trefoil::compiler::check {
namespace {

/// Runs `access` only if `isAllowed`; its result is otherwise zero. Gives the place for the code
/// that runs instead.
Instruction *guard(Instruction &access, Value *isAllowed) {
  Instruction *allowed = nullptr, *refused = nullptr;
  SplitBlockAndInsertIfThenElse(isAllowed, access.getIterator(), &allowed, &refused);
  if (!access.use_empty()) {
    PHINode *result = IRBuilder<>(&access).CreatePHI(access.getType(), 2);
    access.replaceAllUsesWith(result);
    result->addIncoming(&access, allowed->getParent());
    result->addIncoming(Constant::getNullValue(access.getType()), refused->getParent());
  }
  access.moveBefore(allowed->getIterator());
  return refused;
}

/// The instructions that are an atomic write, or that one can follow.
SmallPtrSet<const Instruction *, 32> findReleasable(Function &kernel) {
  auto releases = [](const Instruction &step) { return step.isAtomic() && step.hasAtomicStore(); };
  df_iterator_default_set<BasicBlock *> leading;
  for (BasicBlock &block : kernel)
    if (any_of(block, releases)) for_each(inverse_depth_first_ext(&block, leading), [](auto) {});
  SmallPtrSet<const Instruction *, 32> releasable;
  for (BasicBlock *block : leading) {
    bool follows = any_of(successors(block), [&](BasicBlock *next) { return leading.count(next); });
    for (const Instruction &instruction : reverse(*block)) {
      follows |= releases(instruction);
      if (follows) releasable.insert(&instruction);
    }
  }
  return releasable;
}

std::vector<Step> findSteps(Function &kernel) {
  std::vector<Step> steps;
  for (Instruction &instruction : instructions(kernel))
    if (!passesSpoilage(instruction)) steps.push_back({&instruction});
  return steps;
}

class Instrumenter {
public:
  Instrumenter(Function &kernel, const KernelSignature &signature)
      : kernel(kernel), origins(kernel, signature, table), releasable(findReleasable(kernel)),
        steps(findSteps(kernel)), spoilable(findSpoilableValues(kernel, origins)), host(kernel) {}

  void run() {
    for (Step &step : steps) {
      for (const Access &access : accessesOf(*step.instruction))
        addAccess(step, access);
      checkImageCall(*step.instruction, origins, table, host);
    }
    declareVariables();
    followUnwrittenValues(kernel, spoilable, steps, host);
    // Last first, as splitting a block moves the rest of it.
    for (const Step &step : reverse(steps))
      checkStep(step);
    host.finish();
    host.setTable(table.emit(*kernel.getParent()));
  }

private:
  Value *addSite(Action action, Instruction &instruction) {
    return IRBuilder<>(&instruction).getInt32(table.addSite({.action = action}, instruction));
  }

  uint32_t addSite(const Access &access, const Instruction &instruction) {
    GroupCopy copy = groupCopyOf(instruction);
    auto *bytes = dyn_cast<ConstantInt>(&*access.bytes);
    bool isPlain = access.action == Action::Read || access.action == Action::Write;
    Type *type = isa<LoadInst, StoreInst>(instruction) ? getLoadStoreType(&instruction) : nullptr;
    return table.addSite(
        {.bytes = bytes ? uint32_t(bytes->getZExtValue()) : 0,
         .action = access.action,
         .isByGroup = copy != GroupCopy::None,
         .mayHaveGaps =
             copy == GroupCopy::None ? !type || type->isAggregateType() : copy == GroupCopy::Padded,
         .mayRelease = releasable.contains(&instruction),
         .mayAcquire = !isPlain && !instruction.use_empty(),
         .alignment = access.alignment.bytes,
         .inset = access.alignment.inset,
         .componentBytes = type ? componentBytesOf(type, kernel.getDataLayout()) : uint8_t(0)},
        instruction);
  }

  void addAccess(Step &step, const Access &access) {
    CheckedAccess checked{access, origins.of(*access.pointer)};
    bool writes = changesMemory(access.action);
    if (writes) origins.noteWrite(checked.origin);
    if (auto *number = dyn_cast<ConstantInt>(&*checked.origin.object)) {
      const Object &object = table.object(number->getZExtValue());
      if (object.kind == ObjectKind::Unchecked) return;
      if (object.kind == ObjectKind::Private || (object.kind == ObjectKind::Constant && !writes))
        checked.knownSize = object.bytes;
      origins.alignVariable(number->getZExtValue(), Align(access.alignment.bytes));
    }
    checked.site = addSite(access, *step.instruction);
    if (!writes && !checked.knownSize) {
      IRBuilder<> builder(step.instruction);
      checked.verdict = host.ask(builder, kReadSymbol, describe(builder, checked));
    }
    step.accesses.push_back(checked);
  }

  void declareVariables() {
    for (auto [object, variable] : origins.reachableVariables()) {
      auto *definition = dyn_cast<Instruction>(variable);
      IRBuilder<> builder(definition && !definition->comesBefore(host.start())
                              ? definition->getNextNode()
                              : host.start());
      host.tell(builder, kDeclareSymbol, {builder.getInt32(object), variable});
    }
  }

  void checkBarrier(Instruction &barrier) {
    IRBuilder<> builder(&barrier);
    // Those within work-group functions and wait_group_events have no flags.
    Value *fences = markedFences(barrier.getPrevNode());
    if (!fences) fences = builder.getInt32(kAllFences);
    Value *site = addSite(Action::Barrier, barrier);
    const bool isOfGroup = isPrimitive(&barrier, Primitive::Barrier);
    if (isOfGroup) host.tell(builder, kArriveSymbol, {site});
    builder.SetInsertPoint(barrier.getNextNode());
    if (isOfGroup)
      host.tell(builder, kResumeSymbol, {fences});
    else
      host.tell(builder, kSubGroupBarrierSymbol, {site, fences});
  }

  void checkStep(const Step &step) {
    Instruction &instruction = *step.instruction;
    if (Value *isZero = markedZeroDivisor(instruction)) {
      IRBuilder<> builder(&instruction);
      host.tellIf(builder, isZero, kDivideByZeroSymbol, {addSite(Action::Division, instruction)});
      instruction.eraseFromParent();
    } else if (markedFences(&instruction)) {
      instruction.eraseFromParent();
    } else if (isPrimitive(&instruction, Primitive::Barrier) ||
               asLaneOperation(&instruction) == LaneOperation::Sync) {
      checkBarrier(instruction);
    }
    for (const CheckedAccess &access : step.accesses) {
      IRBuilder<> builder(&instruction);
      if (access.knownSize) {
        checkBounds(instruction, access);
        checkAlignment(instruction, access);
      } else if (access.verdict) {
        guard(instruction, builder.CreateICmpNE(access.verdict, builder.getInt64(kRefused)));
      } else {
        Arguments arguments = describe(builder, access);
        arguments.push_back(step.isWrittenByHost() ? sourceOf(instruction) : builder.getInt64(0));
        // The write stays even so, since later stages must see what the kernel may change.
        guard(instruction, builder.CreateICmpEQ(host.ask(builder, kWriteSymbol, arguments),
                                                builder.getInt64(kAllowed)));
      }
    }
  }

  void checkBounds(Instruction &instruction, const CheckedAccess &access) {
    IRBuilder<> builder(&instruction);
    Arguments arguments = describe(builder, access);
    Value *size = builder.getInt64(*access.knownSize), *bytes = arguments.back();
    Value *fits = builder.CreateICmpULE(bytes, size);
    fits = builder.CreateAnd(
        builder.CreateICmpULE(access.origin.offset, builder.CreateSub(size, bytes)), fits);
    if (fits == builder.getTrue()) return;
    // The host finds the same fault, and words it after the site's action.
    builder.SetInsertPoint(guard(instruction, fits));
    host.ask(builder, kReadSymbol, arguments);
  }

  void checkAlignment(Instruction &instruction, const CheckedAccess &access) {
    const auto [bytes, inset] = access.alignment;
    const KnownBits offset = computeKnownBits(access.origin.offset, kernel.getDataLayout());
    if (inset % bytes == 0 && offset.countMinTrailingZeros() >= Log2_32(bytes)) return;
    IRBuilder<> builder(&instruction);
    Value *excess = builder.CreateAnd(
        builder.CreateSub(access.origin.offset, builder.getInt64(inset)), bytes - 1);
    host.tellIf(builder, builder.CreateIsNotNull(excess), kMisalignedSymbol,
                describe(builder, access));
  }

  /// The address of the bytes that a store or copy writes.
  Value *sourceOf(Instruction &write) {
    if (auto *copy = dyn_cast<MemTransferInst>(&write)) return copy->getRawSource();
    Value *value = cast<StoreInst>(write).getValueOperand();
    AllocaInst *slot = host.slotFor(value->getType());
    IRBuilder<>(&write).CreateStore(value, slot);
    return slot;
  }

  Function &kernel;
  TableBuilder table;
  PointerOrigins origins;
  // These three look at the kernel as it is before `host` inserts the first call.
  SmallPtrSet<const Instruction *, 32> releasable;
  std::vector<Step> steps;
  SpoilableValues spoilable;
  HostCalls host;
};

} // namespace
} // namespace trefoil::compiler::check

void trefoil::compiler::insertChecks(Function &kernel, const KernelSignature &signature,
                                     Optimizer &optimizer) {
  check::exposeFaults(kernel, optimizer);
  check::Instrumenter(kernel, signature).run();
}
