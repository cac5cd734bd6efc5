// How a running kernel reaches the host to enqueue others. docs/pipes-and-enqueue.md explains it.
#pragma once

#include "contract/kernel_abi.h"

#include <span>
#include <string_view>

namespace trefoil {

/// Each block that a program enqueues is one of its kernels, with a name that no source can give.
/// Blocks are numbered from 0, in the program's order. Their first argument is a constant pointer
/// to what they have captured. Then come their local pointers. The last arguments repeat captured
/// integers and global pointers, so that a launch can be specialised on them.
inline constexpr std::string_view kBlockPrefix = "block.";

/// OpenCL C's ndrange_t. A local size of 0 leaves the choice to the driver.
struct ChildRange {
  std::uint32_t dimensions;
  Size3 globalOffset, globalSize, localSize;
};

/// OpenCL C's clk_event_t.
enum class ChildEvent : std::uint64_t { Null = UINT64_MAX };

/// The CLK_ results of enqueue_kernel and enqueue_marker.
enum class EnqueueStatus : std::int32_t {
  Success = 0,
  OutOfResources = -5,
  InvalidArgumentSize = -51,
  InvalidWaitList = -57,
  EventAllocationFailure = -100,
  Failure = -101, ///< Stands for all others in a program that is built without -g.
  InvalidQueue = -102,
  InvalidRange = -160,
  QueueFull = -161,
};

/// What enqueue_kernel and enqueue_marker both take. builtins/device_enqueue.cl mirrors these.
struct ChildOrder {
  const void *queue;
  const ChildEvent *waitList;
  ChildEvent *event;
  std::uint32_t waitCount;
};

struct BlockCall {
  /// Set in `numberAndFlag` for CLK_ENQUEUE_FLAGS_NO_WAIT.
  static constexpr std::uint32_t kNoWait = 1U << 31;

  std::uint32_t block() const { return numberAndFlag & ~kNoWait; }
  bool waitsForParent() const { return (numberAndFlag & kNoWait) == 0; }

  const std::byte *captures;
  const std::uint64_t *localBytes; ///< One for each local pointer of the block.
  std::uint32_t captureBytes;
  std::uint32_t localCount;
  std::uint32_t numberAndFlag;
};

enum class BlockQuery : std::uint8_t { GroupSize, GroupSizeMultiple, SubGroupCount, SubGroupSize };

/// Serves one launch and all its descendants, from any number of threads.
class ChildLauncher {
public:
  virtual ~ChildLauncher() = default;

  virtual const void *defaultQueue() const noexcept = 0;
  virtual EnqueueStatus enqueueKernel(const ChildOrder &order, const ChildRange &range,
                                      const BlockCall &call) noexcept = 0;
  virtual EnqueueStatus enqueueMarker(const ChildOrder &order) noexcept = 0;
  /// Only the queries about sub-groups have a range.
  virtual std::uint32_t describeBlock(std::uint32_t block, BlockQuery query,
                                      const ChildRange *range) const noexcept = 0;

  // An event that is not valid is ignored.
  virtual ChildEvent createUserEvent() noexcept = 0;
  virtual bool isValid(ChildEvent event) const noexcept = 0;
  virtual void retain(ChildEvent event) noexcept = 0;
  virtual void release(ChildEvent event) noexcept = 0;
  virtual void setStatus(ChildEvent event, std::int32_t status) noexcept = 0;
  virtual void captureTimes(ChildEvent event, std::uint64_t *nanoseconds) noexcept = 0;
};

} // namespace trefoil
