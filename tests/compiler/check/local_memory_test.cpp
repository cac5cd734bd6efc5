// Barriers, and reads of local memory that nothing wrote.
#include "check_test.h"

namespace trefoil::test {
namespace {

using Barriers = CheckTest;

TEST_F(Barriers, AnEarlyReturnMissesThem) {
  auto kernel = build(R"(kernel void early(int n) {
    if (get_global_id(0) >= n) return;
    barrier(CLK_LOCAL_MEM_FENCE);
  })");
  EXPECT_EQ(reportsOf(kernel, {32, 16}, 16), "");
  EXPECT_THAT(reportsOf(kernel, {32, 16}, 20),
              isOneReport("barrier divergence", "<source>:3:", "4 of 16 work-items",
                          "missed by work-item (20), local id (4) in group (1)"));
}

TEST_F(Barriers, TwoThatLookAlikeAreNotOne) {
  auto kernel = build(R"(void wait(void) { barrier(CLK_LOCAL_MEM_FENCE); }
    kernel void sides(int n) {
      if (get_local_id(0) < n) wait();
      else wait();
    })");
  EXPECT_EQ(reportsOf(kernel, {16, 16}, 16), "");
  EXPECT_THAT(reportsOf(kernel, {16, 16}, 8), isOneReport("another barrier holds"));
}

TEST_F(Barriers, LoopsMustHaveTheSameLength) {
  auto kernel = build(R"(kernel void rounds(int n) {
    for (int i = get_local_id(0); i < n; i += get_local_size(0)) barrier(CLK_LOCAL_MEM_FENCE);
  })");
  EXPECT_EQ(reportsOf(kernel, {16, 16}, 48), "");
  EXPECT_THAT(reportsOf(kernel, {16, 16}, 50), isOneReport("2 of 16 work-items"));
}

TEST_F(Barriers, CollectivesCountAndShortGroupsAreWhole) {
  auto kernel = build3(R"(kernel void total(global int *out, int n) {
    int i = get_global_id(0);
    if (i < n) out[i] = work_group_reduce_add(1);
  })");
  auto out = ints(50);
  EXPECT_EQ(reportsOf(kernel, {50, 32}, out, 50), "");
  EXPECT_EQ(read(out)[49], 18);
  EXPECT_THAT(reportsOf(kernel, {50, 32}, out, 49), isOneReport("<source>:3:", "17 of 18"));
}

using Unwritten = CheckTest;

TEST_F(Unwritten, WhatAnEarlierGroupWroteDoesNotCount) {
  auto kernel = build(R"(kernel void stale(global int *out, int n) {
    local int tile[8];
    int i = get_global_id(0), lid = get_local_id(0);
    if (i < n) tile[lid] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[7 - lid];
  })");
  EXPECT_EQ(reportsOf(kernel, {64, 8}, ints(64), 64), "");
  EXPECT_THAT(reportsOf(kernel, {64, 8}, ints(64), 63),
              isOneReport("read of uninitialized local memory", "<source>:6:", "work-item (56)",
                          "4 bytes at offset 28 of local variable 'tile'"));
}

TEST_F(Unwritten, AValueIsTracedToItsReadOnceItIsUsed) {
  auto kernel = build(R"(kernel void relay(global int *out, local int *tile, int use) {
    int garbage = tile[1];
    tile[0] = 2 * garbage;
    barrier(CLK_LOCAL_MEM_FENCE);
    *out = use ? abs(tile[0]) : 3;
  })");
  EXPECT_EQ(reportsOf(kernel, {1}, ints(1), Local{8}, 0), "");
  EXPECT_THAT(reportsOf(kernel, {1}, ints(1), Local{8}, 1),
              isOneReport("<source>:2:", "offset 4 of local argument 1 'tile'"));
}

TEST_F(Unwritten, PrivateArraysPassAValueOnUntilItIsUsedOrReplaced) {
  auto kernel = build(R"(kernel void edge(global int *out, int valid, int wanted, int replace) {
    local int tile[4];
    int operands[4], sums[4] = {0};
    for (int i = 0; i < valid; i++) tile[i] = i;
    for (int i = 0; i < 4; i++) operands[i] = tile[i];
    for (int i = 0; i < 4; i++) sums[i] += 2 * operands[i];
    if (replace) sums[valid] = 9;
    for (int i = 0; i < wanted; i++) out[i] = sums[i];
  })");
  auto out = ints(4);
  EXPECT_EQ(reportsOf(kernel, {1}, out, 3, 3, 0) + reportsOf(kernel, {1}, out, 3, 4, 1), "");
  EXPECT_THAT(read(out), ElementsAre(0, 2, 4, 9));
  EXPECT_THAT(reportsOf(kernel, {1}, out, 3, 4, 0),
              isOneReport("uninitialized", "<source>:5:", "offset 12 of local variable 'tile'"));
}

TEST_F(Unwritten, BranchesAndAtomicUpdatesUseTheValue) {
  auto kernel = build(R"(kernel void uses(global int *out, int clear) {
    local int flag, count;
    if (clear & 1) flag = 0;
    if (clear & 2) count = 0;
    if (flag) *out = 1;
    atomic_inc(&count);
  })");
  EXPECT_EQ(reportsOf(kernel, {1}, ints(1), 3), "");
  EXPECT_THAT(reportsOf(kernel, {1}, ints(1), 2), isOneReport("uninitialized", "'flag'"));
  EXPECT_THAT(reportsOf(kernel, {1}, ints(1), 1), isOneReport("uninitialized", "'count'"));
}

TEST_F(Unwritten, ComponentsAreWrittenOneByOneAndPaddingNever) {
  auto kernel = build(R"(typedef struct { char c; float4 v; } Padded;
    kernel void parts(global float *out, global Padded *copies, int withZ) {
      local float3 point;
      local Padded padded;
      point.xy = (float2)(1, 2);
      if (withZ) point.z = 3;
      out[0] = point.y;
      out[1] = dot(point, point);
      padded.c = 1;
      padded.v = 2;
      Padded own = padded;
      own.c++;
      own.v += 1;
      copies[0] = own;
      copies[1] = padded;
    })");
  auto out = zeros<float>(2);
  EXPECT_EQ(reportsOf(kernel, {1}, out, ints(16), 1), "");
  EXPECT_THAT(read(out), ElementsAre(2, 14));
  EXPECT_THAT(reportsOf(kernel, {1}, out, ints(16), 0), isOneReport("<source>:8:", "offset 8"));
}

TEST_F(Unwritten, APipeReadsAndWritesItsPackets) {
  auto program = buildProgram(R"(
    kernel void send(write_only pipe int p, int set) {
      local int packet;
      if (set) packet = 5;
      write_pipe(p, &packet);
    }
    kernel void receive(read_only pipe int p, global int *out) {
      local int packet;
      if (read_pipe(p, &packet) == 0) *out = packet;
    })",
                              "-cl-std=CL3.0");
  auto pipe = create<Memory>(clCreatePipe, context(), 0, sizeof(cl_int), 2, nullptr);
  auto out = ints(1);
  EXPECT_EQ(reportsOf(kernelNamed(program, "send"), {1}, pipe, 1), "");
  EXPECT_EQ(reportsOf(kernelNamed(program, "receive"), {1}, pipe, out), "");
  EXPECT_THAT(read(out), ElementsAre(5));
  EXPECT_THAT(reportsOf(kernelNamed(program, "send"), {1}, pipe, 0),
              isOneReport("uninitialized", "<source>:5:"));
}

TEST_F(Unwritten, AnAsynchronousCopyUsesAllThatItReads) {
  auto kernel = build(R"(kernel void flush(global int *out, int n) {
    local int tile[8];
    if (get_local_id(0) < n) tile[get_local_id(0)] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t copied = async_work_group_copy(out, tile, 8, 0);
    wait_group_events(1, &copied);
  })");
  EXPECT_EQ(reportsOf(kernel, {8, 8}, ints(8), 8), "");
  EXPECT_THAT(reportsOf(kernel, {8, 8}, ints(8), 7),
              isOneReport("uninitialized", "<source>:5:", "an asynchronous copy of group (0)"));
}

} // namespace
} // namespace trefoil::test
