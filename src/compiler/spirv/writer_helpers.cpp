#include "compiler/spirv/writer_helpers.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IRBuilder.h>

namespace trefoil::compiler::spirv {
namespace {

using namespace llvm;

Intrinsic::ID intrinsicOf(const Function &helper) {
  return StringSwitch<Intrinsic::ID>(helper.getName())
      .StartsWith("%spirv.llvm_fshl_", Intrinsic::fshl)
      .StartsWith("%spirv.llvm_fshr_", Intrinsic::fshr)
      .StartsWith("%spirv.llvm_umul_with_overflow_", Intrinsic::umul_with_overflow)
      .Default(Intrinsic::not_intrinsic);
}

/// The helper's struct has a name, and the intrinsic's has none.
bool fits(const Function &helper, const FunctionType &intrinsic) {
  const Type *own = helper.getReturnType(), *other = intrinsic.getReturnType();
  return helper.getFunctionType()->params() == intrinsic.params() &&
         (own == other ||
          (own->isStructTy() && other->isStructTy() && own->subtypes() == other->subtypes()));
}

} // namespace

bool isWritersHelper(StringRef name) {
  return name.starts_with("spirv.") || name.starts_with("llvm_sadd_with_overflow_") ||
         name.starts_with("llvm_bitreverse_");
}

void restoreIntrinsics(Module &module) {
  for (Function &helper : module) {
    const Intrinsic::ID intrinsic = intrinsicOf(helper);
    if (!intrinsic || helper.isDeclaration() || helper.arg_empty()) continue;
    Type *type = helper.getArg(0)->getType();
    if (!type->isIntOrIntVectorTy() ||
        !fits(helper, *Intrinsic::getType(module.getContext(), intrinsic, type)))
      continue;
    helper.dropAllReferences();
    IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", &helper));
    const SmallVector<Value *> arguments(make_pointer_range(helper.args()));
    builder.CreateRet(builder.CreateAggregateCast(
        builder.CreateIntrinsic(intrinsic, type, arguments), helper.getReturnType()));
  }
}

} // namespace trefoil::compiler::spirv
