// Adds to ClTest what tests of queues, events and errors need.
#pragma once

#include "support/cl_test.h"

#include <chrono>
#include <functional>
#include <thread>

namespace trefoil::test {

class HostTest : public ClTest {
public:
  using Events = std::vector<cl_event>;
  static constexpr cl_command_queue_properties kOutOfOrder = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;

  static Context newContext() {
    return create<Context>(clCreateContext, nullptr, 1, std::array{device()}.data(), nullptr,
                           nullptr);
  }
  static Queue newQueue(cl_command_queue_properties properties = 0) {
    return create<Queue>(clCreateCommandQueue, context(), device(), properties);
  }
  static Memory newBuffer(size_t bytes, cl_mem_flags flags = 0, void *pointer = nullptr) {
    return create<Memory>(clCreateBuffer, context(), flags, bytes, pointer);
  }
  static Event userEvent() { return create<Event>(clCreateUserEvent, context()); }

  static cl_uint computeUnits() {
    return info<cl_uint>(clGetDeviceInfo, device(), CL_DEVICE_MAX_COMPUTE_UNITS);
  }
  static cl_int statusOf(cl_event event) {
    return info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
  }
  static cl_int waitFor(cl_event event) { return clWaitForEvents(1, &event); }

  /// Calls a clEnqueue function whose last three parameters are the wait list and the event.
  static Event enqueue(auto function, cl_command_queue queue, const Events &after,
                       const auto &...arguments) {
    cl_event event = nullptr;
    check(function(queue, arguments..., after.size(), after.empty() ? nullptr : after.data(),
                   &event));
    return Event(event);
  }
  /// The result of a clEnqueue function on the shared queue, with no wait list and no event.
  static cl_int tryEnqueue(auto function, const auto &...arguments) {
    return function(queue(), arguments..., 0, nullptr, nullptr);
  }
  /// The error code of a function that must fail, and gives the code in its last parameter.
  static cl_int refusal(auto function, const auto &...arguments) {
    cl_int status = CL_SUCCESS;
    EXPECT_EQ(function(arguments..., &status), nullptr);
    return status;
  }

  /// Enqueues a lambda as a native kernel. It is copied as bytes, so capture only plain values.
  template <typename Body>
  static Event enqueueCall(cl_command_queue queue, Body body, const Events &after = {}) {
    static_assert(std::is_trivially_copyable_v<Body>);
    const auto call = +[](void *copy) { (*static_cast<Body *>(copy))(); };
    return enqueue(clEnqueueNativeKernel, queue, after, call, &body, sizeof body, 0, nullptr,
                   nullptr);
  }

  /// Polls without calling the driver. The limit only turns a hang into a failure.
  static bool eventually(const std::function<bool()> &condition) {
    const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(60);
    while (!condition()) {
      if (std::chrono::steady_clock::now() > limit) return false;
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    return true;
  }
};

} // namespace trefoil::test
