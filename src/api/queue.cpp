// Command queues, and the commands that only order others.
#include "api/reply.h"
#include "api/submission.h"

using namespace trefoil;

namespace {

void requireSupported(cl_command_queue_properties properties) {
  constexpr cl_command_queue_properties kOnDevice = CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;
  require((properties & ~(Queue::kSupportedProperties | kOnDevice)) == 0, CL_INVALID_VALUE,
          "the properties {:#x} are not made of CL_QUEUE_ values", properties);
  if ((properties & kOnDevice) == 0) return;
  require(
      (properties & CL_QUEUE_ON_DEVICE) && (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
      CL_INVALID_VALUE, "an on-device queue needs CL_QUEUE_ON_DEVICE, and must be out of order");
  fail(CL_INVALID_QUEUE_PROPERTIES, "the device has no on-device queues");
}

cl_command_queue createQueue(cl_context contextHandle, cl_device_id deviceHandle,
                             cl_command_queue_properties properties,
                             const cl_queue_properties *list) {
  auto &context = unwrap<Context>(contextHandle);
  auto &device = unwrap<Device>(deviceHandle);
  context.requireDevice(device);
  bool hasSize = false;
  auto copy = readProperties(list, CL_INVALID_VALUE, [&](auto name, auto value) {
    require(name == CL_QUEUE_PROPERTIES || name == CL_QUEUE_SIZE, CL_INVALID_VALUE,
            "{:#x} is not a supported property of a queue", name);
    if (name == CL_QUEUE_PROPERTIES) properties = value;
    hasSize |= name == CL_QUEUE_SIZE;
  });
  requireSupported(properties);
  require(!hasSize, CL_INVALID_VALUE, "CL_QUEUE_SIZE is only for on-device queues");
  return create<Queue>(context, device, properties, std::move(copy));
}

void describe(const Queue &queue, cl_command_queue_info param, Reply reply) {
  switch (param) {
  case CL_QUEUE_CONTEXT: return reply.with<cl_context>(queue.context().handle());
  case CL_QUEUE_DEVICE: return reply.with<cl_device_id>(queue.device().handle());
  case CL_QUEUE_REFERENCE_COUNT: return reply.with<cl_uint>(queue.referenceCount());
  case CL_QUEUE_PROPERTIES: return reply.with<cl_command_queue_properties>(queue.properties());
  case CL_QUEUE_PROPERTIES_ARRAY: return reply.withList<cl_queue_properties>(queue.propertyList());
  case CL_QUEUE_DEVICE_DEFAULT: return reply.with<cl_command_queue>(nullptr);
  case CL_QUEUE_SIZE: fail(CL_INVALID_COMMAND_QUEUE, "only an on-device queue has a size");
  default: failUnknownQuery(param);
  }
}

} // namespace

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *status) {
  return apiCall(__func__, context, status,
                 [&] { return createQueue(context, device, properties, nullptr); });
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties *properties,
                                                    cl_int *status) {
  return apiCall(__func__, context, status,
                 [&] { return createQueue(context, device, 0, properties); });
}

cl_int clRetainCommandQueue(cl_command_queue queue) { return retainHandle<Queue>(__func__, queue); }

cl_int clReleaseCommandQueue(cl_command_queue queue) {
  return releaseHandle<Queue>(__func__, queue);
}

cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info param, size_t capacity,
                             void *value, size_t *size) {
  return apiCall(__func__, queue,
                 [&] { describe(unwrap<Queue>(queue), param, {capacity, value, size}); });
}

cl_int clSetCommandQueueProperty(cl_command_queue handle, cl_command_queue_properties properties,
                                 cl_bool enable, cl_command_queue_properties *previous) {
  return apiCall(__func__, handle, [&] {
    auto &queue = unwrap<Queue>(handle);
    requireSupported(properties);
    const cl_command_queue_properties before = queue.changeProperties(properties, enable);
    if (previous) *previous = before;
  });
}

cl_int clFlush(cl_command_queue queue) {
  return apiCall(__func__, queue, [&] { unwrap<Queue>(queue); });
}

cl_int clFinish(cl_command_queue queue) {
  return apiCall(__func__, queue, [&] { unwrap<Queue>(queue).finish(); });
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint waitCount,
                                   const cl_event *waitList, cl_event *event) {
  return apiCall(__func__, queue, [&] {
    Submission(queue, waitCount, waitList, event).submit({CL_COMMAND_MARKER});
  });
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint waitCount,
                                    const cl_event *waitList, cl_event *event) {
  return apiCall(__func__, queue, [&] {
    Submission(queue, waitCount, waitList, event).submit({CL_COMMAND_BARRIER});
  });
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event *event) {
  return apiCall(__func__, queue, [&] {
    Submission submission(queue, 0, nullptr, event);
    requirePointer(event, "event");
    submission.submit({CL_COMMAND_MARKER});
  });
}

cl_int clEnqueueBarrier(cl_command_queue queue) {
  return apiCall(__func__, queue,
                 [&] { Submission(queue, 0, nullptr, nullptr).submit({CL_COMMAND_BARRIER}); });
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event *events) {
  return apiCall(__func__, queue, [&] {
    unwrap<Queue>(queue);
    for (cl_event event : requiredList(events, count, "event_list"))
      unwrap<Event>(event);
    Submission(queue, count, events, nullptr).submit({CL_COMMAND_BARRIER});
  });
}
