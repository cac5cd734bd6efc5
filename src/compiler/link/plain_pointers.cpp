#include "compiler/link/plain_pointers.h"

#include "compiler/ir/address_spaces.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

bool isPlainPointer(const Type *type) {
  return type->isPointerTy() &&
         (type->getPointerAddressSpace() == kPrivate || type->getPointerAddressSpace() == kGeneric);
}

bool canPass(const Value *value, const Type *type) {
  if (value->getType() == type) return true;
  return isPlainPointer(type) && isPlainPointer(value->getType()) &&
         isPlainPointer(getUnderlyingObject(value)->getType());
}

bool needsOnlyCasts(const CallInst &call, const Function &callee) {
  const FunctionType *type = callee.getFunctionType();
  return call.getCalledOperand() == &callee && call.getFunctionType() != type &&
         call.arg_size() == type->getNumParams() && canPass(&call, type->getReturnType()) &&
         all_of(zip_equal(call.args(), type->params()),
                [](auto pair) { return canPass(std::get<0>(pair), std::get<1>(pair)); });
}

void addCasts(CallInst &call, Function &callee) {
  IRBuilder<> builder(&call);
  SmallVector<Value *> arguments;
  for (auto [argument, parameter] : zip_equal(call.args(), callee.args()))
    arguments.push_back(builder.CreateAddrSpaceCast(argument, parameter.getType()));
  CallInst *fitting = builder.CreateCall(&callee, arguments);
  fitting->setCallingConv(call.getCallingConv());
  fitting->setAttributes(call.getAttributes());
  call.replaceAllUsesWith(builder.CreateAddrSpaceCast(fitting, call.getType()));
  call.eraseFromParent();
}

} // namespace

void reconcilePlainPointers(Module &module) {
  for (Function &function : module)
    for (User *user : to_vector(function.users()))
      if (auto *call = dyn_cast<CallInst>(user); call && needsOnlyCasts(*call, function))
        addCasts(*call, function);
}

} // namespace trefoil::compiler
