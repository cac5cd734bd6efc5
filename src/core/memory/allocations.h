// Memory that the application names by its address: shared virtual memory, unified shared memory,
// and buffers with a device address. To a CPU they are all the same.
#pragma once

#include "contract/compiler.h"
#include "core/device.h"
#include "runtime/storage.h"

#include <map>

namespace trefoil {

class Allocation {
public:
  /// The API that made it, and that may free it.
  enum class Origin : std::uint8_t { Svm, Usm, Buffer };

  struct Description {
    Origin origin = Origin::Svm;
    std::uint64_t bytes = 0;
    cl_uint alignment = 0;   ///< 0 or a power of two.
    bool isReadOnly = false; ///< For kernels.
    // Only kept for clGetMemAllocInfoINTEL.
    cl_uint usmType = 0;
    cl_bitfield usmFlags = 0;
    std::shared_ptr<Device> device;
  };

  explicit Allocation(Description description);

  const Description &description() const { return description_; }
  std::byte *data() const { return data_; }
  MemoryExtent extent() const { return {data(), description_.bytes, description_.isReadOnly}; }
  /// From a pointer into the allocation to its end.
  std::uint64_t bytesFrom(const void *pointer) const {
    return data() + description_.bytes - static_cast<const std::byte *>(pointer);
  }

private:
  Description description_;
  runtime::Storage storage_;
  std::byte *data_;
};

/// The allocations of one context. Commands share the ownership of those that they name, so one
/// that is freed too early stays mapped until they have run.
class Allocations {
public:
  /// Fails with `error` if there is no memory left.
  std::shared_ptr<const Allocation> add(const Allocation::Description &description, cl_int error);
  /// The allocation that the pointer points into, or null.
  std::shared_ptr<const Allocation> find(const void *pointer) const;
  /// The same for the `host_ptr` of a memory object. Fails with `error` if its bytes do not fit.
  std::shared_ptr<const Allocation> findHostPointer(const void *pointer, std::uint64_t bytes,
                                                    cl_int error) const;
  /// Does nothing unless an allocation starts at the pointer.
  void remove(const void *pointer) noexcept;

private:
  mutable std::mutex mutex_;
  /// Descending, so that `lower_bound` gives the nearest start at or before an address.
  std::map<const void *, std::shared_ptr<const Allocation>, std::greater<>> byAddress_;
};

} // namespace trefoil
