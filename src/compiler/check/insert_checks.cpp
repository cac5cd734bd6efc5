#include "compiler/check/insert_checks.h"

#include "compiler/analysis/lane_operations.h"
#include "compiler/analysis/primitives.h"
#include "compiler/check/accesses.h"
#include "compiler/check/expose_faults.h"
#include "compiler/check/pointer_origins.h"
#include "compiler/check/private_traces.h"
#include "compiler/check/unwritten_values.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace trefoil::compiler::check {
namespace {

/// Pointers go to the host as integers, whatever their address space.
CallInst *callHost(IRBuilder<> &builder, StringRef symbol, Type *result,
                   SmallVector<Value *, 8> arguments) {
  for (Value *&argument : arguments)
    if (argument->getType()->isPointerTy())
      argument = builder.CreatePtrToInt(argument, builder.getInt64Ty());
  auto types = map_to_vector(arguments, [](Value *argument) { return argument->getType(); });
  FunctionCallee host = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      symbol, FunctionType::get(result, types, false));
  CallInst *call = builder.CreateCall(host, arguments);
  call->setDoesNotThrow();
  return call;
}

Value *linearId(IRBuilder<> &builder, Primitive id, Primitive size) {
  Value *linear = callPrimitive(builder, id, 2);
  for (unsigned d : {1, 0}) {
    linear = builder.CreateMul(linear, callPrimitive(builder, size, d));
    linear = builder.CreateAdd(linear, callPrimitive(builder, id, d));
  }
  return linear;
}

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

/// SROA keeps the padding of a struct in variables of its own, and copies it along.
bool copiesIntoPadding(const Instruction &instruction) {
  const auto *copy = dyn_cast<MemTransferInst>(&instruction);
  const auto *to = copy ? dyn_cast<AllocaInst>(getUnderlyingObject(copy->getRawDest())) : nullptr;
  return to && to->getAllocatedType()->isArrayTy() &&
         to->getAllocatedType()->getArrayElementType()->isIntegerTy(8);
}

struct CheckedAccess : Access {
  Origin origin;
  uint32_t site = 0;
  /// Set where the kernel can test the bounds by itself, and nothing else can go wrong.
  std::optional<uint64_t> knownSize;
  Value *verdict = nullptr; ///< Of a read that the host checks.
};

/// An instruction of the program that does more than compute a value.
struct Step {
  Instruction *instruction;
  SmallVector<CheckedAccess, 1> accesses;
};

class Instrumenter {
public:
  Instrumenter(Function &kernel, const KernelSignature &signature)
      : kernel(kernel), origins(kernel, signature, table), releasable(findReleasable(kernel)) {}

  void run() {
    std::vector<Step> steps;
    for (Instruction &instruction : instructions(kernel))
      if (!passesTraces(instruction)) steps.push_back({&instruction});
    enter();
    for (Step &step : steps)
      for (const Access &access : accessesOf(*step.instruction))
        addAccess(step, access);
    privateTraces.addLoads(kernel, origins, traces);
    propagateTraces(kernel, traces);
    privateTraces.addStores(traces);
    // While the operands are still those that the traces are known for.
    auto stored = map_to_vector(reverse(steps), [&](Step &step) { return checkOperands(step); });
    // Last first, as splitting a block moves the rest of it.
    for (auto [step, trace] : zip_equal(reverse(steps), stored))
      checkStep(step, trace);
    item->setArgOperand(1, ConstantExpr::getPtrToInt(table.emit(*kernel.getParent()), wordType()));
  }

private:
  Type *wordType() const { return Type::getInt64Ty(kernel.getContext()); }

  void enter() {
    IRBuilder<> builder(&kernel.getEntryBlock(), kernel.getEntryBlock().getFirstInsertionPt());
    builder.SetInsertPointPastAllocas(&kernel);
    item = callHost(builder, kEnterSymbol, wordType(),
                    {callPrimitive(builder, Primitive::Geometry), builder.getInt64(0),
                     linearId(builder, Primitive::GroupId, Primitive::GroupCount),
                     linearId(builder, Primitive::LocalId, Primitive::LocalSize),
                     callPrimitive(builder, Primitive::ScratchBound, 0),
                     callPrimitive(builder, Primitive::ScratchBound, 1)});
  }

  void notify(Instruction *before, StringRef symbol, SmallVector<Value *, 8> arguments = {}) {
    IRBuilder<> builder(before);
    arguments.insert(arguments.begin(), item);
    callHost(builder, symbol, builder.getVoidTy(), arguments);
  }

  Value *addSite(Action action, Instruction &instruction) {
    return IRBuilder<>(&instruction).getInt32(table.addSite({.action = action}, instruction));
  }

  uint32_t addSite(const Access &access, const Instruction &instruction) {
    GroupCopy copy = groupCopyOf(instruction);
    auto *bytes = dyn_cast<ConstantInt>(&*access.bytes);
    bool isPlain = access.action == Action::Read || access.action == Action::Write;
    return table.addSite({.bytes = bytes ? uint32_t(bytes->getZExtValue()) : 0,
                          .action = access.action,
                          .isByGroup = copy != GroupCopy::None,
                          .mayHaveGaps = copy == GroupCopy::None ? isa<CallInst>(instruction)
                                                                 : copy == GroupCopy::Padded,
                          .mayRelease = releasable.contains(&instruction),
                          .mayAcquire = !isPlain && !instruction.use_empty()},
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
    }
    checked.site = addSite(access, *step.instruction);
    if (!writes && !checked.knownSize) {
      IRBuilder<> builder(step.instruction);
      checked.verdict = callHost(builder, kReadSymbol, wordType(), describe(builder, checked));
      unsigned space = access.pointer->get()->getType()->getPointerAddressSpace();
      if ((space == kLocal || space == kGeneric) && !copiesIntoPadding(*step.instruction))
        traces[step.instruction] = builder.CreateAnd(checked.verdict, ~kRefused);
    }
    step.accesses.push_back(checked);
  }

  SmallVector<Value *, 8> describe(IRBuilder<> &builder, const CheckedAccess &access) const {
    // Without its address, a variable can still end up in registers.
    Value *address = access.knownSize ? builder.getInt64(0) : access.pointer->get();
    return {item,
            builder.getInt32(access.site),
            access.origin.object,
            access.origin.offset,
            address,
            builder.CreateZExt(access.bytes, wordType())};
  }

  /// The host makes the plain writes that it checks, so that it can compare values.
  static bool isWrittenByHost(const Step &step) {
    return isa<StoreInst, MemTransferInst>(step.instruction) && !step.accesses.empty() &&
           step.accesses.back().action == Action::Write && !step.accesses.back().knownSize;
  }

  /// Reports the use of unwritten values. Gives instead the trace of a value that the host writes,
  /// since it may only be going back to local memory.
  Value *checkOperands(const Step &step) {
    Instruction &instruction = *step.instruction;
    SmallVector<Value *, 2> used;
    for (Value *operand : instruction.operands())
      used.push_back(traces.lookup(operand));
    // A call that reads memory copies it elsewhere.
    if (isa<CallInst>(instruction)) used.insert(used.begin(), traces.lookup(&instruction));
    Value *stored = isWrittenByHost(step) ? std::exchange(used.front(), nullptr) : nullptr;
    if (privateTraces.keepsTrace(instruction)) used.front() = nullptr;
    for (Value *trace : used)
      if (trace) {
        Value *isSpoiled = IRBuilder<>(&instruction).CreateIsNotNull(trace);
        notify(SplitBlockAndInsertIfThen(isSpoiled, instruction.getIterator(), false),
               kUseUnwrittenSymbol, {trace});
      }
    return stored ? stored : ConstantInt::get(wordType(), 0);
  }

  void checkStep(const Step &step, Value *storedTrace) {
    Instruction &instruction = *step.instruction;
    if (Value *isZero = markedZeroDivisor(instruction)) {
      Value *site = addSite(Action::Division, instruction);
      notify(SplitBlockAndInsertIfThen(isZero, instruction.getIterator(), false),
             kDivideByZeroSymbol, {site});
      instruction.eraseFromParent();
    } else if (isPrimitive(&instruction, Primitive::Barrier)) {
      notify(&instruction, kArriveSymbol, {addSite(Action::Barrier, instruction)});
      notify(instruction.getNextNode(), kResumeSymbol);
    } else if (asLaneOperation(&instruction) == LaneOperation::Sync) {
      notify(instruction.getNextNode(), kSubGroupBarrierSymbol);
    }
    for (const CheckedAccess &access : step.accesses) {
      IRBuilder<> builder(&instruction);
      if (access.knownSize) {
        checkBounds(instruction, access);
      } else if (access.verdict) {
        guard(instruction, builder.CreateICmpNE(access.verdict, builder.getInt64(kRefused)));
      } else {
        SmallVector<Value *, 8> arguments = describe(builder, access);
        bool byHost = isWrittenByHost(step);
        arguments.append({byHost ? sourceOf(instruction) : builder.getInt64(0), storedTrace});
        Value *verdict = callHost(builder, kWriteSymbol, wordType(), arguments);
        if (byHost)
          instruction.eraseFromParent();
        else
          guard(instruction, builder.CreateIsNull(verdict));
      }
    }
  }

  void checkBounds(Instruction &instruction, const CheckedAccess &access) {
    IRBuilder<> builder(&instruction);
    SmallVector<Value *, 8> arguments = describe(builder, access);
    Value *size = builder.getInt64(*access.knownSize), *bytes = arguments.back();
    Value *fits = builder.CreateICmpULE(bytes, size);
    fits = builder.CreateAnd(
        builder.CreateICmpULE(access.origin.offset, builder.CreateSub(size, bytes)), fits);
    if (fits == builder.getTrue()) return;
    // The host finds the same fault, and words it after the site's action.
    builder.SetInsertPoint(guard(instruction, fits));
    callHost(builder, kReadSymbol, wordType(), arguments);
  }

  /// The address of the bytes that a store or copy writes.
  Value *sourceOf(Instruction &write) {
    if (auto *copy = dyn_cast<MemTransferInst>(&write)) return copy->getRawSource();
    Value *value = cast<StoreInst>(write).getValueOperand();
    AllocaInst *&slot = slots[value->getType()];
    if (!slot) slot = IRBuilder<>(&kernel.getEntryBlock().front()).CreateAlloca(value->getType());
    IRBuilder<>(&write).CreateStore(value, slot);
    return slot;
  }

  Function &kernel;
  TableBuilder table;
  PointerOrigins origins;
  SmallPtrSet<const Instruction *, 32> releasable;
  Traces traces;
  PrivateTraces privateTraces;
  DenseMap<Type *, AllocaInst *> slots;
  CallInst *item = nullptr; ///< Gives the host's state for this work-item.
};

} // namespace
} // namespace trefoil::compiler::check

void trefoil::compiler::insertChecks(Function &kernel, const KernelSignature &signature,
                                     Optimizer &optimizer) {
  check::exposeFaults(kernel, optimizer);
  check::Instrumenter(kernel, signature).run();
}
