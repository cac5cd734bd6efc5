#pragma once

#include <cfenv>

namespace trefoil::runtime {

/// Kernels and the compiler round to nearest, keep subnormals and never trap, whatever the thread's
/// owner has chosen. The owner gets its modes and its exception flags back.
class DefaultFloatingPoint {
public:
  DefaultFloatingPoint() : raised_(std::fetestexcept(FE_ALL_EXCEPT)) {
    // Modes and flags apart: saving the whole environment takes several times as long.
    fegetmode(&modes_);
    fesetmode(FE_DFL_MODE);
  }
  DefaultFloatingPoint(const DefaultFloatingPoint &) = delete;
  ~DefaultFloatingPoint() {
    if (const int added = std::fetestexcept(FE_ALL_EXCEPT) & ~raised_) std::feclearexcept(added);
    fesetmode(&modes_);
  }

private:
  int raised_;
  femode_t modes_{};
};

} // namespace trefoil::runtime
