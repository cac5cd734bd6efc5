#include "core/enqueue/device_queue.h"

#include <map>

namespace trefoil {
namespace {

struct DefaultQueues {
  std::recursive_mutex mutex; ///< A queue may end while it is held.
  std::map<std::pair<const Context *, const Device *>, std::weak_ptr<DeviceQueue>> queues;
};

DefaultQueues &defaults() {
  static DefaultQueues &instance = *new DefaultQueues;
  return instance;
}

} // namespace

DeviceQueue::DeviceQueue(Context &context, Device &device, cl_command_queue_properties properties,
                         std::vector<cl_queue_properties> propertyList, cl_uint bytes)
    : Queue(context, device, properties, std::move(propertyList)), bytes_(bytes) {}

DeviceQueue::~DeviceQueue() {
  const std::lock_guard guard(defaults().mutex);
  std::erase_if(defaults().queues, [](const auto &entry) { return entry.second.expired(); });
}

DeviceQueue *DeviceQueue::from(Queue *queue) {
  return queue && (queue->properties() & CL_QUEUE_ON_DEVICE) ? static_cast<DeviceQueue *>(queue)
                                                             : nullptr;
}

std::shared_ptr<DeviceQueue> DeviceQueue::defaultOf(const Context &context, const Device &device) {
  const std::lock_guard guard(defaults().mutex);
  const auto found = defaults().queues.find({&context, &device});
  const auto queue = found == defaults().queues.end() ? nullptr : found->second.lock();
  return queue && queue->referenceCount() > 0 ? queue : nullptr;
}

void DeviceQueue::becomeDefault() {
  const std::lock_guard guard(defaults().mutex);
  defaults().queues[{&context(), &device()}] = share(*this);
}

// Under the lock, as another thread would take a default queue without references for released.
cl_command_queue DeviceQueue::publishDefault() {
  const std::lock_guard guard(defaults().mutex);
  if (const auto current = defaultOf(context(), device())) return current->publish();
  becomeDefault();
  return publish();
}

DeviceQueue::Room DeviceQueue::takeRoom(std::uint64_t captureBytes) {
  const std::uint64_t wanted = kCommandBytes + captureBytes;
  std::uint64_t used = usedBytes_;
  while (used + wanted <= bytes_)
    if (usedBytes_.compare_exchange_weak(used, used + wanted)) return {this, {wanted}};
  return {};
}

} // namespace trefoil
