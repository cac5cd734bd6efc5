#include "core/context.h"

namespace trefoil {

Context::Context(Devices devices, std::vector<cl_context_properties> properties,
                 ErrorListener errorListener)
    : devices_(std::move(devices)), properties_(std::move(properties)),
      errorListener_(errorListener) {}

void Context::requireDevice(const Device &device) const {
  require(findDevice(devices_, device).has_value(), CL_INVALID_DEVICE,
          "the device is not one of the context's devices");
}

} // namespace trefoil
