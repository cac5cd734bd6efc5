// What can be done with any memory object.
#include "api/memory_calls.h"

#include "api/reply.h"
#include "api/submission.h"

#include <CL/cl_trefoil.h>

#include <bit>

namespace trefoil {
namespace {

/// One for each device of the context, and all the same.
std::vector<cl_mem_device_address_ext> deviceAddresses(Memory &memory) {
  require(memory.isBuffer() && memory.root().description().hasDeviceAddress, CL_INVALID_OPERATION,
          "only a buffer created with CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT has a device address");
  const auto address = reinterpret_cast<cl_mem_device_address_ext>(memory.data());
  std::vector addresses(memory.context().devices().size(), address);
  return addresses;
}

void describe(Memory &memory, cl_mem_info param, Reply reply) {
  const Memory::Description &description = memory.description();
  switch (param) {
  case CL_MEM_TYPE: return reply.with<cl_mem_object_type>(description.type);
  case CL_MEM_FLAGS: return reply.with<cl_mem_flags>(description.flags);
  case CL_MEM_SIZE: return reply.with<size_t>(description.bytes);
  case CL_MEM_HOST_PTR: return reply.with<void *>(description.hostPointer);
  case CL_MEM_MAP_COUNT: return reply.with<cl_uint>(memory.mapCount());
  case CL_MEM_REFERENCE_COUNT: return reply.with<cl_uint>(memory.referenceCount());
  case CL_MEM_CONTEXT: return reply.with<cl_context>(memory.context().handle());
  case CL_MEM_ASSOCIATED_MEMOBJECT:
    return reply.with<cl_mem>(description.parent ? description.parent->handle() : nullptr);
  case CL_MEM_OFFSET: return reply.with<size_t>(description.offset);
  case CL_MEM_USES_SVM_POINTER:
    return reply.with<cl_bool>(memory.isBuffer() && memory.usesSvmPointer());
  case CL_MEM_DEVICE_ADDRESS_EXT:
    return reply.withList<cl_mem_device_address_ext>(deviceAddresses(memory));
  case CL_MEM_PROPERTIES: return reply.withList<cl_mem_properties>(description.properties);
  default: failUnknownQuery(param);
  }
}

} // namespace

Memory &unwrapBuffer(cl_mem handle, cl_int error) {
  auto &memory = unwrap<Memory>(handle, error);
  require(memory.isBuffer(), error, "the memory object is not a buffer");
  return memory;
}

Image &unwrapImage(cl_mem handle) {
  auto &memory = unwrap<Memory>(handle);
  require(memory.isImage(), CL_INVALID_MEM_OBJECT, "the memory object is not an image");
  return static_cast<Image &>(memory);
}

void requireValidFlags(cl_mem_flags flags) {
  // It is among the specification's flags for objects, though only a query gives it a meaning.
  flags &= ~CL_MEM_KERNEL_READ_AND_WRITE;
  require((flags & ~(kKernelAccessFlags | kHostAccessFlags | kHostPointerFlags)) == 0,
          CL_INVALID_VALUE, "flags {:#x} has bits that no memory object takes", flags);
  require(std::popcount(flags & kKernelAccessFlags) <= 1, CL_INVALID_VALUE,
          "CL_MEM_READ_WRITE, CL_MEM_WRITE_ONLY and CL_MEM_READ_ONLY exclude each other");
  require(std::popcount(flags & kHostAccessFlags) <= 1, CL_INVALID_VALUE,
          "the CL_MEM_HOST_ flags exclude each other");
  require(!(flags & CL_MEM_USE_HOST_PTR) || std::popcount(flags & kHostPointerFlags) == 1,
          CL_INVALID_VALUE,
          "CL_MEM_USE_HOST_PTR excludes CL_MEM_ALLOC_HOST_PTR and CL_MEM_COPY_HOST_PTR");
}

void requireValidMapFlags(cl_map_flags flags) {
  require(flags == CL_MAP_WRITE_INVALIDATE_REGION || (flags & ~(CL_MAP_READ | CL_MAP_WRITE)) == 0,
          CL_INVALID_VALUE,
          "map_flags is {:#x}; pass CL_MAP_READ, CL_MAP_WRITE, both, or "
          "CL_MAP_WRITE_INVALIDATE_REGION alone",
          flags);
}

void requireValidMigrationFlags(cl_mem_migration_flags flags) {
  require((flags & ~(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED)) == 0,
          CL_INVALID_VALUE, "flags {:#x} is not made of CL_MIGRATE_MEM_OBJECT_ values", flags);
}

Memory::Description describeNewMemory(const cl_mem_properties *properties, cl_mem_flags flags,
                                      void *hostPointer) {
  bool hasDeviceAddress = false;
  auto copy = readProperties(properties, CL_INVALID_PROPERTY, [&](auto name, auto value) {
    require(name == CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL_INVALID_PROPERTY,
            "{:#x} is not a supported property of a memory object", name);
    require(value == CL_TRUE || value == CL_FALSE, CL_INVALID_PROPERTY,
            "CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT is {}; pass CL_TRUE or CL_FALSE", value);
    hasDeviceAddress = value == CL_TRUE;
  });
  requireValidFlags(flags);
  const bool needsPointer = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
  require(needsPointer == (hostPointer != nullptr), CL_INVALID_HOST_PTR,
          "host_ptr is {}, but CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR is {}",
          hostPointer ? "given" : "null", needsPointer ? "set" : "not set");
  return {.flags = flags == 0 ? CL_MEM_READ_WRITE : flags,
          .hostPointer =
              flags & CL_MEM_USE_HOST_PTR ? static_cast<std::byte *>(hostPointer) : nullptr,
          .properties = std::move(copy),
          .hasDeviceAddress = hasDeviceAddress};
}

Memory::Description describeView(Memory &parent, cl_mem_flags flags, std::uint64_t offset) {
  requireValidFlags(flags);
  require((flags & kHostPointerFlags) == 0, CL_INVALID_VALUE,
          "the _HOST_PTR flags are inherited from the parent, and cannot be given");
  const auto inherit = [&](cl_mem_flags group, bool isAllowed) {
    const cl_mem_flags ours = flags & group, theirs = parent.flags() & group;
    require(isAllowed || !ours || !theirs || ours == theirs, CL_INVALID_VALUE,
            "the flag {:#x} grants an access that the parent's flag {:#x} forbids", ours, theirs);
    return ours ? ours : theirs;
  };
  std::byte *hostPointer = parent.description().hostPointer;
  return {.flags = inherit(kKernelAccessFlags, parent.flags() & CL_MEM_READ_WRITE) |
                   inherit(kHostAccessFlags, flags & CL_MEM_HOST_NO_ACCESS) |
                   (parent.flags() & kHostPointerFlags),
          .hostPointer = hostPointer ? hostPointer + offset : nullptr,
          .parent = share(parent),
          .offset = offset};
}

} // namespace trefoil

using namespace trefoil;

cl_int clRetainMemObject(cl_mem memory) { return retainHandle<Memory>(__func__, memory); }
cl_int clReleaseMemObject(cl_mem memory) { return releaseHandle<Memory>(__func__, memory); }

cl_int clGetMemObjectInfo(cl_mem memory, cl_mem_info param, size_t capacity, void *value,
                          size_t *size) {
  return apiCall(__func__, memory,
                 [&] { describe(unwrap<Memory>(memory), param, {capacity, value, size}); });
}

cl_int clSetMemObjectDestructorCallback(cl_mem handle, void(CL_CALLBACK *callback)(cl_mem, void *),
                                        void *userData) {
  return apiCall(__func__, handle, [&] {
    auto &memory = unwrap<Memory>(handle);
    require(callback != nullptr, CL_INVALID_VALUE, "pfn_notify is null");
    memory.destructorCallbacks.add([=] { callback(handle, userData); });
  });
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem handle, void *mapped,
                               cl_uint waitCount, const cl_event *waitList, cl_event *event) {
  return apiCall(__func__, queue, [&] {
    Submission submission(queue, waitCount, waitList, event);
    Memory &memory = submission.memory(handle);
    require(memory.isBuffer() || memory.isImage(), CL_INVALID_MEM_OBJECT,
            "the memory object is a pipe, which cannot be mapped");
    memory.removeMapping(mapped);
    submission.submit({CL_COMMAND_UNMAP_MEM_OBJECT, holdWork({memory.shared_from_this()})});
  });
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem *handles,
                                  cl_mem_migration_flags flags, cl_uint waitCount,
                                  const cl_event *waitList, cl_event *event) {
  return apiCall(__func__, queue, [&] {
    Submission submission(queue, waitCount, waitList, event);
    runtime::Owners objects;
    for (cl_mem handle : requiredList(handles, count, "mem_objects"))
      objects.push_back(submission.memory(handle).shared_from_this());
    requireValidMigrationFlags(flags);
    submission.submit({CL_COMMAND_MIGRATE_MEM_OBJECTS, holdWork(std::move(objects))});
  });
}
