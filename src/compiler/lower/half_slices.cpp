#include "compiler/lower/half_slices.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// With fewer, each conversion waits for the one before.
constexpr unsigned kRegistersPerSlice = 2;

bool isArithmetic(const Value *value) {
  return value->getType()->isVectorTy() && value->getType()->isFPOrFPVectorTy() &&
         isa<BinaryOperator, UnaryOperator, FPExtInst, FPTruncInst>(value);
}

/// Whether only a longer expression in the same block uses `value`.
bool isSubexpression(const Value *value) {
  return isArithmetic(value) && value->hasOneUse() && isArithmetic(value->user_back()) &&
         cast<Instruction>(value->user_back())->getParent() ==
             cast<Instruction>(value)->getParent();
}

/// Each operation comes after its operands.
SmallVector<Instruction *> operationsOf(Instruction &expression) {
  SmallVector<Instruction *> operations{&expression};
  for (size_t next = 0; next < operations.size(); ++next)
    for (Value *operand : operations[next]->operands())
      if (isSubexpression(operand)) operations.push_back(cast<Instruction>(operand));
  sort(operations, [](Instruction *a, Instruction *b) { return a->comesBefore(b); });
  return operations;
}

Value *computeSlice(IRBuilder<> &builder, ArrayRef<Instruction *> operations, unsigned first,
                    unsigned count) {
  DenseMap<Value *, Value *> slices;
  for (Instruction *operation : operations) {
    Instruction *copy = operation->clone();
    copy->mutateType(FixedVectorType::get(operation->getType()->getScalarType(), count));
    for (Use &operand : copy->operands()) {
      Value *&slice = slices[operand];
      if (!slice)
        slice = builder.CreateShuffleVector(operand, createSequentialMask(first, count, 0));
      operand = slice;
    }
    slices[operation] = builder.Insert(copy);
  }
  return slices[operations.back()];
}

bool givesHalves(const Instruction *operation) {
  return operation->getType()->getScalarType()->isHalfTy();
}

} // namespace

void sliceHalfExpressions(Function &function, const Target &target) {
  const unsigned perSlice = kRegistersPerSlice * target.naturalWidth();
  const unsigned fewestElements = target.vectorRegisters / 2 * target.naturalWidth();
  for (Instruction &expression : make_early_inc_range(instructions(function))) {
    if (!isArithmetic(&expression) || isSubexpression(&expression)) continue;
    const unsigned elements = cast<FixedVectorType>(expression.getType())->getNumElements();
    if (elements < fewestElements || elements % perSlice != 0) continue;
    const SmallVector<Instruction *> operations = operationsOf(expression);
    if (none_of(operations, givesHalves)) continue;

    IRBuilder<> builder(&expression);
    SmallVector<Value *> slices;
    for (unsigned first = 0; first < elements; first += perSlice)
      slices.push_back(computeSlice(builder, operations, first, perSlice));
    expression.replaceAllUsesWith(concatenateVectors(builder, slices));
  }
}

} // namespace trefoil::compiler
