#pragma once

#include "support/host_test.h"

namespace trefoil::test {

/// Each test has a default device queue of its own.
class DeviceQueueTest : public HostTest {
protected:
  static constexpr cl_queue_properties kOnDevice = CL_QUEUE_ON_DEVICE | kOutOfOrder;

  static Queue deviceQueue(cl_queue_properties bytes, cl_queue_properties extra = 0) {
    const std::array<cl_queue_properties, 5> properties{CL_QUEUE_PROPERTIES, kOnDevice | extra,
                                                        CL_QUEUE_SIZE, bytes, 0};
    return create<Queue>(clCreateCommandQueueWithProperties, context(), device(),
                         properties.data());
  }

  /// `Q` and `NOW` stand for the default queue and CLK_ENQUEUE_FLAGS_NO_WAIT.
  static Kernel parent(std::string_view source, const std::string &options = "") {
    return build(source, "-cl-std=CL3.0 -DQ=get_default_queue() -DNOW=CLK_ENQUEUE_FLAGS_NO_WAIT " +
                             options);
  }

  static Event launchOne(cl_kernel kernel, cl_command_queue on = queue()) {
    const size_t one = 1;
    return enqueue(clEnqueueNDRangeKernel, on, {}, kernel, 1, nullptr, &one, nullptr);
  }

  /// The final status of a launch of one work-item.
  static cl_int outcome(cl_kernel kernel, const auto &...arguments) {
    setArguments(kernel, arguments...);
    const Event event = launchOne(kernel);
    check(clFinish(queue()));
    return statusOf(event);
  }

  Queue defaultQueue = deviceQueue(4 << 20, CL_QUEUE_ON_DEVICE_DEFAULT);
};

} // namespace trefoil::test
