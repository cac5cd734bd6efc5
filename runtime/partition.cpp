#include "runtime/partition.h"

#include <algorithm>

namespace trefoil::runtime {
namespace {

/// A chunk should take far longer than claiming it does.
constexpr std::uint64_t kChunkNanoseconds = 500;
constexpr std::uint64_t kChunksPerThread = 32;
/// Holds whatever the estimate says, as it may be far too low.
constexpr std::uint64_t kFewestChunksPerThread = 4;

} // namespace

void Partition::divide(const Work &work, unsigned threads) noexcept {
  const std::uint64_t units = work.units;
  whole_.next.store(0, std::memory_order_relaxed);
  whole_.end = units;
  isLarge_ = usesHomes_ = false;
  threads_ = std::clamp<std::uint64_t>(units, 1, threads);
  if (threads_ == 1) {
    smallestChunk_ = largestChunk_ = units;
    return;
  }

  const std::uint64_t unitNanoseconds = std::max<std::uint64_t>(work.unitNanoseconds, 1);
  const std::uint64_t share = units / threads_;
  smallestChunk_ = std::max<std::uint64_t>(
      1, std::min(kChunkNanoseconds / unitNanoseconds, share / kFewestChunksPerThread));
  // If each unit waits for the one before it, only the first of a chunk overlaps with other chunks.
  largestChunk_ =
      work.startsInOrder ? smallestChunk_ : std::max(smallestChunk_, share / kChunksPerThread);
  isLarge_ = units > kLargeWorkNanoseconds / unitNanoseconds;
  if (!isLarge_ || work.startsInOrder) return;

  if (homeCount_ < threads_) {
    homes_.reset(new (std::nothrow) HomeRange[threads_]);
    homeCount_ = homes_ ? threads_ : 0;
    if (!homes_) return; // The threads can share the whole range too.
  }
  usesHomes_ = true;
  std::uint64_t first = 0;
  for (unsigned index = 0; index < threads_; ++index) {
    homes_[index].next.store(first, std::memory_order_relaxed);
    first += share + (index < units % threads_ ? 1 : 0);
    homes_[index].end = first;
  }
}

Partition::Chunk Partition::claim(Cursor &cursor) {
  if (!usesHomes_) return claimFrom(whole_);
  for (; cursor.rangesDone < threads_; ++cursor.rangesDone)
    if (Chunk chunk = claimFrom(homes_[(cursor.seat + cursor.rangesDone) % threads_])) return chunk;
  return {};
}

Partition::Chunk Partition::claimFrom(Range &range) const {
  std::uint64_t first = range.next.load(std::memory_order_relaxed);
  while (first < range.end) {
    const std::uint64_t left = range.end - first;
    const std::uint64_t size = std::min(left, std::clamp(left / 4, smallestChunk_, largestChunk_));
    if (range.next.compare_exchange_weak(first, first + size, std::memory_order_relaxed))
      return {first, first + size};
  }
  return {};
}

} // namespace trefoil::runtime
