// Decides what a new variant assumes: enough to be fast, and so little that variants stay few.
#pragma once

#include "compiler/driver/launch_facts.h"

namespace trefoil::compiler {

/// A variant that a kernel has, or has on order.
struct EarlierVariant {
  const Specialization *facts;
  bool isTuned;
};

/// Leaves in `facts` only what `other` assumes too.
void keepCommonFacts(Specialization &facts, const Specialization &other);

/// Whether it assumes the value of a scalar argument, or a global size other than 1.
bool assumesScalars(const Specialization &facts);
void dropScalars(Specialization &facts);

/// Of two variants that can serve a launch, the one with the higher rank should.
unsigned rankOf(const Specialization &facts);

struct Assumptions {
  /// For a *general* variant, which serves other sizes and scalars than those of `launch` too.
  Specialization general(const LaunchFacts &launch, Effort effort) const;
  /// For a *tuned* one, which assumes `facts`, but for those that have changed since an earlier
  /// tuned variant.
  Specialization tuned(Specialization facts) const;
  /// Fills in what follows from the other facts, and drops what cannot matter.
  Specialization settled(Specialization facts) const;

  const KernelTraits &traits;
  unsigned naturalWidth;
  llvm::SmallVector<EarlierVariant> earlier;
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
