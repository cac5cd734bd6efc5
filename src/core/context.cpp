#include "core/context.h"

#include "core/event.h"

namespace trefoil {

Context::Context(Devices devices, std::vector<cl_context_properties> properties,
                 ErrorListener errorListener)
    : devices_(std::move(devices)), properties_(std::move(properties)),
      errorListener_(errorListener) {}

void Context::requireDevice(const Device &device) const {
  require(findDevice(devices_, device).has_value(), CL_INVALID_DEVICE,
          "the device is not one of the context's devices");
}

void Context::addStream(const std::shared_ptr<runtime::Stream> &stream) {
  const std::lock_guard guard(mutex_);
  if (streams_.size() == streams_.capacity()) {
    std::erase_if(streams_, [](const auto &known) { return known.expired(); });
    streams_.reserve(2 * streams_.size());
  }
  streams_.push_back(stream);
}

void Context::finishAllQueues() {
  std::unique_lock guard(mutex_);
  const auto streams = streams_;
  guard.unlock();
  for (const auto &known : streams)
    if (const auto stream = known.lock()) scheduler().drain(stream);
}

} // namespace trefoil
