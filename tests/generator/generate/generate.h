#pragma once

#include "oracle/oracle.h"

namespace trefoil::generator {

/// How seeds get their kinds.
struct Mix {
  /// Any kind, seldom enough to leave most seeds their fast plans.
  static Mix usual();

  Kinds kinds;
  bool isHunt = false;  ///< Every seed has some of them.
  bool isSmall = false; ///< Kernels have a few statements and one launch.

  Kinds kindsOf(std::uint64_t seed) const;
};

/// A valid program, and what each of its launches must compute.
struct Sample {
  Program program;
  std::vector<Expectation> expectations;
};

/// The same seed and mix always give the same sample.
Sample generate(std::uint64_t seed, const Mix &mix = Mix::usual());

} // namespace trefoil::generator
