// Kernels that reach __builtin_trap().
#include "support/host_test.h"
#include "tabulate.h"

namespace trefoil::test {
namespace {

using ::testing::HasSubstr;

class Traps : public HostTest {
protected:
  /// Runs `body` in two groups of 32, with the ints `out`, `id` and `limit`. Gives the status.
  cl_int launch(const std::string &body, cl_int limit, const std::string &options = "") {
    const Kernel kernel = build("kernel void f(global int *out, int limit) {\n"
                                "int id = get_global_id(0);\n" +
                                    body + "}",
                                "-cl-std=CL3.0 " + options);
    const auto values = zeros<cl_int>(64);
    setArguments(kernel, values, limit);
    testing::internal::CaptureStderr();
    const Event event = enqueue(clEnqueueNDRangeKernel, queue(), {}, kernel.get(), 1, nullptr,
                                Extent(64).data(), Extent(32).data());
    check(clFinish(queue()));
    message = testing::internal::GetCapturedStderr();
    out = read(values);
    return statusOf(event);
  }

  std::string message;
  std::vector<cl_int> out;
};

constexpr const char *kBoundsCheck = "out[id] = 1; if (id == limit) __builtin_trap(); out[id] = 2;";

TEST_F(Traps, AKernelThatReachesNoneSucceeds) {
  EXPECT_EQ(launch(kBoundsCheck, 64), CL_COMPLETE);
  EXPECT_EQ(out, std::vector<cl_int>(64, 2));
  EXPECT_EQ(message, "");
}

TEST_F(Traps, OneFailsItsCommandAndKeepsWhatWasWritten) {
  EXPECT_EQ(launch(kBoundsCheck, 41), CL_OUT_OF_RESOURCES);
  EXPECT_THAT(message, HasSubstr("work-item (41, 0, 0) of kernel f reached a trap"));
  EXPECT_EQ(out, tabulate(64, [](int id) { return id == 41 ? 1 : 2; }));
}

TEST_F(Traps, TheMessageNamesTheLineIfItIsKnown) {
  EXPECT_EQ(launch(kBoundsCheck, 0, "-g"), CL_OUT_OF_RESOURCES);
  EXPECT_THAT(message, HasSubstr("reached a trap in line 3"));
}

TEST_F(Traps, TheGroupGoesNoFurtherThanItsNextBarrier) {
  EXPECT_EQ(launch(R"(out[id] = 1;
                      if (id % 32 == limit) __builtin_debugtrap();
                      barrier(CLK_GLOBAL_MEM_FENCE);
                      out[id] = 2;)",
                   3),
            CL_OUT_OF_RESOURCES);
  EXPECT_EQ(out, std::vector<cl_int>(64, 1));
}

TEST_F(Traps, NobodyWaitsForATrappedWorkItem) {
  EXPECT_EQ(launch(R"(while (atomic_xchg(out, 1)) {}
                      if (id == limit) __builtin_trap();
                      atomic_xchg(out, 0);)",
                   5),
            CL_OUT_OF_RESOURCES);
}

} // namespace
} // namespace trefoil::test
