// Keeps Clang's and LLVM's needs away from the application's threads.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <csignal>
#include <exception>
#include <optional>
#include <type_traits>

namespace trefoil::compiler {

class BlockLedger;

/// What the compiler's threads block: the application's signals belong on its own threads.
sigset_t asynchronousSignals();

/// Runs `job` on a large stack and in the default floating-point environment, and waits for it.
/// Rethrows what the job throws. A fatal error inside LLVM becomes a CompileError.
///
/// Any allocation may abandon the job, which frees all that it has allocated. So a job must not
/// leave its memory where others can reach it, until its last allocation is over. Return the
/// result, as the template below allows, or make it under SharedAllocations (job_memory.h).
/// What a later job is to work on belongs in a JobSeries.
void runOnCompilerThread(llvm::function_ref<void()> job);

/// For JobSeries: the job also owns the blocks that `blocks` holds already.
void runOnCompilerThread(BlockLedger &blocks, llvm::function_ref<void()> job);

template <typename Job, typename Result = std::invoke_result_t<Job>>
  requires(!std::is_void_v<Result>)
Result runOnCompilerThread(Job job) {
  std::optional<Result> result;
  runOnCompilerThread([&] { result.emplace(job()); });
  return std::move(*result);
}

/// Ends the current job with an error, from code that LLVM or Clang has called. They are built
/// without exceptions, so no destructor runs, and the job's memory is freed block by block.
/// Throws the error instead if there is no job, or if the job holds more than memory.
[[noreturn]] void abandonJob(std::exception_ptr error);
[[noreturn]] void abandonJobForLackOfMemory();

} // namespace trefoil::compiler
