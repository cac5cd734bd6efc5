// The memory that must be free before any of the compiler's code runs.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>

namespace trefoil {

/// Address space only: pages are taken as they are touched. The front end's limits on nesting
/// keep the deepest recursion well below this.
inline constexpr std::size_t kCompilerStackBytes = 256 << 20;
/// For loading the compiler. Covers the 128 MiB that malloc maps for a new thread, and an ordinary
/// program.
inline constexpr std::size_t kCompilerHeapBytes = 192 << 20;

/// Neither the compiler's static initialisers nor the start of a thread can recover from a failed
/// allocation, so a process that is close to its cap is refused beforehand, with std::bad_alloc.
inline void requireMemoryForCompiler(std::size_t heapBytes = kCompilerHeapBytes) {
  const std::size_t bytes = kCompilerStackBytes + heapBytes;
  void *probe = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (probe == MAP_FAILED) throw std::bad_alloc();
  munmap(probe, bytes);
}

} // namespace trefoil
