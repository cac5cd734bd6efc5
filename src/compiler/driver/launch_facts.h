// Decides what each new variant of a kernel assumes, and which launches it can serve.
#pragma once

#include "compiler/analysis/kernel_traits.h"
#include "compiler/analysis/specialization.h"
#include "contract/compiler.h"

namespace trefoil::compiler {

/// For a request that has none.
Size3 chooseLocalSize(const LaunchRequest &request, const KernelSignature &signature);

/// A request, with its local size settled and its facts worked out. Cheap enough for every launch.
class LaunchFacts {
public:
  LaunchFacts(const LaunchRequest &request, const KernelSignature &signature,
              const KernelTraits &traits);

  /// Absent if the kernel cannot tell.
  const std::optional<Size3> &localSize() const { return facts.localSize; }

  double items() const;
  /// Instructions that the launch may run, if its loops are as long as its arguments are large.
  double estimateWork() const;

  bool satisfies(const Specialization &assumed) const;

  /// What to compile for when no earlier variant fits. A fact that one of them relied on and that
  /// has now changed is given up for good, and after a few variants nearly all are, so that
  /// their number stays bounded.
  Specialization nextVariant(llvm::ArrayRef<const Specialization *> earlier, Effort effort,
                             unsigned naturalWidth) const;

private:
  std::uint64_t read(std::uint32_t offset, std::uint32_t bytes) const;
  bool steers(size_t argument) const;
  bool holds(const KnownArgument &known) const;
  void addArguments(Specialization &variant, bool withScalars) const;
  void giveUpChangedFacts(Specialization &variant, const Specialization &earlier) const;

  const LaunchRequest &request;
  const KernelSignature &signature;
  const KernelTraits &traits;
  Specialization facts; ///< All that is true of this launch, except its arguments.
};

} // namespace trefoil::compiler
