// Every way to a program leads through its binary, so that a program behaves alike whether it was
// just compiled, found in the cache or loaded by the application.
#include "compiler/driver/program_builder.h"

#include "compiler/driver/built_program.h"
#include "compiler/driver/chains/chain_planner.h"
#include "compiler/driver/rebuilt_programs.h"
#include "compiler/driver/source_cache.h"
#include "compiler/frontend/build_options.h"
#include "compiler/frontend/source_compiler.h"
#include "compiler/ir/markers.h"
#include "compiler/link/program_linker.h"
#include "compiler/spirv/spirv_reader.h"
#include "compiler/support/build_error.h"
#include "compiler/support/compiler_thread.h"
#include "compiler/support/source_limits.h"

#include <variant>

namespace trefoil::compiler {
namespace {

/// The one error boundary of a build.
BuildResult reportErrors(llvm::function_ref<BuildResult()> build) {
  try {
    return build();
  } catch (const BuildError &error) {
    return {error.status, error.what()};
  } catch (const CompileError &error) {
    return {BuildStatus::Failure, "error: " + std::string(error.what()) + "\n"};
  }
}

void requireSizeWithinLimit(const std::string &what, std::string_view text) {
  if (text.size() > kMaxSourceBytes)
    failBuild(BuildStatus::Failure, what + " has " + std::to_string(text.size()) +
                                        " bytes; the limit is " + std::to_string(kMaxSourceBytes));
}

BuildProduct runFrontEnd(const SourceBuild &build, const DiskCache &cache) {
  return runOnCompilerThread([&] {
    llvm::LLVMContext context;
    CompiledSource compiled = compileSource(build, context);
    BuildProduct product;
    try {
      product = {encodeBinary(finishProgram(*compiled.module, build.kind)), compiled.log,
                 std::move(compiled.observations)};
    } catch (const BuildError &error) {
      throw BuildError(error.status, compiled.log + error.what());
    }
    if (!compiled.usesClock) storeBuild(cache, build, product);
    return product;
  });
}

std::string withUniformGroups(std::string_view binary) {
  PortableProgram program = decodeBinary(binary);
  for (KernelSignature &kernel : program.kernels)
    kernel.requiresUniformGroups = true;
  return encodeBinary(std::move(program));
}

class ProgramBuilder final : public Compiler {
public:
  explicit ProgramBuilder(const CompilerSettings &settings) {
    try {
      state.emplace<Toolchain>(Toolchain{settings, Target::describe(settings.cpu),
                                         DiskCache(settings.cacheDirectory, settings.cacheBytes)});
      planner.emplace(toolchain());
    } catch (const CompileError &error) {
      state = (settings.cpu.empty() ? "" : "TREFOIL_CPU: ") + std::string(error.what());
    }
  }

  BuildResult build(std::string_view source, std::string_view options) override {
    return reportErrors([&] { return fromSource({ProgramKind::Executable, source, options}); });
  }

  BuildResult compile(std::string_view source, std::string_view options,
                      std::span<const EmbeddedHeader> headers) override {
    return reportErrors(
        [&] { return fromSource({ProgramKind::Object, source, options, headers}); });
  }

  BuildResult rebuild(std::shared_ptr<const CompiledProgram> program,
                      std::string_view options) override {
    return reportErrors([&] {
      const CompileOptions parsed = parseCompileOptions(options);
      if (program->kind() != ProgramKind::Executable)
        return fromPrograms({&program, 1}, ProgramKind::Executable, parsed);
      const std::string &binary = static_cast<const Program &>(*program).encoded();
      return fromBinary(parsed.uniformGroups ? withUniformGroups(binary) : binary);
    });
  }

  BuildResult link(std::span<const std::shared_ptr<const CompiledProgram>> inputs,
                   std::string_view options) override {
    return reportErrors([&] {
      return fromPrograms(inputs, parseLinkOptions(options).createLibrary
                                      ? ProgramKind::Library
                                      : ProgramKind::Executable);
    });
  }

  BuildResult load(std::span<const std::byte> binary) override {
    return reportErrors([&] {
      return fromBinary({reinterpret_cast<const char *>(binary.data()), binary.size()}, "",
                        Program::kLoaded);
    });
  }

  IlSummary inspectIl(std::span<const std::byte> il) override { return inspectSpirv(il); }

  BuildResult buildIl(std::span<const std::byte> il, const SpecializationConstants &constants,
                      std::string_view options, ProgramKind kind) override {
    return reportErrors([&] {
      const CompileOptions parsed = parseCompileOptions(options);
      const SpirvBuild build{il, constants, toolchain().settings,
                             parsed.unsafeMath || parsed.fastRelaxedMath};
      std::string log;
      BuildResult result = fromModule(kind, parsed, [&](llvm::LLVMContext &context) {
        return readSpirv(build, toolchain().cache, context, log);
      });
      result.log = std::move(log);
      return result;
    });
  }

  std::shared_ptr<Chain> planChain(ChainSource &source) override try {
    return planner ? planner->plan(source) : nullptr;
  } catch (const CompileError &) {
    return nullptr; // Code from the cache could not be loaded.
  }

  void explainObstacle(const Obstacle &obstacle) override {
    if (planner) planner->explainObstacle(obstacle);
  }

private:
  const Toolchain &toolchain() const {
    if (const auto *cause = std::get_if<std::string>(&state)) throw CompileError(*cause);
    return std::get<Toolchain>(state);
  }

  BuildResult fromBinary(std::string binary, std::string log = "",
                         Program::Stage stage = Program::kBuilt) const {
    return {BuildStatus::Success, std::move(log),
            stage == Program::kBuilt
                ? rebuiltPrograms.build(std::move(binary), toolchain())
                : std::make_shared<Program>(std::move(binary), stage, toolchain())};
  }

  BuildResult fromSource(SourceBuild build) const {
    const CompilerSettings &settings = toolchain().settings;
    if (settings.needsSourceLines())
      build.debugInfo = settings.debug ? DebugInfo::Full : DebugInfo::Lines;
    requireSizeWithinLimit("the source", build.source);
    for (const EmbeddedHeader &header : build.headers)
      requireSizeWithinLimit("the header '" + header.name + "'", header.text);
    std::optional<BuildProduct> product = findBuild(toolchain().cache, build);
    if (!product) product = runFrontEnd(build, toolchain().cache);
    return fromBinary(std::move(product->binary), std::move(product->log));
  }

  BuildResult fromPrograms(std::span<const std::shared_ptr<const CompiledProgram>> inputs,
                           ProgramKind kind, const CompileOptions &options = {}) const {
    std::vector<llvm::StringRef> bitcodes;
    for (const auto &input : inputs)
      bitcodes.push_back(static_cast<const Program &>(*input).bitcode());
    return fromModule(kind, options,
                      [&](llvm::LLVMContext &context) { return linkModules(bitcodes, context); });
  }

  BuildResult
  fromModule(ProgramKind kind, const CompileOptions &options,
             llvm::function_ref<std::unique_ptr<llvm::Module>(llvm::LLVMContext &)> make) const {
    return fromBinary(runOnCompilerThread([&] {
      llvm::LLVMContext context;
      const std::unique_ptr<llvm::Module> module = make(context);
      if (options.uniformGroups) requireUniformGroups(*module);
      return encodeBinary(finishProgram(*module, kind));
    }));
  }

  /// Settings that give no toolchain fail each build, where the application can read why.
  std::variant<std::string, Toolchain> state;
  std::optional<ChainPlanner> planner;
  mutable RebuiltPrograms rebuiltPrograms;
};

} // namespace

std::unique_ptr<Compiler> makeProgramBuilder(const CompilerSettings &settings) {
  return std::make_unique<ProgramBuilder>(settings);
}

} // namespace trefoil::compiler
