// Loops around atomics: those that may run in lanes, and the locks that look like them.
#include "support/cl_test.h"
#include "tabulate.h"

#include <algorithm>

namespace trefoil::test {
namespace {

using ::testing::ElementsAre;
using AtomicLoops = ClTest;

constexpr int kItems = 640;

/// Each adds 1 to the float at `p`, and returns what it held.
constexpr const char *kFloatIncrements[] = {
    R"(int old;
       do old = as_int(*p); while (atomic_cmpxchg(bits, old, as_int(as_float(old) + 1)) != old);
       return as_float(old);)",
    R"(union { int i; float f; } next, expected, seen;
       seen.f = *p;
       do {
         expected.f = seen.f;
         next.f = expected.f + 1;
         seen.i = atomic_cmpxchg(bits, expected.i, next.i);
       } while (seen.i != expected.i);
       return seen.f;)",
    R"(for (float old = 0;;) {
         float seen = as_float(atomic_cmpxchg(bits, as_int(old), as_int(old + 1)));
         if (seen == old) return old;
         old = seen;
       })",
};

std::string withIncrement(const std::string &space, const char *body, const char *kernel) {
  return "float increment(volatile " + space + " float *p) { volatile " + space +
         " int *bits = (volatile " + space + " int *)p;" + body + "}" + kernel;
}

TEST_F(AtomicLoops, RetriedSwapsLoseNoUpdateAndGiveEachWorkItemItsOwnResult) {
  for (const char *body : kFloatIncrements) {
    auto kernel = build(withIncrement("global", body, R"(
      kernel void f(global float *sums, global int *seen) {
        int i = get_global_id(0);
        for (int k = 0; k < i % 3; k++) increment(sums + 1 + i % 2);
        seen[i] = increment(sums);
      })"));
    auto sums = zeros<cl_float>(3);
    auto seen = zeros<cl_int>(kItems);
    run(kernel, {.global = kItems}, sums, seen);
    EXPECT_THAT(read(sums), ElementsAre(kItems, 320, 319)) << body;
    std::vector<cl_int> sorted = read(seen);
    std::ranges::sort(sorted);
    EXPECT_EQ(sorted, tabulate(kItems, std::identity())) << body;
  }
}

TEST_F(AtomicLoops, ARetriedSwapMayNameALocalVariable) {
  for (const char *body : kFloatIncrements) {
    auto kernel = build(withIncrement("local", body, R"(kernel void f(global float *out) {
      local float counts[2];
      if (get_local_id(0) == 0) counts[1] = get_group_id(0);
      barrier(CLK_LOCAL_MEM_FENCE);
      increment(&counts[1]);
      barrier(CLK_LOCAL_MEM_FENCE);
      if (get_local_id(0) == 0) out[get_group_id(0)] = counts[1];
    })"));
    auto out = zeros<cl_float>(2);
    run(kernel, {.global = 80, .local = 40}, out);
    EXPECT_THAT(read(out), ElementsAre(40, 41)) << body;
  }
}

TEST_F(AtomicLoops, ALockThatLooksLikeARetryDoesNotHang) {
  for (const char *acquire : {
           "int old; do old = *lock; while (atomic_cmpxchg(lock, old, 1) != old || old);",
           "int old; do old = *lock & ~1; while (atomic_cmpxchg(lock, old, 1) != old);",
           "while (increment(tickets + 2) != 0) {}",
           "int mine = increment(tickets); while (tickets[1] != mine) {}",
           "while (atomic_inc(lock) > 0) {}",
           "for (int e = 0, s; (s = atomic_cmpxchg(lock, e, e | 1)) != e;) if (!(s & 1)) e = s;",
       }) {
    const std::string source = std::string(R"(
      kernel void f(volatile global int *lock, volatile global float *tickets) {)") +
                               acquire + R"(
        lock[1] += 1;
        tickets[1] += 1;
        tickets[2] = 0;
        atomic_xchg(lock, 0);
      })";
    auto state = zeros<cl_int>(2);
    run(build(withIncrement("global", kFloatIncrements[0], source.c_str())),
        {.global = 64, .local = 64, .offset = 1}, state, zeros<cl_float>(3));
    EXPECT_THAT(read(state), ElementsAre(0, 64)) << acquire;
  }
}

TEST_F(AtomicLoops, WorkItemsMayTakeTurnsByWatchingAVolatileVariable) {
  for (const std::string turns : {
           R"(for (int round = 0; round < 3; round++) {
                int mine = round * 64 + get_global_id(0);
                while (cells[0] != mine) {}
                cells[1] += 1;
                atomic_xchg(cells, mine + 1);
              })",
           R"(int ticket = atomic_add(cells + 2, 3);
              while (cells[0] != ticket) {}
              cells[1] += 3;
              atomic_add(cells, 3);)",
       }) {
    auto cells = zeros<cl_int>(3);
    run(build("kernel void f(volatile global int *cells) {" + turns + "}"),
        {.global = 64, .local = 64}, cells);
    EXPECT_THAT(read(cells), ElementsAre(192, 192, ::testing::_)) << turns;
  }
}

TEST_F(AtomicLoops, WorkItemsThatDrawTasksFromACounterDoEachOnce) {
  auto kernel = build(R"(kernel void f(global int *next, global int *out, int n) {
    for (int task; (task = atomic_inc(next)) < n;) out[task] += task * task;
  })");
  auto out = zeros<cl_int>(1000);
  run(kernel, {.global = 96}, zeros<cl_int>(1), out, cl_int{1000});
  EXPECT_EQ(read(out), tabulate(1000, [](int i) { return i * i; }));
}

TEST_F(AtomicLoops, OneOfTheWorkItemsThatClaimACellWins) {
  auto kernel = build(R"(kernel void f(global int *claimed, global int *wins) {
    for (int cell = get_global_id(0) % 7; cell < 50; cell++)
      if (atomic_xchg(claimed + cell, 1) == 0) atomic_add(wins + cell, cell);
  })");
  auto wins = zeros<cl_int>(50);
  run(kernel, {.global = kItems}, zeros<cl_int>(50), wins);
  EXPECT_EQ(read(wins), tabulate(50, std::identity()));
}

} // namespace
} // namespace trefoil::test
