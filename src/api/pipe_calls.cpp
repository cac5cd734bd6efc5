#include "core/memory/pipe.h"

#include "api/entry.h"
#include "api/reply.h"

using namespace trefoil;

namespace {

void describe(const Pipe &pipe, cl_pipe_info param, Reply reply) {
  switch (param) {
  case CL_PIPE_PACKET_SIZE: return reply.with<cl_uint>(pipe.packetBytes());
  case CL_PIPE_MAX_PACKETS: return reply.with<cl_uint>(pipe.capacity());
  case CL_PIPE_PROPERTIES: return reply.withList<cl_pipe_properties>({});
  default: failUnknownQuery(param);
  }
}

} // namespace

cl_mem clCreatePipe(cl_context handle, cl_mem_flags flags, cl_uint packetBytes, cl_uint capacity,
                    const cl_pipe_properties *properties, cl_int *status) {
  return apiCall(__func__, handle, status, [&] {
    auto &context = unwrap<Context>(handle);
    constexpr cl_mem_flags kPipeFlags = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS;
    require((flags & ~kPipeFlags) == 0, CL_INVALID_VALUE,
            "flags is {:#x}; a pipe takes only CL_MEM_READ_WRITE and CL_MEM_HOST_NO_ACCESS", flags);
    require(!properties, CL_INVALID_VALUE, "properties is not null, but a pipe has none");
    require(packetBytes > 0 && packetBytes <= Pipe::kMaxPacketBytes, CL_INVALID_PIPE_SIZE,
            "pipe_packet_size is {}; a packet has 1 to {} bytes", packetBytes,
            Pipe::kMaxPacketBytes);
    require(capacity > 0, CL_INVALID_PIPE_SIZE, "pipe_max_packets is 0");
    return create<Pipe>(context, flags == 0 ? kPipeFlags : flags, packetBytes, capacity);
  });
}

cl_int clGetPipeInfo(cl_mem handle, cl_pipe_info param, size_t capacity, void *value,
                     size_t *size) {
  return apiCall(__func__, handle, [&] {
    const auto &memory = unwrap<Memory>(handle);
    require(memory.description().type == CL_MEM_OBJECT_PIPE, CL_INVALID_MEM_OBJECT,
            "the memory object is not a pipe");
    describe(static_cast<const Pipe &>(memory), param, {capacity, value, size});
  });
}
