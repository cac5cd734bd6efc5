#include "compiler/spirv/handles.h"

#include "compiler/ir/spir.h"
#include "compiler/library/handle_types.h"
#include "compiler/spirv/refusal.h"
#include "compiler/spirv/stand_ins.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace trefoil::compiler::spirv {
namespace {

using namespace llvm;

/// Null unless the type is a stand-in.
Type *handleTypeFor(Type *type) {
  auto *standIn = dyn_cast<StructType>(type);
  if (!standIn || !standIn->hasName() || !standIn->getName().starts_with(kHandlePrefix))
    return nullptr;
  SmallVector<StringRef> parts;
  standIn->getName().drop_front(kHandlePrefix.size()).split(parts, '.');
  SmallVector<unsigned> numbers;
  for (StringRef part : drop_begin(parts, 2))
    to_integer(part, numbers.emplace_back());
  SmallVector<Type *> texel;
  if (parts[1] == "Image") texel.push_back(Type::getVoidTy(type->getContext()));
  return TargetExtType::get(type->getContext(), ("spirv." + parts[1]).str(), texel, numbers);
}

/// LLVM's mapper would keep the zero of a struct, which is another kind of constant.
void restoreNull(Use &operand) {
  if (!isa<ConstantAggregateZero>(operand)) return;
  if (Type *type = handleTypeFor(operand->getType()))
    operand = spir::isImage(type) ? PoisonValue::get(type) : Constant::getNullValue(type);
}

/// A member of a struct keeps its stand-in, which has the same size.
void keepMemberType(Instruction &instruction) {
  auto *address = dyn_cast<GetElementPtrInst>(&instruction);
  if (!address) return;
  const SmallVector<Value *> indices(address->indices());
  address->setResultElementType(
      GetElementPtrInst::getIndexedType(address->getSourceElementType(), indices));
}

void describe(Argument &argument, StringRef kind, StringRef text) {
  Function &kernel = *argument.getParent();
  SmallVector<Metadata *> texts(kernel.getMetadata(kind)->operands());
  texts[argument.getArgNo()] = MDString::get(kernel.getContext(), text);
  kernel.setMetadata(kind, MDNode::get(kernel.getContext(), texts));
}

void describeHandle(Argument &argument, const TargetExtType &type) {
  constexpr StringLiteral kAccessNames[] = {"read_only", "write_only", "read_write"};
  std::string name = type.getName().rsplit('.').second.lower();
  if (spir::isImage(&type)) name = imageKind(type);
  // SPIR-V does not say what a pipe holds.
  if (spir::isPipe(&type)) describe(argument, spir::kArgumentQualifiers, "pipe");
  for (const StringRef kind : {spir::kArgumentTypes, spir::kArgumentBaseTypes})
    describe(argument, kind, spir::isPipe(&type) ? "void" : name + "_t");
  if (!type.int_params().empty())
    describe(argument, spir::kArgumentAccess, kAccessNames[type.int_params().back()]);
}

} // namespace

std::string imageKind(const TargetExtType &image) {
  std::string kind;
  switch (image.getIntParameter(kDimension)) {
  case spv::Dim1D: kind = "image1d"; break;
  case spv::Dim2D: kind = "image2d"; break;
  case spv::Dim3D: kind = "image3d"; break;
  case spv::DimBuffer: kind = "image1d_buffer"; break;
  default: refuse("the SPIR-V module has an image of a dimension that OpenCL lacks");
  }
  if (image.getIntParameter(kArrayed)) kind += "_array";
  if (image.getIntParameter(kDepth)) kind += "_depth";
  return kind;
}

void restoreHandleTypes(Module &module) {
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      for_each(instruction.operands(), restoreNull);
  replaceTypes(module, handleTypeFor);
  for (Function &function : module)
    for_each(instructions(function), keepMemberType);
  for (Function &function : module)
    for (Argument &argument : function.args())
      if (auto *type = dyn_cast<TargetExtType>(argument.getType());
          type && spir::isKernel(function))
        describeHandle(argument, *type);
}

} // namespace trefoil::compiler::spirv
