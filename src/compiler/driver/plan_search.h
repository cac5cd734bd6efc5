// Which of a variant's candidate plans to try next.
#pragma once

#include "compiler/plan/plan.h"

namespace trefoil::compiler {

/// Corrects the estimate of each candidate by how wrong it was for the most similar plan that has
/// been measured, and tries the most promising.
class PlanSearch {
public:
  PlanSearch() = default;
  /// The first candidate is the best until another wins.
  explicit PlanSearch(std::vector<Plan> candidates);

  const std::vector<Plan> &candidates() const { return plans; }
  std::size_t best() const { return bestIndex; }
  /// Nothing once the search has settled. An exhaustive one does not before it has tried all.
  std::optional<std::size_t> next(bool isExhaustive) const;
  /// `ratio` is that of the candidate's time to the best one's.
  void conclude(std::size_t candidate, bool hasWon, double ratio);

  /// The results so far, for the kernel cache.
  std::string save() const;
  /// Needs what a search among the same candidates has saved.
  void restore(llvm::StringRef saved);

private:
  double promiseOf(const Plan &plan) const;

  std::vector<Plan> plans;
  std::vector<double> times; ///< Relative to the first candidate's, or 0 if it has not been tried.
  std::size_t bestIndex = 0;
};

} // namespace trefoil::compiler
