// The validator and the translator run as child processes. The translator is built on an LLVM that
// must not meet ours or the application's, and either may crash or run long on a bad module.
#include "compiler/spirv/spirv_reader.h"

#include "compiler/library/builtin_library.h"
#include "compiler/spirv/bypass.h"
#include "compiler/spirv/bypassed.h"
#include "compiler/spirv/conventions.h"
#include "compiler/spirv/declarations.h"
#include "compiler/spirv/environment.h"
#include "compiler/spirv/external_tool.h"
#include "compiler/spirv/handles.h"
#include "compiler/spirv/line_tables.h"
#include "compiler/spirv/normalize.h"
#include "compiler/spirv/parser.h"
#include "compiler/spirv/producer_faults.h"
#include "compiler/spirv/specialization_constants.h"
#include "compiler/spirv/stubs.h"
#include "compiler/spirv/writer_helpers.h"
#include "compiler/support/diagnostics.h"
#include "contract/spirv_capabilities.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/FileSystem.h>

namespace trefoil::compiler {
namespace {

using namespace spirv;

static_assert(kNewestSpirvTranslator <= LLVM_VERSION_MAJOR, "LLVM reads no newer bitcode");

Binary parseForDevice(std::span<const std::byte> il, SourcePlaces *places = nullptr) {
  Binary binary = parseBinary(il, places);
  requireSuitableModule(binary);
  normalize(binary);
  return binary;
}

std::string bytesOf(const Binary &binary) {
  const std::vector<std::uint32_t> words = writeBinary(binary);
  return {reinterpret_cast<const char *>(words.data()), words.size() * sizeof words[0]};
}

llvm::StringSet<> linkedSymbols(const Binary &binary) {
  llvm::StringSet<> symbols;
  for (const Instruction &global : binary.globals)
    if (global.isDecoration(spv::DecorationLinkageAttributes)) symbols.insert(global.stringAt(2));
  return symbols;
}

ToolResult runOn(const Binary &binary, llvm::ArrayRef<std::string> command,
                 const CompilerSettings &settings) {
  const std::string input = bytesOf(binary);
  return runTool(settings.spirvRunner, command, input,
                 {.cpuSeconds = 30 + 10 * (input.size() >> 20), .memoryBytes = 8ULL << 30});
}

std::string translate(Binary binary, const CompilerSettings &settings) {
  mendInstructions(binary);
  if (const ToolResult verdict = runOn(partToValidate(binary), {}, settings);
      verdict.output.empty())
    refuse("the SPIR-V module is not valid: {}", verdict.complaint);
  repeatPhiParents(binary);
  simplifyDeclarations(binary);
  bypassTranslator(binary);
  ToolResult result = runOn(binary,
                            {settings.spirvTranslator, "-r", "--spirv-target-env=CL2.0",
                             "--spirv-gen-kernel-arg-name-md", "/dev/stdin", "-o", "-"},
                            settings);
  if (result.output.empty())
    refuse("the SPIR-V translator {} failed: {}", settings.spirvTranslator, result.complaint);
  return std::move(result.output);
}

/// It changes when the program is replaced or upgraded.
std::string identityOf(const std::string &program) {
  llvm::sys::fs::file_status status;
  if (llvm::sys::fs::status(program, status)) return program;
  return llvm::formatv("{} {} {}", program, status.getSize(),
                       status.getLastModificationTime().time_since_epoch().count());
}

std::unique_ptr<llvm::Module> translateOnce(Binary binary, const CompilerSettings &settings,
                                            const DiskCache &cache, llvm::LLVMContext &context) {
  const std::string words = bytesOf(binary), translator = identityOf(settings.spirvTranslator);
  const llvm::StringRef key[] = {"spirv", translator, words};
  const std::optional<std::string> known = cache.find(key);
  const std::string bitcode = known ? *known : translate(std::move(binary), settings);
  std::unique_ptr<llvm::Module> module =
      orThrow(llvm::parseBitcodeFile({bitcode, "program"}, context));
  if (!known) cache.store(key, bitcode);
  return module;
}

} // namespace

IlSummary inspectSpirv(std::span<const std::byte> il) {
  try {
    Binary binary = parseForDevice(il);
    return {.constantBytes = constantSizes(binary)};
  } catch (const CompileError &error) {
    return {.problem = error.what()};
  }
}

std::unique_ptr<llvm::Module> readSpirv(const SpirvBuild &build, const DiskCache &cache,
                                        llvm::LLVMContext &context, std::string &log) {
  SourcePlaces places;
  Binary binary = parseForDevice(build.il, build.settings.needsSourceLines() ? &places : nullptr);
  const llvm::StringSet<> symbols = linkedSymbols(binary);
  setConstants(binary, build.constants);
  std::unique_ptr<llvm::Module> module =
      translateOnce(std::move(binary), build.settings, cache, context);
  restoreIntrinsics(*module);
  restoreHandleTypes(*module);
  addLineTables(*module, places);
  expandBypassed(*module);
  log = markStubs(*module, symbols);
  adoptClangConventions(*module, build.unsafeMath);

  std::string faults;
  if (llvm::raw_string_ostream stream(faults); llvm::verifyModule(*module, &stream))
    refuse("the SPIR-V module does not translate to valid code: {}", faults);
  for (const llvm::Function &function : *module)
    if (function.isDeclaration() && !function.use_empty() && contradictsBuiltin(function))
      refuse("the SPIR-V module calls '{}' with other types than that built-in function has",
             llvm::demangle(function.getName()));
  return module;
}

} // namespace trefoil::compiler
