#include "core/kernel.h"

#include "contract/capabilities.h"
#include "core/event.h"
#include "core/image.h"
#include "runtime/floating_point.h"
#include "runtime/kernel_work.h"

#include <algorithm>
#include <cstring>

namespace trefoil {
namespace {

std::shared_ptr<CompiledKernel> findKernel(const Program::KernelsByName &kernels,
                                           std::string_view name) {
  const auto found = kernels.find(name);
  return found == kernels.end() ? nullptr : found->second;
}

bool haveSameParameters(const KernelSignature &a, const KernelSignature &b) {
  return std::ranges::equal(a.arguments, b.arguments, [](const auto &x, const auto &y) {
    return x.kind == y.kind && x.size == y.size && x.offset == y.offset && x.typeName == y.typeName;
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
            local[2], kernel.name, (*required)[0], (*required)[1], (*required)[2]);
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

template <typename T> void writeSlot(std::byte *slot, const T &value) {
  std::memcpy(slot, static_cast<const void *>(&value), sizeof(T));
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
    : ContextObject(source.program().context()), source_(source) {
  for (const auto &executable : source_.executables())
    if (code_.emplace_back(executable ? findKernel(*executable, name) : nullptr))
      signature_ = &code_.back()->signature();
  require(signature_ != nullptr, CL_INVALID_KERNEL_NAME, "the program has no kernel named \"{}\"",
          name);
  require(isDefinedAlike(source_, name), CL_INVALID_KERNEL_DEFINITION,
          "kernel {} does not have the same parameters on all devices", name);
  arguments_.resize(signature_->arguments.size());
  values_.resize(signature_->argumentBlockBytes);
}

Kernel::Kernel(const Kernel &other)
    : ContextObject(other.context()), source_(other.source_), code_(other.code_),
      signature_(other.signature_), arguments_(other.arguments_), values_(other.values_) {}

const ArgumentSignature &Kernel::parameter(cl_uint index) const {
  require(index < arguments_.size(), CL_INVALID_ARG_INDEX,
          "arg_index is {}, but kernel {} has {} arguments", index, signature_->name,
          arguments_.size());
  return signature_->arguments[index];
}

std::uint64_t Kernel::localBytes() const {
  std::uint64_t bytes = signature_->localBytes;
  for (const Argument &argument : arguments_)
    bytes = saturatingAdd(bytes, argument.localBytes);
  return bytes;
}

void Kernel::setValue(cl_uint index, const void *value) {
  const ArgumentSignature &slot = parameter(index);
  std::copy_n(static_cast<const std::byte *>(value), slot.size, values_.data() + slot.offset);
  arguments_[index].isSet = true;
}

void Kernel::setMemory(cl_uint index, Memory *memory) {
  arguments_[index] = {.isSet = true};
  if (memory) arguments_[index].memory = memory->weak_from_this();
}

void Kernel::setLocalBytes(cl_uint index, std::uint64_t bytes) {
  arguments_[index] = {.isSet = true, .localBytes = bytes};
}

const std::shared_ptr<CompiledKernel> &Kernel::codeFor(const Device &device) const {
  const auto position = findDevice(program().devices(), device);
  require(position && code_[*position], CL_INVALID_PROGRAM_EXECUTABLE,
          "the program has not been built for the queue's device");
  return code_[*position];
}

std::unique_ptr<runtime::Work> Kernel::launch(const Device &device, const NdRange &range) const {
  const std::shared_ptr<CompiledKernel> &code = codeFor(device);
  runtime::ArgumentBlock block(values_);
  LaunchRequest request{.arguments = block.bytes(),
                        .dimensions = range.dimensions,
                        .globalSize = range.globalSize,
                        .globalOffset = range.globalOffset,
                        .computeUnits = device.computeUnits()};
  std::vector<MemoryExtent> extents(arguments_.size());
  runtime::Owners owners;
  owners.reserve(arguments_.size() + 1);
  owners.push_back(code);

  std::uint64_t localBytes = code->signature().localBytes;
  for (std::size_t index = 0; index < arguments_.size(); ++index) {
    const Argument &argument = arguments_[index];
    const ArgumentSignature &parameter = signature_->arguments[index];
    std::byte *slot = block.bytes().data() + parameter.offset;
    require(argument.isSet, CL_INVALID_KERNEL_ARGS, "argument {} ({}) of kernel {} is not set",
            index, parameter.name, signature_->name);
    if (parameter.kind == ArgumentKind::LocalPointer) {
      writeSlot(slot, request.localArgumentBytes);
      request.localArgumentBytes +=
          (argument.localBytes + kMemoryAlignment - 1) & -kMemoryAlignment;
      localBytes = saturatingAdd(localBytes, argument.localBytes);
    } else if (argument.memory) {
      std::shared_ptr<Object> owner = argument.memory->lock();
      require(owner != nullptr, CL_INVALID_MEM_OBJECT,
              "argument {} ({}) of kernel {} has been released", index, parameter.name,
              signature_->name);
      auto &memory = static_cast<Memory &>(*owner);
      extents[index] = {memory.data(), memory.bytes()};
      if (memory.isBuffer())
        writeSlot(slot, extents[index].begin);
      else
        writeSlot(slot, static_cast<Image &>(memory).descriptor());
      owners.push_back(std::move(owner));
    }
  }
  require(localBytes <= kMaxLocalBytes, CL_OUT_OF_RESOURCES,
          "kernel {} needs {} bytes of local memory; the limit is {}", signature_->name, localBytes,
          kMaxLocalBytes);
  if (volume(range.globalSize) == 0) return nullptr;
  request.localSize = checkedLocalSize(code->signature(), range);
  request.extents = extents;

  const runtime::DefaultFloatingPoint environment;
  const Dispatch dispatch = code->prepare(request);
  try {
    auto work = runtime::makeKernelWork(dispatch, std::move(block), scheduler().seats());
    work->owners = std::move(owners);
    return work;
  } catch (const std::bad_alloc &) {
    fail(
        CL_OUT_OF_RESOURCES,
        "a work-group of kernel {} needs {} bytes of private and local memory, which cannot be had "
        "for every thread; a smaller local size needs less",
        signature_->name, dispatch.geometry.scratchBytes);
  }
}

} // namespace trefoil
