#include "core/memory/allocations.h"

#include "core/chains/passed_work.h"
#include "core/process_scheduler.h"

#include <algorithm>

namespace trefoil {
namespace {

std::size_t alignmentOf(const Allocation::Description &description) {
  return std::max<std::size_t>(description.alignment, kMemoryAlignment);
}

} // namespace

Allocation::Allocation(Description description)
    : description_(std::move(description)),
      storage_(description_.bytes + alignmentOf(description_) - kMemoryAlignment),
      data_(storage_.data() +
            -reinterpret_cast<std::uintptr_t>(storage_.data()) % alignmentOf(description_)) {
  storage_.clear(scheduler());
}

std::shared_ptr<const Allocation> Allocations::add(const Allocation::Description &description,
                                                   cl_int error) {
  try {
    auto allocation =
        allocateDespitePassedWork([&] { return std::make_shared<const Allocation>(description); });
    const std::lock_guard guard(mutex_);
    byAddress_.emplace(allocation->data(), allocation);
    return allocation;
  } catch (const std::bad_alloc &) {
    fail(error, "there is no memory left for an allocation of {} bytes", description.bytes);
  }
}

std::shared_ptr<const Allocation> Allocations::find(const void *pointer) const {
  if (!pointer) return nullptr;
  const std::lock_guard guard(mutex_);
  const auto nearest = byAddress_.lower_bound(pointer);
  if (nearest == byAddress_.end()) return nullptr;
  const MemoryExtent extent = nearest->second->extent();
  return std::less<const void *>()(pointer, extent.begin + extent.bytes) ? nearest->second
                                                                         : nullptr;
}

std::shared_ptr<const Allocation>
Allocations::findHostPointer(const void *pointer, std::uint64_t bytes, cl_int error) const {
  auto allocation = find(pointer);
  if (allocation)
    require(bytes <= allocation->bytesFrom(pointer), error,
            "the object takes {} bytes, but the allocation ends {} bytes after host_ptr", bytes,
            allocation->bytesFrom(pointer));
  return allocation;
}

void Allocations::remove(const void *pointer) noexcept {
  decltype(byAddress_)::node_type removed; // Unmapped after the lock is released.
  const std::lock_guard guard(mutex_);
  removed = byAddress_.extract(pointer);
}

} // namespace trefoil
