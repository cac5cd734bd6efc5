// Helpers for tests of the language beyond OpenCL C 1.2.
#pragma once

#include "compiler/frontend/program_test.h"

namespace trefoil::test {

class LanguageTest : public ProgramTest {
public:
  /// Several gangs and a partial one, whatever the CPU.
  static constexpr int kItems = 72;
  static inline const std::string kVersion2 = "-cl-std=CL2.0";

  /// Runs `kernel void k(global int *out)` in groups of 24, and gives out[0..kItems).
  static std::vector<cl_int> resultsOf(const std::string &source,
                                       const std::string &options = kVersion2) {
    auto out = zeros<cl_int>(kItems);
    run(kernelNamed(buildProgram(source, options), "k"), {.global = kItems, .local = 24}, out);
    return read(out);
  }

  static std::vector<cl_int> forEachItem(auto formula) {
    std::vector<cl_int> values(kItems);
    for (int item = 0; item < kItems; ++item)
      values[item] = formula(item);
    return values;
  }
};

} // namespace trefoil::test
