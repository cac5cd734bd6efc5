#pragma once

#include "runtime/machine.h"
#include "runtime/work.h"

#include <atomic>

namespace trefoil::runtime {

/// Hands the units of one piece of work to the threads that run it.
///
/// Each seat has a home range, the same in every launch of that size, so that it finds its data in
/// its own cache. It takes the range in shrinking chunks and then goes on to the other ranges,
/// which evens out units of unequal cost. Work that starts in order has one range for all threads.
class Partition {
public:
  /// Below this, the cache misses of a second thread cost more than it saves.
  static constexpr std::uint64_t kLargeWorkNanoseconds = 4000;

  struct Chunk {
    std::uint64_t first = 0, end = 0;
    explicit operator bool() const { return first != end; }
  };

  /// One thread's way through the ranges.
  struct Cursor {
    unsigned seat = 0;
    unsigned rangesDone = 0;
  };

  /// May be called again when nobody claims any more.
  void divide(const Work &work, unsigned threads) noexcept;
  /// The next chunk, or an empty one once all have been claimed. Thread-safe.
  Chunk claim(Cursor &cursor);

  /// How many threads can take part.
  unsigned threads() const { return threads_; }
  /// Whether the estimate alone justifies calling other threads in.
  bool isLarge() const { return isLarge_; }

private:
  struct Range {
    std::atomic<std::uint64_t> next = 0;
    std::uint64_t end = 0;
  };
  struct alignas(kCacheLineBytes) HomeRange : Range {};

  Chunk claimFrom(Range &range) const;

  std::unique_ptr<HomeRange[]> homes_;
  unsigned homeCount_ = 0;
  Range whole_; ///< Stands in for `homes_` unless `usesHomes_`.
  std::uint64_t smallestChunk_ = 1, largestChunk_ = 1;
  unsigned threads_ = 1;
  bool isLarge_ = false;
  bool usesHomes_ = false;
};

} // namespace trefoil::runtime
