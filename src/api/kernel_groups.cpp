// Queries about the work-groups and sub-groups of a kernel.
#include "api/kernel_groups.h"

#include "api/entry.h"
#include "api/range.h"
#include "api/reply.h"
#include "contract/capabilities.h"
#include "contract/sub_groups.h"
#include "core/memory/layout.h"
#include "core/program/kernel.h"
#include "core/queue/queue.h"

#include <CL/cl_ext.h>

using namespace trefoil;

namespace {

const KernelSignature &signatureOn(const Kernel &kernel, cl_device_id device) {
  const Devices &devices = kernel.program().devices();
  require(device ? findDevice(devices, unwrap<Device>(device)).has_value() : devices.size() == 1,
          CL_INVALID_DEVICE, "device must name one of the kernel's {} devices", devices.size());
  return kernel.signatureFor(device ? unwrap<Device>(device) : *devices.front());
}

std::uint64_t largestGroup(const KernelSignature &kernel) {
  return kernel.requiredLocalSize ? std::min(volume(*kernel.requiredLocalSize), kMaxWorkGroupSize)
                                  : kMaxWorkGroupSize;
}

void describeGroups(const Kernel &kernel, cl_device_id device, cl_kernel_work_group_info param,
                    Reply reply) {
  const KernelSignature &signature = signatureOn(kernel, device);
  switch (param) {
  case CL_KERNEL_WORK_GROUP_SIZE: return reply.with<size_t>(largestGroup(signature));
  case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
    return reply.with<std::array<size_t, 3>>(signature.requiredLocalSize.value_or(Size3{}));
  case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
    return reply.with<size_t>(Device::preferredGroupMultiple());
  case CL_KERNEL_LOCAL_MEM_SIZE:
    return reply.with<cl_ulong>(
        saturatingAdd(signature.localBytes, kernel.arguments().localBytes()));
  case CL_KERNEL_PRIVATE_MEM_SIZE: return reply.with<cl_ulong>(signature.privateBytes);
  case CL_KERNEL_SPILL_MEM_SIZE_INTEL: return reply.with<cl_ulong>(0); // Unknown before a launch.
  case CL_KERNEL_GLOBAL_WORK_SIZE:
    fail(CL_INVALID_VALUE, "only built-in kernels and custom devices have a global work size");
  default: failUnknownQuery(param);
  }
}

/// The two parameters with which a sub-group query says what it asks about.
struct Input {
  size_t bytes;
  const void *value;

  /// Sizes that are left out are 1.
  Size3 sizes(size_t mostSizes) const {
    requirePointer(value, "input_value");
    require(bytes > 0 && bytes % sizeof(size_t) == 0 && bytes <= mostSizes * sizeof(size_t),
            CL_INVALID_VALUE, "input_value_size is {}; the query takes at most {} size_t", bytes,
            mostSizes);
    Size3 sizes{1, 1, 1};
    std::memcpy(sizes.data(), value, bytes);
    return sizes;
  }
};

std::uint64_t subGroupCount(const KernelSignature &kernel, const Size3 &localSize) {
  const std::uint64_t items = volume(localSize), size = subGroupSizeFor(kernel, localSize);
  return items / size + (items % size != 0);
}

/// The shortest rows give the smallest sub-groups.
std::uint64_t mostSubGroups(const KernelSignature &kernel) {
  constexpr std::uint64_t kRow = std::ranges::min(kSubGroupSizes);
  return subGroupCount(kernel,
                       kernel.requiredLocalSize.value_or(Size3{kRow, kMaxWorkGroupSize / kRow, 1}));
}

/// All zeros if no group that the kernel accepts has that many whole sub-groups.
Size3 localSizeFor(const KernelSignature &kernel, std::uint64_t count, std::size_t dimensions) {
  const Size3 local = kernel.requiredLocalSize.value_or(
      Size3{saturatingMultiply(count, kernel.subGroupSize), 1, 1});
  const bool fits = count > 0 && volume(local) <= kMaxWorkGroupSize &&
                    volume(local) == saturatingMultiply(count, subGroupSizeFor(kernel, local)) &&
                    std::all_of(local.begin() + dimensions, local.end(),
                                [](std::uint64_t size) { return size == 1; });
  return fits ? local : Size3{};
}

void replyWithLocalSize(const KernelSignature &kernel, std::uint64_t count, Reply reply) {
  // The room for the answer tells how many dimensions it is to have.
  const std::size_t dimensions =
      reply.destination ? std::clamp<std::size_t>(reply.capacity / sizeof(size_t), 1, 3) : 3;
  const Size3 local = localSizeFor(kernel, count, dimensions);
  reply.withList<size_t>(std::span(local).first(dimensions));
}

void describeSubGroups(const KernelSignature &kernel, cl_kernel_sub_group_info param, Input input,
                       Reply reply) {
  switch (param) {
  case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
    return reply.with<size_t>(subGroupSizeFor(kernel, input.sizes(3)));
  case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
    return reply.with<size_t>(subGroupCount(kernel, input.sizes(3)));
  case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
    return replyWithLocalSize(kernel, input.sizes(1)[0], reply);
  case CL_KERNEL_MAX_NUM_SUB_GROUPS: return reply.with<size_t>(mostSubGroups(kernel));
  case CL_KERNEL_COMPILE_NUM_SUB_GROUPS: return reply.with<size_t>(0);
  case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
    return reply.with<size_t>(kernel.requiresSubGroupSize ? kernel.subGroupSize : 0);
  default: failUnknownQuery(param);
  }
}

} // namespace

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info param, size_t capacity, void *value,
                                size_t *size) {
  return apiCall(__func__, kernel, [&] {
    describeGroups(unwrap<Kernel>(kernel), device, param, {capacity, value, size});
  });
}

cl_int clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device,
                               cl_kernel_sub_group_info param, size_t inputBytes, const void *input,
                               size_t capacity, void *value, size_t *size) {
  return apiCall(__func__, kernel, [&] {
    describeSubGroups(signatureOn(unwrap<Kernel>(kernel), device), param, {inputBytes, input},
                      {capacity, value, size});
  });
}

cl_int clGetKernelSuggestedLocalWorkSizeKHR(cl_command_queue queueHandle, cl_kernel kernelHandle,
                                            cl_uint dimensions, const size_t *offset,
                                            const size_t *global, size_t *suggested) {
  return apiCall("clGetKernelSuggestedLocalWorkSize", queueHandle, [&] {
    const auto &queue = unwrap<Queue>(queueHandle);
    require(!(queue.properties() & CL_QUEUE_ON_DEVICE), CL_INVALID_COMMAND_QUEUE,
            "the queue is on the device; pass a host queue");
    const auto &kernel = unwrap<Kernel>(kernelHandle);
    require(&kernel.context() == &queue.context(), CL_INVALID_CONTEXT,
            "the kernel belongs to another context than the queue");
    const NdRange range = checkedRange(dimensions, offset, global, nullptr);
    require(volume(range.globalSize) > 0, CL_INVALID_GLOBAL_WORK_SIZE,
            "global_work_size is null, or has a size of 0");
    requirePointer(suggested, "suggested_local_work_size");
    kernel.arguments().requireAllSet();
    std::copy_n(kernel.suggestLocalSize(queue.device(), range).begin(), dimensions, suggested);
  });
}

cl_int trefoil::clGetKernelIdDimensionsTREFOIL(cl_kernel handle, cl_device_id device,
                                               cl_uint *dimensions) {
  return apiCall(__func__, handle, [&] {
    const auto &kernel = unwrap<Kernel>(handle);
    requirePointer(dimensions, "dimensions");
    *dimensions = kernel.idDimensions(unwrap<Device>(device));
  });
}
