// When enqueued blocks run, and when their parents complete.
#include "device_enqueue/device_queue_test.h"

namespace trefoil::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ChildOrder = DeviceQueueTest;

TEST_F(ChildOrder, ABlockSeesAllThatItsFlagWaitsFor) {
  const Kernel kernel = parent(R"(kernel void f(global int *marks, global int *sums) {
    size_t group = get_group_id(0);
    if (get_local_id(0) == 0)
      enqueue_kernel(Q, CLK_ENQUEUE_FLAGS_WAIT_WORK_GROUP, ndrange_1D(64),
                     ^{ atomic_add(sums, marks[group * 64 + get_global_id(0)]); });
    if (get_global_id(0) == 0)
      enqueue_kernel(Q, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(6400),
                     ^{ atomic_add(sums + 1, marks[get_global_id(0)]); });
    marks[get_global_id(0)] = 1;
  })");
  const auto sums = zeros<cl_int>(2);
  run(kernel, {.global = 6400, .local = 64}, zeros<cl_int>(6400), sums);
  EXPECT_THAT(read(sums), Each(6400));
}

TEST_F(ChildOrder, AKernelCanSpinUntilItsBlockHasRun) {
  if (computeUnits() < 2) GTEST_SKIP() << "the block needs a compute unit of its own";
  const Kernel kernel = parent(R"(kernel void f(global int *counts) {
    enqueue_kernel(Q, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1), ^{ counts[2] = counts[1]; });
    enqueue_kernel(Q, NOW, ndrange_1D(640, 64), ^{ atomic_inc(counts); });
    while (atomic_or(counts, 0) < 640) {}
    counts[1] = 7;
  })");
  const auto counts = zeros<cl_int>(3);
  run(kernel, {.global = 1}, counts);
  EXPECT_THAT(read(counts), ElementsAre(640, 7, 7));
}

TEST_F(ChildOrder, EventsWaitForDescendantsMarkersAndUsers) {
  const Kernel kernel = parent(R"(#define NOTE(digit) *log = *log * 10 + digit
    kernel void f(global int *log) {
      ndrange_t one = ndrange_1D(1);
      clk_event_t events[2] = {CLK_NULL_EVENT, create_user_event()}, both, user = events[1];
      log[1] = is_valid_event(user) && !is_valid_event(events[0]) && user != CLK_NULL_EVENT;
      enqueue_kernel(Q, NOW, one, 1, &user, &events[0], ^{
        NOTE(2);
        enqueue_kernel(Q, NOW, one, ^{
          NOTE(3);
          enqueue_kernel(Q, NOW, one, ^{ NOTE(4); });
        });
      });
      enqueue_marker(Q, 2, events, &both);
      enqueue_kernel(Q, NOW, one, 1, &both, NULL, ^{ NOTE(5); });
      retain_event(user);
      enqueue_kernel(Q, NOW, one, ^{
        NOTE(1);
        set_user_event_status(user, CL_COMPLETE);
        release_event(user);
      });
      release_event(events[0]);
      release_event(user);
      release_event(both);
    })");
  const auto log = zeros<cl_int>(2);
  run(kernel, {.global = 1}, log);
  EXPECT_THAT(read(log), ElementsAre(12345, 1));
}

TEST_F(ChildOrder, AnEventThatFailsOrIsNeverSetFailsTheParent) {
  const Kernel kernel = parent(R"(kernel void f(global int *ran, int status) {
    clk_event_t user = create_user_event();
    enqueue_kernel(Q, NOW, ndrange_1D(1), 1, &user, NULL, ^{ ++*ran; });
    if (status != CL_SUBMITTED) set_user_event_status(user, status);
    release_event(user);
  })");
  const auto ran = zeros<cl_int>(1);
  EXPECT_LT(outcome(kernel, ran, cl_int{-7}), 0);
  EXPECT_LT(outcome(kernel, ran, cl_int{CL_SUBMITTED}), 0);
  EXPECT_EQ(outcome(kernel, ran, cl_int{CL_COMPLETE}), CL_COMPLETE);
  EXPECT_THAT(read(ran), ElementsAre(1));
}

TEST_F(ChildOrder, EventsRunOutAtTheDevicesLimit) {
  const Kernel kernel = parent(R"(kernel void f(global int *out) {
    clk_event_t last, next;
    for (; is_valid_event(next = create_user_event()); last = next) ++out[0];
    out[1] = enqueue_marker(Q, 1, &last, &next) != CLK_SUCCESS;
    release_event(last);
    out[2] = is_valid_event(create_user_event());
  })");
  const auto out = zeros<cl_uint>(3);
  run(kernel, {.global = 1}, out);
  EXPECT_THAT(
      read(out),
      ElementsAre(info<cl_uint>(clGetDeviceInfo, device(), CL_DEVICE_MAX_ON_DEVICE_EVENTS), 1, 1));
}

TEST_F(ChildOrder, RecursionMayBeDeep) {
  const Kernel kernel = parent(R"(kernel void f(global int *depth, int holdsEvents) {
    clk_event_t event;
    if (++*depth < 50000)
      enqueue_kernel(Q, NOW, ndrange_1D(1), 0, NULL, holdsEvents ? &event : NULL,
                     ^{ f(depth, holdsEvents); });
  })");
  for (cl_int holdsEvents : {0, 1}) {
    const auto depth = zeros<cl_int>(1);
    run(kernel, {.global = 1}, depth, holdsEvents);
    EXPECT_THAT(read(depth), ElementsAre(50000));
  }
}

TEST_F(ChildOrder, ATreeMayBeWiderThanItsQueue) {
  const Kernel kernel = parent(R"(kernel void f(global int *leaves, queue_t q, int levels) {
    if (levels == 0)
      atomic_inc(leaves);
    else
      enqueue_kernel(q, NOW, ndrange_1D(2), ^{ f(leaves, q, levels - 1); });
  })");
  const auto leaves = zeros<cl_int>(1);
  run(kernel, {.global = 1}, leaves, deviceQueue(2 << 20), cl_int{17});
  EXPECT_THAT(read(leaves), ElementsAre(1 << 17));
}

TEST_F(ChildOrder, ProfilingTellsAKernelsEndFromItsCompletion) {
  const Kernel kernel = parent(R"(kernel void f(global ulong *times) {
    clk_event_t event;
    enqueue_kernel(Q, NOW, ndrange_1D(1), 0, NULL, &event, ^{
      enqueue_kernel(Q, NOW, ndrange_1D(10000), ^{ atomic_inc((global int *)(times + 2)); });
    });
    capture_event_profiling_info(event, CLK_PROFILING_COMMAND_EXEC_TIME, times);
    release_event(event);
  })");
  const Queue profiled = newQueue(CL_QUEUE_PROFILING_ENABLE);
  const auto times = zeros<cl_ulong>(3);
  setArguments(kernel, times);
  const Event event = launchOne(kernel, profiled);
  check(clFinish(profiled));
  const std::vector<cl_ulong> child = read(times);
  EXPECT_GT(child[0], 0);
  EXPECT_GT(child[1], child[0]);
  EXPECT_GE(info<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_COMPLETE),
            info<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END) + child[1]);
}

} // namespace
} // namespace trefoil::test
