#include "compiler/check/accesses.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace trefoil::compiler::check {

bool movesPacket(const Function &function) {
  return function.getName().starts_with("__read_pipe_") ||
         function.getName().starts_with("__write_pipe_");
}

SmallVector<Access, 2> accessesOf(Instruction &instruction) {
  auto one = [&](unsigned pointer, Type *type, Action action) -> SmallVector<Access, 2> {
    Value *bytes = ConstantInt::get(Type::getInt64Ty(type->getContext()),
                                    instruction.getDataLayout().getTypeStoreSize(type));
    return {{&instruction.getOperandUse(pointer), bytes, action}};
  };
  if (auto *load = dyn_cast<LoadInst>(&instruction))
    return one(0, load->getType(), load->isSimple() ? Action::Read : Action::AtomicRead);
  if (auto *store = dyn_cast<StoreInst>(&instruction))
    return one(1, getLoadStoreType(store), store->isAtomic() ? Action::AtomicWrite : Action::Write);
  if (auto *update = dyn_cast<AtomicRMWInst>(&instruction)) {
    bool onlyWrites = update->getOperation() == AtomicRMWInst::Xchg && update->use_empty();
    return one(0, update->getType(), onlyWrites ? Action::AtomicWrite : Action::AtomicUpdate);
  }
  if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(&instruction))
    return one(0, exchange->getCompareOperand()->getType(), Action::CompareExchange);
  if (auto *call = dyn_cast<CallInst>(&instruction);
      call && call->getCalledFunction() && movesPacket(*call->getCalledFunction())) {
    // The last arguments are the packet's address, size and alignment.
    unsigned packet = call->arg_size() - 3;
    bool fillsPacket = call->getCalledFunction()->getName().starts_with("__read");
    return {{&call->getArgOperandUse(packet), call->getArgOperand(packet + 1),
             fillsPacket ? Action::Write : Action::Read}};
  }

  SmallVector<Access, 2> accesses;
  if (auto *copy = dyn_cast<MemTransferInst>(&instruction))
    accesses.push_back({&copy->getRawSourceUse(), copy->getLength(), Action::Read});
  if (auto *bulk = dyn_cast<MemIntrinsic>(&instruction))
    accesses.push_back({&bulk->getRawDestUse(), bulk->getLength(), Action::Write});
  return accesses;
}

} // namespace trefoil::compiler::check
