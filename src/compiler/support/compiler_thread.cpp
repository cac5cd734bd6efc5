#include "compiler/support/compiler_thread.h"

#include "contract/compiler.h"
#include "contract/compiler_memory.h"

#include <llvm/Support/ErrorHandling.h>

#include <cfenv>
#include <csetjmp>
#include <csignal>
#include <mutex>
#include <pthread.h>

namespace trefoil::compiler {
namespace {

struct Job {
  llvm::function_ref<void()> body;
  std::exception_ptr failure;
  std::jmp_buf exit;
};

thread_local Job *currentJob = nullptr;

/// Each job holds it for reading and fork() for writing, so that a child never inherits a lock
/// that LLVM held, or a static variable that it was initialising.
pthread_rwlock_t forkGate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

void installHandlers() {
  llvm::install_fatal_error_handler([](void *, const char *reason, bool) {
    abandonJob(std::make_exception_ptr(CompileError(reason)));
  });
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { abandonJob(std::make_exception_ptr(std::bad_alloc())); });
  pthread_atfork([] { pthread_rwlock_wrlock(&forkGate); }, [] { pthread_rwlock_unlock(&forkGate); },
                 [] { forkGate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP; });
}

void *runJob(void *job) {
  currentJob = static_cast<Job *>(job);
  std::fesetenv(FE_DFL_ENV);
  pthread_rwlock_rdlock(&forkGate);
  if (setjmp(currentJob->exit) == 0) {
    try {
      currentJob->body();
    } catch (...) {
      currentJob->failure = std::current_exception();
    }
  }
  pthread_rwlock_unlock(&forkGate);
  return nullptr;
}

/// The application's signals belong on the application's threads.
sigset_t asynchronousSignals() {
  sigset_t signals;
  sigfillset(&signals);
  for (int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS})
    sigdelset(&signals, fault);
  return signals;
}

} // namespace

void abandonJob(std::exception_ptr error) {
  if (!currentJob) std::rethrow_exception(error);
  currentJob->failure = std::move(error);
  std::longjmp(currentJob->exit, 1);
}

void runOnCompilerThread(llvm::function_ref<void()> body) {
  if (currentJob) return body();
  requireMemoryForCompiler();
  static std::once_flag installed;
  std::call_once(installed, installHandlers);

  Job job{.body = body};
  const sigset_t blocked = asynchronousSignals();
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kCompilerStackBytes);
  pthread_attr_setsigmask_np(&attributes, &blocked);
  pthread_t thread;
  const int error = pthread_create(&thread, &attributes, runJob, &job);
  pthread_attr_destroy(&attributes);
  if (error) throw std::bad_alloc();
  pthread_join(thread, nullptr);
  if (job.failure) std::rethrow_exception(job.failure);
}

} // namespace trefoil::compiler
