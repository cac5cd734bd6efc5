#include "compiler/spirv/odd_integers.h"

#include <llvm/ADT/DenseSet.h>

namespace trefoil::compiler::spirv {
namespace {

bool dependsOnWidths(spv::Op opcode) {
  return opcode == spv::OpUConvert || opcode == spv::OpSConvert || opcode == spv::OpBitcast;
}

} // namespace

void disguiseOddIntegers(Binary &binary) {
  llvm::DenseSet<Id> disguised;
  for (Instruction &type : binary.globals)
    if (type.opcode == spv::OpTypeInt && isOddWidth(type[0])) {
      disguised.insert(type.result);
      type.operands[0] = literal(llvm::alignTo(type[0], 32));
    }
  if (disguised.empty()) return;

  const llvm::DenseMap<Id, Id> types = valueTypes(binary);
  binary.forEachList([&](Instructions &list) {
    for (Instruction &each : list)
      if (dependsOnWidths(each.opcode) &&
          (disguised.contains(each.type) || disguised.contains(types.lookup(each[0]))))
        each = {spv::OpUndef, each.type, each.result};
  });
  Instruction allowRepeatedTypes{spv::OpExtension};
  allowRepeatedTypes.appendString("SPV_VALIDATOR_ignore_type_decl_unique");
  binary.globals.insert(std::ranges::find_if(binary.globals,
                                             [](const Instruction &global) {
                                               return global.opcode != spv::OpCapability;
                                             }),
                        std::move(allowRepeatedTypes));
  binary.globals.insert(binary.globals.begin(),
                        {.opcode = spv::OpCapability, .operands = {literal(spv::CapabilityInt64)}});
}

} // namespace trefoil::compiler::spirv
