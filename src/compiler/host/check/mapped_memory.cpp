#include "compiler/host/check/mapped_memory.h"

#include <cerrno>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace trefoil::compiler::check {
namespace {

constexpr std::uintptr_t kPageBytes = 4096;

/// Of the system calls that fail with EFAULT where the CPU would fault, futex is one that sandboxes
/// allow, and that can write without changing anything: it adds 0, atomically.
bool canAccess(std::uintptr_t word, bool isWrite) {
  std::uint32_t nobodyWaits = 0;
  const long result =
      isWrite ? syscall(SYS_futex, &nobodyWaits, FUTEX_WAKE_OP_PRIVATE, 0, 0L, word,
                        FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0x7ff))
              : syscall(SYS_futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0L, &nobodyWaits, 0x7ff);
  return result >= 0 || errno != EFAULT;
}

} // namespace

bool MappedMemory::allows(std::uintptr_t address, std::uint64_t bytes, bool isWrite) {
  if (bytes == 0) return true;
  const std::uintptr_t last = address + bytes - 1;
  if (last < address) return false;
  llvm::DenseSet<std::uintptr_t> &known = isWrite ? writable : readable;
  for (std::uintptr_t page = address / kPageBytes; page <= last / kPageBytes; ++page) {
    if (known.contains(page)) continue;
    if (!canAccess(page * kPageBytes, isWrite)) return false;
    known.insert(page);
  }
  return true;
}

} // namespace trefoil::compiler::check
