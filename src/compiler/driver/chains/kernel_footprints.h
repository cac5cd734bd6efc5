// What chains need of a kernel.
#pragma once

#include "compiler/driver/recent_entries.h"
#include "compiler/driver/variant_table.h"
#include "compiler/footprint/footprint.h"

namespace trefoil::compiler {

LaunchRange rangeOf(const LaunchFacts &launch);
/// What a launch gives for the model's pinnable arguments. Nothing unless that is little.
std::vector<Pin> pinsOf(const AccessModel &model, const KernelSignature &signature,
                        std::span<const std::byte> arguments, std::span<const Operand> operands);

/// Finds a kernel's access models in the background, and remembers their latest footprints.
class KernelFootprints {
public:
  /// It only keeps the references.
  KernelFootprints(const CodeFactory &factory, const VariantTable &table);

  static KernelFootprints &of(const ChainCommand &launch);

  /// Orders the model once commands that it might have served have taken long enough to repay it.
  void expect(std::uint64_t nanoseconds);
  /// See CompiledKernel::actsOnlyOnArguments.
  bool hasNoObstacle() const;

  struct Found {
    std::shared_ptr<const AccessModel> model;
    std::shared_ptr<const Footprint> footprint;
  };
  /// Nothing until the model is ready, which it then expects for the `nanoseconds` of the commands
  /// before the launch. Unless that `isUrgent`, it waits for better variants.
  std::optional<Found> find(const ChainCommand &launch, std::uint64_t nanoseconds, bool isUrgent);

  const CodeFactory &factory;

private:
  struct Known;

  /// Whether the model has been ordered by now.
  bool expect(const std::shared_ptr<Known> &known, llvm::ArrayRef<Pin> pins,
              std::uint64_t nanoseconds, bool isUrgent) const;
  std::shared_ptr<const Footprint> footprintOf(Known &known, const ChainCommand &launch) const;

  const VariantTable &table;
  const std::shared_ptr<Known> general;
  RecentEntries<Known> pinned; ///< Under the compile queue's mutex.
};

/// Every CompiledKernel is one.
class ChainableKernel : public CompiledKernel {
public:
  virtual KernelFootprints &footprints() = 0;
};

} // namespace trefoil::compiler
