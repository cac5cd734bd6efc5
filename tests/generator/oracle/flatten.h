// Turns statement trees into jumps, so that a work-item can stop at a barrier and go on later.
#pragma once

#include "tree/program.h"

namespace trefoil::generator {

struct Step {
  enum Kind {
    Execute, ///< A statement that has no nested blocks and is no jump within its function.
    Jump,
    JumpUnless, ///< On the statement's condition.
    Dispatch,   ///< A switch. One jump for each of its blocks follows.
    EnterLoop,
    NextTurn,
    Unlock, ///< The end of a section.
    Gather, ///< Before and after a wait that takes a whole sub-group or group.
    End,    ///< The closing brace of a function.
  };

  Kind kind;
  const Stmt *statement = nullptr;
  int target = 0;
  int loop = -1; ///< The innermost one that holds this step.
};

struct Loop {
  int start = 0, outer = -1;
};

struct FlatProgram {
  std::vector<Step> steps;
  std::vector<int> entries; ///< Of each function.
  std::vector<Loop> loops;
};

/// Throws InvalidProgram if a jump has nowhere to go.
FlatProgram flatten(const Program &program);

} // namespace trefoil::generator
