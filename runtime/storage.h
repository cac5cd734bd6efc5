#pragma once

#include <cstddef>

namespace trefoil::runtime {

/// Whole pages from the operating system, which cost no memory before they are touched.
class Pages {
public:
  Pages() = default;
  /// Throws std::bad_alloc.
  explicit Pages(std::size_t bytes);
  Pages(Pages &&other) noexcept;
  Pages &operator=(Pages &&other) noexcept;
  ~Pages();

  std::byte *data() const { return data_; }
  std::size_t size() const { return size_; }

private:
  std::byte *data_ = nullptr;
  std::size_t size_ = 0;
};

/// The memory behind a buffer or image: uninitialised, and aligned to kMemoryAlignment.
class Storage {
public:
  /// Throws std::bad_alloc, also when all storage together would exceed the usable memory.
  explicit Storage(std::size_t bytes);
  Storage(const Storage &) = delete;
  ~Storage();

  std::byte *data() const { return data_; }

private:
  std::size_t bytes_;
  void *heapBlock_ = nullptr;
  Pages pages_;
  std::byte *data_ = nullptr;
};

} // namespace trefoil::runtime
