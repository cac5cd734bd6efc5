#include "compiler/driver/plan_search.h"

#include <cmath>

using namespace llvm;

namespace trefoil::compiler {
namespace {

constexpr size_t kMaxTrials = 24;
/// By how much the ratio of two estimates may be wrong, for each step between their plans.
constexpr double kErrorPerStep = 1.15;
/// A candidate that seems this many times slower than the best is not worth a trial.
constexpr double kHopeless = 2.5;

unsigned stepsBetween(const Plan &a, const Plan &b) {
  auto doublings = [](unsigned x, unsigned y) { return Log2_32(std::max(x, y) / std::min(x, y)); };
  constexpr unsigned kOtherLayout = 4;
  const bool isAlike = a.laneDimension == b.laneDimension && a.acrossGroups == b.acrossGroups &&
                       (a.width == 1) == (b.width == 1);
  return (isAlike ? doublings(a.width, b.width) : kOtherLayout) + doublings(a.rows, b.rows) +
         2 * (a.breadthFirst != b.breadthFirst) + (a.narrowTiles != b.narrowTiles) +
         2 * (a.folded != b.folded) + 3 * (a.vectors != b.vectors) +
         2 * (a.bypassesCache != b.bypassesCache);
}

} // namespace

PlanSearch::PlanSearch(std::vector<Plan> candidates)
    : plans(std::move(candidates)), times(plans.size()) {
  times.front() = 1;
}

/// The time that it might have with some luck.
double PlanSearch::promiseOf(const Plan &plan) const {
  std::pair<unsigned, double> nearest{UINT_MAX, 0};
  for (auto [other, time] : zip(plans, times))
    if (time > 0)
      nearest = std::min(
          nearest, {stepsBetween(plan, other), time * plan.cyclesPerItem / other.cyclesPerItem});
  return nearest.second / std::pow(kErrorPerStep, nearest.first);
}

std::optional<size_t> PlanSearch::next(bool isExhaustive) const {
  if (!isExhaustive && times.size() - count(times, 0.0) > kMaxTrials) return std::nullopt;
  std::optional<size_t> chosen;
  double bar = isExhaustive ? INFINITY : kHopeless * times[bestIndex];
  for (auto [index, plan] : enumerate(plans))
    if (times[index] == 0)
      if (const double promise = promiseOf(plan); promise < bar)
        std::tie(chosen, bar) = std::pair(index, promise);
  return chosen;
}

void PlanSearch::conclude(size_t candidate, bool hasWon, double ratio) {
  times[candidate] = times[bestIndex] * ratio;
  if (hasWon) bestIndex = candidate;
}

std::string PlanSearch::save() const {
  std::string saved(sizeof bestIndex + times.size() * sizeof(double), '\0');
  std::memcpy(saved.data(), &bestIndex, sizeof bestIndex);
  std::memcpy(saved.data() + sizeof bestIndex, times.data(), times.size() * sizeof(double));
  return saved;
}

void PlanSearch::restore(StringRef saved) {
  if (saved.size() != save().size()) return;
  std::memcpy(&bestIndex, saved.data(), sizeof bestIndex);
  std::memcpy(times.data(), saved.data() + sizeof bestIndex, times.size() * sizeof(double));
}

} // namespace trefoil::compiler
