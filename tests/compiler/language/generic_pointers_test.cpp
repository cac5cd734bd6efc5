#include "compiler/language/language_test.h"

namespace trefoil::test {
namespace {

using testing::Each;

struct GenericPointers : LanguageTest {
  /// In `body`, `p` points at an int of the work-item's own that holds its id `i`: in global,
  /// local or private memory as i % 3 says.
  static std::vector<cl_int> withMixedPointer(const std::string &body) {
    return resultsOf(kernelWith(R"(
      int i = get_global_id(0), own = i;
      local int shared[24];
      out[i] = shared[get_local_id(0)] = i;
      int *choices[] = {out + i, shared + get_local_id(0), &own};
      int *p = choices[i % 3];)" +
                                body));
  }
};

TEST_F(GenericPointers, OneFunctionServesAllSpaces) {
  EXPECT_EQ(resultsOf("void add(int *p, int x) { *p += x; }" + kernelWith(R"(
              int i = get_global_id(0), own[2] = {1, 1};
              local int shared[24];
              shared[get_local_id(0)] = 10;
              add(own + i % 2, i);
              add(shared + get_local_id(0), own[0] + own[1]);
              add(out + i, shared[get_local_id(0)]);)")),
            forEachItem([](int i) { return 12 + i; }));
}

TEST_F(GenericPointers, StoreIsSeenThroughTheNamedPointer) {
  EXPECT_EQ(withMixedPointer("*p = 0; out[i] += 100 * shared[get_local_id(0)] + 10000 * own;"),
            forEachItem([](int i) { return i * std::array{10100, 10001, 101}[i % 3]; }));
}

TEST_F(GenericPointers, SpaceIsToldWhenOnlyTheRunDecidesIt) {
  EXPECT_EQ(withMixedPointer("out[i] = (to_global(p) == p) + 2 * (to_local(p) == p) +"
                             "         4 * (to_private(p) == p) +"
                             "         8 * (get_fence(p) == CLK_LOCAL_MEM_FENCE);"),
            forEachItem([](int i) { return std::array{1, 10, 4}[i % 3]; }));
}

TEST_F(GenericPointers, SpaceIsToldWhenTheSourceDecidesIt) {
  EXPECT_THAT(resultsOf("int space(int *p) { return !!to_global(p) + 2 * !!to_local(p) +"
                        "                           3 * !!to_private(p); }" +
                        kernelWith("local int shared; int own;"
                                   "out[get_global_id(0)] ="
                                   "    100 * space(out) + 10 * space(&shared) + space(&own);")),
              Each(123));
}

TEST_F(GenericPointers, NullStaysNullInEverySpace) {
  EXPECT_EQ(resultsOf(kernelWith(R"(
              int i = get_global_id(0), own;
              local int shared;
              local int *named = i % 2 ? &shared : NULL;
              int *a = named, *b = i % 2 ? &own : NULL;
              out[i] = !a + !b + !to_local(a) + !to_private(b) + !(private int *)b + !(size_t)a;)")),
            forEachItem([](int i) { return i % 2 ? 0 : 6; }));
}

TEST_F(GenericPointers, PointerSurvivesABarrierAndAnInteger) {
  EXPECT_EQ(withMixedPointer("volatile uintptr_t bits = (uintptr_t)p;"
                             "barrier(CLK_LOCAL_MEM_FENCE);"
                             "out[i] = *(int *)bits + 1;"),
            forEachItem([](int i) { return i + 1; }));
}

TEST_F(GenericPointers, BuiltInFunctionsTakeThem) {
  EXPECT_EQ(withMixedPointer(R"(
              int sum = 0;
              frexp(8.0f, p), sum += *p;
              remquo(7.0, 2.0, p), sum += *p;
              lgamma_r(-0.5f, p), sum += *p;
              modf(20.5f, (float *)p), sum += as_float(*p);
              sincos(0.0f, (float *)p), sum += as_float(*p);
              vstore_half2((float2)(i, 100), 0, (half *)p);
              sum += vload_half(0, (half *)p) + vload_half(1, (half *)p);
              vstore4((uchar4)(1, 2, 3, 4), 0, (uchar *)p);
              out[i] = sum + vload3(0, (uchar *)p).z;)"),
            forEachItem([](int i) { return 4 + 4 - 1 + 20 + 1 + i + 100 + 3; }));
}

TEST_F(GenericPointers, VolatileAccessesWork) {
  EXPECT_EQ(resultsOf("void twice(volatile int *p) { *p *= 2; }" +
                      kernelWith("int i = get_global_id(0); local int shared[24];"
                                 "shared[i % 24] = i; twice(shared + i % 24);"
                                 "out[i] = shared[i % 24]; twice(out + i);")),
            forEachItem([](int i) { return 4 * i; }));
}

TEST_F(GenericPointers, PrintfShowsThemAndHalves) {
  testing::internal::CaptureStdout();
  resultOf("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" + kernelWith(R"(int *p = (int *)0x40;
                             printf("%p %g %v2hg %zu", p, 1.5h, (half2)(2, 0.25h), sizeof p);)"),
           "-cl-std=CL3.1");
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "0x40 1.5 2,0.25 8");
}

} // namespace
} // namespace trefoil::test
