#include "compiler/check/accesses.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace trefoil::compiler::check {
namespace {

constexpr StringLiteral kDemandedAlignment = "trefoil.alignment";

/// Clang states less than the type's own alignment for the member of a packed struct, and more
/// where it knows more.
Alignment alignmentOf(const Instruction &access, uint64_t bytes, MaybeAlign stated) {
  if (const MDNode *demand = access.getMetadata(kDemandedAlignment)) {
    auto field = [&](unsigned index) {
      return uint8_t(mdconst::extract<ConstantInt>(demand->getOperand(index))->getZExtValue());
    };
    return {field(0), field(1)};
  }
  return {uint8_t(std::min({stated.valueOrOne().value(), bit_ceil(bytes), kStrictestAlignment}))};
}

} // namespace

void demandAlignment(Instruction &access, Alignment alignment) {
  LLVMContext &context = access.getContext();
  auto field = [&](uint8_t value) {
    return ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), value));
  };
  access.setMetadata(kDemandedAlignment,
                     MDNode::get(context, {field(alignment.bytes), field(alignment.inset)}));
}

bool movesPacket(const Function &function) {
  return function.getName().starts_with("__read_pipe_") ||
         function.getName().starts_with("__write_pipe_");
}

SmallVector<Access, 2> accessesOf(Instruction &instruction) {
  auto one = [&](unsigned pointer, Type *type, Action action,
                 Align stated) -> SmallVector<Access, 2> {
    const uint64_t bytes = instruction.getDataLayout().getTypeStoreSize(type);
    return {{&instruction.getOperandUse(pointer),
             ConstantInt::get(Type::getInt64Ty(type->getContext()), bytes), action,
             alignmentOf(instruction, bytes, stated)}};
  };
  if (auto *load = dyn_cast<LoadInst>(&instruction))
    return one(0, load->getType(), load->isSimple() ? Action::Read : Action::AtomicRead,
               load->getAlign());
  if (auto *store = dyn_cast<StoreInst>(&instruction))
    return one(1, getLoadStoreType(store), store->isAtomic() ? Action::AtomicWrite : Action::Write,
               store->getAlign());
  if (auto *update = dyn_cast<AtomicRMWInst>(&instruction)) {
    bool onlyWrites = update->getOperation() == AtomicRMWInst::Xchg && update->use_empty();
    return one(0, update->getType(), onlyWrites ? Action::AtomicWrite : Action::AtomicUpdate,
               update->getAlign());
  }
  if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(&instruction))
    return one(0, exchange->getCompareOperand()->getType(), Action::CompareExchange,
               exchange->getAlign());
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
    accesses.push_back({&copy->getRawSourceUse(), copy->getLength(), Action::Read,
                        alignmentOf(instruction, kStrictestAlignment, copy->getSourceAlign())});
  if (auto *bulk = dyn_cast<MemIntrinsic>(&instruction))
    accesses.push_back({&bulk->getRawDestUse(), bulk->getLength(), Action::Write,
                        alignmentOf(instruction, kStrictestAlignment, bulk->getDestAlign())});
  return accesses;
}

} // namespace trefoil::compiler::check
