#include "core/program/program.h"

#include "contract/device_enqueue.h"
#include "core/program/compiler_library.h"
#include "core/trace/timeline.h"
#include "runtime/floating_point.h"

#include <algorithm>

namespace trefoil {
namespace {

std::shared_ptr<const Program::Kernels> indexKernels(const Program::Code &code) {
  if (!code || code->kind() != ProgramKind::Executable) return nullptr;
  auto index = std::make_shared<Program::Kernels>();
  for (const auto &kernel : code->kernels()) {
    const std::string_view name = kernel->signature().name;
    if (name.starts_with(kBlockPrefix)) {
      index->blocks.push_back(kernel);
    } else {
      index->names.push_back(name);
      index->byName.emplace(name, kernel);
    }
  }
  return index;
}

Devices withSubDevices(const Devices &devices, const Context &context) {
  Devices all = devices;
  for (const auto &device : context.devices())
    if (findDevice(devices, *device) && std::ranges::count(devices, device) == 0)
      all.push_back(device);
  return all;
}

/// One device's result for another. All devices run the same code, but none shares its variables.
BuildResult forAnotherDevice(const BuildResult &result) {
  const Program::Code &code = result.program;
  if (!code || code->kind() != ProgramKind::Executable || code->globalVariableBytes() == 0)
    return result;
  BuildResult copy = compiler().rebuild(code, "");
  copy.log.insert(0, result.log);
  return copy;
}

void requireAnyExecutable(std::span<const Program::Build> builds) {
  require(std::ranges::any_of(builds, &Program::Build::isExecutable), CL_INVALID_PROGRAM_EXECUTABLE,
          "the program has not been built into an executable");
}

} // namespace

Program::KernelSource::KernelSource(Program &program) : program_(share(program)) {
  const std::lock_guard guard(program.mutex_);
  requireAnyExecutable(program.builds_);
  for (const Build &build : program.builds_) {
    executables_.push_back(build.kernels);
    if (build.isExecutable()) anyExecutable_ = build.kernels.get();
    describesArguments_ |= build.describesArguments;
  }
  ++program.kernelCount_;
}

Program::KernelSource::~KernelSource() {
  const std::lock_guard guard(program_->mutex_);
  --program_->kernelCount_;
}

Program::Program(Context &context, std::string source)
    : ContextObject(context), devices_(context.devices()), targets_(devices_),
      source_(std::move(source)), builds_(targets_.size()) {}

Program::Program(Context &context, std::span<const std::byte> il)
    : ContextObject(context), devices_(context.devices()), targets_(devices_),
      il_(il.begin(), il.end()), builds_(targets_.size()) {
  const runtime::DefaultFloatingPoint environment;
  ilSummary_ = compiler().inspectIl(il_);
  require(ilSummary_.problem.empty(), CL_INVALID_VALUE, "{}", ilSummary_.problem);
}

Program::Program(Context &context, Devices devices, std::vector<Code> binaries)
    : ContextObject(context), devices_(std::move(devices)),
      targets_(withSubDevices(devices_, context)), binaries_(std::move(binaries)),
      builds_(targets_.size()) {
  for (std::size_t position = 0; position < targets_.size(); ++position)
    for (const Code &binary : binaryFor(position))
      builds_[position].code = binary;
}

Program::Code Program::load(std::span<const std::byte> binary) {
  const runtime::DefaultFloatingPoint environment;
  BuildResult result = compiler().load(binary);
  require(result.status == BuildStatus::Success, CL_INVALID_BINARY, "{}", result.log);
  return std::move(result.program);
}

void Program::specialize(cl_uint id, std::span<const std::byte> value) {
  const auto declared = ilSummary_.constantBytes.find(id);
  require(declared != ilSummary_.constantBytes.end(), CL_INVALID_SPEC_ID,
          "the module has no specialisation constant {}", id);
  require(value.size() == declared->second, CL_INVALID_VALUE,
          "spec_size is {}, but specialisation constant {} has {} bytes", value.size(), id,
          declared->second);
  const std::lock_guard guard(mutex_);
  constants_[id].assign(value.begin(), value.end());
}

Program::Build Program::buildFor(const Device &device) const {
  const std::lock_guard guard(mutex_);
  return builds_[positionOf(device)];
}

void Program::requireExecutable() const {
  const std::lock_guard guard(mutex_);
  requireAnyExecutable(builds_);
}

std::optional<Error> Program::build(const Devices &devices, const char *optionsOrNull) {
  require(source_ || !il_.empty() || !binaries_.empty(), CL_INVALID_OPERATION,
          "the program was made by clLinkProgram, and cannot be built again");
  const std::string options = optionsOrNull ? optionsOrNull : "";
  // Other drivers describe arguments after such a build too, so programs come to rely on it.
  const bool describesArguments = binaries_.empty() && !optionsOrNull;
  std::vector<Step> steps;
  for (const auto &device : devices)
    steps.push_back({.device = positionOf(*device), .describesArguments = describesArguments});
  return runSteps(steps, options, {"build", CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE},
                  [&](const Inputs &inputs) {
                    if (source_) return compiler().build(*source_, options);
                    if (!il_.empty()) return translateIl(options, ProgramKind::Executable);
                    return compiler().rebuild(inputs[0], options);
                  });
}

std::optional<Error> Program::compile(const Devices &devices, const std::string &options,
                                      std::span<const EmbeddedHeader> headers) {
  require(source_ || !il_.empty(), CL_INVALID_OPERATION,
          "the program has no source or SPIR-V to compile");
  std::vector<Step> steps;
  for (const auto &device : devices)
    steps.push_back({positionOf(*device)});
  return runSteps(steps, options,
                  {"compile", CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE},
                  [&](const Inputs &) {
                    return source_ ? compiler().compile(*source_, options, headers)
                                   : translateIl(options, ProgramKind::Object);
                  });
}

std::optional<Error> Program::link(std::span<Program *const> inputs, const std::string &options) {
  std::vector<Step> steps;
  for (std::size_t position = 0; position < devices_.size(); ++position) {
    Step step{position};
    for (const Program *input : inputs) {
      if (!findDevice(input->devices(), *devices_[position])) continue;
      const Build build = input->buildFor(*devices_[position]);
      if (build.code && build.code->kind() != ProgramKind::Executable)
        step.inputs.push_back(build.code);
      step.describesArguments |= build.describesArguments;
    }
    if (step.inputs.empty()) continue;
    require(step.inputs.size() == inputs.size(), CL_INVALID_OPERATION,
            "only {} of the {} input programs are compiled objects or libraries",
            step.inputs.size(), inputs.size());
    steps.push_back(std::move(step));
  }
  require(!steps.empty(), CL_INVALID_OPERATION,
          "no input program is a compiled object or a library");
  return runSteps(steps, options, {"link", CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE},
                  [&](const Inputs &codes) { return compiler().link(codes, options); });
}

BuildResult Program::translateIl(const std::string &options, ProgramKind kind) const {
  std::unique_lock guard(mutex_);
  const SpecializationConstants constants = constants_;
  guard.unlock();
  return compiler().buildIl(il_, constants, options, kind);
}

std::size_t Program::positionOf(const Device &device) const {
  const auto position = findDevice(targets_, device);
  require(position.has_value(), CL_INVALID_DEVICE,
          "the device is not one of the program's devices");
  return *position;
}

Program::Inputs Program::binaryFor(std::size_t position) const {
  const auto listed = findDevice(devices_, *targets_[position]);
  return listed && !binaries_.empty() ? Inputs{binaries_[*listed]} : Inputs();
}

/// Adds a step for each sub-device that a build reaches: one that has no build of its own, and no
/// device with one between itself and the device that is built for. Needs the lock.
std::vector<Program::Step> Program::withHeirs(const std::vector<Step> &asked) const {
  std::vector<Step> steps;
  for (std::size_t heir = 0; heir < targets_.size(); ++heir)
    for (std::optional position = heir; position;) {
      if (const auto step = std::ranges::find(asked, *position, &Step::device);
          step != asked.end()) {
        steps.push_back({heir, binaries_.empty() ? step->inputs : binaryFor(heir),
                         step->describesArguments, *position != heir});
        break;
      }
      const Device *parent = targets_[*position]->parent();
      if (!parent || builds_[*position].isOwn()) break;
      position = findDevice(targets_, *parent);
    }
  return steps;
}

std::optional<Error>
Program::runSteps(const std::vector<Step> &asked, const std::string &options, Activity activity,
                  const std::function<BuildResult(const Inputs &)> &translate) {
  std::unique_lock guard(mutex_);
  const std::vector<Step> steps = withHeirs(asked);
  const auto forEachBuild = [&](auto change) {
    for (const Step &step : steps)
      change(builds_[step.device]);
  };
  require(kernelCount_ == 0, CL_INVALID_OPERATION,
          "the program still has {} kernel objects; release them first", kernelCount_);
  forEachBuild([](const Build &build) {
    require(build.status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION,
            "another build of the program has not finished");
  });
  for (const Step &step : steps)
    builds_[step.device] = {.status = CL_BUILD_IN_PROGRESS, .isInherited = step.isInherited};

  std::optional<Error> failure;
  try {
    const runtime::DefaultFloatingPoint environment;
    std::map<Inputs, BuildResult> translated;
    for (const Step &step : steps) {
      guard.unlock();
      const auto [earlier, isFirst] = translated.try_emplace(step.inputs);
      if (isFirst) {
        const CompilerTimer timer;
        earlier->second = translate(step.inputs);
        timer.endBuild(activity.name);
      }
      const BuildResult result = isFirst ? earlier->second : forAnotherDevice(earlier->second);
      guard.lock();
      const bool succeeded = result.status == BuildStatus::Success;
      builds_[step.device] = {.status = succeeded ? CL_BUILD_SUCCESS : CL_BUILD_ERROR,
                              .options = options,
                              .log = result.log,
                              .code = result.program,
                              .kernels = indexKernels(result.program),
                              .describesArguments =
                                  step.describesArguments ||
                                  options.find("-cl-kernel-arg-info") != std::string::npos,
                              .isInherited = step.isInherited};
      if (result.status == BuildStatus::InvalidOptions)
        failure.emplace(activity.invalidOptions, result.log);
      else if (result.status == BuildStatus::InvalidBinary)
        failure.emplace(CL_INVALID_BINARY, result.log);
      else if (!succeeded)
        failure.emplace(activity.failure, result.log);
    }
  } catch (const std::exception &cause) {
    if (!guard) guard.lock();
    forEachBuild([](Build &build) { build = {.status = CL_BUILD_ERROR}; });
    forEachBuild([&](Build &build) { build.log = cause.what(); });
    throw;
  }
  return failure;
}

} // namespace trefoil
