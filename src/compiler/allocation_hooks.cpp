// The linker sends this library's own calls of these functions here, and nobody else's. Each hook
// calls the process's function, and tells the thread's JobMemory, if it has one.
#include "compiler/support/compiler_thread.h"
#include "compiler/support/job_memory.h"

#include <string>

// libstdc++'s copy of these functions would allocate and free behind the hooks' backs.
template class std::basic_string<char>;

/// Declares the process's function as real::name, and starts the definition of its hook.
#define TREFOIL_HOOK(symbol, Result, name, parameters)                                             \
  namespace real {                                                                                 \
  Result name parameters asm("__real_" #symbol);                                                   \
  }                                                                                                \
  Result name parameters asm("__wrap_" #symbol);                                                   \
  Result name parameters

namespace trefoil::compiler::hooks {
namespace {

using std::align_val_t;
using std::nothrow_t;
using std::size_t;

/// LLVM does not survive a null pointer or an exception, so a failure abandons the job if it can.
/// `attempt` gives null on failure.
void *allocate(Allocator allocator, auto attempt) {
  void *block = attempt();
  JobMemory *memory = JobMemory::current();
  if (!memory) return block;
  // A lock or a static variable's guard that is never released would stop every later job.
  if (memory->isSharing()) return !block && memory->spendReserve() ? attempt() : block;
  if (block && memory->blocks.add(block, allocator)) return block;
  if (!memory->canBeAbandoned()) return block;
  if (block) freeBlock(block, allocator);
  abandonJobForLackOfMemory();
}

void *allocateOrThrow(Allocator allocator, auto throwingAttempt) {
  void *block = allocate(allocator, [&]() -> void * {
    try {
      return throwingAttempt();
    } catch (const std::bad_alloc &) {
      return nullptr;
    }
  });
  if (!block) throw std::bad_alloc();
  return block;
}

void *forget(void *block) {
  if (JobMemory *memory = JobMemory::current()) memory->blocks.remove(block);
  return block;
}

void beginSharing() {
  if (JobMemory *memory = JobMemory::current()) memory->beginSharing();
}

void endSharing() {
  if (JobMemory *memory = JobMemory::current()) memory->endSharing();
}

int noteLock(int error) {
  if (!error) beginSharing();
  return error;
}

} // namespace

// The C functions may answer a request for no bytes with null, which would look like a failure.

TREFOIL_HOOK(malloc, void *, allocateBytes, (size_t bytes)) {
  return allocate(Allocator::Malloc, [=] { return real::allocateBytes(bytes ? bytes : 1); });
}

TREFOIL_HOOK(calloc, void *, allocateZeros, (size_t count, size_t bytes)) {
  if (count == 0 || bytes == 0) count = bytes = 1;
  return allocate(Allocator::Malloc, [=] { return real::allocateZeros(count, bytes); });
}

TREFOIL_HOOK(realloc, void *, resize, (void *block, size_t bytes)) {
  return allocate(Allocator::Malloc, [=] {
    void *resized = real::resize(block, bytes ? bytes : 1);
    if (resized) forget(block);
    return resized;
  });
}

TREFOIL_HOOK(free, void, freeBytes, (void *block)) { real::freeBytes(forget(block)); }

TREFOIL_HOOK(_Znwm, void *, newObject, (size_t bytes)) {
  return allocateOrThrow(Allocator::New, [=] { return real::newObject(bytes); });
}

TREFOIL_HOOK(_Znam, void *, newArray, (size_t bytes)) {
  return allocateOrThrow(Allocator::NewArray, [=] { return real::newArray(bytes); });
}

TREFOIL_HOOK(_ZnwmSt11align_val_t, void *, newAligned, (size_t bytes, align_val_t alignment)) {
  return allocateOrThrow(alignedNew(alignment), [=] { return real::newAligned(bytes, alignment); });
}

TREFOIL_HOOK(_ZnwmRKSt9nothrow_t, void *, tryNew, (size_t bytes, const nothrow_t &tag)) {
  return allocate(Allocator::New, [&] { return real::tryNew(bytes, tag); });
}

TREFOIL_HOOK(_ZnwmSt11align_val_tRKSt9nothrow_t, void *, tryNewAligned,
             (size_t bytes, align_val_t alignment, const nothrow_t &tag)) {
  return allocate(alignedNew(alignment),
                  [&] { return real::tryNewAligned(bytes, alignment, tag); });
}

TREFOIL_HOOK(_ZdlPv, void, deleteObject, (void *block)) { real::deleteObject(forget(block)); }

TREFOIL_HOOK(_ZdlPvm, void, deleteSized, (void *block, size_t bytes)) {
  real::deleteSized(forget(block), bytes);
}

TREFOIL_HOOK(_ZdaPv, void, deleteArray, (void *block)) { real::deleteArray(forget(block)); }

TREFOIL_HOOK(_ZdaPvm, void, deleteSizedArray, (void *block, size_t bytes)) {
  real::deleteSizedArray(forget(block), bytes);
}

TREFOIL_HOOK(_ZdlPvSt11align_val_t, void, deleteAligned, (void *block, align_val_t alignment)) {
  real::deleteAligned(forget(block), alignment);
}

TREFOIL_HOOK(_ZdlPvmSt11align_val_t, void, deleteSizedAligned,
             (void *block, size_t bytes, align_val_t alignment)) {
  real::deleteSizedAligned(forget(block), bytes, alignment);
}

TREFOIL_HOOK(__cxa_guard_acquire, int, beginStatic, (void *guard)) {
  const int mustInitialize = real::beginStatic(guard);
  if (mustInitialize) beginSharing();
  return mustInitialize;
}

TREFOIL_HOOK(__cxa_guard_release, void, endStatic, (void *guard)) {
  endSharing();
  real::endStatic(guard);
}

TREFOIL_HOOK(__cxa_guard_abort, void, abortStatic, (void *guard)) {
  endSharing();
  real::abortStatic(guard);
}

TREFOIL_HOOK(pthread_once, int, callOnce, (pthread_once_t * flag, void (*initialize)())) {
  const SharedAllocations shared;
  return real::callOnce(flag, initialize);
}

TREFOIL_HOOK(pthread_mutex_lock, int, lockMutex, (pthread_mutex_t * mutex)) {
  return noteLock(real::lockMutex(mutex));
}

TREFOIL_HOOK(pthread_mutex_trylock, int, tryMutex, (pthread_mutex_t * mutex)) {
  return noteLock(real::tryMutex(mutex));
}

TREFOIL_HOOK(pthread_mutex_unlock, int, unlockMutex, (pthread_mutex_t * mutex)) {
  endSharing();
  return real::unlockMutex(mutex);
}

TREFOIL_HOOK(pthread_rwlock_rdlock, int, lockToRead, (pthread_rwlock_t * lock)) {
  return noteLock(real::lockToRead(lock));
}

TREFOIL_HOOK(pthread_rwlock_wrlock, int, lockToWrite, (pthread_rwlock_t * lock)) {
  return noteLock(real::lockToWrite(lock));
}

TREFOIL_HOOK(pthread_rwlock_unlock, int, unlockRwlock, (pthread_rwlock_t * lock)) {
  endSharing();
  return real::unlockRwlock(lock);
}

} // namespace trefoil::compiler::hooks
