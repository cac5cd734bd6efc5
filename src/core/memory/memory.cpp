#include "core/memory/memory.h"

#include "core/process_scheduler.h"

namespace trefoil {

Memory::Memory(Context &context, Description description)
    : ContextObject(context), description_(std::move(description)),
      data_(description_.hostPointer) {
  if (description_.parent) description_.parent->hasHadChildren_ = true;
  if (description_.hostPointer) {
    allocation_ = context.allocations.findHostPointer(description_.hostPointer, bytes(),
                                                      isBuffer() ? CL_INVALID_BUFFER_SIZE
                                                                 : CL_INVALID_IMAGE_SIZE);
  } else if (description_.hasDeviceAddress && !description_.parent) {
    allocation_ = context.allocations.add({.origin = Allocation::Origin::Buffer,
                                           .bytes = bytes(),
                                           .isReadOnly = (flags() & CL_MEM_READ_ONLY) != 0},
                                          CL_MEM_OBJECT_ALLOCATION_FAILURE);
    data_ = allocation_->data();
  }
}

Memory::~Memory() {
  destructorCallbacks.run();
  if (allocation_ && !description_.hostPointer) context().allocations.remove(allocation_->data());
}

bool Memory::usesSvmPointer() const {
  return allocation_ && allocation_->description().origin == Allocation::Origin::Svm;
}

const Memory &Memory::root() const {
  return description_.parent ? description_.parent->root() : *this;
}

std::uint64_t Memory::offsetInRoot() const {
  return description_.parent ? description_.parent->offsetInRoot() + description_.offset : 0;
}

std::byte *Memory::allocate(bool isCleared) {
  if (description_.parent) return data_ = description_.parent->data() + description_.offset;
  makeStorage(/*mayStayUnused=*/false);
  const std::lock_guard guard(mutex_);
  return useStorage(isCleared);
}

std::byte *Memory::makeStorage(bool mayStayUnused) try {
  return allocateDespitePassedWork([&] {
    const std::lock_guard guard(mutex_);
    if (!storage_) storage_.emplace(bytes(), nodes_, mayStayUnused);
    return storage_->data();
  });
} catch (const std::bad_alloc &) {
  fail(CL_MEM_OBJECT_ALLOCATION_FAILURE, "there is no memory left for an object of {} bytes",
       bytes());
}

std::byte *Memory::useStorage(bool isCleared) noexcept {
  if (data_) return data_;
  storage_->putToUse();
  // Programs multiply a new buffer by 0 and add to it, and leftovers are often NaNs.
  if (isCleared) storage_->clear(scheduler());
  return data_ = storage_->data();
}

std::byte *Memory::reserve() {
  if (!lacksOwnStorage() || !isBuffer() || bytes() < runtime::Storage::kSmallestMapped)
    return data();
  return makeStorage(/*mayStayUnused=*/true);
}

void Memory::providePages(bool overwrites) noexcept {
  if (!lacksOwnStorage()) return;
  const std::lock_guard guard(mutex_);
  useStorage(/*isCleared=*/!overwrites);
}

bool Memory::isReachedOnlyByName() const {
  return !description_.parent && !description_.hostPointer && !allocation_ && !hasHadChildren_ &&
         mapCount() == 0;
}

bool Memory::isHeldOnlyBy(unsigned operands) const {
  return referenceCount() == 0 && weak_from_this().use_count() == operands && isReachedOnlyByName();
}

// A kernel's argument does not own its buffer, so a launch can still take hold of a released one.
// It does so first and then reads the flag. So it sees the flag, or is seen here.
bool Memory::giveUp(unsigned operands) {
  isGivenUp_ = true;
  std::atomic_thread_fence(std::memory_order_seq_cst);
  return isGivenUp_ = isHeldOnlyBy(operands);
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
