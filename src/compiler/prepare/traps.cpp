#include "compiler/prepare/traps.h"

#include "compiler/host/host_symbols.h"
#include "compiler/ir/primitives.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

void reportToHost(IRBuilder<> &builder) {
  SmallVector<Value *, 5> arguments{callPrimitive(builder, Primitive::Geometry)};
  for (unsigned dimension = 0; dimension < 3; ++dimension)
    arguments.push_back(callPrimitive(builder, Primitive::GlobalId, dimension));
  const DebugLoc place = builder.getCurrentDebugLocation();
  arguments.push_back(builder.getInt64(place ? place.getLine() : 0));

  Type *number = builder.getInt64Ty();
  FunctionCallee host = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      kHostTrapSymbol, builder.getVoidTy(), arguments.front()->getType(), number, number, number,
      number);
  CallInst *call = builder.CreateCall(host, arguments);
  call->addFnAttr(Attribute::Cold);
  call->setDoesNotThrow();
}

} // namespace

bool isTrap(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  return call && (is_contained({Intrinsic::trap, Intrinsic::debugtrap, Intrinsic::ubsantrap},
                               call->getIntrinsicID()) ||
                  call->getCalledOperand()->getName() == kHostTrapSymbol);
}

void endWorkItemsAtTraps(Function &kernel) {
  bool found = false;
  for (BasicBlock &block : kernel) {
    const auto trap = find_if(block, isTrap);
    if (trap == block.end()) continue;
    IRBuilder<> builder(&*trap);
    reportToHost(builder);
    changeToUnreachable(&*trap);
    builder.SetInsertPoint(block.getTerminator());
    builder.CreateRetVoid();
    block.back().eraseFromParent();
    found = true;
  }
  if (found) removeUnreachableBlocks(kernel);
}

} // namespace trefoil::compiler
