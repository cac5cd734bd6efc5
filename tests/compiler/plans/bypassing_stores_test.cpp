// Stores that go straight to memory.
#include "compiler/plans/plan_test.h"

namespace trefoil::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

struct BypassingStores : PlanTest {
  void SetUp() override {
#ifndef __x86_64__
    GTEST_SKIP() << "only x86 has such stores";
#endif
  }

  static constexpr const char *kSaid = "stores=bypassing";
};

TEST_F(BypassingStores, WriteJustTheirOwnBytesAtAnyAlignment) {
  for (const char *plan :
       {"width=16", "width=64", "width=4,vectors=packed", "width=16,vectors=split"}) {
    const std::string type =
        std::string_view(plan).find("vectors") == std::string_view::npos ? "uint" : "uint4";
    const size_t words = type == "uint" ? 1 : 4;
    inChild({{"TREFOIL_PLAN", plan + std::string(",") + kSaid}, {"TREFOIL_EFFORT", "2"}}, [&] {
      constexpr size_t kWords = 8192, kItems = 1001;
      const Kernel kernel = build(fmt::format(
          R"(kernel void f(global uint *out, global const {0} *in, int first, int n) {{
            int i = get_global_id(0);
            if (i < n && i != 500) ((global {0} *)(out + first))[i] = 3 * in[i] + 1;
          }})",
          type));
      for (const cl_int first : {0, 1, 4, 8, 16}) {
        std::vector<cl_uint> expected(kWords, 7);
        const auto out = buffer(expected);
        run(kernel, {.global = 1024}, out, buffer(countTo<cl_uint>(kWords)), first, cl_int{kItems});
        for (size_t word = 0; word < kItems * words; ++word)
          if (word / words != 500) expected[first + word] = 3 * word + 1;
        EXPECT_TRUE(read(out) == expected) << plan << " from word " << first;
      }
    });
    EXPECT_THAT(variants(), testing::Each(HasSubstr(kSaid))) << plan;
    EXPECT_FALSE(variants().empty());
  }
}

TEST_F(BypassingStores, AreChosenOnlyForALaunchThatWritesMoreThanTheCachesHold) {
  const auto fill = [&](bool isWhole) {
    // One thread has one cache.
    inChild({{"TREFOIL_EFFORT", "2"}, {"TREFOIL_THREADS", "1"}}, [&] {
      const size_t bytes = 3 * std::max<size_t>(info<cl_ulong>(clGetDeviceInfo, device(),
                                                               CL_DEVICE_GLOBAL_MEM_CACHE_SIZE),
                                                8 << 20);
      const size_t items = isWhole ? bytes / sizeof(cl_uint) : kLarge;
      const auto out = create<Memory>(clCreateBuffer, context(), CL_MEM_READ_WRITE, bytes, nullptr);
      run(build("kernel void f(global uint *out) { out[get_global_id(0)] = get_global_id(0); }"),
          {.global = items}, out);
      cl_uint last = 0;
      check(clEnqueueReadBuffer(queue(), out, CL_TRUE, (items - 1) * sizeof last, sizeof last,
                                &last, 0, nullptr, nullptr));
      EXPECT_EQ(last, items - 1);
    });
    return variants();
  };
  EXPECT_THAT(fill(true), Contains(HasSubstr(kSaid)));
  EXPECT_THAT(fill(false), testing::ElementsAre(Not(HasSubstr(kSaid))));
}

} // namespace
} // namespace trefoil::test
