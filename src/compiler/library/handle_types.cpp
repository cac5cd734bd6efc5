#include "compiler/library/handle_types.h"

#include "compiler/ir/builtin_names.h"
#include "compiler/ir/spir.h"

#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace trefoil::compiler {
namespace {

using namespace llvm;

Type *plainTypeFor(Type *type) {
  LLVMContext &context = type->getContext();
  if (spir::isImage(type)) return PointerType::get(context, kConstant);
  if (spir::isSampler(type)) return Type::getInt32Ty(context);
  return type->isTargetExtTy() ? PointerType::get(context, kPrivate) : nullptr;
}

struct NewTypes final : ValueMapTypeRemapper {
  explicit NewTypes(function_ref<Type *(Type *)> replacementFor) : replacementFor(replacementFor) {}

  function_ref<Type *(Type *)> replacementFor;

  Type *remapType(Type *type) override {
    if (Type *replacement = replacementFor(type)) return replacement;
    if (auto *array = dyn_cast<ArrayType>(type))
      return ArrayType::get(remapType(array->getElementType()), array->getNumElements());
    auto *signature = dyn_cast<FunctionType>(type);
    if (!signature) return type;
    SmallVector<Type *> parameters;
    for (Type *parameter : signature->params())
      parameters.push_back(remapType(parameter));
    return FunctionType::get(remapType(signature->getReturnType()), parameters,
                             signature->isVarArg());
  }
};

Type *plainFieldTypeFor(Type *type) {
  auto *record = dyn_cast<StructType>(type);
  if (!record) return plainTypeFor(type);
  SmallVector<Type *> fields;
  for (Type *field : record->elements())
    fields.push_back(NewTypes(plainFieldTypeFor).remapType(field));
  return equal(fields, record->elements())
             ? type
             : StructType::get(type->getContext(), fields, record->isPacked());
}

/// A function's type cannot change, so a new function takes over its name, body and callers.
Function *moveBody(Function &from, FunctionType *type, ValueToValueMapTy &arguments) {
  Function *to = Function::Create(type, from.getLinkage(), "", from.getParent());
  to->takeName(&from);
  to->copyAttributesFrom(&from);
  to->copyMetadata(&from, 0);
  to->splice(to->end(), &from);
  for (auto [old, plain] : zip(from.args(), to->args()))
    arguments[&old] = &plain;
  from.replaceAllUsesWith(to);
  return to;
}

} // namespace

bool isHandleConversion(const Function &declaration) {
  return declaration.arg_size() == 1 &&
         is_contained({"__trefoil_image", "__trefoil_sampler", "__translate_sampler_initializer"},
                      sourceName(declaration.getName()));
}

void replaceTypes(Module &module, function_ref<Type *(Type *)> replacementFor) {
  NewTypes types(replacementFor);
  for (Function *function : to_vector(make_pointer_range(module))) {
    ValueToValueMapTy arguments;
    auto *type = cast<FunctionType>(types.remapType(function->getFunctionType()));
    Function *lowered =
        type == function->getFunctionType() ? function : moveBody(*function, type, arguments);
    RemapFunction(*lowered, arguments, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges, &types);
    if (lowered != function) function->eraseFromParent();
  }
}

void lowerHandleTypes(Module &module) {
  replaceTypes(module, plainTypeFor);
  for (Function &function : make_early_inc_range(module)) {
    if (!function.isDeclaration() || !isHandleConversion(function)) continue;
    for (User *user : make_early_inc_range(function.users())) {
      auto *call = cast<CallInst>(user);
      call->replaceAllUsesWith(call->getArgOperand(0));
      call->eraseFromParent();
    }
    function.eraseFromParent();
  }
}

void lowerHandleTypes(GlobalVariable &variable) {
  NewTypes types(plainFieldTypeFor);
  ValueToValueMapTy unused;
  variable.replaceInitializer(MapValue(variable.getInitializer(), unused, RF_None, &types));
}

} // namespace trefoil::compiler
