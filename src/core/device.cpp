#include "core/device.h"

#include "core/settings.h"

namespace trefoil {
namespace {

/// Keeps an object until the process ends, since exit handlers may still use it.
template <typename T> T &immortal(const std::shared_ptr<T> &object) {
  object->retain();
  return *object;
}

} // namespace

Platform &Platform::instance() {
  static Platform &platform = immortal(std::make_shared<Platform>());
  return platform;
}

Device &Device::root() {
  static Device &device = immortal(std::make_shared<Device>(
      nullptr, settings().threads ? settings().threads : runtime::usableCpus(), Partition()));
  return device;
}

std::optional<std::size_t> findDevice(const Devices &devices, const Device &device) {
  for (const Device *wanted = &device; wanted; wanted = wanted->parent())
    for (std::size_t index = 0; index < devices.size(); ++index)
      if (devices[index].get() == wanted) return index;
  return std::nullopt;
}

} // namespace trefoil
