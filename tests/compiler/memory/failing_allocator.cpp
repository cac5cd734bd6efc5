#include "compiler/memory/failing_allocator.h"

#include "contract/compiler_memory.h"

#include <atomic>
#include <cstdlib>
#include <pthread.h>

namespace trefoil::test {
namespace {

std::atomic<long> made, doomed;

bool hasCompilersStack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return false;
  size_t bytes = 0;
  pthread_attr_getstacksize(&attributes, &bytes);
  pthread_attr_destroy(&attributes);
  return bytes == kCompilerStackBytes;
}

void *allocate(size_t bytes, size_t alignment) {
  thread_local const bool isCompiler = hasCompilersStack();
  if (isCompiler && ++made == doomed) throw std::bad_alloc();
  void *block = nullptr;
  if (posix_memalign(&block, std::max(alignment, sizeof(void *)), bytes) != 0)
    throw std::bad_alloc();
  return block;
}

} // namespace

void failCompilerAllocation(long number) {
  doomed = 0;
  made = 0;
  doomed = number;
}

long compilerAllocations() { return made; }

} // namespace trefoil::test

// The library's other forms call these.
void *operator new(size_t bytes) { return trefoil::test::allocate(bytes, alignof(max_align_t)); }
void *operator new(size_t bytes, std::align_val_t alignment) {
  return trefoil::test::allocate(bytes, size_t(alignment));
}
void operator delete(void *block) noexcept { std::free(block); }
void operator delete(void *block, std::align_val_t) noexcept { std::free(block); }
