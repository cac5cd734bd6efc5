#include "compiler/library/printf_lowering.h"

#include "compiler/host/host_printf.h"
#include "compiler/ir/markers.h"
#include "compiler/ir/spir.h"

#include <llvm/IR/IRBuilder.h>

namespace trefoil::compiler {
namespace {

using namespace llvm;

PrintfArgument describe(Type *type) {
  auto *vector = dyn_cast<FixedVectorType>(type);
  const auto elements = static_cast<std::uint8_t>(vector ? vector->getNumElements() : 1);
  const auto bits = static_cast<std::uint8_t>(std::min(type->getScalarSizeInBits(), 64U));
  if (type->isIntOrIntVectorTy()) return {PrintfArgument::Integer, bits, elements};
  if (type->isFPOrFPVectorTy()) return {PrintfArgument::Real, bits, elements};
  if (type->isPointerTy()) return {PrintfArgument::Pointer, 64, 1};
  return {PrintfArgument::Unprintable, 0, 0};
}

Value *widenToWord(IRBuilder<> &builder, Value *element) {
  if (element->getType()->isPointerTy())
    return builder.CreatePtrToInt(element, builder.getInt64Ty());
  if (element->getType()->isIntegerTy())
    return builder.CreateZExtOrTrunc(element, builder.getInt64Ty());
  return builder.CreateFPCast(element, builder.getDoubleTy());
}

Function *definePrinter(Module &module, FunctionType *type) {
  Function *printer = Function::Create(type, GlobalValue::InternalLinkage, "printf.call", module);
  markLaneCall(*printer, LaneCall::Printf);
  printer->setDoesNotThrow();
  IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", printer));

  std::vector<PrintfArgument> arguments;
  SmallVector<Value *> words;
  for (Argument &value : drop_begin(printer->args())) {
    arguments.push_back(describe(value.getType()));
    for (std::uint64_t index = 0; index < arguments.back().elements; ++index)
      words.push_back(widenToWord(builder, value.getType()->isVectorTy()
                                               ? builder.CreateExtractElement(&value, index)
                                               : &value));
  }
  Value *values = builder.CreateAlloca(ArrayType::get(builder.getInt64Ty(), words.size() + 1));
  for (const auto &[index, word] : enumerate(words))
    builder.CreateStore(word, builder.CreateConstGEP1_64(builder.getInt64Ty(), values, index));

  Value *types = builder.CreateGlobalString(
      {reinterpret_cast<const char *>(arguments.data()), arguments.size() * sizeof(PrintfArgument)},
      "printf.types", kConstant);
  const FunctionCallee host =
      module.getOrInsertFunction(kHostPrintfSymbol, builder.getInt32Ty(), types->getType(),
                                 types->getType(), builder.getInt32Ty(), values->getType());
  CallInst *status = builder.CreateCall(
      host, {printer->getArg(0), types, builder.getInt32(arguments.size()), values});
  status->setDoesNotThrow();
  builder.CreateRet(status);
  return printer;
}

} // namespace

bool isPrintf(const Function &declaration) {
  LLVMContext &context = declaration.getContext();
  Type *format = PointerType::get(context, kConstant);
  return declaration.getName() == "printf" &&
         declaration.getFunctionType() ==
             FunctionType::get(Type::getInt32Ty(context), format, true);
}

void lowerPrintf(Module &module) {
  Function *variadic = module.getFunction("printf");
  if (!variadic) return;
  DenseMap<FunctionType *, Function *> printers;
  for (User *user : make_early_inc_range(variadic->users())) {
    auto *call = cast<CallInst>(user);
    IRBuilder<> builder(call);
    SmallVector<Value *> arguments(call->args());
    SmallVector<Type *> types;
    for (auto [index, argument] : enumerate(arguments)) {
      // A struct is passed as its address, which must not pass for a string.
      if (call->isByValArgument(index)) argument = ConstantPointerNull::get(builder.getPtrTy());
      types.push_back(argument->getType());
    }
    auto *type = FunctionType::get(call->getType(), types, false);
    Function *&printer = printers[type];
    if (!printer) printer = definePrinter(module, type);
    call->replaceAllUsesWith(builder.CreateCall(printer, arguments));
    call->eraseFromParent();
  }
  variadic->eraseFromParent();
}

} // namespace trefoil::compiler
