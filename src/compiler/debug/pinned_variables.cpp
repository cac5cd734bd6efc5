#include "compiler/debug/pinned_variables.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// Whether the instruction may be all that its line has, and yet leave no code there.
bool mayVanish(const Instruction &instruction) {
  const auto *branch = dyn_cast<BranchInst>(&instruction);
  if (!isa<CallInst, ReturnInst>(instruction) && !(branch && branch->isUnconditional()))
    return false;
  const DebugLoc &location = instruction.getDebugLoc();
  return location && location.getLine() != 0;
}

void pin(Function &function) {
  IRBuilder<> builder(&*function.getEntryBlock().begin());
  Value *sink = builder.CreateAlloca(builder.getPtrTy());
  // LLVM leaves a variable whole once its address has been stored somewhere.
  SmallPtrSet<Value *, 16> variables;
  for (Instruction &instruction : instructions(function)) {
    SmallVector<Value *> addresses;
    for (DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange()))
      if (Value *address = record.getAddress(); address && variables.insert(address).second)
        addresses.push_back(address);
    for (Value *address : addresses)
      IRBuilder<>(&instruction).CreateStore(address, sink, /*isVolatile=*/true)->setDebugLoc({});
  }

  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    Value *pointer = getLoadStorePointerOperand(&instruction);
    if (isa<LifetimeIntrinsic>(instruction)) {
      instruction.eraseFromParent();
    } else if (pointer && variables.contains(getUnderlyingObject(pointer))) {
      if (auto *load = dyn_cast<LoadInst>(&instruction)) load->setVolatile(true);
      if (auto *store = dyn_cast<StoreInst>(&instruction)) store->setVolatile(true);
    } else if (mayVanish(instruction)) {
      builder.SetInsertPoint(&instruction);
      builder.CreateStore(Constant::getNullValue(builder.getPtrTy()), sink, /*isVolatile=*/true);
    }
  }
}

uint64_t offsetInBits(const DbgVariableRecord &record) {
  std::optional<DbgVariableFragmentInfo> part = record.getFragment();
  return part ? part->OffsetInBits : 0;
}

/// The type of a record whose value is only its operand, or the low bits of it as of a shortened
/// id.
Type *typeOf(const DbgVariableRecord &record) {
  Type *type = record.getValue()->getType();
  const DIExpression &expression = *record.getExpression();
  if (!expression.isComplex()) return type;
  if (!type->isIntegerTy()) return nullptr;
  const unsigned from = type->getIntegerBitWidth();
  const unsigned to = record.getVariable()->getSizeInBits().value_or(from);
  auto shortening = to_vector(DIExpression::getExtOps(from, to, /*Signed=*/false));
  shortening.push_back(dwarf::DW_OP_stack_value);
  return to < from && equal(shortening, expression.getElements()) ? type->getWithNewBitWidth(to)
                                                                  : nullptr;
}

bool canStore(const DbgVariableRecord &record, const DominatorTree &dominators) {
  if (!record.isDbgValue() || record.isKillLocation() || record.hasArgList() || !typeOf(record))
    return false;
  const Instruction *place = record.getInstruction();
  uint64_t bits = place->getDataLayout().getTypeStoreSizeInBits(typeOf(record));
  return dominators.dominates(record.getValue(), place) && offsetInBits(record) % 8 == 0 &&
         offsetInBits(record) + bits <= record.getVariable()->getSizeInBits().value_or(0);
}

} // namespace

void pinVariables(Module &module) {
  for (Function &function : module)
    if (!function.isDeclaration() && function.getSubprogram()) pin(function);
}

void storeVariableValues(Function &kernel) {
  // A record moves to whatever is inserted before its instruction, so that is noted first.
  using Assignment = std::pair<DbgVariableRecord *, Instruction *>;
  MapVector<std::pair<DILocalVariable *, DILocation *>, SmallVector<Assignment>> variables;
  for (Instruction &instruction : instructions(kernel))
    for (DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange()))
      variables[{record.getVariable(), record.getDebugLoc().getInlinedAt()}].emplace_back(
          &record, &instruction);
  const DominatorTree dominators(kernel);
  variables.remove_if([&](const auto &variable) {
    return !all_of(make_first_range(variable.second),
                   [&](const DbgVariableRecord *record) { return canStore(*record, dominators); });
  });

  DIBuilder describer(*kernel.getParent());
  for (const auto &[instance, assignments] : variables) {
    DILocalVariable *variable = instance.first;
    IRBuilder<> builder(&*kernel.getEntryBlock().begin());
    AllocaInst *memory = builder.CreateAlloca(
        ArrayType::get(builder.getInt8Ty(), variable->getSizeInBits().value_or(0) / 8));
    describer.insertDeclare(memory, variable, describer.createExpression(),
                            assignments.front().first->getDebugLoc(), builder.GetInsertPoint());
    for (auto [record, place] : assignments) {
      builder.SetInsertPoint(place);
      // The value belongs to the statement before, whose line the store inherits.
      builder.SetCurrentDebugLocation({});
      Value *part = builder.CreatePtrAdd(memory, builder.getInt64(offsetInBits(*record) / 8));
      builder.CreateAlignedStore(builder.CreateTrunc(record->getValue(), typeOf(*record)), part,
                                 Align(1), /*isVolatile=*/true);
    }
  }
}

} // namespace trefoil::compiler
