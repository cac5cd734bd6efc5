// Learns from the times of a kernel's launches which code it should have next.
#pragma once

#include "compiler/driver/variant_table.h"

namespace trefoil::compiler {

/// A variant that has run for a while is reviewed: if most of its time goes into launches with
/// more facts in common, or if it has only normal effort, a better variant is ordered. Otherwise
/// its other plans get their trials, one at a time.
class KernelTuner final : public Tuner {
public:
  /// It only keeps the references.
  KernelTuner(CodeFactory &factory, VariantTable &table) : factory(factory), table(table) {}

  /// Runs the launch with the variant's current code. `chosenAt` is the epoch before its choice.
  Dispatch dispatch(const LaunchFacts &launch, Variant &variant, std::uint32_t chosenAt);
  /// See LaunchFacts::estimateWork. 0 if it is not known.
  double secondsPerWork() const { return measuredSecondsPerWork.load(std::memory_order_relaxed); }
  /// Waits until the variant's challenger, if it has one, has been compiled.
  static void awaitChallenger(Variant &variant);

  Dispatch chooseAgain(const Dispatch &launch, std::span<const std::byte> arguments) override;
  void noteTime(const Dispatch &launch, std::span<const std::byte> arguments,
                RunTime time) noexcept override;

private:
  /// What is left to do when the lock has been released.
  struct Outcome {
    std::string report, results;
  };

  const CompilerSettings &settings() const { return factory.toolchain.settings; }
  std::string explain(Code &code) const;
  void adaptTiming(Variant &variant, const LaunchFacts &launch, double seconds);
  void review(Variant &variant);
  bool canAfford(double seconds) const;
  void beginTrial(Variant &variant, double launchSeconds);
  Outcome continueTrial(Variant &variant, const Code &ran, const LaunchFacts &launch,
                        double seconds);
  Outcome conclude(Variant &variant, const Trial &trial, Contest::Verdict verdict);
  void makeCurrent(Variant &variant, Code &code);

  CodeFactory &factory;
  VariantTable &table;
  std::atomic<double> measuredSecondsPerWork = 0;
  // The compile queue's mutex guards these.
  double secondsRun = 0;
  double secondsInTrials = 0; ///< Compiling challengers, and losing time in their turns.
};

} // namespace trefoil::compiler
