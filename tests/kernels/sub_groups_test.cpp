// Sub-group and work-group functions, against a model of which work-items belong together.
#include "support/cl_test.h"
#include "tabulate.h"

namespace trefoil::test {
namespace {

/// One work-item, and the inputs of its sub-group and group in the order of their ids.
struct Item {
  int lane, subGroupSize, linearId;
  std::span<const int> subGroup, group;

  int own() const { return group[linearId]; }
};

int sum(std::span<const int> values) { return std::accumulate(values.begin(), values.end(), 0); }

struct Layout {
  std::array<int, 2> global, local;
  int subGroupSize;
  int requiredSize = 0;
};

// Whole rows, rows that sub-groups cross, short last sub-groups, and a smaller last group.
constexpr Layout kLayouts[] = {{{64, 4}, {32, 2}, 16}, {{16, 8}, {8, 4}, 8},
                               {{10, 14}, {5, 7}, 16}, {{50, 1}, {21, 1}, 16},
                               {{40, 5}, {16, 3}, 16}, {{24, 6}, {12, 6}, 64, 64},
                               {{16, 2}, {8, 2}, 4, 4}};
constexpr std::span<const Layout> kWholeSubGroups(kLayouts, 2);

class Groups : public ClTest {
protected:
  /// `statements` compute the int `result` from the work-item's input `x`.
  static void expectEach(std::string_view statements, const std::function<int(const Item &)> &model,
                         std::span<const Layout> layouts = kLayouts) {
    for (const Layout &layout : layouts) {
      auto [width, height] = layout.global;
      SCOPED_TRACE(fmt::format("{}x{} in {}x{}", width, height, layout.local[0], layout.local[1]));
      auto inputs = tabulate(size_t(width) * height, [](int i) { return i * 37 % 101 - 30; });
      auto values = buffer(inputs);
      run(kernelFor(statements, layout.requiredSize),
          {.global = Extent(width, height), .local = Extent(layout.local[0], layout.local[1])},
          values);
      std::vector<int> expected(inputs.size());
      for (int top = 0; top < height; top += layout.local[1])
        for (int left = 0; left < width; left += layout.local[0])
          modelGroup(layout, top, left, inputs, expected, model);
      EXPECT_EQ(read(values), expected);
    }
  }

private:
  static Kernel kernelFor(std::string_view statements, int requiredSize) {
    std::string attribute =
        requiredSize ? fmt::format("__attribute__((intel_reqd_sub_group_size({})))", requiredSize)
                     : "";
    return build(fmt::format(R"({} kernel void f(global int *values) {{
      int x = values[get_global_linear_id()], result = 0;
      uint lane = get_sub_group_local_id();
      {}
      values[get_global_linear_id()] = result;
    }})",
                             attribute, statements),
                 "-cl-std=CL3.0");
  }

  static void modelGroup(const Layout &layout, int top, int left, const std::vector<int> &inputs,
                         std::vector<int> &expected, const auto &model) {
    std::vector<int> places, group;
    for (int y = top; y < std::min(top + layout.local[1], layout.global[1]); ++y)
      for (int x = left; x < std::min(left + layout.local[0], layout.global[0]); ++x)
        group.push_back(inputs[places.emplace_back(y * layout.global[0] + x)]);
    int items = int(group.size()), size = layout.subGroupSize;
    for (int id = 0; id < items; ++id) {
      int first = id - id % size;
      expected[places[id]] =
          model(Item{id % size, size, id,
                     std::span(group).subspan(first, std::min(size, items - first)), group});
    }
  }
};

TEST_F(Groups, SubGroupsAreRunsOfLinearIds) {
  expectEach("result = lane + 100 * (get_sub_group_size() + 100 * (get_sub_group_id() + "
             "         100 * (get_num_sub_groups() + 20 * get_max_sub_group_size())));",
             [](const Item &item) {
               int size = item.subGroupSize, count = (int(item.group.size()) + size - 1) / size;
               return item.lane + 100 * (int(item.subGroup.size()) +
                                         100 * (item.linearId / size + 100 * (count + 20 * size)));
             });
}

TEST_F(Groups, ReductionsAndScansCoverTheSubGroup) {
  expectEach(
      "result = sub_group_reduce_max((float)x) + 100 * sub_group_scan_exclusive_add((long)x);",
      [](const Item &item) {
        return std::ranges::max(item.subGroup) + 100 * sum(item.subGroup.first(item.lane));
      });
}

TEST_F(Groups, OnlyActiveWorkItemsTakePartUnderABranch) {
  expectEach(R"(if (x % 3 == 0) result = sub_group_non_uniform_scan_inclusive_add(x);
                else result = 1000 * sub_group_ballot_bit_count(sub_group_ballot(x > 0));)",
             [](const Item &item) {
               int result = 0, lane = 0;
               for (int other : item.subGroup) {
                 if (item.own() % 3 == 0 && other % 3 == 0 && lane <= item.lane) result += other;
                 if (item.own() % 3 != 0 && other % 3 != 0 && other > 0) result += 1000;
                 ++lane;
               }
               return result;
             });
}

TEST_F(Groups, BallotsSpanTheLargestSubGroupAlsoInAShortOne) {
  expectEach("result = sub_group_ballot_find_msb(~(uint4)0) +"
             "         100 * sub_group_ballot_bit_count(get_sub_group_ge_mask());",
             [](const Item &item) {
               return item.subGroupSize - 1 + 100 * (item.subGroupSize - item.lane);
             });
}

TEST_F(Groups, AVoteInALoopIsNotHoistedOutOfIt) {
  expectEach("for (int i = 0; i < (x & 3); i++) result += sub_group_non_uniform_reduce_add(1);",
             [](const Item &item) {
               int result = 0;
               for (int other : item.subGroup)
                 result += std::min(other & 3, item.own() & 3);
               return result;
             });
}

TEST_F(Groups, ShufflesReadTheLaneThatTheyName) {
  expectEach("result = sub_group_shuffle(x, (uint)x % get_sub_group_size()) +"
             "         1000 * sub_group_broadcast((int2)(0, x), get_sub_group_size() - 1).y;",
             [](const Item &item) {
               return item.subGroup[unsigned(item.own()) % item.subGroup.size()] +
                      1000 * item.subGroup.back();
             });
}

TEST_F(Groups, ShufflesMoveValuesThatFillManyRegisters) {
  expectEach(R"(uint from = (uint)x % get_sub_group_size();
                result = sub_group_shuffle((double)x, from);
                result += 1000 * sub_group_shuffle((char)x, from);)",
             [](const Item &item) {
               return 1001 * item.subGroup[unsigned(item.own()) % item.subGroup.size()];
             });
}

TEST_F(Groups, ALoopBroadcastsEachLaneInTurnWhileSubGroupsTakeTurns) {
  expectEach(R"(local atomic_int rounds;
                if (get_local_linear_id() == 0) atomic_init(&rounds, 0);
                barrier(CLK_LOCAL_MEM_FENCE);
                for (uint i = 0; i < get_sub_group_size() && atomic_load(&rounds) >= 0; i++) {
                  result += i * sub_group_broadcast(x, i);
                  atomic_fetch_add(&rounds, 1);
                })",
             [](const Item &item) {
               int result = 0, lane = 0;
               for (int other : item.subGroup)
                 result += lane++ * other;
               return result;
             });
}

TEST_F(Groups, AFunctionOnTheWayOutOfALoopSeesTheWorkItemsOfItsRound) {
  const std::string isNext = "sub_group_broadcast_first(x & 3) == (x & 3)";
  const std::string count = "result = sub_group_non_uniform_reduce_add(1);";
  for (const char *loop : {
           "while (true) if ({0}) {{ {1} break; }}",
           "while (true) {{ if (!({0})) continue; {1} break; }}",
           "for (int i = 0; i < 9; i++) {{ int next = {0}; if (next) {{ {1} break; }} }}",
           "do {{ for (int i = 0; i < 2; i++) if ({0}) {{ {1} goto end; }} }} while (1); end:;",
           "for (int stop = 1;;) if ({0}) {{ {1} if (stop) break; }}",
           R"(while (true) if (!({0})) continue; else {{ for (int i = 0; i < 2; i++) x += 4;
              {1} break; }})",
           "for (;;) if ({0}) {{ {1} values[get_global_linear_id()] = result; return; }}",
       })
    expectEach(
        fmt::format(fmt::runtime(loop), isNext, count),
        [](const Item &item) {
          return int(
              std::ranges::count(item.subGroup, item.own() & 3, [](int x) { return x & 3; }));
        },
        kWholeSubGroups.first(1));
}

TEST_F(Groups, AFunctionAfterALoopSeesTheWorkItemsOfAllRounds) {
  for (const std::string loop :
       {"while (true) if (++result > (x & 3)) break;", "do result++; while (result < (x & 3));",
        "for (;;) { for (int i = 0; i < (x & 1); i++) result++;"
        "           if (result++ > (x & 3)) goto end; } end:"})
    expectEach(
        loop + "result = sub_group_non_uniform_reduce_add(x);",
        [](const Item &item) { return sum(item.subGroup); }, kWholeSubGroups.first(1));
}

TEST_F(Groups, ClustersRotationsAndIntelShufflesStayInTheirRuns) {
  expectEach(
      "result = sub_group_clustered_reduce_add(x, 4) + 1000 * sub_group_clustered_rotate(x, -1, 4)"
      "         + 1000000 * intel_sub_group_shuffle_down(x, -x, 3);",
      [](const Item &item) {
        auto cluster = item.subGroup.subspan(item.lane & -4, 4);
        int ahead = item.lane + 3, size = item.subGroupSize;
        return sum(cluster) + 1000 * cluster[(item.lane + 3) % 4] +
               1000000 * (ahead < size ? item.subGroup[ahead] : -item.subGroup[ahead - size]);
      },
      kWholeSubGroups);
}

TEST_F(Groups, ASubGroupBarrierShowsWhatANeighbourWrote) {
  expectEach(R"(local int cells[72];
                local int *row = cells + get_sub_group_id() * get_max_sub_group_size();
                row[lane] = 0;
                sub_group_barrier(CLK_LOCAL_MEM_FENCE);
                row[get_sub_group_size() - 1 - lane] = x;
                sub_group_barrier(CLK_LOCAL_MEM_FENCE);
                result = row[lane];)",
             [](const Item &item) { return item.subGroup.rbegin()[item.lane]; });
}

TEST_F(Groups, EachSubGroupKeepsItsOwnResultAcrossABarrier) {
  expectEach("result = sub_group_reduce_add(x); barrier(CLK_LOCAL_MEM_FENCE);",
             [](const Item &item) { return sum(item.subGroup); });
}

TEST_F(Groups, WorkGroupFunctionsFollowEachOtherInALoop) {
  expectEach(R"(for (int round = 0; round <= work_group_any(x > 0); round++) {
                  result += work_group_scan_inclusive_add(x + round);
                  result += 3 * work_group_reduce_min((double)x);
                  result += 7 * work_group_broadcast(x, 1, 0);
                })",
             [](const Item &item) {
               int once = sum(item.group.first(item.linearId + 1)) +
                          3 * std::ranges::min(item.group) + 7 * item.group[1];
               return std::ranges::max(item.group) > 0 ? 2 * once + item.linearId + 1 : once;
             });
}

TEST_F(Groups, ASubGroupMayWaitForALaterOne) {
  expectEach(R"(local atomic_int turn;
                if (get_local_linear_id() == 0) atomic_init(&turn, get_num_sub_groups() - 1);
                barrier(CLK_LOCAL_MEM_FENCE);
                if (lane == 0) {
                  while (atomic_load(&turn) != get_sub_group_id()) {}
                  atomic_fetch_sub(&turn, 1);
                }
                result = sub_group_reduce_add(x);
                result += 1000 * work_group_scan_exclusive_add(x);)",
             [](const Item &item) {
               return sum(item.subGroup) + 1000 * sum(item.group.first(item.linearId));
             });
}

TEST_F(Groups, AWorkItemMayWaitForALaterOneWithoutAskingAboutItsGroup) {
  auto kernel = build(R"(kernel void relay(volatile global int *next, global int *order) {
    int me = get_global_id(0), kept[3] = {me, 2 * me, 3 * me};
    if (me % 7 == 3) return;
    while (atomic_cmpxchg(&next[me / 40], me, me) != me) {}
    order[me] = kept[me % 3];
    atomic_xchg(&next[me / 40], me % 7 == 4 ? me - 2 : me - 1);
  })");
  auto order = zeros<cl_int>(80);
  run(kernel, {.global = 80, .local = 40}, buffer<cl_int>({39, 79}), order);
  EXPECT_EQ(read(order), tabulate(80, [](int i) { return i % 7 == 3 ? 0 : i * (i % 3 + 1); }));
}

class Waiting : public ClTest {
protected:
  /// Runs `statements` in three sub-groups, numbered `me`, and gives the `cells` that they leave.
  static std::vector<cl_int> cellsAfter(std::string_view statements, const char *options = "") {
    auto kernel = build(fmt::format(R"(kernel void f(volatile global int *cells) {{
      int me = get_sub_group_id();
      if (get_sub_group_local_id() == 0) {{ {} }}
    }})",
                                    statements),
                        options);
    auto cells = zeros<cl_int>(3);
    run(kernel, {.global = 48, .local = 48}, cells);
    return read(cells);
  }
};

TEST_F(Waiting, ACompareAndSwapMayWaitForAValueThatTheLoopCounts) {
  EXPECT_THAT(cellsAfter(R"(for (int turn = 2 - me; turn < 9;)
                              if (atomic_cmpxchg(cells, turn, turn + 1) == turn) turn += 3;)"),
              testing::ElementsAre(9, 0, 0));
}

TEST_F(Waiting, AConsumerMayStayAtAnEmptySlot) {
  EXPECT_THAT(cellsAfter(R"(if (me == 0) for (int n = 0; n < 2;) n += atomic_and(&cells[n], 6) & 1;
                            else atomic_or(&cells[me - 1], 2 * me + 1);)"),
              testing::ElementsAre(2, 4, 0));
}

TEST_F(Waiting, ASemaphoreMayBeWatchedBeforeItIsTaken) {
  EXPECT_THAT(cellsAfter(R"(int seen;
                            if (me == 2) atomic_add(cells, 5);
                            else do seen = *cells;
                                 while (!seen || atomic_cmpxchg(cells, seen, seen - 1) != seen);)"),
              testing::ElementsAre(3, 0, 0));
}

TEST_F(Waiting, WhatALoopWaitsForMayPassThroughPrivateMemory) {
  for (const char *options : {"", "-g"})
    EXPECT_THAT(cellsAfter(R"(int seen[8] = {0};
                              if (me == 2) atomic_inc(cells);
                              else do seen[cells[1]] = atomic_or(cells, 0);
                                   while (!seen[cells[2]]);)",
                           options),
                testing::ElementsAre(1, 0, 0));
}

TEST_F(Waiting, ALockWhoseOwnerWaitsMayBeWatchedWithoutAnAtomic) {
  EXPECT_THAT(cellsAfter(R"(volatile global int *lock = cells, *go = cells + 1;
                            if (me == 2) atomic_inc(go);
                            do while (*lock) {} while (atomic_xchg(lock, 1));
                            while (!atomic_or(go, 0)) {}
                            cells[2]++;
                            atomic_xchg(lock, 0);)"),
              testing::ElementsAre(0, 1, 3));
}

TEST_F(Groups, BlockReadsAndWritesStrideByTheSubGroupSize) {
  auto kernel = build(R"(kernel void swap_halves(global uint *values) {
    global uint *block = values + 32 * get_sub_group_id();
    intel_sub_group_block_write2(block, intel_sub_group_block_read2(block).yx);
  })");
  auto values = buffer(tabulate(64, std::identity()));
  run(kernel, {.global = 32, .local = 32}, values);
  EXPECT_EQ(read(values), tabulate(64, [](int i) { return i ^ 16; }));
}

TEST_F(Groups, BlockAccessToAnImageCountsBytesAndStopsAtTheEdge) {
  auto kernel = build(R"(kernel void shift(read_only image2d_t in, write_only image2d_t out) {
    uint2 texels = intel_sub_group_block_read2(in, (int2)(-4, 1));
    intel_sub_group_block_write(out, (int2)(4, 0), texels.x);
    intel_sub_group_block_write_ui(out, (int2)(4, 1), texels.y);
  })");
  const cl_image_format format{CL_R, CL_UNSIGNED_INT32};
  auto image = [&](std::vector<cl_int> &texels) {
    return create<Memory>(clCreateImage2D, context(), CL_MEM_USE_HOST_PTR, &format, 8, 2, 0,
                          texels.data());
  };
  auto in = tabulate(16, std::identity());
  std::vector<cl_int> out(16, -1);
  run(kernel, {.global = 8, .local = 8}, image(in), image(out));
  EXPECT_THAT(out, testing::ElementsAre(-1, 8, 8, 9, 10, 11, 12, 13, -1, 8, 8, 9, 10, 11, 12, 13));
}

} // namespace
} // namespace trefoil::test
