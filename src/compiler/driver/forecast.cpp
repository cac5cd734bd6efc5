#include "compiler/driver/forecast.h"

namespace trefoil::compiler {
namespace {

/// In instructions.
constexpr double kLargeLaunch = 1e6;
/// For a kernel that keeps its calls: its running time and compile time both grow with its size.
constexpr double kManyItems = 1 << 20;

constexpr double kLeastCompileSeconds = 0.01;
constexpr double kCompileSecondsPerInstruction = 2e-4;
constexpr double kHighEffortFactor = 1.5;

/// For one instruction of one work-item, on one CPU.
constexpr double kSecondsInLanes = 0.03e-9, kSecondsWithoutLanes = 0.12e-9;
/// The share of its time that a launch can hope to save with better code.
constexpr double kLikelyGain = 0.5;

} // namespace

bool isLarge(const LaunchFacts &launch, const KernelTraits &traits) {
  if (launch.request.isRecorded) return true;
  if (traits.inlinedSize) return launch.items() >= kManyItems;
  return traits.isHuge || launch.estimateWork() >= kLargeLaunch;
}

double expectedCompileSeconds(const KernelTraits &traits, const Variant *known) {
  const bool isHigh = known && known->facts.effort == Effort::High;
  if (isHigh || (known && !traits.inlinedSize))
    return std::max(kLeastCompileSeconds,
                    known->current.load()->compileSeconds * (isHigh ? 1 : kHighEffortFactor));
  return kLeastCompileSeconds +
         kCompileSecondsPerInstruction * double(std::max(traits.size, traits.inlinedSize));
}

bool waitingPays(const LaunchFacts &launch, const KernelTraits &traits, const Variant *fitting) {
  double secondsPerWork = fitting ? fitting->secondsPerWork.load() : 0;
  if (secondsPerWork == 0) {
    const bool hasLanes = !fitting || fitting->current.load()->layout.plan.width > 1;
    secondsPerWork = (hasLanes ? kSecondsInLanes : kSecondsWithoutLanes) *
                     std::max(1.0, double(traits.inlinedSize) / double(traits.size)) /
                     launch.request.computeUnits;
  }
  return kLikelyGain * secondsPerWork * launch.estimateWork() >
         expectedCompileSeconds(traits, fitting);
}

} // namespace trefoil::compiler
