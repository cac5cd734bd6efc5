#include "compiler/spirv/specialization_constants.h"

namespace trefoil::compiler::spirv {
namespace {

using Visitor = llvm::function_ref<void(Instruction &, std::uint32_t specId, std::uint32_t bytes)>;

void forEachConstant(Binary &binary, Visitor visit) {
  llvm::DenseMap<Id, std::uint32_t> specIds, typeBytes;
  for (Instruction &global : binary.globals) {
    if (global.isDecoration(spv::DecorationSpecId)) specIds[global[0]] = global[2];
    if (global.opcode == spv::OpTypeInt || global.opcode == spv::OpTypeFloat)
      typeBytes[global.result] = llvm::divideCeil(global[0], 8);
    const auto specId = specIds.find(global.result);
    if (specId == specIds.end()) continue;
    if (global.opcode == spv::OpSpecConstant)
      visit(global, specId->second, typeBytes.lookup(global.type));
    else if (global.opcode == spv::OpSpecConstantTrue || global.opcode == spv::OpSpecConstantFalse)
      visit(global, specId->second, 1);
  }
}

} // namespace

std::map<std::uint32_t, std::uint32_t> constantSizes(Binary &binary) {
  std::map<std::uint32_t, std::uint32_t> sizes;
  forEachConstant(binary, [&](Instruction &, std::uint32_t specId, std::uint32_t bytes) {
    if (sizes.try_emplace(specId, bytes).first->second != bytes)
      refuse("the SPIR-V module gives SpecId {} to constants of different sizes", specId);
  });
  return sizes;
}

void setConstants(Binary &binary, const SpecializationConstants &values) {
  forEachConstant(binary, [&](Instruction &constant, std::uint32_t specId, std::uint32_t) {
    const auto value = values.find(specId);
    if (value == values.end()) return;
    if (constant.opcode != spv::OpSpecConstant) {
      const bool isTrue = value->second.at(0) != std::byte{0};
      constant.opcode = isTrue ? spv::OpSpecConstantTrue : spv::OpSpecConstantFalse;
      return;
    }
    constant.operands.assign(llvm::divideCeil(value->second.size(), 4), literal(0));
    for (const auto &[index, byte] : llvm::enumerate(value->second))
      constant.operands[index / 4].word |= std::to_integer<std::uint32_t>(byte) << index % 4 * 8;
  });
}

} // namespace trefoil::compiler::spirv
