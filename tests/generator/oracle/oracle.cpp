#include "oracle.h"

#include "collectives.h"
#include "work_item.h"

#include <algorithm>

namespace trefoil::generator {
namespace {

std::size_t volume(const Extent &extent) { return extent[0] * extent[1] * extent[2]; }

Extent pointAt(std::size_t index, const Extent &extent) {
  return {index % extent[0], index / extent[0] % extent[1], index / extent[0] / extent[1]};
}

/// Runs groups in rising order, and lets the work-items of each take turns.
class Interpreter {
public:
  Interpreter(const Program &program, const FlatProgram &flat, const Launch &launch, Luck luck)
      : program_(program), launch_(launch), memory_(program, launch, luck),
        stepper_(program, flat, launch, memory_) {}

  Expectation run() {
    Extent groups{};
    for (int d = 0; d < 3; ++d) {
      require(launch_.global[d] % launch_.local[d] == 0, "groups do not fill the range");
      groups[d] = launch_.global[d] / launch_.local[d];
    }
    for (std::size_t i = 0; i < volume(groups); ++i)
      runGroup(pointAt(i, groups));
    return memory_.takeBuffers();
  }

private:
  using Team = std::span<WorkItem>;
  using Members = std::vector<WorkItem *>;

  static bool canRun(const WorkItem &item) { return item.state <= WorkItem::Polls; }

  void runGroup(const Extent &group) {
    memory_.beginGroup();
    std::vector<WorkItem> items(volume(launch_.local));
    for (std::size_t i = 0; i < items.size(); ++i) {
      items[i] = {i, group, pointAt(i, launch_.local)};
      stepper_.enterKernel(items[i]);
    }
    auto count = [&](WorkItem::State state) {
      return std::size_t(std::ranges::count(items, state, &WorkItem::state));
    };
    while (count(WorkItem::Finished) < items.size()) {
      bool moved = false;
      for (WorkItem &item : items)
        if (canRun(item)) moved |= stepper_.run(item);
      if (count(WorkItem::NeedsSubGroup))
        moved |= meetInTeams(items, subGroupSize(program_, launch_), WorkItem::NeedsSubGroup);
      if (count(WorkItem::NeedsItemsInStep))
        moved |= meetInTeams(items, kItemsInStep, WorkItem::NeedsItemsInStep);
      if (count(WorkItem::NeedsGroup) == items.size()) moved |= meet(items, WorkItem::NeedsGroup);
      require(moved, count(WorkItem::Polls) ? "deadlock" : "part of a group misses a barrier");
    }
  }

  bool meetInTeams(Team all, std::size_t size, WorkItem::State need) {
    bool met = false;
    for (std::size_t first = 0; first < all.size(); first += size)
      met |= meet(all.subspan(first, std::min(size, all.size() - first)), need);
    return met;
  }

  /// Once the whole team has stopped, those who are furthest behind take their step together.
  bool meet(Team team, WorkItem::State need) {
    if (std::ranges::any_of(team, canRun)) return false;
    Members members;
    std::vector<int> earliest;
    for (WorkItem &item : team) {
      if (item.state == WorkItem::Finished) continue;
      std::vector<int> time = stepper_.timeOf(item);
      if (members.empty() || time < earliest) {
        members.clear();
        earliest = time;
      }
      if (time == earliest) members.push_back(&item);
    }
    if (members.empty() || members[0]->state != need) return false;

    const Stmt &s = *stepper_.lastStep(*members[0]).statement;
    bool takesAny = s.kind == Stmt::InStep || (s.kind == Stmt::Collective &&
                                               collectives()[s.id].team == Collective::ActiveItems);
    require(takesAny || members.size() == team.size(), "part of a group misses a barrier");
    switch (s.kind) {
    case Stmt::Barrier: memory_.beginPhase(); break;
    case Stmt::Collective: applyCollective(s, members, team[0].index); break;
    case Stmt::InStep: assignInStep(s, members, team[0].index); break;
    default: requireOneFlag(s, members);
    }
    for (WorkItem *member : members)
      member->state = WorkItem::Ready;
    return true;
  }

  void applyCollective(const Stmt &s, const Members &items, std::size_t first) {
    std::vector<Member> members;
    for (const WorkItem *item : items) {
      Evaluator &evaluator = stepper_.switchTo(*item);
      members.push_back({item->index - first, evaluator.evaluate(s.exprs[1])[0],
                         evaluator.evaluate(s.exprs[2])[0]});
    }
    std::vector<Lane> results = computeCollective(collectives()[s.id], s.exprs[1].type, members);
    for (std::size_t i = 0; i < items.size(); ++i)
      stepper_.switchTo(*items[i]).store(s.exprs[0], {results[i]});
  }

  /// Work-items in step cannot race with each other, so they count as the first of them.
  void assignInStep(const Stmt &s, const Members &items, std::size_t first) {
    std::vector<std::pair<Address, Value>> stores;
    for (const WorkItem *item : items) {
      Evaluator &evaluator = stepper_.switchTo(*item);
      memory_.actAs(first);
      Address place = evaluator.locate(s.exprs[0]);
      bool isShared = program_.variables[place.variable].space != Space::Private;
      for (const auto &earlier : stores)
        require(!isShared || earlier.first != place, "race");
      stores.emplace_back(place, evaluator.evaluate(s.exprs[1]));
    }
    for (std::size_t i = 0; i < items.size(); ++i) {
      stepper_.switchTo(*items[i]);
      memory_.actAs(first);
      memory_.store(stores[i].first, s.exprs[0].type, stores[i].second);
    }
  }

  void requireOneFlag(const Stmt &await, const Members &items) {
    auto flagOf = [&](const WorkItem *item) {
      return stepper_.switchTo(*item).pointer(await.exprs[1]);
    };
    for (const WorkItem *item : items)
      require(flagOf(item) == flagOf(items[0]), "several flags are awaited as one");
  }

  const Program &program_;
  const Launch &launch_;
  Memory memory_;
  Stepper stepper_;
};

/// A race is benign if the results are the same whatever the racy reads give. With other luck a
/// launch may read less of its inputs, but no more.
void requireSameResults(const Program &program, const Expectation &usual,
                        const Expectation &other) {
  for (const auto &[id, image] : usual) {
    const Variable &buffer = program.variables[id];
    require(buffer.isConst || buffer.isRacy ? other.at(id).after.size() <= image.after.size()
                                            : other.at(id) == image,
            "a result depends on a race");
  }
}

} // namespace

std::vector<Expectation> interpret(const Program &program) {
  FlatProgram flat = flatten(program);
  std::vector<Expectation> expectations;
  for (const Launch &launch : program.launches) {
    auto runWith = [&](Luck luck) { return Interpreter(program, flat, launch, luck).run(); };
    expectations.push_back(runWith(Luck::AlwaysZero));
    if (std::ranges::none_of(program.variables, &Variable::isRacy)) continue;
    for (Luck luck : {Luck::AlwaysOne, Luck::Changing})
      requireSameResults(program, expectations.back(), runWith(luck));
  }
  return expectations;
}

} // namespace trefoil::generator
