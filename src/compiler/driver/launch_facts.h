// What is true of one launch, and which variants can serve it.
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
  /// Of a launch that has been prepared.
  LaunchFacts(const Dispatch &dispatch, std::span<const std::byte> arguments,
              const KernelSignature &signature, const KernelTraits &traits);

  /// What the second constructor needs to find in a Dispatch.
  Tuning toTuning() const;

  /// Absent if the kernel cannot tell.
  const std::optional<Size3> &localSize() const { return facts.localSize; }
  /// See Specialization.
  Size3 groupRoom() const;
  double items() const;
  /// Instructions that the launch may run, if its loops are as long as its arguments are large.
  double estimateWork() const;
  /// The same for launches whose sizes and steering arguments are the same.
  std::uint64_t fingerprint() const;

  /// Whether code that assumes this much gives the right result.
  bool satisfies(const Specialization &assumed) const;
  /// Whether such code was planned for fewer work-items than a gang could take here.
  bool outgrows(const Specialization &assumed) const;
  /// All that is true of the launch and might make code faster.
  Specialization exactFacts() const;

  const LaunchRequest request;

private:
  void describeRange();
  void describeBuffers();
  bool exceedsCache() const;
  std::uint64_t findTwins() const;
  bool isTrackedBuffer(size_t argument) const;
  std::uint64_t read(std::uint32_t offset, std::uint32_t bytes) const;
  bool steers(size_t argument) const;

  const KernelSignature &signature;
  const KernelTraits &traits;
  Specialization facts; ///< All that is true of this launch, except its arguments.
};

} // namespace trefoil::compiler
