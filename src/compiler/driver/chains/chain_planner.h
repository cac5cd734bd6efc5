// Decides which queued commands run together, and whether that pays.
#pragma once

#include "compiler/driver/chains/chain_reach.h"
#include "compiler/driver/chains/staged_chain.h"
#include "compiler/driver/contest.h"

namespace trefoil::compiler {

/// Any number of threads may use it at once. It must outlive its chains.
class ChainPlanner {
public:
  explicit ChainPlanner(const Toolchain &toolchain) : toolchain(toolchain), codes(toolchain) {}

  /// See Compiler::planChain.
  std::shared_ptr<Chain> plan(ChainSource &source);
  void explainObstacle(const Obstacle &obstacle);

private:
  class PlannedChain;

  /// What is known of the chains that run the same code on the same sizes.
  struct Record {
    /// Fused runs are the challenger. Code and data change, so a verdict lasts only for a while.
    Contest contest = Contest::ofLikeLaunches();
    std::optional<bool> verdict;
    double seconds = 0; ///< Since this contest began.
    double nextContest = 0, patience = 0;
    bool isExplained = false;
  };

  Staging stage(const ChainReach &reach, unsigned threads);
  std::shared_ptr<Chain> decide(const Members &members, StagedChain staged);
  /// Gives the first verdict when it is reached.
  std::optional<Contest::Verdict> note(Record &record, bool wasFused, double bytes, double seconds);

  const Toolchain &toolchain;
  DerivedCodes codes;
  // The compile queue's mutex guards these, and the records.
  std::map<std::uint64_t, std::shared_ptr<Record>> records;
  std::map<std::string, unsigned> obstacles; ///< How often each has been met.
};

} // namespace trefoil::compiler
