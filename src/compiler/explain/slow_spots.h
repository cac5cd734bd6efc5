// The places where a kernel's lanes do not work as one, for TREFOIL_EXPLAIN.
#pragma once

#include "compiler/explain/slow_causes.h"
#include "compiler/plan/plan.h"
#include "compiler/target/target.h"

#include <set>

namespace trefoil::compiler {

class SlowSpots {
public:
  explicit SlowSpots(const KernelSignature &signature) : signature(signature) {}

  /// If the plan found lanes to be slower than none, notes what they would have met.
  /// Needs the kernel as it was when the plan was chosen.
  void addRejectedLanes(llvm::Function &kernel, const Specialization &facts, const Plan &plan,
                        const Target &target);
  /// `laneByLane` holds the instructions of the scalar function that were not widened.
  void add(llvm::Function &function, const Neighbours &lanes, bool smallBuffers,
           const llvm::SmallPtrSetImpl<const llvm::Instruction *> &laneByLane);

  /// Indented lines, in the order of the source. Equal spots of one line are named once.
  std::string describe() const;

private:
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
