// What callbacks may do, and when objects end.
#include "support/host_test.h"

#include <atomic>

namespace trefoil::test {
namespace {

/// Each link is a callback that calls `setOff` for the next.
struct CallbackChain : HostTest {
  static constexpr size_t kLinks = 100'000;

  static void onEvent(cl_event, cl_int, void *test) { static_cast<CallbackChain *>(test)->next(); }
  template <typename Handle> static void onObject(Handle, void *test) {
    static_cast<CallbackChain *>(test)->next();
  }

  void next() {
    static thread_local unsigned depth = 0;
    if (++depth > 32) isDeep = true;
    if (const size_t index = started++; index < links && !isDeep) setOff(index);
    --depth;
    ++returned;
  }

  void expectShallowChain(std::function<void(size_t)> step) {
    setOff = std::move(step);
    next();
    ASSERT_TRUE(eventually([&] { return returned == started && (isDeep || started > links); }));
    EXPECT_FALSE(isDeep);
    EXPECT_EQ(returned, links + 1);
  }

  Event watchedUserEvent() {
    const Event event = userEvent();
    check(clSetEventCallback(event, CL_COMPLETE, onEvent, this));
    return event;
  }

  size_t links = kLinks;
  std::function<void(size_t)> setOff;
  std::atomic<size_t> started = 0, returned = 0;
  std::atomic<bool> isDeep = false;
};

TEST_F(CallbackChain, EachCompletesAUserEventAndWaitsForIt) {
  expectShallowChain([&](size_t) {
    const Event event = watchedUserEvent();
    check(clSetUserEventStatus(event, CL_COMPLETE));
    check(waitFor(event));
  });
}

TEST_F(CallbackChain, EachReleasesAUserEventThatHasNoStatus) {
  expectShallowChain([&](size_t) { watchedUserEvent(); });
}

TEST_F(CallbackChain, EachWatchesAnEventThatIsComplete) {
  const Event event = userEvent();
  check(clSetUserEventStatus(event, CL_COMPLETE));
  expectShallowChain([&](size_t) { check(clSetEventCallback(event, CL_COMPLETE, onEvent, this)); });
}

TEST_F(CallbackChain, EachEnqueuesACommand) {
  const Queue unordered = newQueue(kOutOfOrder);
  expectShallowChain([&](size_t) {
    check(clSetEventCallback(enqueueCall(unordered, [] {}), CL_COMPLETE, onEvent, this));
  });
}

TEST_F(CallbackChain, EachEnqueuesACommandAndFinishesItsQueue) {
  links = kLinks / 20;
  const Queue ordered = newQueue();
  expectShallowChain([&](size_t) {
    check(clSetEventCallback(enqueueCall(ordered, [] {}), CL_COMPLETE, onEvent, this));
    check(clFinish(ordered));
  });
}

TEST_F(CallbackChain, EachReleasesABufferOrAContext) {
  expectShallowChain([&](size_t index) {
    if (index % 3 == 0)
      check(clSetContextDestructorCallback(newContext(), onObject, this));
    else
      check(clSetMemObjectDestructorCallback(newBuffer(4), onObject, this));
  });
}

TEST_F(CallbackChain, EachBuildsAProgram) {
  links = 40;
  const Program program = createProgram("kernel void f() {}");
  expectShallowChain(
      [&](size_t) { check(clBuildProgram(program, 0, nullptr, "", onObject, this)); });
}

TEST_F(CallbackChain, EachWaitsForAnEventThatTheNextCompletes) {
  links = 20;
  std::vector<Event> answers(links);
  std::ranges::generate(answers, userEvent);
  expectShallowChain([&](size_t index) {
    if (index > 0) check(clSetUserEventStatus(answers[index - 1], CL_COMPLETE));
    check(clSetUserEventStatus(watchedUserEvent(), CL_COMPLETE));
    if (index + 1 < links) check(waitFor(answers[index]));
  });
}

struct Callbacks : HostTest {
  using Action = std::function<void()>;

  static void onStatus(cl_event event, cl_int trigger, Action &action) {
    const auto call = [](cl_event, cl_int, void *given) { (*static_cast<Action *>(given))(); };
    check(clSetEventCallback(event, trigger, call, &action));
  }
  template <typename Handle> static void onEnd(Handle, void *action) {
    (*static_cast<Action *>(action))();
  }
  static cl_ulong now() {
    cl_ulong time = 0;
    check(clGetHostTimer(device(), &time));
    return time;
  }
  static Event fill(cl_command_queue on, cl_mem memory, size_t bytes, const Events &after) {
    const cl_int seven = 7;
    return enqueue(clEnqueueFillBuffer, on, after, memory, &seven, sizeof seven, 0, bytes);
  }

  const Event gate = userEvent();
};

TEST_F(Callbacks, ACallbackCanReadTheResultOfItsCommandOnTheSameQueue) {
  const auto values = zeros<cl_int>(1);
  std::atomic<cl_int> seen = 0;
  Action readBack = [&] { seen = read(values)[0]; };
  onStatus(fill(queue(), values, 4, {gate}), CL_COMPLETE, readBack);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_TRUE(eventually([&] { return seen == 7; }));
  check(clFinish(queue()));
}

TEST_F(Callbacks, ACallbackCanWaitForADistantDependantOfItsEvent) {
  Event last = gate;
  for (int hop = 0; hop < 3; ++hop)
    last = enqueueCall(newQueue(), [] {}, {last});
  cl_int status = CL_QUEUED;
  Action wait = [&] { status = waitFor(last); };
  onStatus(gate, CL_COMPLETE, wait);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(status, CL_SUCCESS);
}

TEST_F(Callbacks, LaterCommandsStayBehindACallbackThatWaitsForOtherWork) {
  const Event later = enqueueCall(queue(), [] {}, {gate});
  cl_int status = CL_QUEUED;
  Action wait = [&] {
    check(waitFor(enqueueCall(newQueue(), [] { usleep(5000); })));
    status = statusOf(later);
  };
  onStatus(gate, CL_COMPLETE, wait);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(status, CL_SUBMITTED);
  check(waitFor(later));
}

TEST_F(Callbacks, NoCallbackIsPartOfACommandsProfile) {
  constexpr size_t kBytes = 1 << 20;
  cl_ulong running = 0, released = 0;
  Action noteRunning = [&] { running = now(); }, noteReleased = [&] { released = now(); };
  Memory memory = newBuffer(kBytes);
  check(clSetMemObjectDestructorCallback(memory, onEnd, &noteReleased));
  const Event event = fill(newQueue(CL_QUEUE_PROFILING_ENABLE), memory, kBytes, {gate});
  onStatus(event, CL_RUNNING, noteRunning);
  memory = {};
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(waitFor(event));
  const auto time = [&](cl_profiling_info name) {
    return info<cl_ulong>(clGetEventProfilingInfo, event, name);
  };
  const std::array times{running, time(CL_PROFILING_COMMAND_START), time(CL_PROFILING_COMMAND_END),
                         time(CL_PROFILING_COMMAND_COMPLETE), released};
  EXPECT_TRUE(running > 0 && std::ranges::is_sorted(times)) << testing::PrintToString(times);
}

TEST_F(Callbacks, AMigrationKeepsItsBuffersAlive) {
  bool hasEnded = false;
  Action note = [&] { hasEnded = true; };
  Memory memory = newBuffer(4);
  check(clSetMemObjectDestructorCallback(memory, onEnd, &note));
  enqueue(clEnqueueMigrateMemObjects, queue(), {gate}, 1, std::array{memory.get()}.data(), 0);
  memory = {};
  EXPECT_FALSE(hasEnded);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFinish(queue()));
  EXPECT_TRUE(hasEnded);
}

TEST_F(Callbacks, ACommandThatNamesNoObjectKeepsItsContextAlive) {
  std::atomic<bool> hasEnded = false;
  Action note = [&] { hasEnded = true; };
  Context own = newContext();
  check(clSetContextDestructorCallback(own, onEnd, &note));
  std::atomic<cl_int> flag = 0;
  {
    const char *source = "kernel void f(volatile global int *flag) { while (!*flag) {} }";
    const auto program = create<Program>(clCreateProgramWithSource, own, 1, &source, nullptr);
    check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
    const Kernel kernel = kernelNamed(program, "f");
    check(clSetKernelArgSVMPointer(kernel, 0, &flag));
    check(clEnqueueTask(create<Queue>(clCreateCommandQueue, own, device(), 0), kernel, 0, nullptr,
                        nullptr));
  }
  own = {};
  EXPECT_FALSE(hasEnded);
  flag = 1;
  EXPECT_TRUE(eventually([&] { return hasEnded.load(); }));
}

} // namespace
} // namespace trefoil::test
