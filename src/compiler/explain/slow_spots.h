// The places where a kernel's lanes do not work as one, for TREFOIL_EXPLAIN.
#pragma once

#include "compiler/explain/slow_causes.h"
#include "compiler/plan/plan.h"
#include "compiler/vectorize/vectorizer.h"

#include <set>

namespace trefoil::compiler {

class SlowSpots {
public:
  explicit SlowSpots(const KernelSignature &signature) : signature(signature) {}

  /// For GangOptions: the vectorizer notes here what it runs lane by lane.
  llvm::SmallPtrSet<const llvm::Instruction *, 8> laneByLane;

  /// If the plan found lanes to be slower than none, notes what they would have met.
  /// Needs the kernel as choosePlan saw it.
  void addRejectedLanes(llvm::Function &kernel, const Specialization &facts, const Plan &plan,
                        const Target &target);
  /// Needs a scalar region that has just been widened with these options.
  void addRegion(llvm::Function &region, const GangOptions &options);

  /// Indented lines, in the order of the source. Equal spots of one line are named once.
  std::string describe() const;

private:
  void add(llvm::Function &function, const Neighbours &lanes, bool smallBuffers);
  void add(const SourceLine &place, SlowSpot spot);

  struct Line {
    std::string text;
    std::set<SlowSpot> spots;
  };

  const KernelSignature &signature;
  SourceLines sourceLines;
  std::string heading;
  std::map<std::pair<std::string, unsigned>, Line> lines;
};

} // namespace trefoil::compiler
