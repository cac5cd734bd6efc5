#include "compiler/link/constructors.h"

#include <llvm/IR/IRBuilder.h>

#include <map>

namespace trefoil::compiler {
namespace {

using namespace llvm;

void dropDestructors(Module &module) {
  Function *registration = module.getFunction("__cxa_atexit");
  if (!registration || !registration->isDeclaration()) return;
  for (User *user : make_early_inc_range(registration->users()))
    if (auto *call = dyn_cast<CallInst>(user); call && call->use_empty()) call->eraseFromParent();
}

} // namespace

void gatherConstructors(Module &module) {
  dropDestructors(module);
  const GlobalVariable *list = module.getNamedGlobal("llvm.global_ctors");
  if (!list) return;
  std::multimap<std::uint64_t, Function *> byPriority;
  for (const Use &entry : list->getInitializer()->operands()) {
    const auto &fields = cast<Constant>(*entry);
    if (auto *constructor = dyn_cast<Function>(fields.getAggregateElement(1)))
      byPriority.emplace(cast<ConstantInt>(fields.getAggregateElement(0U))->getZExtValue(),
                         constructor);
  }

  IRBuilder<> builder(module.getContext());
  Function *kernel = Function::Create(FunctionType::get(builder.getVoidTy(), false),
                                      GlobalValue::ExternalLinkage, kConstructorKernel, module);
  kernel->setCallingConv(CallingConv::SPIR_KERNEL);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", kernel));
  for (Function *constructor : make_second_range(byPriority)) {
    constructor->setCallingConv(CallingConv::SPIR_FUNC); // Clang makes each a kernel.
    builder.CreateCall(kernel->getFunctionType(), constructor)
        ->setCallingConv(CallingConv::SPIR_FUNC);
  }
  builder.CreateRetVoid();
}

} // namespace trefoil::compiler
