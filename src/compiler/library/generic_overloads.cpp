#include "compiler/library/generic_overloads.h"

#include "compiler/ir/address_spaces.h"
#include "contract/compiler.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace trefoil::compiler {
namespace {

using namespace llvm;

constexpr std::string_view kMangledGeneric = "PU3AS4";
constexpr std::string_view kMangledGlobal = "PU3AS1";

/// Copies a function, and those to which it passes global pointers.
class GenericCopier final : ValueMapTypeRemapper, ValueMaterializer {
public:
  Function *copy(Function &function) {
    auto *type = cast<FunctionType>(remapType(function.getFunctionType()));
    if (type == function.getFunctionType()) return &function;
    if (function.isDeclaration()) return redeclare(function, type);
    if (Function *known = copies.lookup(&function)) return known;

    Function *generic = Function::Create(type, GlobalValue::InternalLinkage,
                                         function.getName() + ".generic", function.getParent());
    copies[&function] = generic;
    ValueToValueMapTy values;
    for (auto [from, to] : zip(function.args(), generic->args()))
      values[&from] = &to;
    SmallVector<ReturnInst *> returns;
    CloneFunctionInto(generic, &function, values, CloneFunctionChangeType::GlobalChanges, returns,
                      "", nullptr, this, this);
    return generic;
  }

private:
  /// An intrinsic such as memcpy has the types of its pointers in its name.
  static Function *redeclare(Function &intrinsic, FunctionType *type) {
    SmallVector<Type *> overloaded;
    if (!Intrinsic::getIntrinsicSignature(intrinsic.getIntrinsicID(), type, overloaded))
      throw CompileError(intrinsic.getName().str() + " takes no generic pointer");
    return Intrinsic::getOrInsertDeclaration(intrinsic.getParent(), intrinsic.getIntrinsicID(),
                                             overloaded);
  }

  Type *remapType(Type *type) override {
    if (type->isPointerTy() && type->getPointerAddressSpace() == kGlobal)
      return PointerType::get(type->getContext(), kGeneric);
    auto *signature = dyn_cast<FunctionType>(type);
    if (!signature) return type;
    SmallVector<Type *> parameters;
    for (Type *parameter : signature->params())
      parameters.push_back(remapType(parameter));
    return FunctionType::get(remapType(signature->getReturnType()), parameters,
                             signature->isVarArg());
  }

  Value *materialize(Value *value) override {
    auto *function = dyn_cast<Function>(value);
    return function ? copy(*function) : nullptr;
  }

  DenseMap<Function *, Function *> copies;
};

} // namespace

std::optional<std::string> globalOverloadOf(StringRef symbol) {
  if (!symbol.contains(kMangledGeneric)) return std::nullopt;
  std::string global = symbol.str();
  for (std::size_t at = 0; (at = global.find(kMangledGeneric, at)) != std::string::npos;)
    global.replace(at, kMangledGeneric.size(), kMangledGlobal);
  return global;
}

void defineGenericOverload(Function &declaration, Function &globalOverload) {
  Function *generic = GenericCopier().copy(globalOverload);
  IRBuilder<> builder(BasicBlock::Create(declaration.getContext(), "", &declaration));
  SmallVector<Value *> arguments;
  for (auto [given, expected] : zip_equal(declaration.args(), generic->args()))
    arguments.push_back(given.getType()->isPointerTy()
                            ? builder.CreateAddrSpaceCast(&given, expected.getType())
                            : &given);
  CallInst *result = builder.CreateCall(generic, arguments);
  if (result->getType()->isVoidTy())
    builder.CreateRetVoid();
  else
    builder.CreateRet(result);
}

} // namespace trefoil::compiler
