// A fixture for kernels that run under TREFOIL_CHECK=1, which ctest sets.
#pragma once

#include "support/cl_test.h"

#include <fmt/format.h>

namespace trefoil::test {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

class CheckTest : public ClTest {
public:
  /// What the launch prints on stderr.
  static std::string reportsOf(cl_kernel kernel, const Range &range, const auto &...arguments) {
    setArguments(kernel, arguments...);
    testing::internal::CaptureStderr();
    run(kernel, range);
    return testing::internal::GetCapturedStderr();
  }

  static Kernel build3(std::string_view source) { return build(source, "-cl-std=CL3.0"); }

  static Buffer<cl_int> ints(size_t count) { return zeros<cl_int>(count); }
};

inline size_t countOf(std::string_view part, std::string_view text) {
  size_t count = 0;
  for (size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; ++at)
    ++count;
  return count;
}

/// Exactly one report, which has all of these parts.
auto isOneReport(const auto &...parts) {
  auto reports = [](const std::string &text) { return countOf(" in kernel '", text); };
  return testing::Matcher<std::string>(AllOf(testing::ResultOf(reports, 1), HasSubstr(parts)...));
}

} // namespace trefoil::test
