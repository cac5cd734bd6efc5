// Decides what a new variant assumes: enough to be fast, and so little that variants stay few.
#pragma once

#include "compiler/driver/launch_facts.h"

namespace trefoil::compiler {

/// Leaves in `facts` only what `other` assumes too.
void keepCommonFacts(Specialization &facts, const Specialization &other);

/// Of two variants that can serve a launch, the one with the higher rank should.
unsigned rankOf(const Specialization &facts);

struct Assumptions {
  /// For a variant of normal effort, which serves other sizes and scalars than those of `launch`.
  Specialization general(const LaunchFacts &launch) const;
  /// For one of high effort. It assumes `facts`, but for those that have changed since an earlier
  /// one.
  Specialization tuned(Specialization facts) const;
  /// Fills in what follows from the other facts, and drops what cannot matter.
  Specialization settled(Specialization facts) const;

  const KernelTraits &traits;
  unsigned naturalWidth;
  llvm::SmallVector<const Specialization *> earlier; ///< Of the kernel's variants and orders.
};

/// Which facts hold for most of the time that a variant runs.
class FactTally {
public:
  void add(const Specialization &exactFacts, double seconds);
  /// What the launches that took most of the time have in common. A scalar must have repeated.
  /// Needs at least one launch, and starts the tally afresh.
  Specialization take();

private:
  struct Kind {
    Specialization facts;
    double seconds;
    unsigned launches;
  };
  std::vector<Kind> kinds;
};

} // namespace trefoil::compiler
