// The life of a command buffer.
#include "api/command_buffer_calls.h"

#include "api/reply.h"
#include "api/submission.h"
#include "core/queue/command_buffer.h"

namespace trefoil {
namespace khr {
namespace {

Queue &unwrapCompatibleQueue(cl_command_queue handle) {
  auto &queue = unwrap<Queue>(handle);
  require((queue.properties() & ~Queue::kSupportedProperties) == 0,
          CL_INCOMPATIBLE_COMMAND_QUEUE_KHR, "a queue on the device takes no command buffers");
  return queue;
}

Queue &onlyQueue(cl_uint count, const cl_command_queue *queues) {
  require(count == 1, CL_INVALID_VALUE, "num_queues is {}; a command buffer has one queue", count);
  requirePointer(queues, "queues");
  return unwrapCompatibleQueue(*queues);
}

CommandBuffer::Properties checkedProperties(const cl_command_buffer_properties_khr *list) {
  constexpr cl_command_buffer_flags_khr kFlags =
      CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR | CL_COMMAND_BUFFER_MUTABLE_KHR;
  CommandBuffer::Properties properties;
  properties.list = readProperties(list, CL_INVALID_VALUE, [&](auto name, auto value) {
    switch (name) {
    case CL_COMMAND_BUFFER_FLAGS_KHR:
      require((value & ~kFlags) == 0, CL_INVALID_VALUE,
              "the flags {:#x} are not made of CL_COMMAND_BUFFER_ values", value);
      properties.flags = value;
      break;
    case CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR:
      properties.asserts = checkedAsserts(value);
      break;
    default: fail(CL_INVALID_VALUE, "{:#x} is not a property of a command buffer", name);
    }
  });
  return properties;
}

void describe(const CommandBuffer &buffer, cl_command_buffer_info_khr param, Reply reply) {
  switch (param) {
  case CL_COMMAND_BUFFER_NUM_QUEUES_KHR: return reply.with<cl_uint>(1);
  case CL_COMMAND_BUFFER_QUEUES_KHR: return reply.with<cl_command_queue>(buffer.queue().handle());
  case CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR: return reply.with<cl_uint>(buffer.referenceCount());
  case CL_COMMAND_BUFFER_STATE_KHR: return reply.with<cl_command_buffer_state_khr>(buffer.state());
  case CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR:
    return reply.withList<cl_command_buffer_properties_khr>(buffer.properties().list);
  case CL_COMMAND_BUFFER_CONTEXT_KHR: return reply.with<cl_context>(buffer.context().handle());
  default: failUnknownQuery(param);
  }
}

cl_command_buffer_khr clCreateCommandBufferKHR(cl_uint queueCount, const cl_command_queue *queues,
                                               const cl_command_buffer_properties_khr *properties,
                                               cl_int *status) {
  return apiCall(__func__, queues && queueCount > 0 ? queues[0] : nullptr, status, [&] {
    Queue &queue = onlyQueue(queueCount, queues);
    return create<CommandBuffer>(queue, checkedProperties(properties));
  });
}

cl_int clRetainCommandBufferKHR(cl_command_buffer_khr buffer) {
  return retainHandle<CommandBuffer>(__func__, buffer);
}

cl_int clReleaseCommandBufferKHR(cl_command_buffer_khr buffer) {
  return releaseHandle<CommandBuffer>(__func__, buffer);
}

cl_int clFinalizeCommandBufferKHR(cl_command_buffer_khr buffer) {
  return apiCall(__func__, buffer, [&] { unwrap<CommandBuffer>(buffer).finalize(); });
}

cl_int clEnqueueCommandBufferKHR(cl_uint queueCount, cl_command_queue *queues,
                                 cl_command_buffer_khr handle, cl_uint waitCount,
                                 const cl_event *waitList, cl_event *event) {
  return apiCall(__func__, handle, [&] {
    const auto &buffer = unwrap<CommandBuffer>(handle);
    const Queue &queue = optionalList(queues, queueCount, "queues").empty()
                             ? buffer.queue()
                             : onlyQueue(queueCount, queues);
    require(&queue.device() == &buffer.queue().device(), CL_INVALID_DEVICE,
            "the queue is on another device than the one that the commands were recorded for");
    Submission submission(queue.handle(), waitCount, waitList, event);
    submission.requireSameContext(buffer.context(), "the command buffer");
    submission.submit({CL_COMMAND_COMMAND_BUFFER_KHR, buffer.replay()});
  });
}

cl_int clGetCommandBufferInfoKHR(cl_command_buffer_khr buffer, cl_command_buffer_info_khr param,
                                 size_t capacity, void *value, size_t *size) {
  return apiCall(__func__, buffer,
                 [&] { describe(unwrap<CommandBuffer>(buffer), param, {capacity, value, size}); });
}

std::span<const ExtensionFunction> functions() {
  static const ExtensionFunction table[] = {
      TREFOIL_FUNCTION(clCreateCommandBufferKHR),
      TREFOIL_FUNCTION(clRetainCommandBufferKHR),
      TREFOIL_FUNCTION(clReleaseCommandBufferKHR),
      TREFOIL_FUNCTION(clFinalizeCommandBufferKHR),
      TREFOIL_FUNCTION(clEnqueueCommandBufferKHR),
      TREFOIL_FUNCTION(clGetCommandBufferInfoKHR),
      TREFOIL_FUNCTION(clCommandBarrierWithWaitListKHR),
      TREFOIL_FUNCTION(clCommandCopyBufferKHR),
      TREFOIL_FUNCTION(clCommandCopyBufferRectKHR),
      TREFOIL_FUNCTION(clCommandCopyBufferToImageKHR),
      TREFOIL_FUNCTION(clCommandCopyImageKHR),
      TREFOIL_FUNCTION(clCommandCopyImageToBufferKHR),
      TREFOIL_FUNCTION(clCommandFillBufferKHR),
      TREFOIL_FUNCTION(clCommandFillImageKHR),
      TREFOIL_FUNCTION(clCommandNDRangeKernelKHR),
      TREFOIL_FUNCTION(clCommandSVMMemcpyKHR),
      TREFOIL_FUNCTION(clCommandSVMMemFillKHR),
      TREFOIL_FUNCTION(clUpdateMutableCommandsKHR),
      TREFOIL_FUNCTION(clGetMutableCommandInfoKHR),
  };
  return table;
}

} // namespace
} // namespace khr

std::span<const ExtensionFunction> commandBufferFunctions() { return khr::functions(); }

cl_mutable_dispatch_asserts_khr checkedAsserts(cl_properties value) {
  require((value & ~cl_properties{CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR}) == 0,
          CL_INVALID_VALUE, "the asserts {:#x} are not made of CL_MUTABLE_DISPATCH_ASSERT_ values",
          value);
  return value;
}

} // namespace trefoil
