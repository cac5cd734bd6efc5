// The queries of command queues, command buffers and pipes.
#include "api/device_info.h"
#include "core/enqueue/child_graph.h"
#include "core/memory/pipe.h"

#include <CL/cl_trefoil_command_buffer.h>

namespace trefoil {

// NOLINTBEGIN(bugprone-branch-clone): unrelated queries happen to have the same answer.
void describeQueues(cl_device_info param, Reply reply) {
  switch (param) {
  case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:
    return reply.with<cl_command_queue_properties>(Queue::kSupportedProperties);

  // Command buffers
  case CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR:
    return reply.with<cl_bitfield>(CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR |
                                   CL_COMMAND_BUFFER_CAPABILITY_DEVICE_SIDE_ENQUEUE_KHR |
                                   CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR);
  case CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR:
    return reply.with<cl_command_queue_properties>(0);
  case CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR:
    return reply.with<cl_command_queue_properties>(Queue::kSupportedProperties);
  case CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR:
    return reply.with<cl_bitfield>(
        CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR | CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR |
        CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR | CL_MUTABLE_DISPATCH_ARGUMENTS_KHR |
        CL_MUTABLE_DISPATCH_EXEC_INFO_KHR);

  // Queues on the device
  case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
    return reply.with<cl_device_device_enqueue_capabilities>(CL_DEVICE_QUEUE_SUPPORTED |
                                                             CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT);
  case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
    return reply.with<cl_command_queue_properties>(Queue::kSupportedProperties);
  case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
    return reply.with<cl_uint>(DeviceQueue::kPreferredBytes);
  case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE: return reply.with<cl_uint>(DeviceQueue::kMaxBytes);
  case CL_DEVICE_MAX_ON_DEVICE_QUEUES: return reply.with<cl_uint>(16);
  case CL_DEVICE_MAX_ON_DEVICE_EVENTS: return reply.with<cl_uint>(ChildGraph::kMaxEvents);

  // Pipes
  case CL_DEVICE_PIPE_SUPPORT: return reply.with<cl_bool>(CL_TRUE);
  case CL_DEVICE_MAX_PIPE_ARGS: return reply.with<cl_uint>(64);
  case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS: return reply.with<cl_uint>(64);
  case CL_DEVICE_PIPE_MAX_PACKET_SIZE: return reply.with<cl_uint>(Pipe::kMaxPacketBytes);
  default: failUnknownQuery(param);
  }
}
// NOLINTEND(bugprone-branch-clone)

} // namespace trefoil
