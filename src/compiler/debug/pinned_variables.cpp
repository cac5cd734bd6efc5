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
  SmallPtrSet<Value *, 16> variables;
  for (Instruction &instruction : instructions(function))
    for (DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange()))
      if (Value *address = record.getAddress(); address && variables.insert(address).second)
        IRBuilder<>(&instruction)
            .CreateIntrinsic(Intrinsic::fake_use, {}, {address})
            ->setDebugLoc({});

  IRBuilder<> builder(&*function.getEntryBlock().begin());
  Value *lineMark = builder.CreateAlloca(builder.getInt8Ty());
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    Value *pointer = getLoadStorePointerOperand(&instruction);
    if (isa<LifetimeIntrinsic>(instruction)) {
      instruction.eraseFromParent();
    } else if (pointer && variables.contains(getUnderlyingObject(pointer))) {
      if (auto *load = dyn_cast<LoadInst>(&instruction)) load->setVolatile(true);
      if (auto *store = dyn_cast<StoreInst>(&instruction)) store->setVolatile(true);
    } else if (mayVanish(instruction)) {
      builder.SetInsertPoint(&instruction);
      builder.CreateStore(builder.getInt8(0), lineMark, /*isVolatile=*/true);
    }
  }
}

uint64_t offsetInBits(const DbgVariableRecord &record) {
  std::optional<DbgVariableFragmentInfo> part = record.getFragment();
  return part ? part->OffsetInBits : 0;
}

bool canStore(const DbgVariableRecord &record, const DominatorTree &dominators) {
  if (!record.isDbgValue() || record.isKillLocation() || record.hasArgList() ||
      record.getExpression()->isComplex())
    return false;
  const Instruction *place = record.getInstruction();
  uint64_t bits = place->getDataLayout().getTypeStoreSizeInBits(record.getValue()->getType());
  return dominators.dominates(record.getValue(), place) && offsetInBits(record) % 8 == 0 &&
         offsetInBits(record) + bits <= record.getVariable()->getSizeInBits().value_or(0);
}

} // namespace

void pinVariables(Module &module) {
  for (Function &function : module)
    if (!function.isDeclaration() && function.getSubprogram()) pin(function);
}

void storeVariableValues(Function &kernel) {
  MapVector<std::pair<DILocalVariable *, DILocation *>, SmallVector<DbgVariableRecord *>> variables;
  for (Instruction &instruction : instructions(kernel))
    for (DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange()))
      variables[{record.getVariable(), record.getDebugLoc().getInlinedAt()}].push_back(&record);

  const DominatorTree dominators(kernel);
  DIBuilder describer(*kernel.getParent());
  for (const auto &[instance, records] : variables) {
    if (!all_of(records, [&](auto *record) { return canStore(*record, dominators); })) continue;
    DILocalVariable *variable = instance.first;
    IRBuilder<> builder(&*kernel.getEntryBlock().begin());
    AllocaInst *memory = builder.CreateAlloca(
        ArrayType::get(builder.getInt8Ty(), variable->getSizeInBits().value_or(0) / 8));
    describer.insertDeclare(memory, variable, describer.createExpression(),
                            records.front()->getDebugLoc(), builder.GetInsertPoint());
    for (DbgVariableRecord *record : records) {
      builder.SetInsertPoint(record->getMarker()->MarkedInstr);
      // The value belongs to the statement before, whose line the store inherits.
      builder.SetCurrentDebugLocation({});
      Value *part = builder.CreatePtrAdd(memory, builder.getInt64(offsetInBits(*record) / 8));
      builder.CreateAlignedStore(record->getValue(), part, Align(1), /*isVolatile=*/true);
    }
  }
}

} // namespace trefoil::compiler
