// Checks ranges of seeds under the driver's settings, and counts what they have covered.
#pragma once

#include "generate/generate.h"
#include "verdict.h"

namespace trefoil::generator {

struct Tally {
  using Counts = std::map<std::string, std::uint64_t>;

  /// Lists every kind and plan, with no seeds.
  Tally();

  std::uint64_t seeds = 0, failures = 0;
  Counts kinds, plans;
};

/// Like runIsolated(), it needs a process that has not loaded a driver.
struct Survey {
  Mix mix = Mix::usual();
  bool spreads = false; ///< The seed chooses the driver's settings, and not the environment.
  unsigned secondsEach = 60;

  void run(std::uint64_t first, std::uint64_t count, Tally &tally,
           const std::function<void(const std::string &failure)> &report) const;
  /// Checks any sample under the settings of a seed.
  Verdict judge(std::uint64_t seed, const Sample &sample) const;
  /// The seed, its kinds and settings, and what went wrong.
  std::string describe(std::uint64_t seed, const Verdict &verdict) const;
};

} // namespace trefoil::generator
