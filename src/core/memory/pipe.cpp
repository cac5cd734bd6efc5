#include "core/memory/pipe.h"

#include "contract/pipe_layout.h"

namespace trefoil {
namespace {

std::uint64_t packetsOffset(std::uint64_t capacity) {
  return (sizeof(PipeHeader) + capacity * sizeof(std::uint64_t) + kMemoryAlignment - 1) &
         -kMemoryAlignment;
}

} // namespace

Pipe::Pipe(Context &context, cl_mem_flags flags, cl_uint packetBytes, cl_uint capacity)
    : Memory(context, {.type = CL_MEM_OBJECT_PIPE,
                       .flags = flags,
                       .bytes = packetsOffset(capacity) + std::uint64_t(packetBytes) * capacity}),
      packetBytes_(packetBytes), capacity_(capacity) {
  require(bytes() <= Device::maxAllocationBytes(), CL_MEM_OBJECT_ALLOCATION_FAILURE,
          "a pipe of {} packets of {} bytes takes {} bytes; the limit is {}", capacity, packetBytes,
          bytes(), Device::maxAllocationBytes());
  new (data()) PipeHeader{packetsOffset(capacity), packetBytes, capacity};
}

} // namespace trefoil
