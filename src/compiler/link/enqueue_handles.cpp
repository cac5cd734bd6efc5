#include "compiler/link/enqueue_handles.h"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

bool isHandle(const Value *value) { return value->getType()->isTargetExtTy(); }

bool holdsHandle(const Type *type) {
  return type->isTargetExtTy() || any_of(type->subtypes(), holdsHandle);
}

bool hasHandleField(const Type *type) {
  while (type->isArrayTy())
    type = type->getArrayElementType();
  return type->isStructTy() && holdsHandle(type);
}

Value *reinterpretBefore(Instruction &place, Value *value, Type *type) {
  IRBuilder<> builder(&*place.getFunction()->getEntryBlock().begin());
  Value *word = builder.CreateAlloca(builder.getInt64Ty());
  builder.SetInsertPoint(&place);
  builder.CreateStore(value, word);
  return builder.CreateLoad(type, word);
}

/// Such as CLK_NULL_RESERVE_ID.
void mendConstantCast(Use &operand) {
  const auto *constant = dyn_cast<ConstantExpr>(operand);
  if (!constant || !isHandle(constant)) return;
  auto *place = cast<Instruction>(operand.getUser());
  if (const auto *phi = dyn_cast<PHINode>(place))
    place = phi->getIncomingBlock(operand)->getTerminator();
  operand = reinterpretBefore(*place, constant->getOperand(0), constant->getType());
}

void mendVariable(AllocaInst &variable) {
  Type *type = variable.getAllocatedType();
  if (hasHandleField(type))
    variable.setAllocatedType(ArrayType::get(Type::getInt8Ty(type->getContext()),
                                             variable.getDataLayout().getTypeAllocSize(type)));
}

void mendAddress(GetElementPtrInst &address) {
  if (!hasHandleField(address.getSourceElementType())) return;
  IRBuilder<> builder(&address);
  address.replaceAllUsesWith(builder.CreatePtrAdd(
      address.getPointerOperand(), emitGEPOffset(&builder, address.getDataLayout(), &address), "",
      address.getNoWrapFlags()));
  address.eraseFromParent();
}

void mend(Instruction &instruction) {
  for (Use &operand : instruction.operands())
    mendConstantCast(operand);
  if (auto *variable = dyn_cast<AllocaInst>(&instruction)) {
    mendVariable(*variable);
  } else if (auto *address = dyn_cast<GetElementPtrInst>(&instruction)) {
    mendAddress(*address);
  } else if (isa<ICmpInst>(instruction) && isHandle(instruction.getOperand(0))) {
    for (Use &operand : instruction.operands())
      operand = reinterpretBefore(instruction, operand, Type::getInt64Ty(operand->getContext()));
  } else if (isa<BitCastInst>(instruction) &&
             (isHandle(&instruction) || isHandle(instruction.getOperand(0)))) {
    instruction.replaceAllUsesWith(
        reinterpretBefore(instruction, instruction.getOperand(0), instruction.getType()));
    instruction.eraseFromParent();
  }
}

} // namespace

void mendHandles(Module &module) {
  for (Function &function : module)
    for (Instruction &instruction : make_early_inc_range(instructions(function)))
      mend(instruction);
}

} // namespace trefoil::compiler
