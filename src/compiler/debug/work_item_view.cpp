#include "compiler/debug/work_item_view.h"

#include "compiler/ir/primitives.h"

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// Each is an array of three, named like its function without `get_`.
constexpr StringLiteral kFields[] = {"global_id",   "local_id",   "group_id",
                                     "global_size", "local_size", "num_groups"};
constexpr uint64_t kIdBits = 64, kFieldBits = 3 * kIdBits;

} // namespace

DIType *describeWorkItemType(DIBuilder &describer) {
  DIType *triple = describer.createArrayType(
      kFieldBits, 0, describer.createBasicType("unsigned long", kIdBits, dwarf::DW_ATE_unsigned),
      describer.getOrCreateArray(describer.getOrCreateSubrange(0, 3)));
  SmallVector<Metadata *> members;
  for (auto [index, field] : enumerate(kFields))
    members.push_back(describer.createMemberType(nullptr, field, nullptr, 0, kFieldBits, 0,
                                                 index * kFieldBits, DINode::FlagZero, triple));
  return describer.createStructType(nullptr, "", nullptr, 0, members.size() * kFieldBits, 0,
                                    DINode::FlagZero, nullptr, describer.getOrCreateArray(members));
}

void defineWorkItemMacros(DICompileUnit &unit, ArrayRef<DIFile *> files) {
  LLVMContext &context = unit.getContext();
  auto include = [&](unsigned line, DIFile *file, ArrayRef<Metadata *> contents) {
    return DIMacroFile::get(context, dwarf::DW_MACINFO_start_file, line, file,
                            DIMacroNodeArray(MDTuple::get(context, contents)));
  };
  // As if they came from the command line, and the main file included all others.
  SmallVector<Metadata *> macros, included;
  for (StringRef field : kFields)
    macros.push_back(DIMacro::get(context, dwarf::DW_MACINFO_define, 0,
                                  ("get_" + field + "(d)").str(),
                                  (kWorkItemVariable + "." + field + "[d]").str()));
  for (DIFile *file : files)
    included.push_back(include(included.size() + 1, file, {}));
  macros.push_back(include(0, unit.getFile(), included));
  unit.replaceMacros(MDTuple::get(context, macros));
}

AllocaInst *storeWorkItem(IRBuilderBase &builder, bool inLanes) {
  Type *type = ArrayType::get(ArrayType::get(builder.getInt64Ty(), 3), std::size(kFields));
  AllocaInst *variable = builder.CreateAlloca(type);
  // In a flat group, the first local id runs past the end of its row and the others are 0.
  Value *carry = builder.getInt64(0);
  for (unsigned d = 0; d < 3; ++d) {
    auto query = [&](Primitive primitive) { return callPrimitive(builder, primitive, d); };
    Value *size = query(Primitive::LocalSize), *group = query(Primitive::GroupId);
    Value *localId = query(Primitive::LocalId);
    if (inLanes) {
      Value *position = builder.CreateAdd(localId, carry);
      localId = builder.CreateURem(position, size);
      carry = builder.CreateUDiv(position, size);
    }
    Value *start = builder.CreateMul(group, query(Primitive::EnqueuedLocalSize));
    start = builder.CreateAdd(start, query(Primitive::GlobalOffset));
    const std::array<Value *, std::size(kFields)> values = {
        builder.CreateAdd(start, localId), localId, group,
        query(Primitive::GlobalSize),      size,    query(Primitive::GroupCount)};
    for (auto [field, value] : enumerate(values))
      builder.CreateStore(
          value, builder.CreateConstGEP1_64(builder.getInt64Ty(), variable, 3 * field + d));
  }
  return variable;
}

} // namespace trefoil::compiler
