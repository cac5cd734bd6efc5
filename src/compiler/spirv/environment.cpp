#include "compiler/spirv/environment.h"

#include "contract/spirv_capabilities.h"

namespace trefoil::compiler::spirv {
namespace {

/// Not offered, but producers declare them unasked. They bring hints, or ask for what holds anyway.
constexpr std::uint32_t kHarmlessCapabilities[] = {spv::CapabilityDenormPreserve,
                                                   spv::CapabilityFPFastMathModeINTEL,
                                                   spv::CapabilityImageMipmap,
                                                   spv::CapabilityOptNoneINTEL,
                                                   spv::CapabilityRoundingModeRTE,
                                                   spv::CapabilitySignedZeroInfNanPreserve,
                                                   spv::CapabilityUnstructuredLoopControlsINTEL};

void requireOpenClModel(const Binary &binary) {
  const auto model = std::ranges::find(binary.globals, spv::OpMemoryModel, &Instruction::opcode);
  if (model == binary.globals.end()) refuse("the SPIR-V module has no OpMemoryModel");
  if ((*model)[1] != spv::MemoryModelOpenCL)
    refuse("the SPIR-V module's memory model is not OpenCL; it may be for Vulkan or OpenGL");
  if ((*model)[0] != spv::AddressingModelPhysical64)
    refuse("the SPIR-V module's addressing model is not Physical64; compile it for spirv64");
}

void requireSupported(const Instruction &global) {
  switch (global.opcode) {
  case spv::OpCapability:
    if (!llvm::is_contained(kSpirvCapabilities, global[0]) &&
        !llvm::is_contained(kHarmlessCapabilities, global[0]))
      refuse("the SPIR-V module declares capability {}, which the device lacks", global[0]);
    break;
  case spv::OpExtInstImport:
    if (const std::string name = global.stringAt(0);
        !llvm::is_contained(kSpirvInstructionSets, name))
      refuse("the SPIR-V module imports the instruction set '{}', which the device lacks", name);
    break;
  case spv::OpEntryPoint:
    if (global[0] != spv::ExecutionModelKernel)
      refuse("the entry point '{}' is a shader, not a kernel", global.stringAt(2));
    break;
  case spv::OpExecutionMode:
    if (global[1] == spv::ExecutionModeInitializer || global[1] == spv::ExecutionModeFinalizer)
      refuse("the SPIR-V module has an initializer or a finalizer, which the device does not run");
    break;
  default: break;
  }
}

} // namespace

void requireSuitableModule(const Binary &binary) {
  requireOpenClModel(binary);
  llvm::for_each(binary.globals, requireSupported);
}

} // namespace trefoil::compiler::spirv
