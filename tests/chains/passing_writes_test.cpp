// Tensor libraries write shapes into new buffers between their launches, and wait for each write.
#include "chains/chain_test.h"
#include "guest/guest_test.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace trefoil::test {
namespace {

using testing::Each;

/// It has a context with only one queue.
class PassingWrites : public HostTest {
protected:
  static constexpr cl_int kSide = 2048, kElements = kSide * kSide, kSteps = 6;
  static constexpr size_t kBytes = sizeof(cl_int) * kElements;

  static void SetUpTestSuite() { setenv("TREFOIL_EXPLAIN", "on", /*replace=*/1); }

  /// Until a write passes, so that a launch still holds its buffer when that is released.
  void SetUp() override {
    ASSERT_TRUE(eventually([&] {
      std::atomic<bool> isDestroyed = false;
      {
        const Memory sum = addInSteps();
        check(clSetMemObjectDestructorCallback(
            sum, [](cl_mem, void *flag) { *static_cast<std::atomic<bool> *>(flag) = true; },
            &isDestroyed));
        write({});
      }
      const bool hasPassed = !isDestroyed;
      check(clFinish(only));
      return eventually([&] { return isDestroyed.load(); }) && hasPassed;
    }));
  }

  Memory ownBuffer(size_t bytes, cl_mem_flags flags = 0, void *host = nullptr) const {
    return create<Memory>(clCreateBuffer, own, flags, bytes, host);
  }

  Memory write(const std::array<cl_int, 2> &numbers, cl_bool blocking = CL_TRUE) const {
    const Memory table = ownBuffer(32);
    check(clEnqueueWriteBuffer(only, table, blocking, 0, sizeof numbers, numbers.data(), 0, nullptr,
                               nullptr));
    return table;
  }

  /// It builds the program anew, and releases it.
  void addOne(const Memory &out, const Memory &in, cl_event *event = nullptr) const {
    const char *text = kAddOneToTensor;
    const auto program = create<Program>(clCreateProgramWithSource, own, 1, &text, nullptr);
    check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
    const Kernel kernel = kernelNamed(program, "add_one");
    const std::array sides{kSide, kSide};
    const Memory shape = write(sides, CL_FALSE), strides = write({kSide, 1});
    setArguments(kernel, 2, kElements, shape, out, strides, in, strides);
    const size_t global = kElements;
    check(clEnqueueNDRangeKernel(only, kernel, 1, nullptr, &global, nullptr, 0, nullptr, event));
  }

  Memory addInSteps(cl_int steps = kSteps, size_t bytes = kBytes) const {
    Memory sum = zeros;
    for (int step = 0; step < steps; ++step) {
      const Memory next = ownBuffer(bytes);
      addOne(next, sum);
      sum = next;
    }
    return sum;
  }

  static std::vector<cl_int> readOn(cl_command_queue queue, const Memory &buffer,
                                    size_t count = kElements) {
    std::vector<cl_int> values(count);
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof(cl_int) * count, values.data(), 0,
                              nullptr, nullptr));
    return values;
  }

  cl_device_id id = device();
  Context own = create<Context>(clCreateContext, nullptr, 1, &id, nullptr, nullptr);
  Queue only = create<Queue>(clCreateCommandQueue, own, id, 0);
  Memory zeros = ownBuffer(kBytes);
};

TEST_F(PassingWrites, TheLaunchesAroundThemAreMerged) {
  EXPECT_TRUE(eventually([&] {
    testing::internal::CaptureStderr();
    EXPECT_THAT(readOn(only, addInSteps(), kSide), Each(kSteps));
    return testing::internal::GetCapturedStderr().find("launches are merged") != std::string::npos;
  }));
}

TEST_F(PassingWrites, AQueueThatIsMadeLaterFindsThePassedLaunchesDone) {
  const Memory sum = addInSteps();
  write({});
  EXPECT_THAT(readOn(create<Queue>(clCreateCommandQueue, own, id, 0), sum), Each(kSteps));
}

TEST_F(PassingWrites, AForkedChildFindsThePassedLaunchesDone) {
  const Memory sum = addInSteps();
  const cl_int nothing = 0;
  check(clEnqueueWriteBuffer(only, ownBuffer(32), CL_TRUE, 0, 0, &nothing, 0, nullptr, nullptr));
  const pid_t child = fork();
  if (child == 0) {
    cl_int last = 0;
    clEnqueueReadBuffer(only, sum, CL_TRUE, kBytes - sizeof last, sizeof last, &last, 0, nullptr,
                        nullptr);
    _exit(last == kSteps ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST_F(PassingWrites, TheBuffersOfPassedLaunchesMakeWayForNewOnes) {
  // The cap leaves room for two buffers, and for a build beside a compile in the background.
  constexpr size_t kHuge = 1 << 30, kTaken = size_t{64} << 30;
  void *taken = mmap(nullptr, kTaken, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  rlimit original{};
  getrlimit(RLIMIT_AS, &original);
  const rlimit cap{(size_t(Guest::processStatus("VmSize:")) << 10) + kHuge * 23 / 8,
                   original.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_AS, &cap), 0);
  EXPECT_NO_THROW(EXPECT_THAT(readOn(only, addInSteps(kSteps, kHuge)), Each(kSteps)));
  setrlimit(RLIMIT_AS, &original);
  munmap(taken, kTaken);
}

TEST_F(PassingWrites, NonePassesOnceThereIsASecondQueue) {
  const auto second = create<Queue>(clCreateCommandQueue, own, id, 0);
  const Memory sum = addInSteps();
  write({});
  EXPECT_THAT(readOn(second, sum), Each(kSteps));
}

TEST_F(PassingWrites, NonePassesAnEvent) {
  cl_event raw = nullptr;
  addOne(ownBuffer(kBytes), addInSteps(), &raw);
  const Event launched(raw);
  write({});
  EXPECT_EQ(info<cl_int>(clGetEventInfo, launched, CL_EVENT_COMMAND_EXECUTION_STATUS), CL_COMPLETE);
}

TEST_F(PassingWrites, NonePassesALaunchThatWritesTheHostsMemory) {
  std::vector<cl_int> values(kElements);
  addOne(ownBuffer(kBytes, CL_MEM_USE_HOST_PTR, values.data()), addInSteps());
  write({});
  EXPECT_EQ(values.back(), kSteps + 1);
}

TEST_F(PassingWrites, NonePassesAReadOfWhatItWrites) {
  std::array<cl_int, 2> numbers{};
  check(clEnqueueReadBuffer(only, addInSteps(), CL_FALSE, 0, sizeof numbers, numbers.data(), 0,
                            nullptr, nullptr));
  EXPECT_THAT(readOn(only, write(numbers, CL_FALSE), 2), Each(kSteps));
}

} // namespace
} // namespace trefoil::test
