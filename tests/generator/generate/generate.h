#pragma once

#include "oracle/oracle.h"

namespace trefoil::generator {

/// A valid, race-free program, and what each of its launches must compute.
struct Sample {
  Program program;
  std::vector<Expectation> expectations;
};

/// The same seed always gives the same sample.
Sample generate(std::uint64_t seed);

} // namespace trefoil::generator
