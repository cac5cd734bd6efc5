#include "support/host_test.h"

#include <atomic>
#include <numeric>

namespace trefoil::test {
namespace {

using Scheduler = HostTest;
using LongChain = HostTest;
using testing::ElementsAre;

TEST_F(Scheduler, AnInOrderQueueRunsCommandsOneAfterAnother) {
  std::vector<int> order, expected(1000);
  std::iota(expected.begin(), expected.end(), 0);
  for (const int step : expected)
    enqueueCall(queue(), [&order, step] { order.push_back(step); });
  check(clFinish(queue()));
  EXPECT_EQ(order, expected);
}

TEST_F(Scheduler, FlushedWorkFillsEveryComputeUnitWhileTheApplicationMakesNoCall) {
  const Queue unordered = newQueue(kOutOfOrder);
  const cl_uint units = computeUnits();
  std::atomic<cl_uint> arrived = 0, met = 0;
  for (cl_uint unit = 0; unit < units; ++unit)
    enqueueCall(unordered, [&] {
      ++arrived;
      met += eventually([&] { return arrived == units; });
    });
  check(clFlush(unordered));
  EXPECT_TRUE(eventually([&] { return met == units; }));
  check(clFinish(unordered));
}

TEST_F(Scheduler, NoMoreCommandsRunAtOnceThanThereAreComputeUnits) {
  const Queue unordered = newQueue(kOutOfOrder);
  std::atomic<cl_uint> running = 0;
  std::atomic<bool> exceeded = false;
  const cl_uint units = computeUnits();
  for (int command = 0; command < 100; ++command)
    enqueueCall(unordered, [&] {
      if (++running > units) exceeded = true;
      usleep(200);
      --running;
    });
  check(clFinish(unordered));
  EXPECT_FALSE(exceeded);
}

TEST_F(Scheduler, AnOutOfOrderQueuePassesACommandThatWaits) {
  const Queue unordered = newQueue(kOutOfOrder);
  const Event gate = userEvent();
  std::vector<int> order;
  enqueueCall(unordered, [&] { order.push_back(1); }, {gate});
  check(waitFor(enqueueCall(unordered, [&] { order.push_back(2); })));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFinish(unordered));
  EXPECT_THAT(order, ElementsAre(2, 1));
}

TEST_F(Scheduler, AMarkerWaitsForEarlierCommandsAndOnlyABarrierHoldsLaterOnes) {
  const Queue unordered = newQueue(kOutOfOrder);
  const Event gate = userEvent();
  enqueueCall(unordered, [] {}, {gate});
  const Event marker = enqueue(clEnqueueMarkerWithWaitList, unordered, {});
  check(waitFor(enqueueCall(unordered, [] {})));
  enqueue(clEnqueueBarrierWithWaitList, unordered, {});
  const Event held = enqueueCall(unordered, [] {});
  usleep(5000);
  EXPECT_EQ(statusOf(marker), CL_SUBMITTED);
  EXPECT_EQ(statusOf(held), CL_SUBMITTED);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(waitFor(held));
  EXPECT_EQ(statusOf(marker), CL_COMPLETE);
}

TEST_F(Scheduler, AWaiterDoesNotTakeUpWorkThatItDoesNotWaitFor) {
  if (computeUnits() < 2) GTEST_SKIP() << "the blocked command would take the only compute unit";
  const Queue other = newQueue();
  for (int round = 0; round < 20; ++round) {
    std::atomic<bool> go = false, sawGo = false;
    enqueueCall(other, [&] { sawGo = eventually([&] { return go.load(); }); });
    check(waitFor(enqueueCall(queue(), [] {})));
    go = true;
    check(clFinish(other));
    ASSERT_TRUE(sawGo);
  }
}

TEST_F(Scheduler, ALargeBufferIsCreatedWhileEveryComputeUnitIsBusy) {
  const Queue unordered = newQueue(kOutOfOrder);
  std::atomic<bool> go = false;
  std::atomic<cl_uint> sawGo = 0;
  for (cl_uint unit = 0; unit < computeUnits(); ++unit)
    enqueueCall(unordered, [&] { sawGo += eventually([&] { return go.load(); }); });
  const std::vector<cl_int> values(2'000'000, 7);
  const auto copy = buffer(values);
  go = true;
  check(clFinish(unordered));
  EXPECT_EQ(sawGo, computeUnits());
  EXPECT_TRUE(read(copy) == values);
}

TEST_F(Scheduler, AFailurePassesThroughWaitListsAcrossQueues) {
  const Queue first = newQueue(), second = newQueue(kOutOfOrder);
  const Event gate = userEvent();
  bool ran = false, unrelatedRan = false;
  const Event direct = enqueueCall(first, [&] { ran = true; }, {gate});
  const Event indirect = enqueueCall(second, [&] { ran = true; }, {direct});
  enqueueCall(second, [&] { unrelatedRan = true; });
  check(clSetUserEventStatus(gate, -1234));

  EXPECT_EQ(waitFor(indirect), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_EQ(waitFor(enqueueCall(second, [&] { ran = true; }, {direct})),
            CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  check(clFinish(second));
  EXPECT_EQ(statusOf(gate), -1234);
  EXPECT_LT(statusOf(direct), 0);
  EXPECT_FALSE(ran);
  EXPECT_TRUE(unrelatedRan);
}

TEST_F(Scheduler, AFailureReachesWhatIsQueuedBehindItButNothingEnqueuedLater) {
  const Queue ordered = newQueue(), unordered = newQueue(kOutOfOrder);
  const Event gate = userEvent(), slow = userEvent();
  enqueueCall(ordered, [] {}, {gate, slow});
  enqueueCall(unordered, [] {}, {gate, slow});
  const Event behind = enqueueCall(ordered, [] {});
  const Event marker = enqueue(clEnqueueMarkerWithWaitList, unordered, {});
  enqueue(clEnqueueBarrierWithWaitList, unordered, {});
  const Event behindBarrier = enqueueCall(unordered, [] {});
  check(clSetUserEventStatus(gate, -1));
  const std::array later{enqueueCall(ordered, [] {}), enqueueCall(unordered, [] {})};
  check(clSetUserEventStatus(slow, CL_COMPLETE));

  for (const Event &event : {behind, marker, behindBarrier})
    EXPECT_EQ(waitFor(event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  for (const Event &event : later)
    EXPECT_EQ(waitFor(event), CL_SUCCESS);
}

TEST_F(Scheduler, AMarkerIgnoresTheFailureOfALaterCommand) {
  const Queue unordered = newQueue(kOutOfOrder);
  const Event gate = userEvent(), failing = userEvent();
  enqueueCall(unordered, [] {}, {gate});
  const Event marker = enqueue(clEnqueueMarkerWithWaitList, unordered, {});
  const Event later = enqueueCall(unordered, [] {}, {failing});
  check(clSetUserEventStatus(failing, -1));
  EXPECT_EQ(waitFor(later), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(waitFor(marker), CL_SUCCESS);
}

TEST_F(LongChain, AMillionCommandsNeedNoDeepStack) {
  const std::array queues{newQueue(kOutOfOrder), newQueue()};
  const Event gate = userEvent();
  Event last = gate;
  int count = 0;
  for (int link = 0; link < 1'000'000; ++link)
    last = enqueueCall(queues[link % 2], [&count, link] { count += count == link; }, {last});
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(waitFor(last));
  EXPECT_EQ(count, 1'000'000);
}

TEST_F(LongChain, AFailureRunsDownToItsEnd) {
  const Event gate = userEvent();
  Event last = gate;
  for (int link = 0; link < 100'000; ++link)
    last = enqueue(clEnqueueMarkerWithWaitList, queue(), {last});
  check(clSetUserEventStatus(gate, -1));
  EXPECT_EQ(waitFor(last), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

TEST_F(Scheduler, ACallbackMayEnqueueAndReleaseItsOwnEvent) {
  std::atomic<bool> ran = false;
  const Event gate = userEvent();
  cl_event marker = nullptr;
  check(clEnqueueMarkerWithWaitList(queue(), 1, std::array{gate.get()}.data(), &marker));
  const auto callback = [](cl_event event, cl_int, void *flag) {
    EXPECT_EQ(waitFor(event), CL_SUCCESS);
    EXPECT_EQ(clReleaseEvent(event), CL_SUCCESS);
    enqueueCall(queue(), [flag] { *static_cast<std::atomic<bool> *>(flag) = true; });
  };
  check(clSetEventCallback(marker, CL_COMPLETE, callback, &ran));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_TRUE(eventually([&] { return ran.load(); }));
}

TEST_F(Scheduler, ANativeKernelMayWaitForAnotherQueue) {
  const Queue inner = newQueue();
  bool ran = false;
  check(waitFor(enqueueCall(queue(), [&] { waitFor(enqueueCall(inner, [&] { ran = true; })); })));
  EXPECT_TRUE(ran);
}

TEST_F(Scheduler, AThreadWithLittleStackLeavesTheWorkToOthers) {
  const auto wait = [](void *) -> void * {
    for (int round = 0; round < 100; ++round) {
      std::thread::id runner;
      check(waitFor(enqueueCall(queue(), [&] { runner = std::this_thread::get_id(); })));
      EXPECT_NE(runner, std::this_thread::get_id());
    }
    return nullptr;
  };
  alignas(4096) static std::array<std::byte, 960 << 10> stack;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack.data(), stack.size());
  pthread_t thread = 0;
  ASSERT_EQ(pthread_create(&thread, &attributes, wait, nullptr), 0);
  pthread_join(thread, nullptr);
}

} // namespace
} // namespace trefoil::test
