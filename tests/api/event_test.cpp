#include "support/host_test.h"

namespace trefoil::test {
namespace {

using testing::ElementsAre;

struct EventStatus : HostTest {
  void watch(cl_event event, cl_int trigger) {
    const auto record = [](cl_event, cl_int status, void *to) {
      static_cast<std::vector<cl_int> *>(to)->push_back(status);
    };
    check(clSetEventCallback(event, trigger, record, &seen));
  }
  std::vector<cl_int> seen;
};

TEST_F(EventStatus, CallbacksFollowTheCommandAndHaveRunWhenAWaitReturns) {
  const Event gate = userEvent();
  const Event command = enqueueCall(queue(), [this] { seen.push_back(99); }, {gate});
  for (const cl_int trigger : {CL_COMPLETE, CL_RUNNING, CL_SUBMITTED})
    watch(command, trigger);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(waitFor(command));
  watch(command, CL_RUNNING);
  EXPECT_THAT(seen, ElementsAre(CL_SUBMITTED, CL_RUNNING, 99, CL_COMPLETE, CL_RUNNING));
}

TEST_F(EventStatus, ACallbackLearnsOfAFailure) {
  const Event event = userEvent();
  watch(event, CL_COMPLETE);
  check(clSetUserEventStatus(event, -7));
  EXPECT_THAT(seen, ElementsAre(-7));
}

TEST_F(EventStatus, OnlyAUserEventCanBeSetAndOnlyOnce) {
  const Event event = userEvent();
  EXPECT_EQ(clSetUserEventStatus(event, CL_RUNNING), CL_INVALID_VALUE);
  EXPECT_EQ(clSetUserEventStatus(event, CL_COMPLETE), CL_SUCCESS);
  EXPECT_EQ(clSetUserEventStatus(event, -1), CL_INVALID_OPERATION);
  EXPECT_EQ(clSetUserEventStatus(enqueueCall(queue(), [] {}), CL_COMPLETE), CL_INVALID_EVENT);
}

TEST_F(EventStatus, AUserEventReleasedWithoutAStatusCallsBackAndFailsItsDependants) {
  watch(userEvent(), CL_COMPLETE);
  EXPECT_THAT(seen, ElementsAre(testing::Lt(0)));
  const Event orphan = enqueueCall(queue(), [] {}, {userEvent()});
  EXPECT_EQ(waitFor(orphan), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

TEST_F(EventStatus, ABlockingReadReportsAFailedDependencyAndReadsNothing) {
  const Event failed = userEvent();
  check(clSetUserEventStatus(failed, -1));
  cl_int value = 0;
  EXPECT_EQ(clEnqueueReadBuffer(queue(), buffer<cl_int>({5}), CL_TRUE, 0, sizeof value, &value, 1,
                                std::array{failed.get()}.data(), nullptr),
            CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_EQ(value, 0);
}

TEST_F(EventStatus, ProfiledTimesEncloseTheCommandOnTheHostTimersClock) {
  std::array<cl_ulong, 7> times{};
  check(clGetHostTimer(device(), &times[0]));
  const Event gate = userEvent();
  const Event event = enqueueCall(newQueue(CL_QUEUE_PROFILING_ENABLE),
                                  [&] { clGetHostTimer(device(), &times[4]); }, {gate});
  EXPECT_EQ(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 0, nullptr, nullptr),
            CL_PROFILING_INFO_NOT_AVAILABLE);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(waitFor(event));
  times[1] = info<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_QUEUED);
  times[2] = info<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_SUBMIT);
  times[3] = info<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START);
  times[5] = info<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END);
  check(clGetHostTimer(device(), &times[6]));
  EXPECT_TRUE(std::ranges::is_sorted(times)) << testing::PrintToString(times);
}

} // namespace
} // namespace trefoil::test
