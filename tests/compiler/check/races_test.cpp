#include "check_test.h"

namespace trefoil::test {
namespace {

using Races = CheckTest;

TEST_F(Races, AReadAndAWriteNeedABarrierInEitherOrder) {
  auto kernel = build(R"(kernel void rotate_tile(global int *out, int barriers) {
    local int tile[16];
    int lid = get_local_id(0);
    tile[lid] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    tile[lid] = lid;
    if (barriers & 1) barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[(lid + 1) % 16];
    if (barriers & 2) barrier(CLK_LOCAL_MEM_FENCE);
    tile[lid] = -1;
  })");
  EXPECT_EQ(reportsOf(kernel, {64, 16}, ints(64), 3), "");
  EXPECT_THAT(reportsOf(kernel, {64, 16}, ints(64), 2),
              isOneReport("data race on local memory", "<source>:6:", "<source>:8:", "'tile'"));
  EXPECT_THAT(reportsOf(kernel, {64, 16}, ints(64), 1), isOneReport("<source>:8:", "<source>:10:"));
}

TEST_F(Races, ABarrierOrdersGlobalMemoryOnlyWithinItsGroup) {
  auto kernel = build(R"(kernel void swap(global int *a, global int *out, int partner) {
    int i = get_global_id(0);
    a[i] = i;
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[i] = a[i ^ partner];
  })");
  EXPECT_EQ(reportsOf(kernel, {1 << 16, 16}, ints(1 << 16), ints(1 << 16), 15), "");
  EXPECT_THAT(reportsOf(kernel, {1 << 16, 16}, ints(1 << 16), ints(1 << 16), 1 << 15),
              isOneReport("data race on global memory", "nothing orders it with", "'a'"));
}

TEST_F(Races, ArgumentsMayBeTheSameBuffer) {
  auto kernel = build(R"(kernel void smooth(global const int *in, global int *out) {
    int i = get_global_id(0);
    out[i] = in[i] + in[i + 1];
  })");
  auto a = ints(17), b = ints(17);
  EXPECT_EQ(reportsOf(kernel, {16}, a, b) + reportsOf(kernel, {16}, b, a), "");
  EXPECT_THAT(reportsOf(kernel, {16}, a, a), HasSubstr("data race on global memory"));
}

TEST_F(Races, NeighbouringBytesAndComponentsAreApart) {
  auto kernel = build(R"(kernel void bytes(global uchar *a, global int2 *pairs, int step) {
    int i = get_global_id(0);
    if (i == 0) *(global int4 *)(a + 16) = 1;
    a[i * step] = i;
    if (i == 0) pairs->x = 1;
    if (i == 1) pairs->y = 2;
  })");
  EXPECT_EQ(reportsOf(kernel, {16}, ints(8), ints(2), 1), "");
  EXPECT_THAT(reportsOf(kernel, {2}, ints(8), ints(2), 31),
              isOneReport("<source>:3:", "<source>:4:", "'a'"));
}

TEST_F(Races, WritesOfOneValueAreHarmless) {
  auto kernel = build("kernel void flag(global int *f, int k) { *f = 1 + k * get_global_id(0); }");
  EXPECT_EQ(reportsOf(kernel, {1 << 16}, ints(1), 0), "");
  EXPECT_THAT(reportsOf(kernel, {2}, ints(1), 1), isOneReport("write by", "the write by"));
}

TEST_F(Races, GroupsThatRunSideBySideMissNoRace) {
  auto kernel = build(R"(kernel void abreast(global int *a, int n, int k) {
    for (int i = 0; i < n; i++) a[i] = 1 + k * get_global_id(0);
  })");
  constexpr int kCount = 200'000;
  EXPECT_EQ(reportsOf(kernel, {2, 1}, ints(kCount), kCount, 0), "");
  EXPECT_THAT(reportsOf(kernel, {2, 1}, ints(kCount), kCount, 1),
              isOneReport("occurred 200000 times"));
}

TEST_F(Races, WhoeverRepeatsAWriteMayReadItButNotChangeIt) {
  auto kernel = build(R"(kernel void again(global int *f, global int *out, int changer) {
    *f = 7;
    out[get_global_id(0)] = *f;
    if (get_global_id(0) == changer) *f = 8;
  })");
  EXPECT_EQ(reportsOf(kernel, {1 << 15, 1}, ints(1), ints(1 << 15), -1), "");
  EXPECT_THAT(reportsOf(kernel, {2, 1}, ints(1), ints(2), 1), HasSubstr("<source>:4:"));
}

TEST_F(Races, OnesOwnAccessDoesNotHideAnothers) {
  auto kernel = build(R"(kernel void hide(global int *a, global int *out, int what) {
    int i = get_global_id(0);
    out[i] = a[0];
    atomic_inc(a + 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i == 0 && what == 1) a[0] = 1;
    if (i == 0 && what == 2) out[0] = a[1];
  })");
  EXPECT_EQ(reportsOf(kernel, {2, 2}, ints(2), ints(2), 0), "");
  EXPECT_THAT(reportsOf(kernel, {2, 2}, ints(2), ints(2), 1), isOneReport(":3:", ":6:"));
  EXPECT_THAT(reportsOf(kernel, {2, 2}, ints(2), ints(2), 2), isOneReport(":4:", ":7:"));
}

TEST_F(Races, ABarrierOrdersOnlyTheMemoryThatItsFlagsName) {
  constexpr auto kSource = R"(kernel void flags(global int *a, global int *out, uint flags) {
    local int tile[8];
    int i = get_global_id(0);
    a[i] = i;
    tile[i] = i;
    BARRIER;
    out[i] = a[i ^ 1];
    out[i] += tile[i ^ 1];
  })";
  constexpr cl_uint kLocal = 1, kGlobal = 2;
  int number = 0;
  for (const char *barrier : {"barrier(flags)", "work_group_barrier(flags,memory_scope_device)",
                              "sub_group_barrier(flags)"}) {
    SCOPED_TRACE(barrier);
    // Each kernel gets a name of its own, or its reports would be folded.
    auto kernel = build(
        kSource, fmt::format("-cl-std=CL3.0 -DBARRIER={} -Dflags=flags{}", barrier, ++number));
    auto out = ints(8);
    EXPECT_EQ(reportsOf(kernel, {8, 8}, ints(8), out, kLocal | kGlobal), "");
    EXPECT_THAT(reportsOf(kernel, {8, 8}, ints(8), out, kLocal),
                isOneReport("data race on global memory", "<source>:4:", "<source>:7:",
                            "lack CLK_GLOBAL_MEM_FENCE\n  <source>:6: BARRIER;\n"));
    EXPECT_THAT(read(out), ElementsAre(2, 0, 6, 4, 10, 8, 14, 12));
    EXPECT_THAT(reportsOf(kernel, {8, 8}, ints(8), out, kGlobal),
                isOneReport("data race on local memory", "lack CLK_LOCAL_MEM_FENCE"));
  }
}

TEST_F(Races, AnyBarrierWithTheRightFlagsWillDo) {
  auto kernel = build(R"(kernel void several(global int *a, global int *out) {
    int i = get_global_id(0);
    a[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    barrier(CLK_GLOBAL_MEM_FENCE);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = a[i ^ 1];
  })");
  EXPECT_EQ(reportsOf(kernel, {64, 8}, ints(64), ints(64)), "");
}

TEST_F(Races, CodeThatCountsOnLockStepIsReportedButStaysRight) {
  auto kernel = build(R"(kernel void warp(global int *out) {
    volatile local int sums[64];
    int i = get_local_id(0);
    sums[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < 32)
      for (int step = 32; step > 0; step /= 2) sums[i] += sums[i + step];
    if (i == 0) *out = sums[0];
  })");
  auto out = ints(1);
  EXPECT_THAT(reportsOf(kernel, {64, 64}, out), isOneReport("data race on local memory", ":7:"));
  EXPECT_THAT(read(out), ElementsAre(2016));
}

TEST_F(Races, APollThroughPlainMemoryIsReportedAndEnds) {
  auto kernel = build(R"(kernel void poll(global int *flag, global int *out) {
    int i = get_global_id(0), rounds = 0;
    if (i == 63) *flag = 1;
    while (*flag <= rounds / 8) rounds = (rounds * 3 + 1) % 7;
    out[i] = 1;
  })");
  auto out = ints(64);
  EXPECT_THAT(reportsOf(kernel, {64, 64}, ints(1), out), HasSubstr("data race on global memory"));
  EXPECT_THAT(read(out), Each(1));
}

TEST_F(Races, AtomicsRaceOnlyWithPlainAccesses) {
  auto kernel = build(R"(kernel void count(global int *total, int barriers) {
    local int n;
    if (get_local_id(0) == 0) n = 0;
    if (barriers & 1) barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&n);
    if (barriers & 2) barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) atomic_add(total, n);
  })");
  auto total = ints(1);
  EXPECT_EQ(reportsOf(kernel, {4096, 32}, total, 3), "");
  EXPECT_THAT(read(total), ElementsAre(4096));
  EXPECT_THAT(reportsOf(kernel, {32, 32}, total, 2), isOneReport("<source>:3:", "<source>:5:"));
  EXPECT_THAT(reportsOf(kernel, {32, 32}, total, 1), isOneReport("<source>:5:", "<source>:7:"));
}

TEST_F(Races, ACompareAndExchangeLoopMayStartWithAPlainRead) {
  auto kernel = build(R"(kernel void add(global int *sum) {
    int old;
    do old = *sum;
    while (atomic_cmpxchg(sum, old, old + 2) != old);
  })");
  auto sum = ints(1);
  EXPECT_EQ(reportsOf(kernel, {4096}, sum), "");
  EXPECT_THAT(read(sum), ElementsAre(8192));
}

TEST_F(Races, ALockOrdersWhatItGuards) {
  auto kernel = build(R"(kernel void locked(global int *lock, global int *n, int hasty) {
    if (hasty) ++n[1];
    for (bool done = false; !done;)
      if (atomic_cmpxchg(lock, 0, 1) == 0) {
        ++n[0];
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        atomic_xchg(lock, 0);
        done = true;
      }
  })");
  auto n = ints(2);
  EXPECT_EQ(reportsOf(kernel, {512, 16}, ints(1), n, 0), "");
  EXPECT_THAT(read(n), ElementsAre(512, 0));
  EXPECT_THAT(reportsOf(kernel, {16, 16}, ints(1), n, 1), isOneReport("data race", "<source>:2:"));
}

TEST_F(Races, AnAtomicCounterHandsResultsToTheLastGroup) {
  constexpr auto kSource =
      R"(kernel void last(global int *parts, global int *done, global int *sum) {
    local bool isLast;
    int groups = get_num_groups(0);
    if (get_local_id(0) == 0) {
      parts[get_group_id(0)] = 1;
      mem_fence(CLK_GLOBAL_MEM_FENCE);
      int ticket = atomic_inc(done);
      isLast = LAST == groups - 1;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (isLast) atomic_add(sum, parts[get_local_id(0)]);
  })";
  auto sum = ints(1);
  EXPECT_EQ(reportsOf(build(kSource, "-DLAST=ticket"), {4096, 64}, ints(64), ints(1), sum), "");
  EXPECT_THAT(read(sum), ElementsAre(64));
  EXPECT_THAT(
      reportsOf(build(kSource, "-DLAST=get_group_id(0)"), {4096, 64}, ints(64), ints(1), sum),
      isOneReport("data race on global memory", "'parts'"));
}

TEST_F(Races, AnAsynchronousCopyIsTheActOfTheWholeGroup) {
  auto kernel = build(R"(kernel void fetch(global const int *in, global int *out, int hasty) {
    local int tile[8];
    int lid = get_local_id(0);
    event_t copied = async_work_group_strided_copy(tile, in, 8, 2, 0);
    if (hasty && lid == 7) out[0] = tile[0];
    wait_group_events(1, &copied);
    out[lid] = tile[lid];
  })");
  EXPECT_EQ(reportsOf(kernel, {8, 8}, ints(16), ints(8), 0), "");
  EXPECT_THAT(reportsOf(kernel, {8, 8}, ints(16), ints(8), 1),
              isOneReport("data race on local memory", "an asynchronous copy of group (0)"));
}

TEST_F(Races, ASubGroupBarrierOrdersOnlyItsSubGroup) {
  auto kernel = build3(R"(__attribute__((intel_reqd_sub_group_size(8)))
    kernel void lanes(global int *out, int partner) {
      local int tile[32];
      int lid = get_local_id(0);
      tile[lid] = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      tile[lid] = lid;
      sub_group_barrier(CLK_LOCAL_MEM_FENCE);
      out[lid] = tile[lid ^ partner];
    })");
  auto out = ints(32);
  EXPECT_EQ(reportsOf(kernel, {32, 32}, out, 7), "");
  EXPECT_EQ(read(out)[8], 15);
  EXPECT_THAT(reportsOf(kernel, {32, 32}, out, 8), isOneReport("data race on local memory"));
}

} // namespace
} // namespace trefoil::test
