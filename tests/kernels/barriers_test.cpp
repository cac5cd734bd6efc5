// Barriers and local memory. CMake runs these at several widths.
#include "support/cl_test.h"
#include "tabulate.h"

namespace trefoil::test {
namespace {

using Barriers = ClTest;

TEST_F(Barriers, ATreeReductionWorksAtEveryGroupSize) {
  auto kernel = build(R"(kernel void sum(global int *out, local int *part) {
    uint me = get_local_id(0);
    part[me] = get_global_id(0);
    for (uint step = 1; step < get_local_size(0); step *= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      if (me % (2 * step) == 0 && me + step < get_local_size(0)) part[me] += part[me + step];
    }
    if (me == 0) out[get_group_id(0)] = part[0];
  })");
  // More sizes than get a variant of their own.
  for (int size : {1, 2, 3, 7, 16, 20, 33, 64, 100, 256, 1000}) {
    auto out = zeros<cl_int>(3);
    run(kernel, {.global = 3 * size_t(size), .local = size}, out, Local{4 * size_t(size)});
    EXPECT_EQ(read(out),
              tabulate(3, [&](int g) { return g * size * size + size * (size - 1) / 2; }));
  }
}

TEST_F(Barriers, ALoopThatLooksDivergentMayHoldABarrier) {
  auto kernel = build(R"(kernel void ring(global uint *out, uint shared_rounds) {
    local uint ring[16];
    uint me = get_local_id(0), value = me;
    for (uint round = 0; round < shared_rounds + me % 5; round++) {
      value = value * 3 + round;
      if (round < shared_rounds) {
        ring[me] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        value += ring[(me + 1) % 16];
        barrier(CLK_LOCAL_MEM_FENCE);
      }
    }
    out[me] = value;
  })");
  for (cl_uint shared : {3, 1, 0}) {
    auto expected = tabulate<cl_uint>(16, [](int me) { return me; });
    for (cl_uint round = 0; round < shared + 4; ++round) {
      for (cl_uint me = 0; me < 16; ++me)
        if (round < shared + me % 5) expected[me] = expected[me] * 3 + round;
      if (round < shared)
        expected =
            tabulate<cl_uint>(16, [&](int me) { return expected[me] + expected[(me + 1) % 16]; });
    }
    auto out = zeros<cl_uint>(16);
    run(kernel, {.global = 16, .local = 16}, out, shared);
    EXPECT_EQ(read(out), expected);
  }
}

TEST_F(Barriers, WorkItemsThatReturnedEarlyStayOut) {
  auto kernel = build(R"(kernel void reverse(global int *out, int n) {
    local int seen[64];
    int me = get_local_id(0);
    if (me >= n) return;
    seen[me] = me + 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[me] = seen[n - 1 - me];
  })");
  auto out = zeros<cl_int>(64);
  run(kernel, {.global = 64, .local = 64}, out, cl_int{21});
  EXPECT_EQ(read(out), tabulate(64, [](int me) { return me < 21 ? 21 - me : 0; }));
}

TEST_F(Barriers, TheyOrderGlobalMemoryEvenThroughRestrictPointers) {
  auto kernel = build(R"(kernel void pass(global int *restrict v) {
    int me = get_local_id(0), next = (me + 1) % 40;
    int before = v[next];
    barrier(CLK_LOCAL_MEM_FENCE);
    v[me] = me;
    barrier(CLK_LOCAL_MEM_FENCE);
    v[40 + me] = v[next] - before;
  })");
  auto values = zeros<cl_int>(80);
  run(kernel, {.global = 40, .local = 40}, values);
  EXPECT_EQ(read(values), tabulate(80, [](int i) { return i < 40 ? i : (i + 1) % 40; }));
}

TEST_F(Barriers, AFixedLocalAddressSeesWhatSingleLanesWrote) {
  auto kernel = build(R"(kernel void first(global char *out, local char *tile) {
    tile[get_local_id(0)] = 1 + get_group_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[0];
  })");
  auto out = zeros<cl_char>(300);
  run(kernel, {.global = 300, .local = 3}, out, Local{3});
  EXPECT_EQ(read(out), tabulate<cl_char>(300, [](int i) { return 1 + i / 3; }));
}

TEST_F(Barriers, ALongRowOfConditionalOnesRunsThoseThatAreChosen) {
  std::string source = "kernel void turn(global int *out, uint chosen) { local int ring[32];"
                       "int me = get_local_id(0), value = me; if (me >= 32) return;";
  for (int step = 0; step < 20; ++step)
    source += "if (chosen >> " + std::to_string(step) + R"( & 1) {
      ring[me] = value; barrier(CLK_LOCAL_MEM_FENCE);
      value = ring[(me + 1) % 32]; barrier(CLK_LOCAL_MEM_FENCE);
    } value += 100;)";
  auto out = zeros<cl_int>(32);
  run(build(source + "out[me] = value; }"), {.global = 40, .local = 40}, out, cl_uint{0x8c031});
  EXPECT_EQ(read(out), tabulate(32, [](int me) { return (me + 6) % 32 + 2000; }));
}

TEST_F(Barriers, ALargePrivateArrayOutlastsThemInTheLargestGroup) {
  auto kernel = build(R"(kernel void keep(global uint *out, local uint *start, uint stride) {
    uint table[4096], me = get_local_id(0);
    for (uint i = 0; i < 4096; i++) table[i * stride % 4096] = me * 7 + i * stride % 4096;
    start[me] = me;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[me] = table[start[get_local_size(0) - 1 - me]];
  })");
  auto size = info<size_t>(clGetKernelWorkGroupInfo, kernel, device(), CL_KERNEL_WORK_GROUP_SIZE);
  auto out = zeros<cl_uint>(size);
  run(kernel, {.global = size, .local = size}, out, Local{4 * size}, cl_uint{5});
  EXPECT_EQ(read(out), tabulate<cl_uint>(size, [&](size_t me) { return me * 7 + size - 1 - me; }));
}

TEST_F(Barriers, AGridStrideLoopFinishesBeforeTheBarrierAfterIt) {
  auto kernel = build(R"(kernel void total(global const int *in, global int *out, int n) {
    local int sum;
    if (get_local_id(0) == 0) sum = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    int own = 0;
    for (int i = get_global_id(0); i < n; i += 512) own += in[i];
    atomic_add(&sum, own);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = sum;
  })");
  auto out = zeros<cl_int>(512);
  run(kernel, {.global = 512, .local = 512}, buffer(std::vector(9999, 2)), out, cl_int{9999});
  EXPECT_EQ(read(out), std::vector(512, 2 * 9999));
}

TEST_F(Barriers, ARegionMayEnterALoopInItsMiddle) {
  const std::string source = R"(kernel void walk(global uint *out, global int *flags) {
    uint i = get_global_id(0), v = i;
    for (int step = 1; v += step, ++step <= 60;) {
      if (flags[step] && step % 3) {
        WAIT;
        if (flags[step]) continue;
      }
      if (step & 1) {
        if (!flags[step]) break;
        out[64 + i] = v ^= step;
      }
    }
    out[i] = v;
  })";
  auto resultsWith = [&](const char *options) {
    auto out = zeros<cl_uint>(128);
    run(build(source, options), {.global = 64, .local = 64}, out,
        buffer(tabulate(64, [](int step) { return step % 10 != 4; })));
    return read(out);
  };
  EXPECT_EQ(resultsWith("-DWAIT=barrier(CLK_LOCAL_MEM_FENCE)"), resultsWith("-DWAIT="));
}

} // namespace
} // namespace trefoil::test
