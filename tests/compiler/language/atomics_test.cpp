#include "compiler/language/language_test.h"

namespace trefoil::test {
namespace {

using testing::Each;
using testing::ElementsAre;

using Atomics = LanguageTest;

TEST_F(Atomics, EveryFormAndOrderCountsEveryWorkItem) {
  auto counter = zeros<cl_int>(1);
  run(build(R"(kernel void k(global atomic_int *n) {
        atomic_fetch_add(n, 1);
        atomic_fetch_add_explicit(n, 2, memory_order_acq_rel);
        atomic_fetch_sub_explicit(n, 1, memory_order_release, memory_scope_all_svm_devices);
        int seen = atomic_load_explicit(n, memory_order_acquire);
        while (!atomic_compare_exchange_weak(n, &seen, seen + 5))
          ;
      })",
            kVersion2),
      {.global = 50'000}, counter);
  EXPECT_THAT(read(counter), ElementsAre(7 * 50'000));
}

TEST_F(Atomics, OnePointerMayBeLocalOrGlobal) {
  EXPECT_EQ(resultsOf(kernelWith(R"(
              local atomic_int shared;
              int i = get_global_id(0), first = i - get_local_id(0);
              if (i == first) atomic_init(&shared, 0);
              barrier(CLK_LOCAL_MEM_FENCE);
              atomic_fetch_add(i % 3 ? (atomic_int *)&shared : (atomic_int *)(out + first), 1);
              barrier(CLK_LOCAL_MEM_FENCE);
              if (i != first) out[i] = atomic_load(&shared);)")),
            forEachItem([](int i) { return i % 24 ? 16 : 8; }));
}

TEST_F(Atomics, FlagGuardsACriticalSection) {
  auto total = zeros<cl_int>(1);
  run(build(R"(atomic_flag lock = ATOMIC_FLAG_INIT;
      kernel void k(global int *total) {
        while (atomic_flag_test_and_set_explicit(&lock, memory_order_acquire))
          ;
        ++*total;
        atomic_flag_clear_explicit(&lock, memory_order_release);
      })",
            kVersion2),
      {.global = 20'000}, total);
  EXPECT_THAT(read(total), ElementsAre(20'000));
}

TEST_F(Atomics, WorkItemMaySpinUntilAnEarlierOneOfItsGroupIsDone) {
  EXPECT_EQ(resultsOf("atomic_int turns[3];" + kernelWith(R"(
              atomic_int *turn = turns + get_group_id(0);
              int i = get_global_id(0), place = get_local_id(0);
              while (atomic_load(turn) != place)
                ;
              out[i] = place ? out[i - 1] + 2 : 0;
              atomic_store(turn, place + 1);)")),
            forEachItem([](int i) { return i % 24 * 2; }));
}

TEST_F(Atomics, FloatingPointUpdatesWorkInEveryTypeAndSpace) {
  for (const char *type : {"half", "float", "double"})
    EXPECT_THAT(resultsOf("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                          "ATOMIC sums[3], lows[3];" +
                              kernelWith(R"(
        local ATOMIC high, rest;
        int group = get_group_id(0), place = get_local_id(0);
        if (place == 0) atomic_store(&high, (T)NAN), atomic_store(&rest, (T)30);
        barrier(CLK_LOCAL_MEM_FENCE);
        atomic_fetch_add(sums + group, (T)0.5f);
        atomic_fetch_min((ATOMIC *)lows + group, (T)-place);
        atomic_fetch_max_explicit(&high, (T)place, memory_order_relaxed);
        atomic_fetch_sub(&rest, (T)1);
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        out[get_global_id(0)] = (atomic_load(sums + group) == 12) + (atomic_load(&high) == 23) +
                                (atomic_load(lows + group) == -23) + (atomic_load(&rest) == 6);)"),
                          fmt::format("-cl-std=CL3.0 -DT={0} -DATOMIC=atomic_{0}", type)),
                Each(4))
        << type;
}

// Without a real fence, both stores may still wait in their CPUs when the loads run.
TEST_F(Atomics, SequentiallyConsistentFenceKeepsALoadBehindAStore) {
  constexpr cl_int kRounds = 200'000;
  auto flags = zeros<cl_int>(2UL * kRounds), seen = zeros<cl_int>(2UL * kRounds);
  run(build(R"(kernel void k(global atomic_int *flags, global int *seen, int rounds) {
        int side = get_group_id(0);
        for (int i = 0; i < rounds; ++i) {
          atomic_store_explicit(flags + 2 * i + side, 1, memory_order_relaxed);
          atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
          seen[side * rounds + i] = atomic_load_explicit(flags + 2 * i + !side, memory_order_relaxed);
        }
      })",
            kVersion2),
      {.global = 2, .local = 1}, flags, seen, kRounds);
  const std::vector<cl_int> values = read(seen);
  for (cl_int round = 0; round < kRounds; ++round)
    ASSERT_TRUE(values[round] || values[kRounds + round]) << round;
}

} // namespace
} // namespace trefoil::test
