#include "compiler/driver/chains/chain_planner.h"

#include <llvm/ADT/Hashing.h>

#include <set>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// Less stays in the cache anyway.
constexpr double kFewestBytes = 1 << 20;
/// How often the commands must name each byte. Bands are copied in and out.
constexpr double kLeastReuse = 1.1, kLeastReuseOfBands = 4;
constexpr uint64_t kHarmlessBytes = 32 << 20, kMostTemporaries = 3;
constexpr size_t kMostRecords = 1024;
/// A first verdict lasts this many times as long as its contest took, and later ones ever longer.
constexpr double kFirstPatience = 32;
/// A pair is explained when it has been met this often.
constexpr unsigned kHotPair = 3;

/// The commands run as usual.
class NoChain final : public Chain {
public:
  NoChain(size_t commands, bool mayComeLater) {
    length = std::max<size_t>(commands, 1);
    isPromising = mayComeLater;
  }
  void noteTime(uint64_t) noexcept override {}
};

/// Alike for chains that differ only in how often they repeat their launches, and where they begin.
uint64_t keyOf(ArrayRef<Member> members, const StagedChain &staged) {
  std::set<uint64_t> parts;
  for (const Member &member : members)
    parts.insert(hash_combine(member.command->kernel
                                  ? hash_value(member.command->kernel->signature().name)
                                  : hash_code(0),
                              member.model ? member.model->instructions : 0, member.command->kind,
                              hash_combine_range(member.footprint->box.extent)));
  for (const auto &code : staged.codes)
    parts.insert(hash_value(code.get()));
  return hash_combine(hash_combine_range(parts), staged.unneeded.empty());
}

/// One by one, the commands would need the pages of only a few temporaries at a time.
bool needsTooMuchMemory(const Members &members, const StagedChain &staged) {
  uint64_t temporaries = 0, largest = 0, stores = 0;
  for (const auto [index, array] : enumerate(members.arrays)) {
    if (!array.isBlank() || !array.belongsTo(0, staged.summary.commands) ||
        is_contained(staged.unneeded, index))
      continue;
    temporaries += array.bytes;
    largest = std::max(largest, array.bytes);
  }
  for (const TileStore &store : staged.schedule.stores)
    stores += store.rows * store.width;
  return temporaries > std::max(kHarmlessBytes, kMostTemporaries * largest) ||
         stores > kLargestStoreBytes;
}

/// False if the application has taken hold of a released buffer again.
bool provideArrays(const Members &members, const StagedChain &staged) {
  for (const uint32_t index : staged.unneeded)
    if (!members.arrays[index].buffer->giveUp(members.arrays[index].operands)) return false;
  for (const auto [index, array] : enumerate(members.arrays)) {
    if (array.firstUser >= staged.summary.commands || !array.isBlank() ||
        is_contained(staged.unneeded, index))
      continue;
    array.buffer->providePages(members.isOverwritten(index));
  }
  return true;
}

} // namespace

class ChainPlanner::PlannedChain final : public Chain {
public:
  PlannedChain(ChainPlanner &planner, std::shared_ptr<Record> record, double bytes, size_t commands)
      : planner(planner), record(std::move(record)), bytes(bytes), timesToCome(commands) {
    length = commands;
  }

  void fuse(StagedChain chain, uint64_t expectedNanoseconds) {
    staged = std::move(chain);
    phases = staged.schedule.makePhases(expectedNanoseconds);
    arguments = std::as_bytes(std::span(&schedule, 1));
    timesToCome = 1;
  }

  void noteTime(uint64_t nanoseconds) noexcept override try {
    seconds += 1e-9 * double(std::max<uint64_t>(nanoseconds, 1));
    if (--timesToCome > 0) return;
    const std::optional<Contest::Verdict> news =
        planner.note(*record, !phases.empty(), bytes, seconds);
    if (news && planner.toolchain.settings.explain)
      errs() << explainChainVerdict(name, news->ratio, news->challengerWins);
  } catch (const std::bad_alloc &) { // NOLINT(bugprone-empty-catch): the next run counts.
  }

private:
  ChainPlanner &planner;
  const std::shared_ptr<Record> record;
  const double bytes;
  size_t timesToCome;
  double seconds = 0;
  StagedChain staged;
  const Schedule *const schedule = &staged.schedule;
};

std::shared_ptr<Chain> ChainPlanner::plan(ChainSource &source) {
  const ChainReach reach(source, toolchain.settings.explain);
  // Code for a part of the chain would soon be of no use.
  if (reach.lacksModel) return std::make_shared<NoChain>(reach.longest(), true);
  Staging staging = stage(reach, source.threads);
  auto *staged = std::get_if<StagedChain>(&staging);
  const bool lacksCode = !staged && std::get<Unstaged>(staging) == Unstaged::LacksCode;
  // A fed kernel lies beyond the reach.
  if (reach.obstacle && !lacksCode && (!staged || staged->summary.commands <= reach.longest()))
    explainObstacle(*reach.obstacle);
  if (staged) return decide(reach.members, std::move(*staged));
  // Otherwise each of many unrelated commands would look at all that follow it.
  return std::make_shared<NoChain>(reach.longest() / (lacksCode ? 1 : 2), lacksCode);
}

Staging ChainPlanner::stage(const ChainReach &reach, unsigned threads) {
  const Members &members = reach.members;
  const ChainTools tools{members, codes, toolchain.target.costs, threads};
  const auto reuses = [&](size_t count, double times) {
    const auto [distinct, named] = members.bytesOf(count);
    return count >= 2 && (toolchain.settings.fusion == Fusion::Always ||
                          (distinct >= kFewestBytes && named >= times * distinct));
  };
  const auto isSettled = [&](const Staging &staging) {
    const auto *staged = std::get_if<StagedChain>(&staging);
    return staged ? !needsTooMuchMemory(members, *staged)
                  : std::get<Unstaged>(staging) == Unstaged::LacksCode;
  };
  if (reach.inBands > reach.inSlabs && reuses(reach.inBands, kLeastReuseOfBands))
    if (Staging staging = stageInBands(tools, reach.inBands, reach.bands); isSettled(staging))
      return staging;

  bool mayFeed = reach.inSlabs > 0 && reach.inSlabs < members.list.size();
  for (size_t count = reach.inSlabs; reuses(count + mayFeed, kLeastReuse); mayFeed = false) {
    Staging staging = stageInSlabs(tools, count, mayFeed);
    const auto *staged = std::get_if<StagedChain>(&staging);
    if (!staged || isSettled(staging)) return staging;
    count = staged->summary.commands / 2;
  }
  return Unstaged::Impossible;
}

std::shared_ptr<Chain> ChainPlanner::decide(const Members &members, StagedChain staged) {
  const CompilerSettings &settings = toolchain.settings;
  const ArrayRef<Member> list = ArrayRef(members.list).take_front(staged.summary.commands);
  const uint64_t key = keyOf(list, staged);
  CompileQueue::Lock lock = CompileQueue::instance().lock();
  if (records.size() == kMostRecords && !records.contains(key)) records.clear();
  if (!records[key]) records[key] = std::make_shared<Record>();
  const std::shared_ptr<Record> record = records[key];
  const bool isEager = settings.fusion == Fusion::Always;
  const bool fuses = isEager || record->verdict.value_or(record->contest.isChallengersTurn());
  const bool isPromising = record->verdict.value_or(true);
  const bool isNews = isEager || (fuses && !std::exchange(record->isExplained, true));
  lock.unlock();

  auto chain = std::make_shared<PlannedChain>(*this, record, members.bytesOf(list.size()).second,
                                              list.size());
  chain->isPromising = isPromising;
  SmallVector<const ChainCommand *> commands;
  uint64_t nanoseconds = 0;
  for (const Member &member : list) {
    commands.push_back(member.command);
    nanoseconds += member.command->expectedNanoseconds;
  }
  if (settings.explain || settings.watchBackgroundJob) chain->name = nameOfChain(commands);
  if (!fuses) return chain;
  if (!provideArrays(members, staged)) return nullptr;

  staged.summary.tiles = staged.schedule.tiles;
  staged.summary.unwrittenBuffers = staged.unneeded.size();
  if (isNews && settings.explain) errs() << explainChain(chain->name, staged.summary);
  chain->fuse(std::move(staged), nanoseconds);
  return chain;
}

std::optional<Contest::Verdict> ChainPlanner::note(Record &record, bool wasFused, double bytes,
                                                   double seconds) {
  if (toolchain.settings.fusion == Fusion::Always) return std::nullopt;
  const CompileQueue::Lock lock = CompileQueue::instance().lock();
  record.seconds += seconds;
  if (record.verdict) {
    if (record.seconds >= record.nextContest)
      record = Record{.patience = 2 * record.patience, .isExplained = true};
    return std::nullopt;
  }
  record.contest.add({wasFused, 0, bytes, seconds});
  const std::optional<Contest::Verdict> verdict = record.contest.verdict();
  if (!verdict) return std::nullopt;
  const bool isFirst = record.patience == 0;
  if (isFirst) record.patience = kFirstPatience;
  record.verdict = verdict->challengerWins;
  record.nextContest = record.seconds * (1 + record.patience);
  return isFirst ? verdict : std::nullopt;
}

void ChainPlanner::explainObstacle(const Obstacle &obstacle) {
  const std::string line = explainUnfused(obstacle);
  CompileQueue::Lock lock = CompileQueue::instance().lock();
  if (obstacles.size() == kMostRecords && !obstacles.contains(line)) return;
  const bool isDue =
      ++obstacles[line] == (toolchain.settings.fusion == Fusion::Always ? 1 : kHotPair);
  lock.unlock();
  if (isDue) errs() << line;
}

} // namespace trefoil::compiler
