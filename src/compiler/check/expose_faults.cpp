#include "compiler/check/expose_faults.h"

#include "compiler/check/accesses.h"
#include "compiler/check/alignment_demands.h"
#include "compiler/check/spoilage.h"
#include "compiler/check/vector_components.h"
#include "compiler/ir/builtin_names.h"
#include "compiler/ir/lane_operations.h"
#include "compiler/ir/markers.h"
#include "compiler/ir/primitives.h"
#include "compiler/prepare/inliner.h"
#include "contract/compiler.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace trefoil::compiler::check {
namespace {

constexpr StringLiteral kDivisionMarker = "trefoil.division", kFencesMarker = "trefoil.fences";
constexpr StringLiteral kDenseCopy = "trefoil.dense_copy", kPaddedCopy = "trefoil.padded_copy";

void markDivision(Instruction &division) {
  Value *divisor = division.getOperand(1);
  if (auto *constant = dyn_cast<ConstantInt>(divisor); constant && !constant->isZero()) return;
  IRBuilder<> builder(&division);
  Value *isZero = builder.CreateIsNull(divisor);
  division.setOperand(
      1, builder.CreateSelect(isZero, ConstantInt::get(divisor->getType(), 1), divisor));
  if (auto *vector = dyn_cast<FixedVectorType>(divisor->getType())) {
    Value *any = builder.getFalse();
    for (unsigned i : seq(vector->getNumElements()))
      any = builder.CreateOr(builder.CreateExtractElement(isZero, i), any);
    isZero = any;
  }
  builder.CreateCall(division.getModule()->getOrInsertFunction(kDivisionMarker, builder.getVoidTy(),
                                                               builder.getInt1Ty()),
                     isZero);
}

Value *operandOfMarker(const Instruction *instruction, StringRef marker) {
  const auto *call = dyn_cast_or_null<CallInst>(instruction);
  return call && call->getCalledOperand()->getName() == marker ? call->getArgOperand(0) : nullptr;
}

/// The barrier itself orders all memory, so the library drops the flags.
void markFences(Function &barrier) {
  Value *flags = barrier.getArg(0);
  for (Instruction &instruction : instructions(barrier))
    if (isPrimitive(&instruction, Primitive::Barrier) ||
        asLaneOperation(&instruction) == LaneOperation::Sync) {
      IRBuilder<> builder(&instruction);
      builder.CreateCall(barrier.getParent()->getOrInsertFunction(
                             kFencesMarker, builder.getVoidTy(), flags->getType()),
                         flags);
    }
}

void markGroupCopy(Function &copy) {
  // The library's own barrier would hide that the program lacks one.
  for (Instruction &instruction : make_early_inc_range(instructions(copy)))
    if (isPrimitive(&instruction, Primitive::Barrier)) instruction.eraseFromParent();
  StringRef mark = copy.getName().contains("Dv3_") ? kPaddedCopy : kDenseCopy;
  for (Instruction &instruction : instructions(copy))
    if (instruction.mayReadOrWriteMemory())
      instruction.setMetadata(mark, MDNode::get(copy.getContext(), {}));
}

/// Notes in a built-in function what the checks need to know of it once it is inlined.
void markBuiltin(Function &function) {
  StringRef name = sourceName(function.getName());
  if (name.starts_with("async_work_group"))
    markGroupCopy(function);
  else if (is_contained({"barrier", "work_group_barrier", "sub_group_barrier"}, name))
    markFences(function);
  else if (name.consume_front("vloada_half") || name.consume_front("vstorea_half"))
    markAlignedHalves(function, name);
}

/// Inlining folds a load from a constant table, even from beyond its end, unless it is volatile.
void pinConstantLoads(Function &function, bool isPinned) {
  for (Instruction &instruction : instructions(function))
    if (auto *load = dyn_cast<LoadInst>(&instruction))
      if (load->getPointerAddressSpace() == kConstant) load->setVolatile(isPinned);
}

class Gatherer {
public:
  Gatherer(Function &kernel, Optimizer &optimizer) : kernel(kernel), optimizer(optimizer) {}

  /// Gives the function's size with its callees inlined, or 0 if it has nothing to check.
  uint64_t gather(Function &function) {
    if (auto known = sizes.find(&function); known != sizes.end()) return known->second;
    // Image functions keep within their images by themselves.
    if (function.isDeclaration() || asLaneCall(function) || movesPacket(function) ||
        (!isProgram(function) && function.getName().contains("ocl_image")))
      return 0;
    if (isProgram(function)) prepare(function);

    SmallVector<CallInst *> calls;
    uint64_t size = 0;
    for (Instruction &instruction : instructions(function)) {
      auto *call = dyn_cast<CallInst>(&instruction);
      Function *callee = call ? call->getCalledFunction() : nullptr;
      uint64_t calleeSize = callee ? gather(*callee) : 0;
      if (calleeSize) calls.push_back(call);
      size += 1 + calleeSize;
    }
    if (calls.empty() && !needsChecks(function)) return sizes[&function] = 0;
    if (size > kMaxInstructions)
      throw CompileError(formatv("with its calls inlined for checking, {0} has more than {1} "
                                 "instructions",
                                 kernel.getName(), kMaxInstructions));

    for (Argument &argument : function.args())
      argument.removeAttr(Attribute::NoAlias);
    pinConstantLoads(function, true);
    for (CallInst *call : reverse(calls)) {
      InlineFunctionInfo info;
      InlineFunction(*call, info); // flattenKernel reports a call that cannot be inlined.
    }
    if (!isProgram(function)) markBuiltin(function);
    return sizes[&function] = function.getInstructionCount();
  }

private:
  bool isProgram(const Function &function) const {
    return &function == &kernel || belongsToProgram(function);
  }

  bool needsChecks(const Function &function) const {
    auto isPointer = [](const Argument &argument) { return argument.getType()->isPointerTy(); };
    auto involvesOthers = [](const Instruction &instruction) {
      return isPrimitive(&instruction, Primitive::Barrier) || asLaneOperation(&instruction);
    };
    return isProgram(function) || any_of(function.args(), isPointer) ||
           any_of(instructions(function), involvesOthers) || isBestFollowedInline(function);
  }

  void prepare(Function &function) {
    markCastsOfArrays(function);
    narrowVectorAccesses(function);
    for (Instruction &instruction : instructions(function))
      if (instruction.isIntDivRem()) markDivision(instruction);
    optimizer.run(function, "mem2reg");
  }

  Function &kernel;
  Optimizer &optimizer;
  DenseMap<const Function *, uint64_t> sizes;
};

/// SROA deletes an access that it sees to be out of bounds, and dissolves a misaligned one, but
/// spares a variable whose offsets it does not know.
void hideConstantFaults(Function &kernel) {
  const DataLayout &layout = kernel.getDataLayout();
  for (Instruction &instruction : instructions(kernel))
    for (const Access &access : accessesOf(instruction)) {
      APInt offset(64, 0);
      auto *variable = dyn_cast<AllocaInst>(
          access.pointer->get()->stripAndAccumulateConstantOffsets(layout, offset, true));
      auto *bytes = dyn_cast<ConstantInt>(&*access.bytes);
      if (!variable || !bytes) continue;
      uint64_t size = variable->getAllocationSize(layout).value_or(TypeSize::getZero());
      if (SaturatingAdd(offset.getZExtValue(), bytes->getZExtValue()) <= size &&
          access.alignment.admits(offset.getZExtValue()))
        continue;
      IRBuilder<> builder(&instruction);
      access.pointer->set(
          builder.CreatePtrAdd(*access.pointer, builder.CreateFreeze(builder.getInt64(0))));
    }
}

/// SPIR-V loads a whole struct for the sake of one member, and the others may be unwritten.
void loadMembersOneByOne(Function &kernel) {
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&kernel))
    for (Instruction &instruction : make_early_inc_range(*block)) {
      auto *member = dyn_cast<ExtractValueInst>(&instruction);
      if (!member) continue;
      Value *value = FindInsertedValue(member->getAggregateOperand(), member->getIndices());
      if (auto *whole = dyn_cast<LoadInst>(member->getAggregateOperand())) {
        IRBuilder<> builder(whole);
        SmallVector<Value *> path{builder.getInt32(0)};
        for (unsigned index : member->indices())
          path.push_back(builder.getInt32(index));
        const int64_t offset =
            kernel.getDataLayout().getIndexedOffsetInType(whole->getType(), path);
        value = builder.CreateAlignedLoad(
            member->getType(),
            builder.CreatePtrAdd(whole->getPointerOperand(), builder.getInt64(offset)),
            commonAlignment(whole->getAlign(), offset), whole->isVolatile());
      }
      if (!value) continue;
      auto *source = dyn_cast<LoadInst>(member->getAggregateOperand());
      member->replaceAllUsesWith(value);
      member->eraseFromParent();
      if (source && source->use_empty()) source->eraseFromParent();
    }
}

/// The offset that is checked must be the one that is used, whatever overflows or is undefined.
void defineAddresses(Function &kernel) {
  for (Instruction &instruction : instructions(kernel)) {
    if (!isa<FPMathOperator>(instruction)) instruction.dropPoisonGeneratingFlags();
    if (auto *address = dyn_cast<GetElementPtrInst>(&instruction))
      for (Use &index : address->indices())
        if (!isa<ConstantInt>(index)) index = IRBuilder<>(address).CreateFreeze(index);
  }
}

/// Shows which atomic results the program uses. A load counts even if its value is not used.
void eraseDeadArithmetic(Function &kernel) {
  for (BasicBlock *block : post_order(&kernel))
    for (Instruction &instruction : make_early_inc_range(reverse(*block)))
      if (!instruction.mayReadOrWriteMemory() && isInstructionTriviallyDead(&instruction))
        instruction.eraseFromParent();
}

} // namespace

void exposeFaults(Function &kernel, Optimizer &optimizer) {
  Gatherer(kernel, optimizer).gather(kernel);
  for (Function &function : *kernel.getParent())
    pinConstantLoads(function, false);
  removeUnusedDefinitions(*kernel.getParent());
  EliminateUnreachableBlocks(kernel);
  hideConstantFaults(kernel);
  optimizer.run(kernel, "sroa<preserve-cfg>");
  loadMembersOneByOne(kernel);
  eraseDeadArithmetic(kernel);
  defineAddresses(kernel);
}

Value *markedZeroDivisor(const Instruction &instruction) {
  return operandOfMarker(&instruction, kDivisionMarker);
}

Value *markedFences(const Instruction *instruction) {
  return operandOfMarker(instruction, kFencesMarker);
}

GroupCopy groupCopyOf(const Instruction &access) {
  if (access.hasMetadata(kDenseCopy)) return GroupCopy::Dense;
  return access.hasMetadata(kPaddedCopy) ? GroupCopy::Padded : GroupCopy::None;
}

} // namespace trefoil::compiler::check
