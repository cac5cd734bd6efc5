#include "compiler/check/host_calls.h"

#include "compiler/ir/primitives.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace trefoil::compiler::check {
namespace {

/// Pointers go to the host as integers, whatever their address space.
CallInst *callHost(IRBuilder<> &builder, StringRef symbol, Type *result, Arguments arguments) {
  for (Value *&argument : arguments)
    if (argument->getType()->isPointerTy())
      argument = builder.CreatePtrToInt(argument, builder.getInt64Ty());
  auto types = map_to_vector(arguments, [](Value *argument) { return argument->getType(); });
  FunctionCallee host = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      symbol, FunctionType::get(result, types, false));
  CallInst *call = builder.CreateCall(host, arguments);
  call->setDoesNotThrow();
  return call;
}

Value *linearId(IRBuilder<> &builder, Primitive id, Primitive size) {
  Value *linear = callPrimitive(builder, id, 2);
  for (unsigned d : {1, 0}) {
    linear = builder.CreateMul(linear, callPrimitive(builder, size, d));
    linear = builder.CreateAdd(linear, callPrimitive(builder, id, d));
  }
  return linear;
}

} // namespace

bool Step::isWrittenByHost() const {
  return isa<StoreInst, MemTransferInst>(instruction) && !accesses.empty() &&
         accesses.back().action == Action::Write && !accesses.back().knownSize;
}

Arguments describe(IRBuilder<> &builder, const CheckedAccess &access) {
  // Without its address, a variable can still end up in registers.
  Value *address = access.knownSize ? builder.getInt64(0) : access.pointer->get();
  return {builder.getInt32(access.site), access.origin.object, access.origin.offset, address,
          builder.CreateZExt(access.bytes, builder.getInt64Ty())};
}

HostCalls::HostCalls(Function &kernel) : kernel(kernel) {
  IRBuilder<> builder(&kernel.getEntryBlock(), kernel.getEntryBlock().getFirstInsertionPt());
  builder.SetInsertPointPastAllocas(&kernel);
  item = callHost(builder, kEnterSymbol, builder.getInt64Ty(),
                  {callPrimitive(builder, Primitive::Geometry), builder.getInt64(0),
                   linearId(builder, Primitive::GroupId, Primitive::GroupCount),
                   linearId(builder, Primitive::LocalId, Primitive::LocalSize),
                   callPrimitive(builder, Primitive::ScratchBound, 0),
                   callPrimitive(builder, Primitive::ScratchBound, 1)});
}

void HostCalls::setTable(GlobalVariable *table) {
  item->setArgOperand(1, ConstantExpr::getPtrToInt(table, item->getType()));
}

CallInst *HostCalls::tell(IRBuilder<> &builder, StringRef symbol, Arguments arguments) {
  arguments.insert(arguments.begin(), item);
  return callHost(builder, symbol, builder.getVoidTy(), std::move(arguments));
}

Value *HostCalls::ask(IRBuilder<> &builder, StringRef symbol, Arguments arguments) {
  arguments.insert(arguments.begin(), item);
  return callHost(builder, symbol, builder.getInt64Ty(), std::move(arguments));
}

void HostCalls::tellIf(IRBuilder<> &builder, Value *condition, StringRef symbol,
                       Arguments arguments) {
  if (condition == builder.getFalse()) return;
  conditionalCalls.emplace_back(tell(builder, symbol, std::move(arguments)), condition);
}

void HostCalls::finish() {
  // Last first, as splitting a block moves the rest of it.
  for (auto &[call, condition] : reverse(conditionalCalls))
    call->moveBefore(
        SplitBlockAndInsertIfThen(condition, call->getIterator(), false)->getIterator());
  conditionalCalls.clear();
}

AllocaInst *HostCalls::slotFor(Type *type) {
  AllocaInst *&slot = slots[type];
  if (!slot) slot = IRBuilder<>(&kernel.getEntryBlock().front()).CreateAlloca(type);
  return slot;
}

} // namespace trefoil::compiler::check
