// On-device queues, as the host and as kernels see them.
#include "device_enqueue/device_queue_test.h"

#include <latch>
#include <thread>

namespace trefoil::test {
namespace {

using ::testing::ElementsAre;
using DeviceQueues = DeviceQueueTest;

constexpr cl_int kEnqueueFailure = -101, kInvalidQueue = -102, kInvalidRange = -160,
                 kQueueFull = -161;

cl_command_queue currentDefault() {
  return info<cl_command_queue>(clGetCommandQueueInfo, ClTest::queue(), CL_QUEUE_DEVICE_DEFAULT);
}

TEST_F(DeviceQueues, ThereIsOneDefaultUntilItIsReplacedOrReleased) {
  EXPECT_EQ(currentDefault(), defaultQueue.get());
  EXPECT_EQ(deviceQueue(1024, CL_QUEUE_ON_DEVICE_DEFAULT).get(), defaultQueue.get());
  Queue other = deviceQueue(1024);
  EXPECT_EQ(info<cl_uint>(clGetCommandQueueInfo, other, CL_QUEUE_SIZE), 1024);
  check(clSetDefaultDeviceCommandQueue(context(), device(), other));
  EXPECT_EQ(currentDefault(), other.get());
  other = {};
  EXPECT_EQ(currentDefault(), nullptr);
}

TEST_F(DeviceQueues, ThreadsThatAskAtOnceGetTheSameDefault) {
  defaultQueue = {};
  for (int round = 0; round < 200; ++round) {
    std::array<Queue, 2> queues;
    std::latch start(queues.size());
    const auto ask = [&](size_t index) {
      start.arrive_and_wait();
      queues[index] = deviceQueue(1024, CL_QUEUE_ON_DEVICE_DEFAULT);
    };
    std::jthread other(ask, 1);
    ask(0);
    other.join();
    ASSERT_EQ(queues[0].get(), queues[1].get());
  }
}

TEST_F(DeviceQueues, HostAndDeviceQueuesCannotStandForEachOther) {
  EXPECT_EQ(clFinish(defaultQueue), CL_INVALID_COMMAND_QUEUE);
  EXPECT_EQ(clEnqueueMarkerWithWaitList(defaultQueue, 0, nullptr, nullptr),
            CL_INVALID_COMMAND_QUEUE);
  EXPECT_EQ(clSetDefaultDeviceCommandQueue(context(), device(), queue()), CL_INVALID_COMMAND_QUEUE);
  const std::array host{queue()};
  EXPECT_EQ(clSetKernelArg(parent("kernel void f(queue_t q) {}"), 0, sizeof host, &host),
            CL_INVALID_DEVICE_QUEUE);
}

TEST_F(DeviceQueues, TheFunctionsOfOpenCl1MakeNone) {
  EXPECT_EQ(refusal(clCreateCommandQueue, context(), device(), kOnDevice),
            CL_INVALID_QUEUE_PROPERTIES);
  EXPECT_EQ(refusal(clCreateCommandQueue, context(), device(), CL_QUEUE_ON_DEVICE),
            CL_INVALID_VALUE);
}

TEST_F(DeviceQueues, AQueueAboveTheLargestSizeIsRefused) {
  const cl_queue_properties largest =
      info<cl_uint>(clGetDeviceInfo, device(), CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE);
  const std::array<cl_queue_properties, 5> properties{CL_QUEUE_PROPERTIES, kOnDevice, CL_QUEUE_SIZE,
                                                      largest + 1, 0};
  EXPECT_EQ(refusal(clCreateCommandQueueWithProperties, context(), device(), properties.data()),
            CL_INVALID_VALUE);
  EXPECT_NE(deviceQueue(largest).get(), nullptr);
}

TEST_F(DeviceQueues, KernelsCompareQueues) {
  const Kernel kernel = parent(R"(kernel void f(global int *out, queue_t q) {
    out[0] = Q == CLK_NULL_QUEUE;
    out[1] = Q != q;
    out[2] = enqueue_kernel(Q, NOW, ndrange_1D(1), ^{});
  })");
  const auto out = zeros<cl_int>(3);
  run(kernel, {.global = 1}, out, defaultQueue);
  EXPECT_THAT(read(out), ElementsAre(0, 0, 0));
  defaultQueue = {};
  run(kernel, {.global = 1}, out, deviceQueue(1024));
  EXPECT_THAT(read(out), ElementsAre(1, 1, kEnqueueFailure));
}

TEST_F(DeviceQueues, AFullQueueRefusesCommandsUntilSomeHaveRun) {
  const Kernel kernel = parent(R"(kernel void f(global int *out, queue_t q) {
    int accepted = 0;
    while ((out[0] = enqueue_kernel(q, NOW, ndrange_1D(1), ^{ atomic_inc(out + 2); })) == 0)
      ++accepted;
    out[1] = accepted;
  })",
                               "-g");
  const Queue small = deviceQueue(10 * (64 + 24));
  for (int launch = 0; launch < 2; ++launch) {
    const auto out = zeros<cl_int>(3);
    run(kernel, {.global = 1}, out, small);
    EXPECT_THAT(read(out), ElementsAre(kQueueFull, 10, 10));
  }
}

TEST_F(DeviceQueues, OnlyADebugBuildLearnsWhyACommandIsRefused) {
  constexpr const char *kSource = R"(kernel void f(global int *out) {
    void (^scratch)(local void *) = ^(local void *p) { out[7] = 1; };
    clk_event_t none = CLK_NULL_EVENT, marker;
    queue_t nowhere = CLK_NULL_QUEUE;
    out[0] = enqueue_kernel(nowhere, NOW, ndrange_1D(1), scratch, 4u);
    out[1] = enqueue_kernel(Q, NOW, ndrange_1D(8192, 8192), scratch, 4u);
    out[2] = enqueue_kernel(Q, NOW, ndrange_1D(7, 2), scratch, 4u);
    out[3] = enqueue_kernel(Q, NOW, ndrange_1D(1), scratch, 0u);
    out[4] = enqueue_kernel(Q, NOW, ndrange_1D(1), scratch, 1u << 30);
    out[5] = enqueue_kernel(Q, NOW, ndrange_1D(1), 1, &none, NULL, scratch, 4u);
    out[6] = enqueue_marker(Q, 0, NULL, &marker);
  })";
  const auto out = zeros<cl_int>(8);
  run(parent(kSource, "-cl-uniform-work-group-size -g"), {.global = 1}, out);
  EXPECT_THAT(read(out), ElementsAre(kInvalidQueue, kInvalidRange, kInvalidRange,
                                     CL_INVALID_ARG_SIZE, CL_OUT_OF_RESOURCES,
                                     CL_INVALID_EVENT_WAIT_LIST, CL_INVALID_EVENT_WAIT_LIST, 0));
  run(parent(kSource, "-cl-uniform-work-group-size"), {.global = 1}, out);
  std::vector<cl_int> expected(7, kEnqueueFailure);
  expected.push_back(0);
  EXPECT_EQ(read(out), expected);
}

} // namespace
} // namespace trefoil::test
