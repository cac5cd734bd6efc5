#include "compiler/prepare/unwritten_variables.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// Longer arrays tend to stay in memory, where each element would cost a store.
constexpr uint64_t kMaxElements = 32;

uint64_t elementsOf(const Type *type) {
  if (type->isArrayTy())
    return SaturatingMultiply(type->getArrayNumElements(), elementsOf(type->getArrayElementType()));
  uint64_t count = 0;
  if (type->isStructTy())
    for (const Type *member : type->subtypes())
      count = SaturatingAdd(count, elementsOf(member));
  return std::max<uint64_t>(count, 1);
}

/// Stores each element in its own type, which the layout of private arrays goes by.
void storeZeros(IRBuilder<> &builder, AllocaInst &variable, Type *type, uint64_t offset) {
  const DataLayout &layout = variable.getDataLayout();
  if (auto *array = dyn_cast<ArrayType>(type)) {
    for (uint64_t index : seq(array->getNumElements()))
      storeZeros(builder, variable, array->getElementType(),
                 offset + index * layout.getTypeAllocSize(array->getElementType()));
  } else if (auto *record = dyn_cast<StructType>(type)) {
    for (auto [index, member] : enumerate(record->elements()))
      storeZeros(builder, variable, member,
                 offset + layout.getStructLayout(record)->getElementOffset(index));
  } else if (type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy()) {
    // Clang accesses a vector of three as one of four.
    if (auto *vector = dyn_cast<FixedVectorType>(type); vector && vector->getNumElements() == 3)
      type = FixedVectorType::get(vector->getElementType(), 4);
    Value *address = offset ? builder.CreatePtrAdd(&variable, builder.getInt64(offset)) : &variable;
    builder.CreateAlignedStore(Constant::getNullValue(type), address,
                               commonAlignment(variable.getAlign(), offset));
  }
}

/// The variable whose life starts at `instruction`, if any.
AllocaInst *variableBornAt(Instruction &instruction) {
  if (auto *marker = dyn_cast<LifetimeIntrinsic>(&instruction))
    return marker->getIntrinsicID() == Intrinsic::lifetime_start
               ? dyn_cast<AllocaInst>(marker->getArgOperand(0))
               : nullptr;
  auto *variable = dyn_cast<AllocaInst>(&instruction);
  return variable && none_of(variable->users(), IsaPred<LifetimeIntrinsic>) ? variable : nullptr;
}

bool overwrites(const Instruction &instruction, const AllocaInst &variable) {
  // LLVM reads a table from its initialiser only if nothing else writes to the variable.
  if (const auto *fill = dyn_cast<MemIntrinsic>(&instruction))
    return fill->getRawDest() == &variable &&
           PatternMatch::match(
               fill->getLength(),
               PatternMatch::m_SpecificInt(*variable.getAllocationSize(variable.getDataLayout())));
  const auto *store = dyn_cast<StoreInst>(&instruction);
  return store && store->getPointerOperand() == &variable &&
         store->getValueOperand()->getType() == variable.getAllocatedType();
}

} // namespace

void zeroUnwrittenVariables(Function &function) {
  // Most variables are written at once, and more stores would only slow the compiler.
  MapVector<Instruction *, AllocaInst *> births;
  for (BasicBlock &block : function) {
    SmallDenseMap<const Value *, Instruction *> unused;
    for (Instruction &instruction : block) {
      for (const Value *operand : instruction.operands())
        if (Instruction *birth = unused.lookup(operand)) {
          if (overwrites(instruction, *births[birth])) births[birth] = nullptr;
          unused.erase(operand);
        }
      AllocaInst *variable = variableBornAt(instruction);
      if (!variable || variable->isArrayAllocation() ||
          elementsOf(variable->getAllocatedType()) > kMaxElements)
        continue;
      births[&instruction] = variable;
      unused[variable] = &instruction;
    }
  }
  for (auto [birth, variable] : births) {
    if (!variable) continue;
    // The inliner moves variables only while they stand together.
    Instruction *next = birth->getNextNode();
    while (isa<AllocaInst>(next))
      next = next->getNextNode();
    IRBuilder<> builder(next);
    storeZeros(builder, *variable, variable->getAllocatedType(), 0);
  }
}

} // namespace trefoil::compiler
