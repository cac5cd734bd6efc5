#include "compiler/target/target.h"

#include "compiler/target/host_cpu.h"
#include "contract/compiler.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

const llvm::Target &findBackEnd(const std::string &triple) {
  std::string error;
  const llvm::Target *backEnd = TargetRegistry::lookupTarget(Triple(triple), error);
  if (!backEnd) throw CompileError(error);
  return *backEnd;
}

/// Those that the CPU's name does not imply. LLVM reads them several times in each compile, and a
/// full list takes a few percent of the time.
std::string unusualFeatures(const MCSubtargetInfo &actual, const MCSubtargetInfo &usual) {
  std::vector<std::string> features;
  for (const SubtargetFeatureKV &feature : actual.getAllProcessorFeatures())
    if (const bool has = actual.hasFeature(feature.Value); has != usual.hasFeature(feature.Value))
      features.push_back((has ? "+" : "-") + std::string(feature.Key));
  return join(features, ",");
}

void describeX86(Target &target, const MCSubtargetInfo &cpu) {
  target.hasFma = cpu.checkFeatures("+fma");
  target.hasBypassingStores = true;
  if (cpu.checkFeatures("+avx2")) {
    target.vectorBits = 256;
    target.hasMaskedLoads = true;
    target.estimateBits = 11;
    target.permutedRegisters = 1;
  }
  if (target.cpu == "znver5") target.costs.vectorIntegerLatency = 2;
  if (cpu.checkFeatures("+avx512f,+avx512vl,+avx512bw,+avx512dq")) {
    target.vectorBits = 512;
    target.vectorRegisters = 32;
    target.hasMaskRegisters = target.hasMaskedAccesses = true;
    target.hasGathers = target.hasExponentOperations = true;
    target.estimateBits = 14;
    target.permutedRegisters = 2;
    target.hasBytePermutes = cpu.checkFeatures("+avx512vbmi");
  }
}

/// After LLVM's models of the Neoverse N1 and V2, which stand for the cores with two pipes of 128
/// bits and for those with four.
CpuCosts armCosts(const Target &target) {
  constexpr StringLiteral kFourPipes[] = {
      "neoverse-v", "neoverse-512tvb", "cortex-x", "apple-", "grace", "gb10", "olympus", "oryon"};
  const bool isLarge =
      any_of(kFourPipes, [&](StringRef start) { return StringRef(target.cpu).starts_with(start); });
  return {.cyclesPerNanosecond = 2.8,
          .scalar = isLarge ? 0.2 : 0.33,
          // Longer registers join pipes.
          .vector = isLarge && target.vectorBits == 128 ? 0.25 : 0.5,
          .memory = isLarge ? 0.4 : 0.6,
          .division = isLarge ? 3.0 : 4.0,
          .signedConversionSteps = target.vectorBits > 128 ? 4.0 : 1.0,
          .unsignedConversionSteps = target.vectorBits > 128 ? 3.0 : 1.0,
          .roundingSteps = 1,
          .gatherLane = target.hasGathers ? 0.7 : 1.3,
          .scatterLane = target.hasGathers ? 1 : 1.7,
          .spill = 2,
          .loadLatency = 5.5,
          .floatLatency = 2.5,
          .vectorIntegerLatency = 2,
          .window = isLarge ? 110.0 : 60.0,
          .decodedOperations = 16000, // They decode as fast as they run, from 64 KiB.
          .ways = 4,
          .wayBytes = 16384};
}

void describeArm(Target &target, const MCSubtargetInfo &cpu, unsigned sveBits) {
  target.instructions = InstructionSet::Neon;
  target.vectorRegisters = 32;
  target.estimateBits = 14;
  target.hasFma = target.hasLaneStores = target.hasStructureAccesses = target.hasWeakOrder = true;
  if (cpu.checkFeatures("+sve")) {
    if (!isSupportedSveLength(sveBits))
      throw CompileError("SVE's registers must have 128, 256 or 512 bits, not " + utostr(sveBits));
    target.instructions = InstructionSet::Sve;
    target.vectorBits = sveBits;
    target.hasMaskedAccesses = target.hasMaskedLoads = target.hasGathers = true;
  }
  target.costs = armCosts(target);
}

} // namespace

Target Target::describe(const std::string &cpuName) {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  return describe(sys::getProcessTriple(), cpuName.empty() ? sys::getHostCPUName().str() : cpuName,
                  hostFeatures(/*withPresent=*/cpuName.empty()), hostSveBits());
}

Target Target::describe(const std::string &triple, const std::string &cpu,
                        const std::string &features, unsigned sveBits) {
  const llvm::Target &backEnd = findBackEnd(triple);
  std::unique_ptr<MCSubtargetInfo> info(backEnd.createMCSubtargetInfo(Triple(triple), "", ""));
  if (!info->isCPUStringValid(cpu))
    throw CompileError("'" + cpu + "' is not the name of a CPU of " + triple);
  info.reset(backEnd.createMCSubtargetInfo(Triple(triple), cpu, features));

  const std::unique_ptr<MCSubtargetInfo> usual(
      backEnd.createMCSubtargetInfo(Triple(triple), cpu, ""));
  Target target{.triple = triple, .cpu = cpu, .features = unusualFeatures(*info, *usual)};
  if (Triple(triple).isX86()) describeX86(target, *info);
  if (Triple(triple).isAArch64()) describeArm(target, *info, sveBits);
  return target;
}

std::unique_ptr<TargetMachine> Target::createMachine(CodeGenOptLevel level) const {
  return std::unique_ptr<TargetMachine>(findBackEnd(triple).createTargetMachine(
      Triple(triple), cpu, features, TargetOptions(), Reloc::PIC_, CodeModel::Small, level));
}

void Target::applyTo(Function &function) const {
  function.removeFnAttr("target-cpu");
  function.removeFnAttr("target-features");
  function.removeFnAttr("frame-pointer");
  function.addFnAttr("prefer-vector-width", std::to_string(vectorBits));
  function.addFnAttr("min-legal-vector-width", std::to_string(vectorBits));
  if (instructions == InstructionSet::Sve)
    function.addFnAttr(Attribute::getWithVScaleRangeArgs(function.getContext(), vectorBits / 128,
                                                         vectorBits / 128));
  function.addFnAttr("no-builtins");
  function.addFnAttr(Attribute::NoUnwind);
}

} // namespace trefoil::compiler
