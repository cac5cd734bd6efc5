#include "api/memory_calls.h"
#include "core/queue/commands.h"

using namespace trefoil;

namespace {

cl_mem createBuffer(cl_context handle, const cl_mem_properties *properties, cl_mem_flags flags,
                    size_t bytes, void *hostPointer) {
  auto &context = unwrap<Context>(handle);
  Memory::Description description = describeNewMemory(properties, flags, hostPointer);
  require(bytes > 0 && bytes <= Device::maxAllocationBytes(), CL_INVALID_BUFFER_SIZE,
          "size is {}; a buffer has 1 to {} bytes", bytes, Device::maxAllocationBytes());
  description.bytes = bytes;
  const auto buffer = std::make_shared<Memory>(context, std::move(description));
  if (flags & CL_MEM_COPY_HOST_PTR) {
    context.allocations.findHostPointer(hostPointer, bytes, CL_INVALID_BUFFER_SIZE);
    copyNow({.memory = buffer.get()}, {.host = hostPointer}, {bytes, 1, 1});
  }
  return buffer->publish();
}

} // namespace

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void *hostPointer,
                      cl_int *status) {
  return apiCall(__func__, context, status,
                 [&] { return createBuffer(context, nullptr, flags, bytes, hostPointer); });
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties,
                                    cl_mem_flags flags, size_t bytes, void *hostPointer,
                                    cl_int *status) {
  return apiCall(__func__, context, status,
                 [&] { return createBuffer(context, properties, flags, bytes, hostPointer); });
}

cl_mem clCreateSubBuffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type,
                         const void *info, cl_int *status) {
  return apiCall(__func__, handle, status, [&] {
    Memory &parent = unwrapBuffer(handle);
    require(!parent.description().parent, CL_INVALID_MEM_OBJECT,
            "the buffer is itself a sub-buffer");
    require(type == CL_BUFFER_CREATE_TYPE_REGION, CL_INVALID_VALUE,
            "buffer_create_type is {:#x}; pass CL_BUFFER_CREATE_TYPE_REGION", type);
    requirePointer(info, "buffer_create_info");
    const auto [origin, bytes] = *static_cast<const cl_buffer_region *>(info);
    require(saturatingAdd(origin, bytes) <= parent.bytes(), CL_INVALID_VALUE,
            "{} bytes at offset {} do not fit in a buffer of {}", bytes, origin, parent.bytes());
    Memory::Description description = describeView(parent, flags, origin);
    require(bytes > 0, CL_INVALID_BUFFER_SIZE, "the region's size is 0");
    require(origin % kMemoryAlignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET,
            "the origin {} is not a multiple of {} bytes", origin, kMemoryAlignment);
    description.bytes = bytes;
    return create<Memory>(parent.context(), std::move(description));
  });
}
