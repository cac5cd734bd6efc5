#include "compiler/check/unwritten_values.h"

#include "compiler/check/expose_faults.h"
#include "compiler/check/spoilage.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace trefoil::compiler::check {
namespace {

constexpr Align kSlotAlignment = Align::Of<SpoiledValue>();

/// SROA keeps the padding of a struct in variables of its own, and copies it along.
bool copiesIntoPadding(const Instruction &instruction) {
  const auto *copy = dyn_cast<MemTransferInst>(&instruction);
  const auto *to = copy ? dyn_cast<AllocaInst>(getUnderlyingObject(copy->getRawDest())) : nullptr;
  return to && to->getAllocatedType()->isArrayTy() &&
         to->getAllocatedType()->getArrayElementType()->isIntegerTy(8);
}

class Follower {
public:
  Follower(Function &kernel, const SpoilableValues &spoilable, HostCalls &host)
      : kernel(kernel), spoilable(spoilable), host(host), builder(kernel.getContext()) {}

  void run(ArrayRef<Step> steps) {
    for (const Step &step : steps)
      if (isa<LoadInst>(step.instruction) && !step.accesses.empty()) addLoad(step);
    addComputedValues();
    for (const Step &step : steps)
      addUses(step);
  }

private:
  bool isInPrivate(const CheckedAccess &access) const {
    return access.knownSize && spoilable.privatePointers.contains(access.pointer->get());
  }

  AllocaInst *addVariable(Type *type) {
    AllocaInst *variable = IRBuilder<>(&kernel.getEntryBlock().front()).CreateAlloca(type);
    IRBuilder<>(host.start()).CreateStore(Constant::getNullValue(type), variable);
    return variable;
  }

  /// Until a work-item has put a spoiled value into a private variable, the host is not asked.
  Value *hasSpoiledPrivate() {
    if (!privateFlag) privateFlag = addVariable(builder.getInt1Ty());
    return builder.CreateLoad(builder.getInt1Ty(), privateFlag);
  }

  /// Whether the host must hear of a write to a private variable, to spoil or to clean it.
  Value *notePrivateWrite(Value *isSpoiled) {
    Value *matters = builder.CreateOr(hasSpoiledPrivate(), isSpoiled);
    builder.CreateStore(matters, privateFlag);
    return matters;
  }

  Value *mayFindSpoiled(const CheckedAccess &read) {
    if (isInPrivate(read)) return hasSpoiledPrivate();
    if (!read.verdict || !mayBeLocal(*read.pointer)) return builder.getFalse();
    return builder.CreateICmpEQ(read.verdict, builder.getInt64(kSpoiled));
  }

  /// The members of the work-item's SpoiledValue.
  Value *tracesSlot() {
    return host.slotFor(ArrayType::get(builder.getInt64Ty(), sizeof(SpoiledValue) / sizeof(Trace)));
  }
  Value *bitsSlot() {
    return builder.CreatePtrAdd(tracesSlot(), builder.getInt64(offsetof(SpoiledValue, bits)));
  }

  void tellValueIf(Value *condition, StringRef symbol, const CheckedAccess &access) {
    Arguments arguments = describe(builder, access);
    arguments.push_back(tracesSlot());
    host.tellIf(builder, condition, symbol, arguments);
  }

  void addLoad(const Step &step) {
    builder.SetInsertPoint(step.instruction);
    Value *isSpoiled = mayFindSpoiled(step.accesses.front());
    if (isSpoiled == builder.getFalse()) return;
    tellValueIf(isSpoiled, kLoadSpoiledSymbol, step.accesses.front());
    auto fetch = [&](Value *slot, Value *zero) {
      return builder.CreateSelect(
          isSpoiled, builder.CreateAlignedLoad(zero->getType(), slot, kSlotAlignment), zero);
    };
    const Spoilage none = Spoilage::none(step.instruction->getType());
    spoilages[step.instruction] =
        componentBytesOf(step.instruction->getType(), kernel.getDataLayout())
            ? Spoilage{fetch(tracesSlot(), none.traces), fetch(bitsSlot(), none.bits)}
            : spoilAll(builder, none, fetch(tracesSlot(), builder.getInt64(0)));
  }

  void addComputedValues() {
    for (const auto &[branch, join] : spoilable.choices)
      choiceTraces[join] = nullptr;
    SmallVector<Instruction *> computed;
    for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&kernel))
      for (Instruction &instruction : *block)
        if (spoilable.values.contains(&instruction) && passesSpoilage(instruction))
          computed.push_back(&instruction);

    SmallVector<std::pair<PHINode *, Spoilage>> phis;
    for (Instruction *instruction : computed) {
      auto *phi = dyn_cast<PHINode>(instruction);
      const Spoilage spoilage = phi ? phis.emplace_back(phi, emptyPhisFor(*phi)).second
                                    : deriveSpoilage(*instruction, spoilages);
      spoilages[instruction] = phi ? withChoice(*phi->getParent(), spoilage) : spoilage;
    }
    for (const auto &[phi, spoilage] : phis)
      for (auto [value, block] : zip_equal(phi->incoming_values(), phi->blocks())) {
        cast<PHINode>(spoilage.traces)->addIncoming(spoilages.of(value).traces, block);
        cast<PHINode>(spoilage.bits)->addIncoming(spoilages.of(value).bits, block);
      }
  }

  Spoilage emptyPhisFor(PHINode &phi) {
    builder.SetInsertPoint(&phi);
    const Spoilage none = Spoilage::none(phi.getType());
    return {builder.CreatePHI(none.traces->getType(), phi.getNumIncomingValues()),
            builder.CreatePHI(none.bits->getType(), phi.getNumIncomingValues())};
  }

  /// Adds the trace that a branch on the way to this block may have left for its phis.
  Spoilage withChoice(BasicBlock &join, Spoilage spoilage) {
    const auto entry = choiceTraces.find(&join);
    if (entry == choiceTraces.end()) return spoilage;
    LoadInst *&trace = entry->second;
    if (!trace) {
      AllocaInst *variable = addVariable(builder.getInt64Ty());
      builder.SetInsertPoint(join.getFirstInsertionPt());
      trace = builder.CreateLoad(builder.getInt64Ty(), variable);
      builder.CreateStore(builder.getInt64(0), variable);
    }
    builder.SetInsertPoint(trace->getNextNode());
    return spoilAll(builder, spoilage, trace);
  }

  void addUses(const Step &step) {
    Instruction &instruction = *step.instruction;
    builder.SetInsertPoint(&instruction);
    if (BasicBlock *join = spoilable.choices.lookup(&instruction))
      return addChoice(instruction, *join);
    if (Value *isZero = markedZeroDivisor(instruction)) {
      // A spoiled divisor spoils the quotient, whatever it happens to be.
      Value *isClean = builder.CreateIsNull(spoilages.of(isZero).traces);
      return instruction.setOperand(0, builder.CreateLogicalAnd(isClean, isZero));
    }

    const bool isKept = isa<StoreInst>(instruction) && keepsSpoilage(step);
    for (Value *operand : drop_begin(instruction.operand_values(), isKept ? 1 : 0))
      if (spoilages.contains(operand)) {
        Value *trace = anyTrace(builder, spoilages.of(operand));
        host.tellIf(builder, builder.CreateIsNotNull(trace), kUseUnwrittenSymbol, {trace});
      }
    if (isKept) addStore(step);
    if (isa<CallInst>(instruction) && !step.accesses.empty()) addCopy(step);
  }

  void addChoice(Instruction &branch, BasicBlock &join) {
    LoadInst *trace = choiceTraces.lookup(&join);
    if (!trace) return;
    Value *condition = isa<SwitchInst>(branch) ? cast<SwitchInst>(branch).getCondition()
                                               : cast<BranchInst>(branch).getCondition();
    Value *earlier = builder.CreateLoad(trace->getType(), trace->getPointerOperand());
    builder.CreateStore(eitherTrace(builder, earlier, spoilages.of(condition).traces),
                        trace->getPointerOperand());
  }

  /// Whether the step's write may go to memory that keeps traces. The host tells if it does not.
  bool keepsSpoilage(const Step &step) const {
    return !step.accesses.empty() && changesMemory(step.accesses.back().action) &&
           (isInPrivate(step.accesses.back()) ||
            (step.isWrittenByHost() && mayBeLocal(*step.accesses.back().pointer)));
  }

  void addStore(const Step &step) {
    const CheckedAccess &write = step.accesses.back();
    Value *value = step.instruction->getOperand(0);
    const Spoilage spoilage = spoilages.of(value);
    if (spoilage.isNone() && !isInPrivate(write)) return;
    builder.SetInsertPoint(step.instruction->getNextNode());
    Value *trace = anyTrace(builder, spoilage);
    const bool hasComponents = componentBytesOf(value->getType(), kernel.getDataLayout()) != 0;
    builder.CreateAlignedStore(hasComponents ? spoilage.traces : trace, tracesSlot(),
                               kSlotAlignment);
    if (hasComponents) builder.CreateAlignedStore(spoilage.bits, bitsSlot(), kSlotAlignment);
    Value *isSpoiled = builder.CreateIsNotNull(trace);
    tellValueIf(isInPrivate(write) ? notePrivateWrite(isSpoiled) : isSpoiled, kStoreSpoiledSymbol,
                write);
  }

  /// A copy, or a call that only fills memory, or only takes it elsewhere.
  void addCopy(const Step &step) {
    const CheckedAccess &read = step.accesses.front(), &write = step.accesses.back();
    builder.SetInsertPoint(step.instruction->getNextNode());
    Value *isSpoiled = changesMemory(read.action) || copiesIntoPadding(*step.instruction)
                           ? builder.getFalse()
                           : mayFindSpoiled(read);
    auto placeOf = [&](const CheckedAccess &access, bool keepsTraces) {
      Arguments arguments = describe(builder, access);
      if (!keepsTraces) {
        arguments[1] = builder.getInt32(kUncheckedObject);
        arguments[3] = builder.getInt64(0);
      }
      return arguments;
    };
    const bool isKept = keepsSpoilage(step);
    Arguments arguments = placeOf(read, isSpoiled != builder.getFalse());
    append_range(arguments, ArrayRef(placeOf(write, isKept)).slice(1, 3));
    host.tellIf(builder, isKept && isInPrivate(write) ? notePrivateWrite(isSpoiled) : isSpoiled,
                kCopySpoiledSymbol, arguments);
  }

  Function &kernel;
  const SpoilableValues &spoilable;
  HostCalls &host;
  IRBuilder<> builder;
  Spoilages spoilages;
  AllocaInst *privateFlag = nullptr;
  /// For the join of a choice that has an outcome, the load of the variable with its trace.
  DenseMap<const BasicBlock *, LoadInst *> choiceTraces;
};

} // namespace

uint8_t componentBytesOf(Type *type, const DataLayout &layout) {
  if (type->isAggregateType()) return 0;
  const uint64_t bits = layout.getTypeSizeInBits(type->getScalarType());
  const bool fits = bits % 8 == 0 && bits <= 64 &&
                    layout.getTypeSizeInBits(type) <= bits * SpoiledValue::kMaxComponents;
  return fits ? bits / 8 : 0;
}

void followUnwrittenValues(Function &kernel, const SpoilableValues &spoilable, ArrayRef<Step> steps,
                           HostCalls &host) {
  if (!spoilable.values.empty()) Follower(kernel, spoilable, host).run(steps);
}

} // namespace trefoil::compiler::check
