// Vector loads and stores, shuffles and asynchronous copies.
#include "support/cl_test.h"

#include <fmt/format.h>

#include <numeric>

namespace trefoil::test {
namespace {

using ::testing::ElementsAre;

template <typename T> std::vector<T> countingFrom(T first, size_t count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

using VectorData = ClTest;

TEST_F(VectorData, UnalignedVectorsPassThroughEveryAddressSpace) {
  constexpr size_t kItems = 10;
  for (const int width : {2, 3, 4, 8, 16}) {
    auto kernel = build(fmt::format(R"(kernel void f(constant short *in, global short *out) {{
      local short shared[10 * {0} + 1];
      short own[{0} + 1];
      size_t i = get_global_id(0);
      vstore{0}(vload{0}(i, in + 1), 0, own + 1);
      vstore{0}(vload{0}(0, own + 1), i, shared + 1);
      vstore{0}(vload{0}(i, shared + 1), i, out + 1);
    }})",
                                    width));
    std::vector<cl_short> values = countingFrom<cl_short>(1, kItems * width + 2);
    auto out = zeros<cl_short>(values.size());
    run(kernel, {.global = kItems, .local = kItems}, buffer(values), out);
    values.front() = values.back() = 0;
    EXPECT_EQ(read(out), values) << width;
  }
}

TEST_F(VectorData, OnlyAlignedHalvesOfThreeArePadded) {
  auto kernel = build(R"(kernel void f(global half *packed, global half *padded) {
    size_t i = get_global_id(0);
    vstorea_half3(vload_half3(i, packed), i, padded);
  })");
  auto padded = buffer(std::vector<cl_half>(8, 99));
  run(kernel, {.global = 2}, buffer(countingFrom<cl_half>(1, 6)), padded);
  EXPECT_THAT(read(padded), ElementsAre(1, 2, 3, 99, 4, 5, 6, 99));
}

using Shuffle = ClTest;

TEST_F(Shuffle, MasksIgnoreTheirHighBits) {
  auto kernel = build(R"(kernel void f(global uint *v) {
    size_t i = get_global_id(0);
    uint4 x = (uint4)(0, 1, 2, 3);
    uint2 mask = vload2(i, v);
    vstore2(10 * shuffle2(x, x + 4, mask) + shuffle(x, mask), i, v);
  })");
  auto values = buffer<cl_uint>({0, 1, 2, 3, 4, 5, 6, 7, 9, 0xfffffffe});
  run(kernel, {.global = 5}, values);
  EXPECT_THAT(read(values), ElementsAre(0, 11, 22, 33, 40, 51, 62, 73, 11, 62));
}

using AsyncCopy = ClTest;

TEST_F(AsyncCopy, EveryWorkItemSeesTheCopyAfterWaiting) {
  auto kernel = build(R"(kernel void f(global int *v) {
    local int tile[15], reversed[15];
    global int *own = v + 15 * get_group_id(0);
    prefetch(own, 15);
    event_t event = async_work_group_copy(tile, own, 7, 0);
    event = async_work_group_copy(tile + 7, own + 7, 8, event);
    wait_group_events(1, &event);
    int i = get_local_id(1) * 5 + get_local_id(0);
    reversed[i] = tile[14 - i];
    barrier(CLK_LOCAL_MEM_FENCE);
    event = async_work_group_copy(own, reversed, 15, 0);
    wait_group_events(1, &event);
  })");
  std::vector<cl_int> expected = countingFrom(0, 60);
  auto values = buffer(expected);
  run(kernel, {.global = {20, 3}, .local = {5, 3}}, values);
  for (auto tile = expected.begin(); tile != expected.end(); tile += 15)
    std::reverse(tile, tile + 15);
  EXPECT_EQ(read(values), expected);
}

TEST_F(AsyncCopy, NeedsNeitherTheLastWorkItemsNorABarrierBeforeIt) {
  auto kernel = build(R"(kernel void f(global int *v) {
    local int tile[40];
    int i = get_global_id(0);
    if (i >= 40) return;
    tile[i] = i + 1;
    event_t event = async_work_group_copy(v, tile, 40, 0);
    wait_group_events(1, &event);
  })");
  auto values = zeros<cl_int>(40);
  run(kernel, {.global = 64, .local = 64}, values);
  EXPECT_EQ(read(values), countingFrom(1, 40));
}

TEST_F(AsyncCopy, StridesApplyToGlobalMemory) {
  auto kernel = build(R"(kernel void f(global uchar2 *in, global uchar2 *out) {
    local uchar2 tile[3];
    event_t event = async_work_group_strided_copy(tile, in, 3, 3, 0);
    wait_group_events(1, &event);
    event = async_work_group_strided_copy(out, tile, 3, 2, 0);
    wait_group_events(1, &event);
  })");
  auto out = zeros<cl_uchar>(10);
  run(kernel, {.global = 8, .local = 8}, buffer(countingFrom<cl_uchar>(1, 14)), out);
  EXPECT_THAT(read(out), ElementsAre(1, 2, 0, 0, 7, 8, 0, 0, 13, 14));
}

} // namespace
} // namespace trefoil::test
