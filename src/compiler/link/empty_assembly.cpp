#include "compiler/link/empty_assembly.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>

namespace trefoil::compiler {
namespace {

using namespace llvm;

bool isBlank(StringRef assembly) { return assembly.trim(" \t\r\n;").empty(); }

/// The bits of `value` as a register would pass them on.
Value *reinterpret(IRBuilder<> &builder, Value *value, Type *type) {
  if (value->getType() == type) return value;
  const DataLayout &layout = builder.GetInsertBlock()->getDataLayout();
  const auto bitsOf = [&](Type *of) { return builder.getIntNTy(layout.getTypeSizeInBits(of)); };
  Value *bits = builder.CreateBitOrPointerCast(value, bitsOf(value->getType()));
  return builder.CreateBitOrPointerCast(builder.CreateZExtOrTrunc(bits, bitsOf(type)), type);
}

void lower(CallInst &statement, const InlineAsm &assembly) {
  IRBuilder<> builder(&statement);
  const InlineAsm::ConstraintInfoVector constraints = assembly.ParseConstraints();
  SmallVector<Value *> arguments;
  auto *next = statement.arg_begin();
  for (const InlineAsm::ConstraintInfo &constraint : constraints)
    arguments.push_back(constraint.hasArg() ? next++->get() : nullptr);

  Type *type = statement.getType();
  Value *result = type->isVoidTy() ? nullptr : Constant::getNullValue(type);
  unsigned outputs = 0;
  bool touchesMemory = false;
  for (const InlineAsm::ConstraintInfo &constraint : constraints) {
    touchesMemory |= constraint.isIndirect || is_contained(constraint.Codes, "{memory}");
    if (constraint.Type != InlineAsm::isOutput || constraint.isIndirect) continue;
    const unsigned index = outputs++;
    if (!constraint.hasMatchingInput()) continue;
    Value *input = arguments[constraint.MatchingInput];
    result =
        type->isStructTy()
            ? builder.CreateInsertValue(
                  result, reinterpret(builder, input, type->getStructElementType(index)), index)
            : reinterpret(builder, input, type);
  }
  if (touchesMemory) builder.CreateFence(AtomicOrdering::AcquireRelease, SyncScope::SingleThread);
  if (result) statement.replaceAllUsesWith(result);
  statement.eraseFromParent();
}

} // namespace

void lowerEmptyAssembly(Module &module) {
  if (isBlank(module.getModuleInlineAsm())) module.setModuleInlineAsm("");
  for (Function &function : module)
    for (Instruction &instruction : make_early_inc_range(instructions(function)))
      if (auto *call = dyn_cast<CallInst>(&instruction))
        if (auto *assembly = dyn_cast<InlineAsm>(call->getCalledOperand());
            assembly && isBlank(assembly->getAsmString()))
          lower(*call, *assembly);
}

} // namespace trefoil::compiler
