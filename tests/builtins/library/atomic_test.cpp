#include "support/cl_test.h"

#include <algorithm>
#include <numeric>

namespace trefoil::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

constexpr int kItems = 1 << 14;

class Atomics : public ClTest {
protected:
  template <typename T> static void expectEachNumberOnce(std::vector<T> values) {
    std::vector<T> expected(values.size());
    std::iota(expected.begin(), expected.end(), 0);
    std::ranges::sort(values);
    EXPECT_EQ(values, expected);
  }
};

TEST_F(Atomics, NoUpdateOfAnyGroupIsLost) {
  auto kernel = build(R"(kernel void f(global int *v) {
    int i = get_global_id(0);
    atomic_add(v, 3);
    atomic_sub(v + 1, 2);
    atomic_dec(v + 2);
    atomic_min(v + 3, 5 - i);
    atomic_max((global uint *)v + 4, (uint)(i - 9));
    atomic_or(v + 5, 1 << i % 8);
    atomic_and(v + 6, ~(1 << i % 8));
    atomic_xor(v + 7, i + 1);
  })");
  auto values = buffer<cl_int>({0, 0, 0, 0, 0, 0, -1, 0});
  run(kernel, {.global = kItems, .local = 64}, values);
  EXPECT_THAT(read(values),
              ElementsAre(3 * kItems, -2 * kItems, -kItems, 6 - kItems, -1, 255, -256, kItems));
}

TEST_F(Atomics, IncrementsReturnDistinctOldValues) {
  auto kernel = build(R"(kernel void f(global long *counter, global long *tickets) {
    tickets[get_global_id(0)] = atom_inc(counter) - UINT_MAX;
  })");
  auto tickets = zeros<cl_long>(kItems);
  run(kernel, {.global = kItems}, buffer<cl_long>({CL_UINT_MAX}), tickets);
  expectEachNumberOnce(read(tickets));
}

TEST_F(Atomics, ExchangesPassEveryFloatOn) {
  auto kernel = build(R"(kernel void f(global float *v) {
    size_t i = get_global_id(0) + 1;
    v[i] = atomic_xchg(v, (float)i);
  })");
  auto values = zeros<cl_float>(kItems + 1);
  run(kernel, {.global = kItems}, values);
  expectEachNumberOnce(read(values));
}

TEST_F(Atomics, CompareAndExchangeLoopsSumInLocalMemory) {
  auto kernel = build(R"(kernel void f(global uint *sums) {
    volatile local uint sum;
    if (get_local_id(0) == 0) sum = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint old;
    do old = sum;
    while (atomic_cmpxchg(&sum, old, old + (uint)get_local_id(0)) != old);
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[get_group_id(0)] = sum;
  })");
  auto sums = zeros<cl_uint>(8);
  run(kernel, {.global = 800, .local = 100}, sums);
  EXPECT_THAT(read(sums), Each(4950));
}

TEST_F(Atomics, TheLastGroupSeesWhatOthersWroteBeforeTheirFence) {
  auto kernel = build(R"(kernel void f(volatile global int *parts, global int *state) {
    parts[get_group_id(0)] = 2;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    if (atomic_inc(state) == get_num_groups(0) - 1)
      for (int i = 0; i < get_num_groups(0); ++i) state[1] += parts[i];
  })");
  auto state = zeros<cl_int>(2);
  run(kernel, {.global = kItems, .local = 1}, zeros<cl_int>(kItems), state);
  EXPECT_THAT(read(state), ElementsAre(kItems, 2 * kItems));
}

TEST_F(Atomics, FailedC11ExchangesReportTheValueSeen) {
  auto kernel = build(R"(
    #define RELAXED memory_order_relaxed
    #define GROUP memory_scope_work_group
    kernel void f(global float *out) {
      local atomic_float sum;
      local atomic_int winners;
      local atomic_flag flag;
      if (get_local_id(0) == 0) {
        atomic_init(&sum, 0.5f);
        atomic_store_explicit(&winners, 0, RELAXED, GROUP);
        atomic_flag_clear_explicit(&flag, RELAXED, GROUP);
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      float seen = 0;
      while (!atomic_compare_exchange_weak_explicit(&sum, &seen, seen + 1, RELAXED, RELAXED, GROUP))
        continue;
      if (!atomic_flag_test_and_set_explicit(&flag, RELAXED, GROUP))
        atomic_fetch_add_explicit(&winners, 1, RELAXED, GROUP);
      barrier(CLK_LOCAL_MEM_FENCE);
      out[0] = atomic_load_explicit(&sum, RELAXED, GROUP);
      out[1] = atomic_load_explicit(&winners, RELAXED, GROUP);
    })",
                      "-cl-std=CL3.0");
  auto out = zeros<cl_float>(2);
  run(kernel, {.global = 50, .local = 50}, out);
  EXPECT_THAT(read(out), ElementsAre(50.5, 1));
}

} // namespace
} // namespace trefoil::test
