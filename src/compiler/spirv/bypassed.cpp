#include "compiler/spirv/bypassed.h"

#include "compiler/spirv/refusal.h"
#include "compiler/spirv/stand_ins.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/InstIterator.h>

namespace trefoil::compiler::spirv {

using namespace llvm;

void Bypassed::require(bool condition) const {
  if (!condition)
    refuse(
        "an instruction with opcode {} in '{}' has operands or a result that OpenCL does not allow",
        unsigned{opcode}, call.getFunction()->getName());
}

Value *Bypassed::lack(const Twine &thing) {
  callBuiltin(kLackPrefix + thing + ", which the device lacks", getVoidTy());
  return resultType->isVoidTy() ? done() : Constant::getNullValue(resultType);
}

Value *Bypassed::operand(unsigned index) const {
  require(index < operandCount());
  return call.getArgOperand(index);
}

std::uint64_t Bypassed::constant(unsigned index) const {
  require(isa<ConstantInt>(operand(index)));
  return cast<ConstantInt>(operand(index))->getLimitedValue();
}

Value *Bypassed::integer(unsigned index, unsigned bits) {
  require(operand(index)->getType()->isIntegerTy());
  return CreateZExtOrTrunc(operand(index), getIntNTy(bits));
}

Value *Bypassed::pointer(unsigned index, AddressSpace space) {
  require(operand(index)->getType()->isPointerTy());
  return CreateAddrSpaceCast(operand(index), getPtrTy(space));
}

Value *Bypassed::handle(unsigned index, StringRef type) const {
  const Type *actual = operand(index)->getType();
  require(actual->isTargetExtTy() && actual->getTargetExtName().rsplit('.').second == type);
  return operand(index);
}

Type *Bypassed::pointee() const { return operand(operandCount() - 1)->getType(); }

std::uint64_t Bypassed::bytesOf(Type *type) const {
  require(type->isSized());
  return module().getDataLayout().getTypeAllocSize(type);
}

AllocaInst *Bypassed::variable(Type *type) {
  require(type->isSized());
  return IRBuilder<>(&call.getFunction()->front().front()).CreateAlloca(type);
}

CallInst *Bypassed::callBuiltin(const Twine &symbol, Type *result, ArrayRef<Value *> arguments) {
  const auto types = map_to_vector(arguments, [](const Value *each) { return each->getType(); });
  return CreateCall(
      module().getOrInsertFunction(symbol.str(), FunctionType::get(result, types, false)),
      arguments);
}

Value *Bypassed::asResult(Value *integers) {
  require(resultType->isIntOrIntVectorTy());
  return CreateZExtOrTrunc(integers,
                           integers->getType()->getWithNewType(resultType->getScalarType()));
}

std::string mangled(const Twine &name, const Twine &parameters) {
  return ("_Z" + Twine(name.str().size()) + name + parameters).str();
}

std::string mangled(const Type *type) {
  if (auto *vector = dyn_cast<FixedVectorType>(type))
    return formatv("Dv{}_{}", vector->getNumElements(), mangled(vector->getElementType()));
  const unsigned bits = type->getScalarSizeInBits();
  if (type->isFloatingPointTy()) return bits == 16 ? "Dh" : bits == 32 ? "f" : "d";
  return bits == 8 ? "h" : bits == 16 ? "t" : bits == 32 ? "j" : "m";
}

std::optional<spv::Op> bypassedOpcode(const Value &value) {
  const auto *call = dyn_cast<CallInst>(&value);
  if (!call || !call->getCalledFunction()) return std::nullopt;
  StringRef name = call->getCalledFunction()->getName();
  unsigned opcode = 0;
  if (!name.consume_front(kInstructionPrefix) || name.consumeInteger(10, opcode))
    return std::nullopt;
  return static_cast<spv::Op>(opcode);
}

static void expand(CallInst &call, spv::Op opcode) {
  Bypassed instruction(call, opcode);
  for (auto *family : {expandArithmetic, expandData, expandGroup, expandImage, expandWorkItem,
                       expandPipe, expandEnqueue}) {
    Value *result = family(instruction);
    if (!result) continue;
    if (!call.getType()->isVoidTy()) {
      instruction.require(result->getType() == call.getType());
      call.replaceAllUsesWith(result);
    }
    call.eraseFromParent();
    return;
  }
  refuse("the SPIR-V module has an instruction with opcode {}, which OpenCL lacks",
         unsigned{opcode});
}

void expandBypassed(Module &module) {
  // The users of a sampled image look up its two parts, so it goes last.
  SmallVector<CallInst *> calls, sampledImages;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (const std::optional<spv::Op> opcode = bypassedOpcode(instruction))
        (opcode == spv::OpSampledImage ? sampledImages : calls)
            .push_back(cast<CallInst>(&instruction));
  for (CallInst *call : calls)
    expand(*call, bypassedOpcode(*call).value_or(spv::OpMax));
  for (CallInst *call : sampledImages) {
    Bypassed(*call, spv::OpSampledImage).require(call->use_empty());
    call->eraseFromParent();
  }
  for (Function &function : make_early_inc_range(module))
    if (function.getName().starts_with(kInstructionPrefix))
      function.eraseFromParent();
    else if (function.getName().starts_with(kInvokePrefix))
      function.setLinkage(GlobalValue::InternalLinkage);
}

} // namespace trefoil::compiler::spirv
