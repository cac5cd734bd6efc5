#include "core/context.h"

namespace trefoil {

Context::Context(Devices devices, std::vector<cl_context_properties> properties,
                 ErrorCallback onError, void *userData)
    : devices_(std::move(devices)), properties_(std::move(properties)), onError_(onError),
      userData_(userData) {}

void Context::requireDevice(const Device &device) const {
  require(findDevice(devices_, device).has_value(), CL_INVALID_DEVICE,
          "the device is not one of the context's devices");
}

void Context::reportError(const char *message) const {
  if (onError_) onError_(message, nullptr, 0, userData_);
}

} // namespace trefoil
