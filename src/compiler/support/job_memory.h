// Lets a job of the compiler that cannot be unwound give back what it has allocated.
#pragma once

#include "compiler/support/block_ledger.h"

#include <pthread.h>

namespace trefoil::compiler {

/// Knows the blocks that this library has allocated on one thread, and not yet freed.
/// allocation_hooks.cpp keeps it up to date.
///
/// Blocks that are allocated under a lock, or for a static variable's initialiser, are not the
/// job's. That is how LLVM builds all that its threads share, and it must outlast the job.
class JobMemory {
public:
  /// Becomes the calling thread's.
  explicit JobMemory(BlockLedger &blocks);
  JobMemory(const JobMemory &) = delete;
  ~JobMemory();

  /// Null outside a job.
  static JobMemory *current() {
    return hasKey ? static_cast<JobMemory *>(pthread_getspecific(key)) : nullptr;
  }

  void beginSharing() { ++sharingDepth; }
  void endSharing() { sharingDepth -= sharingDepth > 0; }
  bool isSharing() const { return sharingDepth > 0; }
  /// Whether the thread holds nothing but memory, so that its frames can be skipped.
  bool canBeAbandoned() const { return !isSharing() && unwindingDepth == 0; }

  /// Makes room for an allocation that must not fail. False if that has been done before.
  bool spendReserve();

  /// Frees the job's blocks. Nothing that the job made may be used afterwards, or destroyed.
  void freeAll();

  BlockLedger &blocks;

private:
  friend class UnwindOnFailure;

  // A thread_local would allocate at each thread's first use, and end the process if that failed.
  static pthread_key_t key;
  static const bool hasKey;

  unsigned sharingDepth = 0;
  unsigned unwindingDepth = 0;
  void *reserve;
};

/// While this lives, a failed allocation throws std::bad_alloc and does not abandon the job. It is
/// for our own code that has a file to close, and must not let the exception pass through LLVM.
class UnwindOnFailure {
public:
  UnwindOnFailure() {
    if (memory) ++memory->unwindingDepth;
  }
  UnwindOnFailure(const UnwindOnFailure &) = delete;
  ~UnwindOnFailure() {
    if (memory) --memory->unwindingDepth;
  }

private:
  JobMemory *memory = JobMemory::current();
};

/// The same, and what is allocated meanwhile is not the job's, so that others may be given it.
class SharedAllocations {
public:
  SharedAllocations() {
    if (memory) memory->beginSharing();
  }
  SharedAllocations(const SharedAllocations &) = delete;
  ~SharedAllocations() {
    if (memory) memory->endSharing();
  }

private:
  JobMemory *memory = JobMemory::current();
};

} // namespace trefoil::compiler
