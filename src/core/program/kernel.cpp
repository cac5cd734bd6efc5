#include "core/program/kernel.h"

#include "contract/capabilities.h"
#include "core/chains/chain_offers.h"
#include "core/enqueue/parent_work.h"
#include "core/memory/layout.h"
#include "core/process_scheduler.h"
#include "core/program/trap_watch.h"
#include "core/trace/timeline.h"
#include "runtime/floating_point.h"
#include "runtime/kernel_work.h"

#include <algorithm>

namespace trefoil {
namespace {

std::shared_ptr<CompiledKernel> findKernel(const Program::Kernels &kernels, std::string_view name) {
  const auto found = kernels.byName.find(name);
  return found == kernels.byName.end() ? nullptr : found->second;
}

bool haveSameParameters(const KernelSignature &a, const KernelSignature &b) {
  return a.members == b.members &&
         std::ranges::equal(a.arguments, b.arguments, [](const auto &x, const auto &y) {
           return x.kind == y.kind && x.size == y.size && x.offset == y.offset &&
                  x.typeName == y.typeName;
         });
}

/// The local size that the launch asks for or the kernel requires, if any.
std::optional<Size3> checkedLocalSize(const KernelSignature &kernel, const NdRange &range) {
  const std::optional<Size3> &required = kernel.requiredLocalSize;
  if (!range.localSize && !required) return std::nullopt;
  const Size3 local = range.localSize ? *range.localSize : *required;
  if (required)
    require(local == *required, CL_INVALID_WORK_GROUP_SIZE,
            "the local size is {}x{}x{}, but kernel {} requires {}x{}x{}", local[0], local[1],
            local[2], kernel.label(), (*required)[0], (*required)[1], (*required)[2]);
  for (unsigned dimension = 0; dimension < 3; ++dimension)
    require(local[dimension] <= kMaxWorkGroupSize, CL_INVALID_WORK_ITEM_SIZE,
            "local_work_size[{}] is {}; the limit is {}", dimension, local[dimension],
            kMaxWorkGroupSize);
  require(volume(local) >= 1 && volume(local) <= kMaxWorkGroupSize, CL_INVALID_WORK_GROUP_SIZE,
          "a work-group of {}x{}x{} must have 1 to {} work-items", local[0], local[1], local[2],
          kMaxWorkGroupSize);
  if (kernel.requiresUniformGroups)
    for (unsigned dimension = 0; dimension < 3; ++dimension)
      require(range.globalSize[dimension] % local[dimension] == 0, CL_INVALID_WORK_GROUP_SIZE,
              "the local size {} does not divide the global size {} in dimension {}",
              local[dimension], range.globalSize[dimension], dimension);
  return local;
}

/// By the program's targets.
std::vector<std::shared_ptr<CompiledKernel>> findCode(const Program::KernelSource &source,
                                                      std::string_view name) {
  std::vector<std::shared_ptr<CompiledKernel>> code;
  for (const auto &executable : source.executables())
    code.push_back(executable ? findKernel(*executable, name) : nullptr);
  return code;
}

const KernelSignature &anySignature(std::span<const std::shared_ptr<CompiledKernel>> code,
                                    std::string_view name) {
  for (const auto &kernel : code)
    if (kernel) return kernel->signature();
  fail(CL_INVALID_KERNEL_NAME, "the program has no kernel named \"{}\"", name);
}

/// Some systems tell of no cache, or not of the last level.
constexpr std::uint64_t kFewestCacheBytes = 8 << 20;

std::uint64_t cacheBytesOf(const Device &device) {
  const auto sharers = scheduler().topology().split(device.seats(), &runtime::Cpu::level3);
  return std::max(sharers.size() * Device::processor().cacheBytes, kFewestCacheBytes);
}

LaunchRequest requestFor(const Device &device, const NdRange &range) {
  return {.dimensions = range.dimensions,
          .globalSize = range.globalSize,
          .globalOffset = range.globalOffset,
          .computeUnits = device.computeUnits()};
}

} // namespace

bool Kernel::isDefinedAlike(const Program::KernelSource &source, std::string_view name) {
  std::shared_ptr<CompiledKernel> first;
  for (const auto &executable : source.executables()) {
    if (!executable) continue;
    const auto kernel = findKernel(*executable, name);
    if (!first) first = kernel;
    if (!kernel || !haveSameParameters(first->signature(), kernel->signature())) return false;
  }
  return true;
}

Kernel::Kernel(const Program::KernelSource &source, std::string_view name)
    : ContextObject(source.program().context()), source_(source), code_(findCode(source, name)),
      signature_(&anySignature(code_, name)), arguments_(*signature_) {
  require(isDefinedAlike(source_, name), CL_INVALID_KERNEL_DEFINITION,
          "kernel {} does not have the same parameters on all devices", name);
  for (const std::shared_ptr<CompiledKernel> &code : code_)
    if (code) code->expectLaunches();
}

Kernel::Kernel(const Kernel &other)
    : ContextObject(other.context()), source_(other.source_), code_(other.code_),
      signature_(other.signature_), arguments_(other.arguments_) {}

const KernelSignature &Kernel::signatureFor(const Device &device) const {
  const auto position = findDevice(program().targets(), device);
  return position && code_[*position] ? code_[*position]->signature() : *signature_;
}

const ArgumentSignature &Kernel::parameter(cl_uint index) const {
  require(index < signature_->parameterCount(), CL_INVALID_ARG_INDEX,
          "arg_index is {}, but kernel {} has {} arguments", index, signature_->label(),
          signature_->parameterCount());
  return signature_->arguments[index];
}

std::size_t Kernel::positionOf(const Device &device) const {
  const auto position = findDevice(program().targets(), device);
  require(position && code_[*position], CL_INVALID_PROGRAM_EXECUTABLE,
          "the program has not been built for the queue's device");
  return *position;
}

void Kernel::requireValidRange(const Device &device, const NdRange &range) const {
  const KernelSignature &signature = codeFor(device)->signature();
  if (volume(range.globalSize) > 0) checkedLocalSize(signature, range);
}

Size3 Kernel::suggestLocalSize(const Device &device, const NdRange &range) const {
  return codeFor(device)->suggestLocalSize(requestFor(device, range));
}

std::unique_ptr<runtime::Work> Kernel::launch(const Device &device, const NdRange &range,
                                              const KernelArguments &arguments, Launch kind) const {
  const std::shared_ptr<CompiledKernel> &code = codeFor(device);
  BoundArguments bound = arguments.bind(context(), device, kind == Launch::InChain);
  bound.owners.push_back(code);
  const std::uint64_t localBytes =
      saturatingAdd(code->signature().localBytes, arguments.localBytes());
  require(localBytes <= kMaxLocalBytes, CL_OUT_OF_RESOURCES,
          "kernel {} needs {} bytes of local memory; the limit is {}", signature_->label(),
          localBytes, kMaxLocalBytes);
  if (volume(range.globalSize) == 0) return nullptr;

  LaunchRequest request = requestFor(device, range);
  request.localSize = checkedLocalSize(code->signature(), range);
  request.arguments = bound.block.bytes();
  request.extents = bound.extents;
  request.isRecorded = kind == Launch::Recorded;
  request.localArgumentBytes = bound.localArgumentBytes;
  if (bound.memoryBytes > kFewestCacheBytes) request.cacheBytes = cacheBytesOf(device);

  const runtime::DefaultFloatingPoint environment;
  const CompilerTimer timer;
  const Dispatch dispatch = code->prepare(request);
  if (dispatch.isNewCode) timer.endCodeGeneration(signature_->label());
  std::optional<ChainCommand> command;
  if (isLargeEnoughForChains(bound.memoryBytes))
    command = {.operands = arguments.operands(bound),
               .arguments = {request.arguments.begin(), request.arguments.end()},
               .kernel = code,
               .dispatch = dispatch,
               .newBytes = bound.newBytes};
  try {
    auto work =
        code->signature().enqueuesKernels
            ? makeParentWork(context(), device, source_.executables()[positionOf(device)],
                             code->signature(), dispatch, std::move(bound.block),
                             std::move(bound.extents))
        : dispatch.mayTrap
            ? makeWatchedWork(context(), signature_->label(), dispatch, std::move(bound.block))
            : runtime::makeKernelWork(dispatch, std::move(bound.block), scheduler().seats());
    work->owners = std::move(bound.owners);
    if (command) offerForChains(*work, std::move(*command));
    return work;
  } catch (const std::bad_alloc &) {
    fail(
        CL_OUT_OF_RESOURCES,
        "a work-group of kernel {} needs {} bytes of private and local memory, which cannot be had "
        "for every thread; a smaller local size needs less",
        signature_->label(), dispatch.geometry.scratchBytes);
  }
}

} // namespace trefoil
