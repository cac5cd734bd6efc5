#include "compiler/driver/effort.h"

#include <chrono>

namespace trefoil::compiler {
namespace {

/// In instructions. A kernel gets all optimisations from the first launch of this size on...
constexpr double kLargeLaunch = 1e6;
/// ...or once its small launches have taken about as long as compiling it again will.
constexpr double kManyLaunches = 1e9;

/// Lanes repay the inlining of a huge kernel once it has run for this long for each instruction,
/// which is about half of what compiling takes...
constexpr double kSecondsPerInstruction = 1e-4;
/// ...or is asked to run this many work-items, as both times grow with its size.
constexpr double kManyItems = 1 << 20;

class Stopwatch final : public LaunchObserver {
public:
  explicit Stopwatch(std::atomic<double> &seconds) : seconds(seconds) {}

  void beforeFirstGroup() noexcept override { start = Clock::now(); }
  void afterLastGroup() noexcept override {
    seconds += std::chrono::duration<double>(Clock::now() - start.load()).count();
  }

private:
  using Clock = std::chrono::steady_clock;
  std::atomic<double> &seconds;
  std::atomic<Clock::time_point> start;
};

} // namespace

Effort EffortMeter::choose(const LaunchRequest &request, const LaunchFacts &launch,
                           const KernelTraits &traits) {
  if (isHigh) return Effort::High;
  if (request.isRecorded) {
    isHigh = true;
  } else if (traits.inlinedSize) {
    itemsSoFar += launch.items();
    isHigh = itemsSoFar >= kManyItems ||
             secondsSoFar >= kSecondsPerInstruction * double(traits.inlinedSize);
  } else {
    double work = launch.estimateWork();
    workSoFar += work;
    isHigh = traits.isHuge || work >= kLargeLaunch || workSoFar >= kManyLaunches;
  }
  return isHigh ? Effort::High : Effort::Normal;
}

void EffortMeter::time(Dispatch &dispatch) {
  dispatch.observer = std::make_shared<Stopwatch>(secondsSoFar);
}

} // namespace trefoil::compiler
