// How work is cut into chunks and stages, which cannot be provoked or seen through the API.
#include "core/process_scheduler.h"
#include "runtime/head_start.h"
#include "runtime/replay.h"
#include "runtime/scheduling/partition.h"
#include "runtime/side_by_side.h"

#include <gmock/gmock.h>

namespace trefoil {
namespace {

using runtime::Partition;

struct Units final : runtime::Work {
  Units(std::uint64_t count, std::uint64_t nanosecondsEach) {
    units = count;
    unitNanoseconds = nanosecondsEach;
  }
  void run(std::uint64_t, std::uint64_t, unsigned) noexcept override {}
};

/// Some work, divided for a team that has all its threads.
struct Divided {
  Divided(const runtime::Work &work, unsigned threads) : partition(threads), threads(threads) {
    partition.divide(work, threads, threads);
  }
  Partition::Chunk firstChunkOf(unsigned place) {
    Partition::Cursor cursor = partition.cursorFor(place);
    return partition.claim(cursor, threads);
  }
  Partition partition;
  unsigned threads;
};

TEST(Partition, OneThreadAloneClaimsEveryUnitOnceHoweverOftenItIsDividedAnew) {
  Partition partition(600);
  for (const std::uint64_t units : {2, 7, 64, 1000, 20003})
    for (const unsigned most : {1, 2, 3, 16, 65, 600})
      for (const std::uint64_t cost : {0, 10, 1000000}) {
        const unsigned threads = std::min<std::uint64_t>(most, units);
        partition.divide(Units(units, cost), threads, threads);
        std::vector<int> claims(units);
        Partition::Cursor cursor = partition.cursorFor(threads - 1);
        EXPECT_FALSE(partition.isExhausted());
        while (const auto chunk = partition.claim(cursor, threads))
          for (auto unit = chunk.first; unit < chunk.end; ++unit)
            ++claims.at(unit);
        ASSERT_EQ(std::ranges::count(claims, 1), units) << threads << " threads, cost " << cost;
        EXPECT_TRUE(partition.isExhausted());
      }
}

TEST(Partition, ChunksCoverMoreUnitsThanFitIn32Bits) {
  constexpr std::uint64_t kUnits = (std::uint64_t{1} << 33) + 5;
  Divided divided(Units(kUnits, 1), 1);
  Partition::Cursor cursor = divided.partition.cursorFor(0);
  std::uint64_t next = 0;
  while (const auto chunk = divided.partition.claim(cursor, 1))
    ASSERT_EQ(chunk.first, std::exchange(next, chunk.end));
  EXPECT_EQ(next, kUnits);
}

TEST(Partition, APlaceStartsAtItsOwnRangeWhoeverComesFirst) {
  Divided divided(Units(4000, 1000), 4);
  for (const unsigned place : {2, 0, 3, 1})
    EXPECT_EQ(divided.firstChunkOf(place).first, place * 1000);
}

TEST(Partition, AThreadTakesFromItsNeighboursFirst) {
  constexpr unsigned kHome = 77;
  Divided divided(Units(256, 1000), 256);
  Partition::Cursor cursor = divided.partition.cursorFor(kHome);
  for (unsigned distance = 0; distance < 256; ++distance)
    ASSERT_EQ(divided.partition.claim(cursor, 256).first, kHome ^ distance);
}

TEST(Partition, ALowEstimateDoesNotGiveOneThreadMostOfTheWork) {
  Partition partition(16);
  partition.divide(Units(640, 1), 1, 16);
  Partition::Cursor cursor = partition.cursorFor(0);
  EXPECT_LE(partition.claim(cursor, 1).end, 10);
}

std::shared_ptr<Units> orderedUnits(std::uint64_t count, std::uint64_t nanosecondsEach) {
  const auto work = std::make_shared<Units>(count, nanosecondsEach);
  work->startsInOrder = true;
  return work;
}

/// Whether threads that take turns, from the highest seat down, get the units in rising order.
bool isHandedOutInOrder(const runtime::Work &work) {
  constexpr unsigned kThreads = 4;
  Divided divided(work, kThreads);
  std::uint64_t next = 0;
  for (unsigned turn = 0; next < work.units; ++turn) {
    const auto chunk = divided.firstChunkOf(kThreads - 1 - turn % kThreads);
    if (!chunk || chunk.first != next) return false;
    next = chunk.end;
  }
  return true;
}

TEST(Partition, UnitsThatMayWaitStartInRisingOrderWhoeverComesFirst) {
  for (const std::uint64_t units : {1, 2, 7, 100003})
    for (const std::uint64_t cost : {0, 10, 1000000})
      EXPECT_TRUE(isHandedOutInOrder(*orderedUnits(units, cost))) << units << " of cost " << cost;
  EXPECT_FALSE(isHandedOutInOrder(Units(4000, 1000)));
}

TEST(Partition, LongUnitsThatMayWaitGoToAllThreadsOneAtATime) {
  EXPECT_EQ(Divided(*orderedUnits(100000, 1000), 4).firstChunkOf(0).end, 1);
}

TEST(Partition, UnitsThatMayWaitKeepTheirOrderBesideOtherWork) {
  runtime::SideBySide together;
  together.add(orderedUnits(4000, 1000));
  together.add(std::make_shared<Units>(4000, 1000));
  EXPECT_TRUE(isHandedOutInOrder(together));
}

TEST(Partition, UnitsThatMayWaitKeepTheirOrderInAReplay) {
  const std::vector<runtime::RecordedWork> steps{{orderedUnits(4000, 1000), 0},
                                                 {std::make_shared<Units>(4000, 1000), 1}};
  const auto replay = runtime::makeReplay(std::make_shared<runtime::Sequence>(steps, nullptr), 4);
  replay->run(0, replay->units, 0);
  for (const bool isInOrder : {true, false}) {
    ASSERT_TRUE(replay->nextStage());
    EXPECT_EQ(isHandedOutInOrder(*replay), isInOrder);
  }
}

TEST(Replay, QueuedRunsKeepNoCodeAliveThatHasBeenReplaced) {
  struct EverBetter final : runtime::Work {
    void run(std::uint64_t, std::uint64_t, unsigned) noexcept override {}
    bool isOutdated() const noexcept override { return true; }
    std::unique_ptr<Work> withBetterCode() const override { return std::make_unique<EverBetter>(); }
  };
  const auto code = std::make_shared<int>();
  const std::vector<runtime::RecordedWork> steps{{std::make_shared<EverBetter>(), 0}};
  steps[0].work->owners = {code};
  const auto sequence = std::make_shared<runtime::Sequence>(steps, nullptr);
  for (int run = 0; run < 100; ++run)
    runtime::makeReplay(sequence, 1)->run(0, 1, 0);
  EXPECT_EQ(code.use_count(), 3); // This test's, the recorded work's and the latest work's.
}

TEST(HeadStart, EachUnitRunsOnceWhetherBeforeOrInItsTurn) {
  struct Counting final : runtime::Work {
    explicit Counting(std::span<std::atomic<int>> runs) : runs(runs) { units = runs.size(); }
    void run(std::uint64_t first, std::uint64_t end, unsigned) noexcept override {
      for (auto &count : runs.subspan(first, end - first))
        ++count;
    }
    std::span<std::atomic<int>> runs;
  };
  std::vector<std::atomic<int>> runs(100000);
  runtime::HeadStart work(std::make_unique<Counting>(runs));
  work.offer(scheduler(), scheduler().topology().allSeats());
  while (runs[0] == 0)
    std::this_thread::yield();
  for (std::uint64_t first = 0; first < work.units; first += 100)
    work.run(first, first + 100, 0);
  EXPECT_FALSE(work.nextStage());
  EXPECT_TRUE(std::ranges::all_of(runs, [](int count) { return count == 1; }));
}

} // namespace
} // namespace trefoil
