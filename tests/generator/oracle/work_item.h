// Runs one work-item for as long as it needs no other.
#pragma once

#include "evaluate.h"
#include "flatten.h"

namespace trefoil::generator {

struct WorkItem {
  enum State {
    Ready,
    Polls, ///< It will try its last step again.
    // In these three, its last step is still to be carried out, together with others.
    NeedsSubGroup,
    NeedsItemsInStep,
    NeedsGroup,
    Finished,
  };

  std::size_t index = 0; ///< In its group.
  Extent group{}, local{};
  State state = Ready;
  int next = 0;
  std::vector<int> callers;
  std::vector<int> turns; ///< Of each loop, since it was last entered.
};

class Stepper {
public:
  Stepper(const Program &program, const FlatProgram &flat, const Launch &launch, Memory &memory)
      : program_(program), flat_(flat), launch_(launch), memory_(memory),
        evaluator_(program, launch, memory) {}

  /// Makes `item` the one that accesses memory and evaluates expressions.
  Evaluator &switchTo(const WorkItem &item);
  void enterKernel(WorkItem &item);
  /// Needs an item that is ready or polls. Returns whether it got any further.
  bool run(WorkItem &item);

  const Step &lastStep(const WorkItem &item) const { return flat_.steps[item.next - 1]; }
  /// When the last step happens, by the source's structure: the calls and turns of loops that lead
  /// to it. Work-items are together where this is equal, and the one with the least is behind.
  std::vector<int> timeOf(const WorkItem &item) const;

private:
  void step(WorkItem &item);
  int caseTaken(const Stmt &s);
  void execute(const Stmt &s, WorkItem &item);
  void updateAtomically(const Stmt &s);
  void await(const Stmt &s, WorkItem &item);
  void storeUnspecified(const Stmt &s);
  void call(const Stmt &s, WorkItem &item);
  void leave(const Stmt &s, WorkItem &item);

  const Program &program_;
  const FlatProgram &flat_;
  const Launch &launch_;
  Memory &memory_;
  Evaluator evaluator_;
  int steps_ = 0;
};

} // namespace trefoil::generator
