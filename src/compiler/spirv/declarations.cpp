#include "compiler/spirv/declarations.h"

#include "compiler/spirv/called_kernels.h"
#include "compiler/spirv/normalize.h"
#include "compiler/spirv/stand_ins.h"
#include "compiler/spirv/writer_helpers.h"
#include "contract/device_enqueue.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringSet.h>

namespace trefoil::compiler::spirv {
namespace {

/// Capabilities from here on come from extensions, some of which the translator does not know.
constexpr std::uint32_t kFirstExtensionCapability = 4096;
/// The oldest translator refuses a later one. What those add for kernels bypasses it.
constexpr std::uint32_t kTranslatorVersion = 0x10400;

bool isUnwanted(const Instruction &instruction) {
  if (instruction.isDecoration(spv::DecorationAlignment) && !llvm::isPowerOf2_32(instruction[2]))
    refuse("the alignment {} in the SPIR-V module is not a power of two", instruction[2]);
  if (instruction.opcode == spv::OpCapability) return instruction[0] >= kFirstExtensionCapability;
  return instruction.isDecoration(spv::DecorationSpecId) ||
         instruction.opcode == spv::OpExecutionModeId || instruction.opcode == spv::OpExtension;
}

void makeSizesLiteral(Instruction &mode, const Definitions &definitions) {
  if (mode[1] != spv::ExecutionModeLocalSizeId) return;
  mode.opcode = spv::OpExecutionMode;
  mode.operands[1] = literal(spv::ExecutionModeLocalSize);
  for (Operand &size : llvm::drop_begin(mode.operands, 2)) {
    const Instruction constant = definitions.lookup(size.word);
    if (constant.opcode != spv::OpConstant && constant.opcode != spv::OpSpecConstant)
      refuse("the operands of LocalSizeId must be OpConstant or OpSpecConstant");
    size = literal(constant[0]);
  }
}

void simplifyModes(Binary &binary, const Definitions &definitions) {
  for (Instruction &mode : binary.globals) {
    if (mode.opcode == spv::OpExecutionModeId) makeSizesLiteral(mode, definitions);
    if (mode.opcode == spv::OpExecutionMode && mode[1] == spv::ExecutionModeLocalSize &&
        llvm::is_contained({mode[2], mode[3], mode[4]}, 0U))
      refuse("a kernel of the SPIR-V module requires a local size of 0");
  }
}

/// Producers also make entry points of the blocks that kernels enqueue. The host cannot pass the
/// generic pointer that those take.
void dropBlockEntryPoints(Binary &binary, const Definitions &definitions) {
  llvm::DenseSet<Id> blocks;
  for (const Function &function : binary.functions)
    for (const Instruction &parameter : llvm::drop_begin(function.head)) {
      const Instruction type = definitions.lookup(parameter.type);
      if (type.opcode == spv::OpTypePointer && type[0] == spv::StorageClassGeneric)
        blocks.insert(function.result());
    }
  std::erase_if(binary.globals, [&](const Instruction &global) {
    return (global.opcode == spv::OpEntryPoint && blocks.contains(global[1])) ||
           (global.opcode == spv::OpExecutionMode && blocks.contains(global[0]));
  });
}

void requireUnreserved(llvm::StringRef name) {
  if (name.starts_with(kInstructionPrefix) || name.starts_with(kInvokePrefix) ||
      name.starts_with(kHostNamePrefix) || name.starts_with(kBlockPrefix))
    refuse("the name '{}' in the SPIR-V module is reserved", name);
}

struct Kernels {
  llvm::DenseSet<Id> functions;
  llvm::StringSet<> names;
};

Kernels takeInterfacesFromKernels(Binary &binary) {
  Kernels kernels;
  for (Instruction &entry : binary.globals) {
    if (entry.opcode != spv::OpEntryPoint) continue;
    const std::string name = entry.stringAt(2);
    requireUnreserved(name);
    if (!kernels.functions.insert(entry[1]).second || !kernels.names.insert(name).second)
      refuse("the entry point '{}' shares its function or its name with another", name);
    entry.operands.resize(2);
    entry.appendString(name);
  }
  return kernels;
}

/// A kernel's body is often exported under the kernel's name, and the writer's helpers from every
/// module that has them. Those keep their names.
void dropNeedlessLinkage(Binary &binary, const Kernels &kernels) {
  llvm::StringSet<> names;
  Instructions helperNames;
  std::erase_if(binary.globals, [&](const Instruction &linkage) {
    if (!linkage.isDecoration(spv::DecorationLinkageAttributes)) return false;
    const std::string name = linkage.stringAt(2);
    requireUnreserved(name);
    if (linkage.operands.back().word == spv::LinkageTypeImport) return false;
    if (isWritersHelper(name)) helperNames.push_back(nameFor(linkage[0], name));
    if (kernels.functions.contains(linkage[0]) || kernels.names.contains(name) ||
        isWritersHelper(name) || name.empty())
      return true;
    if (!names.insert(name).second) refuse("the SPIR-V module exports '{}' twice", name);
    return false;
  });
  binary.annotate(std::move(helperNames));
}

/// Names serve for kernel arguments, their struct types, and messages about functions and
/// variables.
void simplifyNames(Binary &binary, const Kernels &kernels, const Definitions &definitions) {
  llvm::DenseSet<Id> parameters, symbols;
  for (const Instruction &global : binary.globals)
    if (global.opcode == spv::OpVariable) symbols.insert(global.result);
  for (const Function &function : binary.functions) {
    if (!kernels.functions.contains(function.result())) symbols.insert(function.result());
    for (const Instruction &parameter : llvm::drop_begin(function.head))
      parameters.insert(parameter.result);
  }
  for (Instruction &name : binary.globals)
    if (name.opcode == spv::OpName && symbols.contains(name[0]))
      name = nameFor(name[0], llvm::formatv("%{}.{}", name.stringAt(1), name[0]).str());
  std::erase_if(binary.globals, [&](const Instruction &name) {
    if (name.opcode != spv::OpName) return false;
    if (definitions.lookup(name[0]).opcode == spv::OpTypeStruct)
      return llvm::StringRef(name.stringAt(1)).starts_with(kHandlePrefix);
    return !parameters.contains(name[0]) && !symbols.contains(name[0]);
  });
}

/// The translator takes an exported variable without an initializer for an imported one.
void initializeVariables(Binary &binary, const Definitions &definitions) {
  llvm::DenseSet<Id> undefined;
  Instructions globals;
  for (Instruction &global : binary.globals) {
    if (global.isDecoration(spv::DecorationBuiltIn) ||
        (global.isDecoration(spv::DecorationLinkageAttributes) &&
         global.operands.back().word == spv::LinkageTypeImport))
      undefined.insert(global[0]);
    if (global.opcode == spv::OpVariable && global.operands.size() == 1 &&
        global[0] != spv::StorageClassWorkgroup && !undefined.contains(global.result)) {
      globals.push_back({spv::OpConstantNull, definitions.lookup(global.type)[1], binary.newId()});
      global.operands.push_back(id(globals.back().result));
    }
    globals.push_back(std::move(global));
  }
  binary.globals = std::move(globals);
  spellOutZeros(binary);
}

void exportHostVariables(Binary &binary, const Definitions &definitions) {
  Instructions linkages, standIns;
  std::erase_if(binary.globals, [&](const Instruction &hostName) {
    if (hostName.opcode != spv::OpDecorateString) return false;
    const Instruction variable = definitions.lookup(hostName[0]);
    if (variable.opcode != spv::OpVariable || variable[0] != spv::StorageClassCrossWorkgroup)
      return true;
    const Operand storage = variable.operands[0];
    const Id type = binary.newId(), standIn = binary.newId();
    standIns.push_back({spv::OpTypePointer, 0, type, {storage, id(variable.type)}});
    standIns.push_back({spv::OpVariable, type, standIn, {storage, id(variable.result)}});
    linkages.push_back(linkageFor(
        standIn, llvm::formatv("{}{}.{}", kHostNamePrefix, standIn, hostName.stringAt(2)).str(),
        spv::LinkageTypeExport));
    return true;
  });
  llvm::append_range(binary.globals, standIns);
  binary.annotate(std::move(linkages));
}

} // namespace

void simplifyDeclarations(Binary &binary) {
  const Definitions definitions = globalDefinitions(binary);
  simplifyModes(binary, definitions);
  std::erase_if(binary.globals, isUnwanted);
  dropBlockEntryPoints(binary, definitions);
  const Kernels kernels = takeInterfacesFromKernels(binary);
  dropNeedlessLinkage(binary, kernels);
  simplifyNames(binary, kernels, definitions);
  wrapCalledKernels(binary);
  initializeVariables(binary, definitions);
  exportHostVariables(binary, definitions);
  binary.version = std::min(binary.version, kTranslatorVersion);
}

} // namespace trefoil::compiler::spirv
