// The interface of libtrefoil-compiler.so, which the driver loads at the first build.
// Every method is thread-safe. Any of them may throw std::bad_alloc.
#pragma once

#include "contract/chains.h"
#include "contract/kernel_signature.h"
#include "contract/plan_text.h"

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>
#include <string_view>

namespace trefoil {

/// How many of a kernel's plans are tried out in its launches.
enum class Trials : std::uint8_t { None, WithinBudget, All };

/// The user's settings that concern the compiler. docs/settings.md explains them.
struct CompilerSettings {
  unsigned vectorWidth = 0; ///< Lanes per gang; 0 lets the plan choose.
  unsigned effort = 0;      ///< 1 or 2; 0 lets the size of the launches decide.
  std::vector<ForcedPlan> plans;
  Trials trials = Trials::WithinBudget;
  Fusion fusion = Fusion::WhereFaster;
  std::string cpu;            ///< An LLVM CPU name; empty for the features of this CPU.
  std::string cacheDirectory; ///< Empty disables the kernel cache.
  std::uint64_t cacheBytes = 0;
  std::string dumpDirectory;    ///< If set, receives each kernel's IR and assembly.
  bool explain = false;         ///< Print each kernel's plan on stderr.
  bool check = false;           ///< Compile checks into kernels.
  std::string checkLog;         ///< If set, a file to which the checks append their reports too.
  bool debug = false;           ///< Build every program as if with -g.
  bool perf = false;            ///< Tell perf the names of kernels.
  std::string profileDirectory; ///< If set, receives a record of the time in each kernel's code.
  bool verify = false;          ///< Verify the IR after every stage.
  std::string spirvRunner, spirvTranslator; ///< The programs that read SPIR-V.
  /// Calls `job`, which generates code for a kernel beside the running work. It may be null.
  void (*watchBackgroundJob)(std::string_view kernel, const std::function<void()> &job) = nullptr;

  bool needsSourceLines() const { return explain || check || debug || !profileDirectory.empty(); }
};

/// Memory that a pointer or image argument can reach. Null arguments have none.
struct MemoryExtent {
  /// The size for a pointer into memory that the driver did not allocate.
  static constexpr std::uint64_t kUnknown = UINT64_MAX;

  const std::byte *begin = nullptr; ///< The argument may point further in.
  std::uint64_t bytes = 0;
  bool isReadOnly = false; ///< For kernels, as its flags say.
};

/// A launch that the host has validated. No global size is zero.
struct LaunchRequest {
  std::span<const std::byte> arguments;
  std::span<const MemoryExtent> extents; ///< One for each argument. A local one has no `begin`.
  unsigned dimensions = 1;
  Size3 globalSize{1, 1, 1};
  Size3 globalOffset{0, 0, 0};
  std::optional<Size3> localSize; ///< Absent: the compiler chooses.
  std::uint64_t localArgumentBytes = 0;
  unsigned computeUnits = 1;
  std::uint64_t cacheBytes = UINT64_MAX; ///< Of all the compute units. Small launches lack it.
  bool isRecorded = false;               ///< It is prepared once, and may then run many times.
};

/// A kernel could not be turned into machine code. The message is fit for the user.
class CompileError : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

class CompiledKernel {
public:
  virtual ~CompiledKernel() = default;
  virtual const KernelSignature &signature() const = 0;
  /// Says that the application has made a kernel object, and so is likely to launch it.
  virtual void expectLaunches() = 0;
  /// Says that a launch of the kernel might form a chain with commands of about this length.
  virtual void expectChains(std::uint64_t nanoseconds) noexcept = 0;
  /// Whether it is known by now to do nothing but touch the memory that its arguments name.
  virtual bool actsOnlyOnArguments() = 0;
  /// Finds or generates code for the launch. The code lives as long as this object.
  /// Throws CompileError.
  virtual Dispatch prepare(const LaunchRequest &request) = 0;
  /// The local size that the kernel sees if the request has none. Reads no argument.
  virtual Size3 suggestLocalSize(const LaunchRequest &request) const = 0;
  /// The kernel asks for no id of a later dimension. Throws CompileError.
  virtual unsigned idDimensions() = 0;
};

enum class ProgramKind : std::uint8_t { Object, Library, Executable };

/// A variable at program scope that the host can name.
struct HostVariable {
  std::span<std::byte> bytes;
  bool isReadable = true, isWritable = true;
};

class CompiledProgram {
public:
  virtual ~CompiledProgram() = default;
  virtual ProgramKind kind() const = 0;
  /// The program binary, as docs/binary-format.md describes it.
  virtual std::span<const std::byte> binary() const = 0;
  /// In source order. Empty unless the program is an Executable.
  virtual std::span<const std::shared_ptr<CompiledKernel>> kernels() const = 0;
  /// Of its variables in the global address space, which each build initialises afresh.
  virtual std::uint64_t globalVariableBytes() const = 0;
  /// Its bytes live as long as this object.
  virtual std::optional<HostVariable> findVariable(std::string_view name) const = 0;
};

enum class BuildStatus : std::uint8_t { Success, InvalidOptions, InvalidBinary, Failure };

struct BuildResult {
  BuildStatus status = BuildStatus::Failure;
  std::string log; ///< Names the cause of any failure. Empty after a clean build.
  std::shared_ptr<const CompiledProgram> program;
};

struct EmbeddedHeader {
  std::string name;
  std::string text;
};

/// What a SPIR-V module offers, or why it is not valid.
struct IlSummary {
  std::string problem;                                  ///< Empty for a valid module.
  std::map<std::uint32_t, std::uint32_t> constantBytes; ///< By specialisation constant.
};

using SpecializationConstants = std::map<std::uint32_t, std::vector<std::byte>>;

class Compiler {
public:
  virtual ~Compiler() = default;
  /// clBuildProgram on source text: gives an Executable.
  virtual BuildResult build(std::string_view source, std::string_view options) = 0;
  /// clBuildProgram on a program of any kind that `load` gave: gives an Executable.
  virtual BuildResult rebuild(std::shared_ptr<const CompiledProgram> program,
                              std::string_view options) = 0;
  /// clCompileProgram: gives an Object.
  virtual BuildResult compile(std::string_view source, std::string_view options,
                              std::span<const EmbeddedHeader> headers) = 0;
  /// clLinkProgram: gives an Executable, or a Library with -create-library.
  virtual BuildResult link(std::span<const std::shared_ptr<const CompiledProgram>> inputs,
                           std::string_view options) = 0;
  /// clCreateProgramWithBinary.
  virtual BuildResult load(std::span<const std::byte> binary) = 0;
  /// clCreateProgramWithIL.
  virtual IlSummary inspectIl(std::span<const std::byte> il) = 0;
  /// clBuildProgram or clCompileProgram on such a program: gives an Executable or an Object.
  virtual BuildResult buildIl(std::span<const std::byte> il,
                              const SpecializationConstants &constants, std::string_view options,
                              ProgramKind kind) = 0;
  /// Null if the source's first command is to run by itself. A chain with phases is ready to run:
  /// the operands that need pages have them.
  virtual std::shared_ptr<Chain> planChain(ChainSource &source) = 0;
  /// For the report, of two commands that `planChain` never sees together.
  virtual void explainObstacle(const Obstacle &obstacle) = 0;
};

/// The library's one exported function. The compiler that it returns lives until the process ends.
using CreateCompiler = Compiler *(*)(const CompilerSettings *settings);
inline constexpr const char *kCreateCompilerSymbol = "trefoilCreateCompiler";

} // namespace trefoil
