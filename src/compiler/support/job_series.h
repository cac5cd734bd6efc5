// Lets one job of the compiler go on from where another has stopped.
#pragma once

#include "compiler/support/compiler_thread.h"
#include "compiler/support/job_memory.h"

#include <memory>

namespace trefoil::compiler {

/// Keeps a State between jobs that run one after the other. The state goes with a job that fails,
/// and so does the memory that earlier jobs have allocated for it.
template <typename State> class JobSeries {
public:
  /// Like runOnCompilerThread. `job` gets a `std::unique_ptr<State> &`, which is null at first, and
  /// returns a value that can be copied.
  template <typename Job> auto run(Job job) {
    std::unique_ptr<BlockLedger> ledger =
        blocks ? std::move(blocks) : std::make_unique<BlockLedger>();
    std::optional<std::invoke_result_t<Job, std::unique_ptr<State> &>> copy;
    runOnCompilerThread(*ledger, [&] {
      std::unique_ptr<State> own = std::move(state); // Nobody destroys it if the job is abandoned.
      const auto result = job(own);
      const SharedAllocations callers;
      copy = result;
      state = std::move(own);
    });
    blocks = std::move(ledger);
    return std::move(*copy);
  }

private:
  std::unique_ptr<State> state;
  std::unique_ptr<BlockLedger> blocks;
};

} // namespace trefoil::compiler
