// Kernels that need much memory, and processes that have little.
#include "guest/guest_test.h"

#include <sys/resource.h>
#include <sys/wait.h>

namespace trefoil::test {
namespace {

struct Scarcity : Guest {
  /// Builds and runs a kernel that adds 1 to each value, and returns the first error.
  static cl_int tryIncrement(cl_program program, cl_mem values, size_t count) {
    cl_int status = clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
    if (status != CL_SUCCESS) return status;
    cl_kernel kernel = clCreateKernel(program, "increment", &status);
    if (status != CL_SUCCESS) return status;
    status = clSetKernelArg(kernel, 0, sizeof(cl_mem), &values);
    if (status == CL_SUCCESS)
      status = tryEnqueue(clEnqueueNDRangeKernel, kernel, 1, nullptr, &count, nullptr);
    clReleaseKernel(kernel);
    return status == CL_SUCCESS ? clFinish(queue()) : status;
  }

  /// Calls `body` while the address space can grow by only `spareKib`.
  static cl_int underCap(long spareKib, const std::function<cl_int()> &body) {
    rlimit original{};
    getrlimit(RLIMIT_AS, &original);
    const rlimit cap{static_cast<rlim_t>(processStatus("VmSize:") + spareKib) << 10,
                     original.rlim_max};
    EXPECT_EQ(setrlimit(RLIMIT_AS, &cap), 0);
    const cl_int status = body();
    setrlimit(RLIMIT_AS, &original);
    return status;
  }
};

// Memory runs out deepest inside the driver when there is nearly enough, so the test searches for
// the least that suffices and tries the caps just below it.
TEST_F(Scarcity, UnderAnyCapAFirstKernelRunsOrGivesAnErrorAndRunsOnceTheCapIsLifted) {
  enum Outcome { Ran, Wrong, Refused };
  const auto attempt = [](long spareKib) {
    constexpr size_t kCount = 1 << 16;
    const auto values = buffer(std::vector<cl_int>(kCount, 41));
    const Program program =
        createProgram("kernel void increment(global int *v) { ++v[get_global_id(0)]; }");
    queue();
    const auto increment = [&] { return tryIncrement(program, values, kCount); };
    const cl_int status = underCap(spareKib, increment);
    EXPECT_THAT(status, testing::AnyOf(CL_SUCCESS, CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES));
    EXPECT_TRUE(status == CL_SUCCESS || increment() == CL_SUCCESS);
    EXPECT_EQ(std::ranges::count(read(values), 42), kCount);
    return HasFailure() ? Wrong : status == CL_SUCCESS ? Ran : Refused;
  };
  inNewProcess([&] {
    // Each attempt is a child of this process, which has not loaded the driver.
    const auto runsWith = [&](long spareKib) {
      const pid_t child = fork();
      if (child == 0) {
        alarm(60);
        _exit(attempt(spareKib));
      }
      int status = -1;
      waitpid(child, &status, 0);
      EXPECT_THAT(status, testing::AnyOf(W_EXITCODE(Ran, 0), W_EXITCODE(Refused, 0)))
          << "with " << spareKib << " KiB to spare";
      return status == W_EXITCODE(Ran, 0);
    };
    long tooLittle = 0, enough = 1 << 20;
    ASSERT_FALSE(runsWith(tooLittle));
    ASSERT_TRUE(runsWith(enough));
    while (enough - tooLittle > 64) {
      const long middle = std::midpoint(tooLittle, enough);
      (runsWith(middle) ? enough : tooLittle) = middle;
    }
    for (long spareKib = enough - 6000; spareKib < enough && !HasFailure(); spareKib += 250)
      runsWith(spareKib);
  });
}

TEST_F(Scarcity, CommandsBeyondTheCapAreRefusedAndThoseBeforeItRun) {
  inNewProcess([] {
    const Kernel kernel = build("kernel void f(global int *v) { ++*v; }");
    const auto count = zeros<cl_int>(1);
    run(kernel, {.global = 1}, count);
    const Event gate = userEvent();
    enqueue(clEnqueueMarkerWithWaitList, queue(), {gate});
    cl_int launches = 1;
    cl_command_queue commands = queue();
    const cl_int status = underCap(4 << 10, [&] {
      for (;; ++launches)
        if (const cl_int error = clEnqueueTask(commands, kernel, 0, nullptr, nullptr)) return error;
    });
    EXPECT_THAT(status, testing::AnyOf(CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES));
    check(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT_THAT(read(count), testing::ElementsAre(launches));
  });
}

TEST_F(Scarcity, CommandsRunWhenThereIsNoRoomForAWorkersStack) {
  inNewProcess([] {
    const auto values = zeros<cl_char>(8 << 20);
    queue();
    const cl_int status = underCap(1 << 10, [&] {
      const cl_int error = tryEnqueue(clEnqueueFillBuffer, values, "x", 1, 0, values.count);
      return error ? error : clFinish(queue());
    });
    EXPECT_EQ(status, CL_SUCCESS);
    EXPECT_EQ(std::ranges::count(read(values), 'x'), values.count);
  });
}

TEST_F(Scarcity, EachWorkItemFillsFourMegabytesOfPrivateMemory) {
  constexpr cl_uint kWords = 1 << 20, kItems = 10;
  for (const std::string between : {"", "barrier(CLK_LOCAL_MEM_FENCE)"}) {
    const Kernel kernel = build(R"(kernel void f(global uint *sums, uint stride) {
      uint me = get_global_id(0), sum = 0, table[1 << 20];
      for (uint i = 0; i < 1 << 20; i++) table[i] = i + me;
      BETWEEN;
      for (uint i = 0; i < 1 << 20; i++) sum = 3 * sum + table[(i * stride + me) % (1 << 20)];
      sums[me] = sum;
    })",
                                "-DBETWEEN=" + between);
    const auto sums = zeros<cl_uint>(kItems);
    run(kernel, {.global = kItems, .local = kItems / 2}, sums, cl_uint{3});
    std::vector<cl_uint> expected(kItems);
    for (cl_uint me = 0; me < kItems; ++me)
      for (cl_uint i = 0; i < kWords; ++i)
        expected[me] = 3 * expected[me] + (i * 3 + me) % kWords + me;
    EXPECT_EQ(read(sums), expected) << between;
  }
}

} // namespace
} // namespace trefoil::test
