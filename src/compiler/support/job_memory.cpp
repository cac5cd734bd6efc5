#include "compiler/support/job_memory.h"

#include <malloc.h>
#include <sys/mman.h>

namespace trefoil::compiler {
namespace {

/// Address space only. A malloc that cannot grow its heap maps a page for every block, and LLVM
/// allocates some thousands when it registers its passes.
constexpr std::size_t kReserveBytes = 16 << 20;

} // namespace

pthread_key_t JobMemory::key;
const bool JobMemory::hasKey = pthread_key_create(&key, nullptr) == 0;

JobMemory::JobMemory(BlockLedger &blocks)
    : blocks(blocks), reserve(mmap(nullptr, kReserveBytes, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {
  if (hasKey) pthread_setspecific(key, this);
}

JobMemory::~JobMemory() {
  if (hasKey) pthread_setspecific(key, nullptr);
  spendReserve();
}

bool JobMemory::spendReserve() {
  if (reserve == MAP_FAILED) return false;
  munmap(reserve, kReserveBytes);
  reserve = MAP_FAILED;
  return true;
}

void JobMemory::freeAll() {
  blocks.freeAll();
  malloc_trim(0); // The job may have taken all that the process can have.
}

} // namespace trefoil::compiler
