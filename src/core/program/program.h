#pragma once

#include "contract/compiler.h"
#include "core/context.h"

#include <map>

namespace trefoil {

class Program : public ContextObject<cl_program, ObjectKind::Program, CL_INVALID_PROGRAM> {
public:
  static constexpr std::string_view kName = "program";
  using Code = std::shared_ptr<const CompiledProgram>;

  /// The kernels of an executable.
  struct Kernels {
    std::vector<std::string_view> names; ///< In source order.
    std::map<std::string_view, std::shared_ptr<CompiledKernel>> byName;
    std::vector<std::shared_ptr<CompiledKernel>> blocks; ///< Only kernels can enqueue these.
  };

  /// The outcome of the last build, compile or link for one device.
  struct Build {
    cl_build_status status = CL_BUILD_NONE;
    std::string options, log;
    Code code;
    std::shared_ptr<const Kernels> kernels; ///< Null unless an executable was built.
    bool describesArguments = false;        ///< clGetKernelArgInfo answers.
    bool isInherited = false; ///< It was asked for a device that this one is split from.

    bool isExecutable() const { return kernels != nullptr; }
    /// Then a build for a parent device leaves it alone.
    bool isOwn() const {
      return !isInherited && (status == CL_BUILD_SUCCESS || status == CL_BUILD_IN_PROGRESS);
    }
  };

  /// Counts as a kernel of the program, which cannot be built again while it has any.
  class KernelSource {
  public:
    /// Fails with CL_INVALID_PROGRAM_EXECUTABLE unless some device has an executable.
    explicit KernelSource(Program &program);
    KernelSource(const KernelSource &other) : KernelSource(*other.program_) {}
    ~KernelSource();

    Program &program() const { return *program_; }
    /// By the position of the device in `targets`. Null where there is no executable.
    const std::vector<std::shared_ptr<const Kernels>> &executables() const { return executables_; }
    const std::vector<std::string_view> &kernelNames() const { return anyExecutable_->names; }
    bool describesArguments() const { return describesArguments_; }

  private:
    std::shared_ptr<Program> program_;
    std::vector<std::shared_ptr<const Kernels>> executables_;
    const Kernels *anyExecutable_ = nullptr;
    bool describesArguments_ = false;
  };

  /// From source, for all devices of the context.
  Program(Context &context, std::string source);
  /// From a SPIR-V module, for all devices of the context. Fails with CL_INVALID_VALUE.
  Program(Context &context, std::span<const std::byte> il);
  /// From one binary for each device. With no binaries, a program for `link` to fill.
  Program(Context &context, Devices devices, std::vector<Code> binaries);

  /// Fails with CL_INVALID_BINARY.
  static Code load(std::span<const std::byte> binary);

  const Devices &devices() const { return devices_; }
  /// Each of these has its own build and variables: the program's devices, and then the context's
  /// devices that are split from them. Any other sub-device acts as the nearest of them.
  const Devices &targets() const { return targets_; }
  const std::optional<std::string> &source() const { return source_; }
  /// Empty unless the program was made from SPIR-V.
  std::span<const std::byte> il() const { return il_; }
  /// For later builds. Fails with CL_INVALID_SPEC_ID, or with CL_INVALID_VALUE for a wrong size.
  void specialize(cl_uint id, std::span<const std::byte> value);
  /// Fails with CL_INVALID_DEVICE if the program is not for the device.
  Build buildFor(const Device &device) const;
  /// Fails with CL_INVALID_PROGRAM_EXECUTABLE unless some device has an executable.
  void requireExecutable() const;

  // These throw if the call is refused. A fault in the program itself is their result, since the
  // application's callback is due then too.
  std::optional<Error> build(const Devices &devices, const char *optionsOrNull);
  std::optional<Error> compile(const Devices &devices, const std::string &options,
                               std::span<const EmbeddedHeader> headers);
  std::optional<Error> link(std::span<Program *const> inputs, const std::string &options);

private:
  using Inputs = std::vector<Code>;
  struct Step {
    std::size_t device;
    Inputs inputs;
    bool describesArguments = false; ///< Whatever the options of this step say.
    bool isInherited = false;
  };
  struct Activity {
    std::string_view name;
    cl_int invalidOptions, failure;
  };

  BuildResult translateIl(const std::string &options, ProgramKind kind) const;
  std::size_t positionOf(const Device &device) const;
  Inputs binaryFor(std::size_t position) const;
  std::vector<Step> withHeirs(const std::vector<Step> &asked) const;
  std::optional<Error> runSteps(const std::vector<Step> &asked, const std::string &options,
                                Activity activity,
                                const std::function<BuildResult(const Inputs &)> &translate);

  Devices devices_, targets_;
  std::optional<std::string> source_;
  std::vector<Code> binaries_;
  std::vector<std::byte> il_;
  IlSummary ilSummary_;

  mutable std::mutex mutex_;
  std::vector<Build> builds_;
  SpecializationConstants constants_;
  std::size_t kernelCount_ = 0;
};

} // namespace trefoil
