#include "compiler/support/fork_gate.h"

#include <pthread.h>

namespace trefoil::compiler {
namespace {

pthread_rwlock_t gate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
constinit std::mutex loadedCode;

void beforeFork() {
  pthread_rwlock_wrlock(&gate);
  loadedCode.lock();
}

void afterForkInParent() {
  loadedCode.unlock();
  pthread_rwlock_unlock(&gate);
}

void afterForkInChild() {
  loadedCode.unlock();
  gate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
}

// Handlers that are registered later run earlier, so the locks of this file's users come first.
[[gnu::constructor(101)]] void watchForks() {
  pthread_atfork(beforeFork, afterForkInParent, afterForkInChild);
}

} // namespace

ForkDelay::ForkDelay() { pthread_rwlock_rdlock(&gate); }
ForkDelay::~ForkDelay() { pthread_rwlock_unlock(&gate); }

std::mutex &loadedCodeMutex() { return loadedCode; }

} // namespace trefoil::compiler
