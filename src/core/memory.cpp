#include "core/memory.h"

namespace trefoil {

Memory::Memory(Context &context, Description description)
    : ContextObject(context), description_(std::move(description)),
      data_(description_.hostPointer) {}

const Memory &Memory::root() const {
  return description_.parent ? description_.parent->root() : *this;
}

std::uint64_t Memory::offsetInRoot() const {
  return description_.parent ? description_.parent->offsetInRoot() + description_.offset : 0;
}

std::byte *Memory::allocate() {
  if (description_.parent) return data_ = description_.parent->data() + description_.offset;
  const std::lock_guard guard(mutex_);
  try {
    if (!storage_) storage_.emplace(bytes());
  } catch (const std::bad_alloc &) {
    fail(CL_MEM_OBJECT_ALLOCATION_FAILURE, "there is no memory left for an object of {} bytes",
         bytes());
  }
  return data_ = storage_->data();
}

void Memory::addMapping(const void *pointer) {
  const std::lock_guard guard(mutex_);
  mappings_.insert(pointer);
}

void Memory::removeMapping(const void *pointer) {
  const std::lock_guard guard(mutex_);
  const auto mapping = mappings_.find(pointer);
  require(mapping != mappings_.end(), CL_INVALID_VALUE,
          "mapped_ptr {} is not a current mapping of this memory object", pointer);
  mappings_.erase(mapping);
}

cl_uint Memory::mapCount() const {
  const std::lock_guard guard(mutex_);
  return mappings_.size();
}

} // namespace trefoil
