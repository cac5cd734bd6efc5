// Decides how much compile time a kernel's launches have earned.
#pragma once

#include "compiler/driver/launch_facts.h"

#include <atomic>

namespace trefoil::compiler {

/// One kernel's record. Effort only ever rises.
class EffortMeter {
public:
  Effort choose(const LaunchRequest &request, const LaunchFacts &launch,
                const KernelTraits &traits);

  /// Counts the time that a launch takes towards the next choice. This object must outlive it.
  void time(Dispatch &dispatch);

private:
  bool isHigh = false;
  double workSoFar = 0;
  double itemsSoFar = 0;
  std::atomic<double> secondsSoFar = 0;
};

} // namespace trefoil::compiler
