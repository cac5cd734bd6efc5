#pragma once

#include "core/queue/queue.h"

namespace trefoil {

/// A queue for kernels to enqueue on. Its commands belong to the launch that has enqueued them
/// (core/enqueue/child_graph.h), so all that it keeps is how much room they take.
class DeviceQueue : public Queue {
public:
  static constexpr cl_uint kPreferredBytes = 64 << 20;
  static constexpr cl_uint kMaxBytes = 256 << 20;
  /// The room that a command takes, besides what its block has captured.
  static constexpr cl_uint kCommandBytes = 64;

  struct GiveBack {
    std::uint64_t bytes;
    void operator()(DeviceQueue *queue) const { queue->usedBytes_ -= bytes; }
  };
  /// Does not keep the queue alive.
  using Room = std::unique_ptr<DeviceQueue, GiveBack>;

  DeviceQueue(Context &context, Device &device, cl_command_queue_properties properties,
              std::vector<cl_queue_properties> propertyList, cl_uint bytes);
  ~DeviceQueue() override;

  /// Null for a host queue.
  static DeviceQueue *from(Queue *queue);
  /// Null if there is none, or if the application has released it.
  static std::shared_ptr<DeviceQueue> defaultOf(const Context &context, const Device &device);
  void becomeDefault();
  /// Publishes the default queue, which is this one unless there is one already.
  cl_command_queue publishDefault();

  cl_uint bytes() const { return bytes_; }
  /// Null if the queue is full.
  Room takeRoom(std::uint64_t captureBytes);

private:
  cl_uint bytes_;
  std::atomic<std::uint64_t> usedBytes_ = 0;
};

} // namespace trefoil
