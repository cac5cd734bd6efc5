// cl_intel_unified_shared_memory. Host, device and shared allocations differ only in name.
#include "api/memory_calls.h"
#include "api/reply.h"
#include "api/shared_memory.h"
#include "api/submission.h"

#include <CL/cl_ext.h>

using namespace trefoil;

namespace {

cl_mem_alloc_flags_intel readFlags(const cl_mem_properties_intel *properties,
                                   cl_unified_shared_memory_type_intel type) {
  constexpr cl_mem_alloc_flags_intel kPlacements =
      CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;
  cl_mem_alloc_flags_intel flags = 0;
  readProperties(properties, CL_INVALID_PROPERTY, [&](auto name, auto value) {
    require(name == CL_MEM_ALLOC_FLAGS_INTEL, CL_INVALID_PROPERTY,
            "{:#x} is not a supported property of an allocation", name);
    flags = value;
  });
  require((flags & ~(CL_MEM_ALLOC_WRITE_COMBINED_INTEL | kPlacements)) == 0, CL_INVALID_PROPERTY,
          "the flags {:#x} are not made of CL_MEM_ALLOC_ values", flags);
  require(type == CL_MEM_TYPE_SHARED_INTEL || (flags & kPlacements) == 0, CL_INVALID_PROPERTY,
          "only a shared allocation has an initial placement");
  require((flags & kPlacements) != kPlacements, CL_INVALID_PROPERTY,
          "the two initial placements exclude each other");
  return flags;
}

void *allocate(cl_unified_shared_memory_type_intel type, cl_context handle, cl_device_id device,
               const cl_mem_properties_intel *properties, size_t bytes, cl_uint alignment) {
  auto &context = unwrap<Context>(handle);
  Allocation::Description description{
      .origin = Allocation::Origin::Usm, .bytes = bytes, .alignment = alignment, .usmType = type};
  if (device || type == CL_MEM_TYPE_DEVICE_INTEL) {
    description.device = share(unwrap<Device>(device));
    context.requireDevice(*description.device);
  }
  description.usmFlags = readFlags(properties, type);
  context.allocationUsers.startNoting();
  return allocateShared(context, description);
}

void describe(const Context &context, const void *pointer, cl_mem_info_intel param, Reply reply) {
  const auto allocation = context.allocations.find(pointer);
  const bool isUsm = allocation && allocation->description().origin == Allocation::Origin::Usm;
  const Allocation::Description unknown{.usmType = CL_MEM_TYPE_UNKNOWN_INTEL};
  const Allocation::Description &description = isUsm ? allocation->description() : unknown;
  switch (param) {
  case CL_MEM_ALLOC_TYPE_INTEL:
    return reply.with<cl_unified_shared_memory_type_intel>(description.usmType);
  case CL_MEM_ALLOC_BASE_PTR_INTEL: return reply.with<void *>(isUsm ? allocation->data() : nullptr);
  case CL_MEM_ALLOC_SIZE_INTEL: return reply.with<size_t>(description.bytes);
  case CL_MEM_ALLOC_DEVICE_INTEL:
    return reply.with<cl_device_id>(description.device ? description.device->handle() : nullptr);
  case CL_MEM_ALLOC_FLAGS_INTEL: return reply.with<cl_mem_alloc_flags_intel>(description.usmFlags);
  default: failUnknownQuery(param);
  }
}

} // namespace

void *clHostMemAllocINTEL(cl_context context, const cl_mem_properties_intel *properties,
                          size_t bytes, cl_uint alignment, cl_int *status) {
  return apiCall(__func__, context, status, [&] {
    return allocate(CL_MEM_TYPE_HOST_INTEL, context, nullptr, properties, bytes, alignment);
  });
}

void *clDeviceMemAllocINTEL(cl_context context, cl_device_id device,
                            const cl_mem_properties_intel *properties, size_t bytes,
                            cl_uint alignment, cl_int *status) {
  return apiCall(__func__, context, status, [&] {
    return allocate(CL_MEM_TYPE_DEVICE_INTEL, context, device, properties, bytes, alignment);
  });
}

void *clSharedMemAllocINTEL(cl_context context, cl_device_id device,
                            const cl_mem_properties_intel *properties, size_t bytes,
                            cl_uint alignment, cl_int *status) {
  return apiCall(__func__, context, status, [&] {
    return allocate(CL_MEM_TYPE_SHARED_INTEL, context, device, properties, bytes, alignment);
  });
}

cl_int clMemFreeINTEL(cl_context handle, void *pointer) {
  return apiCall(__func__, handle, [&] {
    auto &context = unwrap<Context>(handle);
    if (pointer) checkedFreeable(context, Allocation::Origin::Usm, pointer);
    context.allocations.remove(pointer);
  });
}

cl_int clMemBlockingFreeINTEL(cl_context handle, void *pointer) {
  return apiCall(__func__, handle, [&] {
    auto &context = unwrap<Context>(handle);
    if (!pointer) return;
    context.allocationUsers.waitFor(checkedFreeable(context, Allocation::Origin::Usm, pointer));
    context.allocations.remove(pointer);
  });
}

cl_int clGetMemAllocInfoINTEL(cl_context context, const void *pointer, cl_mem_info_intel param,
                              size_t capacity, void *value, size_t *size) {
  return apiCall(__func__, context, [&] {
    describe(unwrap<Context>(context), pointer, param, {capacity, value, size});
  });
}

cl_int clEnqueueMemFillINTEL(cl_command_queue queue, void *destination, const void *pattern,
                             size_t patternBytes, size_t bytes, cl_uint waitCount,
                             const cl_event *waitList, cl_event *event) {
  return apiCall(__func__, queue, [&] {
    Submission submission(queue, waitCount, waitList, event);
    submission.submit(
        {CL_COMMAND_MEMFILL_INTEL,
         pointerFillWork(submission.queue().context(), destination, pattern, patternBytes, bytes)});
  });
}

cl_int clEnqueueMemsetINTEL(cl_command_queue queue, void *destination, cl_int value, size_t bytes,
                            cl_uint waitCount, const cl_event *waitList, cl_event *event) {
  const auto pattern = static_cast<cl_uchar>(value);
  return clEnqueueMemFillINTEL(queue, destination, &pattern, 1, bytes, waitCount, waitList, event);
}

cl_int clEnqueueMemcpyINTEL(cl_command_queue queue, cl_bool blocking, void *destination,
                            const void *source, size_t bytes, cl_uint waitCount,
                            const cl_event *waitList, cl_event *event) {
  return apiCall(__func__, queue, [&] {
    Submission submission(queue, waitCount, waitList, event);
    submission.submit({CL_COMMAND_MEMCPY_INTEL,
                       pointerCopyWork(submission.queue().context(), destination, source, bytes),
                       blocking != CL_FALSE});
  });
}

cl_int clEnqueueMigrateMemINTEL(cl_command_queue queue, const void *pointer, size_t /*bytes*/,
                                cl_mem_migration_flags flags, cl_uint waitCount,
                                const cl_event *waitList, cl_event *event) {
  return apiCall(__func__, queue, [&] {
    Submission submission(queue, waitCount, waitList, event);
    requireValidMigrationFlags(flags);
    submission.submit(
        {CL_COMMAND_MIGRATEMEM_INTEL, pointerHoldWork(submission.queue().context(), pointer)});
  });
}

cl_int clEnqueueMemAdviseINTEL(cl_command_queue queue, const void *pointer, size_t /*bytes*/,
                               cl_mem_advice_intel advice, cl_uint waitCount,
                               const cl_event *waitList, cl_event *event) {
  return apiCall(__func__, queue, [&] {
    Submission submission(queue, waitCount, waitList, event);
    require(advice == 0, CL_INVALID_VALUE, "advice is {:#x}, but the extension defines none",
            advice);
    submission.submit(
        {CL_COMMAND_MEMADVISE_INTEL, pointerHoldWork(submission.queue().context(), pointer)});
  });
}
