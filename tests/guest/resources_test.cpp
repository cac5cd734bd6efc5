// The driver takes no more CPU and memory than it has been given, or needs.
#include "guest/guest_test.h"

#include <sched.h>
#include <sys/resource.h>

namespace trefoil::test {
namespace {

TEST_F(Guest, AProcessConfinedToOneCpuHasOneComputeUnitAndStaysThere) {
  inNewProcess([] {
    cpu_set_t allowed{};
    CPU_SET(sched_getcpu(), &allowed);
    ASSERT_EQ(sched_setaffinity(0, sizeof allowed, &allowed), 0);
    EXPECT_EQ(computeUnits(), 1);
    EXPECT_TRUE(kernelWorks());
    for (const pid_t thread : threadIds()) {
      cpu_set_t actual = allowed;
      sched_getaffinity(thread, sizeof actual, &actual);
      EXPECT_TRUE(CPU_EQUAL(&actual, &allowed));
    }
  });
}

TEST_F(Guest, AnIdleDriverComesToUseNoCpu) {
  inNewProcess([] {
    EXPECT_TRUE(kernelWorks());
    const Event gate = userEvent();
    enqueueCall(queue(), [] {}, {gate});
    const auto sleeps = [] {
      rusage usage{};
      getrusage(RUSAGE_SELF, &usage);
      return usage.ru_nvcsw;
    };
    const auto runningThreads = [] {
      return std::ranges::count_if(threadIds(), [](pid_t thread) {
        std::string status;
        std::getline(std::ifstream("/proc/self/task/" + std::to_string(thread) + "/stat"), status);
        return status.find(") R ") != std::string::npos;
      });
    };
    EXPECT_TRUE(eventually([&] {
      const long before = sleeps();
      usleep(100'000);
      return sleeps() == before + 1 && runningThreads() == 1;
    }));
  });
}

TEST_F(Guest, BuffersCostNoMemoryUntilTheyAreUsedAndGiveItBack) {
  inNewProcess([] {
    const size_t bytes = std::min<cl_ulong>(
        1 << 30, info<cl_ulong>(clGetDeviceInfo, device(), CL_DEVICE_MAX_MEM_ALLOC_SIZE));
    constexpr long kTouchedKib = 200 << 10, kSlackKib = 20 << 10;
    queue();
    const long mapped = processStatus("VmSize:"), resident = processStatus("VmRSS:");
    std::vector<Memory> buffers(100);
    std::ranges::generate(buffers, [&] { return newBuffer(bytes); });
    EXPECT_LT(processStatus("VmSize:"), mapped + kSlackKib);
    check(waitFor(
        enqueue(clEnqueueFillBuffer, queue(), {}, buffers[7], "x", 1, 0, kTouchedKib << 10)));
    EXPECT_GE(processStatus("VmRSS:"), resident + kTouchedKib);
    buffers.clear();
    EXPECT_LT(processStatus("VmRSS:"), resident + kSlackKib);
  });
}

TEST_F(Guest, AFailedAllocationIsAnErrorAndEarlierBuffersKeepTheirData) {
  inNewProcess([] {
    const auto earlier = buffer<cl_int>({1, 2, 3});
    const Memory large = newBuffer(256 << 20);
    rlimit original{};
    getrlimit(RLIMIT_AS, &original);
    const rlimit cap{static_cast<rlim_t>(processStatus("VmSize:") + (100 << 10)) << 10,
                     original.rlim_max};
    ASSERT_EQ(setrlimit(RLIMIT_AS, &cap), 0);
    EXPECT_EQ(tryEnqueue(clEnqueueFillBuffer, large, "x", 1, 0, 1),
              CL_MEM_OBJECT_ALLOCATION_FAILURE);
    EXPECT_THAT(read(earlier), testing::ElementsAre(1, 2, 3));
    setrlimit(RLIMIT_AS, &original);
    EXPECT_EQ(tryEnqueue(clEnqueueFillBuffer, large, "x", 1, 0, 1), CL_SUCCESS);
  });
}

TEST_F(Guest, BuffersInUseCannotExceedTheReportedMemory) {
  inNewProcess([] {
    const auto third = info<cl_ulong>(clGetDeviceInfo, device(), CL_DEVICE_GLOBAL_MEM_SIZE) / 3;
    std::vector<Memory> buffers;
    std::vector<cl_int> results;
    for (int count = 0; count < 3; ++count) {
      buffers.push_back(newBuffer(third + 4096));
      results.push_back(tryEnqueue(clEnqueueWriteBuffer, buffers.back(), CL_TRUE, 0, 1, "x"));
    }
    EXPECT_THAT(results,
                testing::ElementsAre(CL_SUCCESS, CL_SUCCESS, CL_MEM_OBJECT_ALLOCATION_FAILURE));
  });
}

TEST_F(Guest, AGroupWhosePrivateMemoryCannotBeHadIsRefusedAndASmallerOneRuns) {
  inNewProcess([] {
    const Kernel kernel = build(R"(kernel void f(global int *v) {
      size_t i = get_global_id(0);
      int table[1 << 22];
      table[v[i]] = 7;
      barrier(CLK_GLOBAL_MEM_FENCE);
      v[i] = table[v[i]];
    })");
    const size_t items = 4096;
    const auto values = zeros<cl_int>(items);
    setArguments(kernel, values);
    const rlimit cap{rlim_t{60} << 30, rlim_t{60} << 30}; // The group needs 64 GiB.
    setrlimit(RLIMIT_AS, &cap);
    EXPECT_EQ(tryEnqueue(clEnqueueNDRangeKernel, kernel, 1, nullptr, &items, &items),
              CL_OUT_OF_RESOURCES);
    run(kernel, {.global = 2, .local = 2});
    EXPECT_EQ(std::ranges::count(read(values), 7), 2);
  });
}

TEST_F(Guest, MemoryStaysFlatWhileProgramsAreBuiltAndReleased) {
  inNewProcess([] {
    const auto value = zeros<cl_int>(1);
    const char *setting = std::getenv("TREFOIL_STRESS_BUILDS");
    const int cycles = setting ? std::stoi(setting) : 150;
    long afterWarmUp = 0;
    for (int cycle = 0; cycle < cycles; ++cycle) {
      run(build("kernel void f(global int *v) { *v = N; }", "-DN=" + std::to_string(cycle)),
          {.global = 1}, value);
      if (cycle == 50) afterWarmUp = processStatus("RssAnon:");
    }
    EXPECT_LT(processStatus("RssAnon:"), afterWarmUp + (2 << 10));
    EXPECT_THAT(read(value), testing::ElementsAre(cycles - 1));
  });
}

TEST_F(Guest, MemoryStaysFlatOverAMillionLaunches) {
  inNewProcess([] {
    const Kernel kernel = build("kernel void f(global int *v) { ++*v; }");
    const auto count = zeros<cl_int>(1);
    setArguments(kernel, count);
    long afterWarmUp = 0;
    for (int batch = 0; batch < 1000; ++batch) {
      for (int launch = 0; launch < 1000; ++launch)
        enqueue(clEnqueueTask, queue(), {}, kernel);
      check(clFinish(queue()));
      if (batch == 200) afterWarmUp = processStatus("RssAnon:");
    }
    EXPECT_LT(processStatus("RssAnon:"), afterWarmUp + (8 << 10));
    EXPECT_THAT(read(count), testing::ElementsAre(1'000'000));
  });
}

} // namespace
} // namespace trefoil::test
