#include "command_buffer/command_buffer_test.h"

#include <atomic>

namespace trefoil::test {
namespace {

using Replay = CommandBufferTest;
using testing::Each;
using testing::ElementsAre;

TEST_F(Replay, LaunchesKeepTheirOrderAndTheArgumentsOfTheirRecording) {
  const auto kernel = appendDigit();
  for (const size_t count : {1, 64, 1 << 18}) {
    const auto values = zeros<cl_uint>(count);
    const auto commands = newCommands();
    for (const cl_uint digit : {1, 2, 3}) {
      setArguments(kernel, values, digit);
      recordLaunch(commands, kernel, {.global = count});
    }
    finalize(commands);
    EXPECT_THAT(read(values), Each(0));
    for (int run = 0; run < 3; ++run)
      replay(commands);
    EXPECT_THAT(read(values), Each(123123123));
  }
}

TEST_F(Replay, AnEmptyBufferAndAnEmptyRangeComplete) {
  const auto empty = newCommands(), idle = newCommands();
  const auto values = buffer<cl_uint>({7});
  const auto kernel = appendDigit();
  setArguments(kernel, values, cl_uint{1});
  recordLaunch(idle, kernel, {.global = size_t{0}});
  for (const auto &commands : {empty, idle}) {
    finalize(commands);
    EXPECT_EQ(waitFor(replay(commands)), CL_SUCCESS);
  }
  EXPECT_THAT(read(values), ElementsAre(7));
}

TEST_F(Replay, EveryGroupRunsOnceWhenALaunchTurnsFromQuickToSlowAndBack) {
  const auto kernel = build(R"(kernel void f(global uint *runs, volatile global uint *rounds) {
    for (uint round = 0; round < *rounds; ++round) {}
    if (get_local_id(0) == 0) ++runs[get_group_id(0)];
  })");
  const auto runs = zeros<cl_uint>(37), rounds = zeros<cl_uint>(1);
  setArguments(kernel, runs, rounds);
  const auto commands = newCommands();
  recordLaunch(commands, kernel, {.global = 37 * 8, .local = 8});
  recordLaunch(commands, kernel, {.global = 37 * 8, .local = 8});
  finalize(commands);
  for (cl_uint run = 1; run <= 200; ++run) {
    const cl_uint count = run % 20 == 0 ? 20'000 : 0;
    check(tryEnqueue(clEnqueueWriteBuffer, rounds, CL_TRUE, 0, sizeof count, &count));
    replay(commands);
    ASSERT_THAT(read(runs), Each(2 * run));
  }
}

TEST_F(Replay, SyncPointsAndBarriersOrderRandomGraphs) {
  constexpr size_t kCount = 5000, kBuffers = 4;
  const auto kernel = appendDigit();
  const auto queue = newQueue(kOutOfOrder);
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    const auto commands = newCommands(queue);
    std::array<Buffer<cl_uint>, kBuffers> buffers;
    std::ranges::generate(buffers, [] { return zeros<cl_uint>(kCount); });
    std::array<SyncPoints, kBuffers> lastUse;
    std::array<cl_uint, kBuffers> expected{};
    for (int command = 0; command < 40; ++command) {
      const size_t to = random() % kBuffers, from = (to + 1) % kBuffers;
      const cl_uint digit = random() % 10;
      if (digit == 0) {
        record(KHR(CommandBarrierWithWaitList), commands, {});
        lastUse = {};
      } else if (digit == 1) {
        record(KHR(CommandBarrierWithWaitList), commands, std::exchange(lastUse[to], {}));
      } else if (digit == 2) {
        SyncPoints after = lastUse[to];
        after.insert(after.end(), lastUse[from].begin(), lastUse[from].end());
        lastUse[to] =
            lastUse[from] = {record(KHR(CommandCopyBuffer), commands, after, buffers[from],
                                    buffers[to], 0, 0, kCount * sizeof(cl_uint))};
        expected[to] = expected[from];
      } else {
        setArguments(kernel, buffers[to], digit);
        lastUse[to] = {recordLaunch(commands, kernel, {.global = kCount}, lastUse[to])};
        expected[to] = 10 * expected[to] + digit;
      }
    }
    finalize(commands);
    check(waitFor(replay(commands)));
    for (size_t index = 0; index < kBuffers; ++index)
      ASSERT_THAT(read(buffers[index]), Each(expected[index])) << "seed " << seed;
  }
}

TEST_F(Replay, FillsCopiesAndImagesFormAPipeline) {
  const cl_image_format format{CL_R, CL_UNSIGNED_INT32};
  const auto first = create<Memory>(clCreateImage2D, context(), 0, &format, 4, 1, 0, nullptr);
  const auto second = create<Memory>(clCreateImage2D, context(), 0, &format, 4, 1, 0, nullptr);
  const auto input = buffer<cl_uint>({1, 2, 3, 4}), output = zeros<cl_uint>(6);
  const size_t origin[] = {0, 0, 0}, one[] = {1, 0, 0}, two[] = {2, 1, 1}, four[] = {4, 1, 1};
  const size_t lastWord[] = {20, 0, 0};
  cl_uint pattern[4] = {9};

  const auto commands = newCommands();
  record(KHR(CommandFillImage), commands, {}, second, pattern, origin, four);
  pattern[0] = 8; // The earlier command has its own copy.
  record(KHR(CommandFillBuffer), commands, {}, output, pattern, 4, 0, 24);
  record(KHR(CommandCopyBufferToImage), commands, {}, input, first, 0, origin, four);
  record(KHR(CommandCopyImage), commands, {}, first, second, one, one, two);
  record(KHR(CommandCopyImageToBuffer), commands, {}, second, output, origin, four, 0);
  record(KHR(CommandCopyBufferRect), commands, {}, input, output, origin, lastWord, four, 0, 0, 0,
         0);
  finalize(commands);
  replay(commands);
  EXPECT_THAT(read(output), ElementsAre(9, 2, 3, 9, 8, 1));
}

TEST_F(Replay, SharedMemoryIsReadWhenTheCommandsRun) {
  std::vector<cl_int> from(4), to(4);
  const cl_int pattern = 5;
  const auto commands = newCommands();
  record(KHR(CommandSVMMemcpy), commands, {}, to.data(), from.data(), 16);
  record(KHR(CommandSVMMemFill), commands, {}, to.data(), &pattern, 4, 8);
  finalize(commands);
  std::ranges::fill(from, 3);
  check(waitFor(replay(commands)));
  EXPECT_THAT(to, ElementsAre(5, 5, 3, 3));
}

TEST_F(Replay, ARunOutlivesItsBufferItsKernelAndItsOperands) {
  const auto gate = userEvent();
  const auto result = zeros<cl_uint>(2);
  std::atomic<bool> isFreed = false;
  {
    const auto values = buffer<cl_uint>({1, 2});
    const auto setFlag = [](cl_mem, void *flag) { *static_cast<std::atomic<bool> *>(flag) = true; };
    check(clSetMemObjectDestructorCallback(values, setFlag, &isFreed));
    const auto kernel = appendDigit();
    setArguments(kernel, values, cl_uint{7});
    const auto commands = newCommands();
    recordLaunch(commands, kernel, {.global = 2});
    record(KHR(CommandCopyBuffer), commands, {}, values, result, 0, 0, 8);
    finalize(commands);
    replay(commands, {gate});
  }
  EXPECT_FALSE(isFreed);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_THAT(read(result), ElementsAre(17, 27));
  EXPECT_TRUE(isFreed);
}

TEST_F(Replay, AFailedWaitListSkipsOneRunOnly) {
  const auto values = zeros<cl_uint>(1);
  const auto kernel = appendDigit();
  setArguments(kernel, values, cl_uint{4});
  const auto commands = newCommands();
  recordLaunch(commands, kernel, {.global = 1});
  finalize(commands);
  const auto gate = userEvent();
  const auto skipped = replay(commands, {gate});
  check(clSetUserEventStatus(gate, -1));
  EXPECT_EQ(waitFor(skipped), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  replay(commands);
  EXPECT_THAT(read(values), ElementsAre(4));
}

TEST_F(Replay, ThreadsRunOneBufferAtOnce) {
  const auto total = zeros<cl_uint>(1);
  const auto kernel = build("kernel void f(global uint *total) { atomic_inc(total); }");
  setArguments(kernel, total);
  const auto queue = newQueue(kOutOfOrder);
  const auto commands = newCommands(queue, CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR);
  const auto first = recordLaunch(commands, kernel, {.global = 64, .local = 8});
  recordLaunch(commands, kernel, {.global = 30, .local = 10});
  recordLaunch(commands, kernel, {.global = 6}, {first});
  finalize(commands);
  {
    std::vector<std::jthread> threads(4);
    for (std::jthread &thread : threads)
      thread = std::jthread([&] {
        for (int run = 0; run < 250; ++run)
          replay(commands);
      });
  }
  check(clFinish(queue));
  EXPECT_THAT(read(total), ElementsAre(100'000));
}

TEST_F(Replay, ChildrenOfAKernelEndBeforeTheNextCommandInEveryRun) {
  const cl_queue_properties onDevice[] = {
      CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT | kOutOfOrder, 0};
  const auto deviceQueue =
      create<Queue>(clCreateCommandQueueWithProperties, context(), device(), onDevice);
  const auto parent = build(R"(kernel void parent(global uint *v) {
    enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(100),
                   ^{ v[get_global_id(0)] = 10 * v[get_global_id(0)] + 1; });
  })",
                            "-cl-std=CL2.0");
  const auto values = zeros<cl_uint>(100);
  const auto next = appendDigit();
  setArguments(parent, values);
  setArguments(next, values, cl_uint{2});
  const auto commands = newCommands();
  recordLaunch(commands, parent, {.global = 1});
  recordLaunch(commands, next, {.global = 100});
  finalize(commands);
  for (int run = 0; run < 3; ++run)
    replay(commands);
  EXPECT_THAT(read(values), Each(121212));
}

TEST_F(Replay, ARefusedCommandLeavesTheRecordingAsItWas) {
  const auto values = buffer<cl_uint>({1, 2});
  const auto kernel = appendDigit();
  const auto commands = newCommands();
  const size_t size = 2;
  const cl_sync_point_khr unknown = 5;
  const auto launch = [&](cl_uint waitCount, const cl_sync_point_khr *waitList) {
    return KHR(CommandNDRangeKernel)(commands, nullptr, nullptr, kernel, 1, nullptr, &size, nullptr,
                                     waitCount, waitList, nullptr, nullptr);
  };
  EXPECT_EQ(launch(0, nullptr), CL_INVALID_KERNEL_ARGS);
  setArguments(kernel, values, cl_uint{3});
  EXPECT_EQ(launch(1, &unknown), CL_INVALID_SYNC_POINT_WAIT_LIST_KHR);
  EXPECT_EQ(KHR(CommandCopyBuffer)(commands, nullptr, nullptr, values, values, 0, 2, 4, 0, nullptr,
                                   nullptr, nullptr),
            CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(launch(0, nullptr), CL_SUCCESS);
  EXPECT_EQ(KHR(EnqueueCommandBuffer)(0, nullptr, commands, 0, nullptr, nullptr),
            CL_INVALID_OPERATION);
  finalize(commands);
  EXPECT_EQ(launch(0, nullptr), CL_INVALID_OPERATION);
  replay(commands);
  EXPECT_THAT(read(values), ElementsAre(13, 23));
}

} // namespace
} // namespace trefoil::test
