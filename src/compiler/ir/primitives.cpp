#include "compiler/ir/primitives.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

constexpr StringLiteral kPrefix = "__trefoil_";

// In the order of `Primitive`.
constexpr StringLiteral kNames[] = {"work_dim",
                                    "global_size",
                                    "global_offset",
                                    "global_id",
                                    "local_size",
                                    "enqueued_local_size",
                                    "local_id",
                                    "group_count",
                                    "group_id",
                                    "barrier",
                                    "linear_id",
                                    "sub_group_size",
                                    "sub_groups_in_gang",
                                    "group_slot",
                                    "geometry",
                                    "scratch_bound",
                                    "never",
                                    "wait",
                                    "stop",
                                    "turn",
                                    "lane",
                                    "gang_frame",
                                    "group_state",
                                    "local_frame"};

std::optional<Primitive> primitiveOf(const Function &function) {
  if (function.isIntrinsic() || !function.isDeclaration()) return std::nullopt;
  StringRef name = function.getName();
  if (!name.consume_front(kPrefix)) return std::nullopt;
  const auto *found = find(kNames, name);
  if (found == std::end(kNames)) return std::nullopt;
  return static_cast<Primitive>(found - std::begin(kNames));
}

FunctionType *typeOf(Primitive primitive, IRBuilderBase &builder) {
  switch (primitive) {
  case Primitive::Wait:
  case Primitive::Stop: return FunctionType::get(builder.getVoidTy(), builder.getInt32Ty(), false);
  case Primitive::Barrier: return FunctionType::get(builder.getVoidTy(), false);
  case Primitive::Never: return FunctionType::get(builder.getInt1Ty(), false);
  case Primitive::Turn:
  case Primitive::WorkDim:
  case Primitive::LinearId:
  case Primitive::SubGroupSize:
  case Primitive::SubGroupsInGang:
  case Primitive::Lane: return FunctionType::get(builder.getInt64Ty(), false);
  case Primitive::GangFrame: return FunctionType::get(builder.getPtrTy(kPrivate), false);
  case Primitive::Geometry: return FunctionType::get(builder.getPtrTy(kConstant), false);
  case Primitive::GroupSlot:
  case Primitive::LocalFrame: return FunctionType::get(builder.getPtrTy(kLocal), false);
  case Primitive::GroupState:
    return FunctionType::get(builder.getPtrTy(kPrivate), builder.getInt32Ty(), false);
  default: return FunctionType::get(builder.getInt64Ty(), builder.getInt32Ty(), false);
  }
}

void annotate(Function &declaration, Primitive primitive) {
  declaration.setAttributes({});
  declaration.setDoesNotThrow();
  declaration.setWillReturn();
  if (is_contained({Primitive::Barrier, Primitive::Wait, Primitive::Stop}, primitive))
    return declaration.setConvergent();
  if (primitive == Primitive::Never) return declaration.setOnlyAccessesInaccessibleMemory();
  declaration.setDoesNotAccessMemory();
  declaration.setSpeculatable();
  declaration.addRetAttr(Attribute::NoUndef);
}

} // namespace

std::optional<PrimitiveCall> asPrimitive(const Value *value) {
  const auto *call = dyn_cast<CallInst>(value);
  if (!call || !call->getCalledFunction()) return std::nullopt;
  std::optional<Primitive> primitive = primitiveOf(*call->getCalledFunction());
  if (!primitive) return std::nullopt;
  if (call->arg_empty()) return PrimitiveCall{*primitive};
  return PrimitiveCall{*primitive,
                       unsigned(cast<ConstantInt>(call->getArgOperand(0))->getZExtValue())};
}

bool isPrimitive(const Value *value, Primitive primitive) {
  std::optional<PrimitiveCall> call = asPrimitive(value);
  return call && call->primitive == primitive;
}

bool callsPrimitive(const Function &function, Primitive primitive) {
  return any_of(instructions(function), [&](const Instruction &instruction) {
    return isPrimitive(&instruction, primitive);
  });
}

CallInst *callPrimitive(IRBuilderBase &builder, Primitive primitive, unsigned dimension) {
  Module &module = *builder.GetInsertBlock()->getModule();
  std::string name = (kPrefix + kNames[static_cast<unsigned>(primitive)]).str();
  Function *callee = module.getFunction(name);
  if (!callee) {
    callee = Function::Create(typeOf(primitive, builder), Function::ExternalLinkage, name, module);
    annotate(*callee, primitive);
  }
  if (callee->arg_empty()) return builder.CreateCall(callee);
  return builder.CreateCall(callee, builder.getInt32(dimension));
}

void annotatePrimitives(Module &module) {
  for (Function &function : module)
    if (std::optional<Primitive> primitive = primitiveOf(function)) {
      annotate(function, *primitive);
      for (User *call : function.users())
        cast<CallInst>(call)->setAttributes({});
    }
}

void replacePrimitives(Function &function, PrimitiveReplacement replacement) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    std::optional<PrimitiveCall> call = asPrimitive(&instruction);
    if (!call) continue;
    IRBuilder<> builder(&instruction);
    if (Value *value = replacement(builder, *call)) {
      instruction.replaceAllUsesWith(value);
      instruction.eraseFromParent();
    }
  }
}

} // namespace trefoil::compiler
