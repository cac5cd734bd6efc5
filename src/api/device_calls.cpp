#include "api/entry.h"

using namespace trefoil;

namespace {

struct Split {
  Device::Partition properties;
  std::vector<unsigned> computeUnits; ///< Of each sub-device.
};

Split splitEqually(unsigned available, const cl_device_partition_property *properties) {
  const cl_device_partition_property each = properties[1];
  require(each >= 1, CL_INVALID_VALUE, "sub-devices of {} compute units are asked for", each);
  require(each < available,
          each == available ? CL_DEVICE_PARTITION_FAILED : CL_INVALID_DEVICE_PARTITION_COUNT,
          "sub-devices of {} compute units do not divide a device of {}", each, available);
  return {{CL_DEVICE_PARTITION_EQUALLY, each, 0}, std::vector<unsigned>(available / each, each)};
}

Split splitByCounts(unsigned available, const cl_device_partition_property *properties) {
  Split split{.properties = {CL_DEVICE_PARTITION_BY_COUNTS}};
  unsigned left = available;
  for (const auto *count = properties + 1; *count != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END;
       ++count) {
    require(*count > 0 && *count <= left, CL_INVALID_DEVICE_PARTITION_COUNT,
            "a count is {}, and {} of the device's {} compute units are left", *count, left,
            available);
    left -= *count;
    split.properties.push_back(*count);
    split.computeUnits.push_back(*count);
  }
  require(left < available, CL_INVALID_DEVICE_PARTITION_COUNT, "the list of counts is empty");
  split.properties.insert(split.properties.end(), {CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0});
  return split;
}

Split splitDevice(const Device &device, const cl_device_partition_property *properties) {
  requirePointer(properties, "properties");
  require(device.computeUnits() > 1, CL_INVALID_VALUE,
          "a device with one compute unit cannot be partitioned");
  switch (properties[0]) {
  case CL_DEVICE_PARTITION_EQUALLY: return splitEqually(device.computeUnits(), properties);
  case CL_DEVICE_PARTITION_BY_COUNTS: return splitByCounts(device.computeUnits(), properties);
  default:
    fail(CL_INVALID_VALUE,
         "the scheme is {:#x}; use CL_DEVICE_PARTITION_EQUALLY or CL_DEVICE_PARTITION_BY_COUNTS",
         properties[0]);
  }
}

bool isRoot(cl_device_id handle) {
  const Device *device = tryUnwrap<Device>(handle);
  return device && !device->parent();
}

} // namespace

cl_int clCreateSubDevices(cl_device_id handle, const cl_device_partition_property *properties,
                          cl_uint capacity, cl_device_id *handles, cl_uint *count) {
  return apiCall(__func__, handle, [&] {
    auto &parent = unwrap<Device>(handle);
    const Split split = splitDevice(parent, properties);
    if (handles) {
      require(capacity >= split.computeUnits.size(), CL_INVALID_VALUE,
              "num_devices is {}, but the partition has {} sub-devices", capacity,
              split.computeUnits.size());
      Devices devices;
      for (const unsigned units : split.computeUnits)
        devices.push_back(std::make_shared<Device>(share(parent), units, split.properties));
      std::ranges::transform(devices, handles, &Device::publish);
    }
    if (count) *count = split.computeUnits.size();
  });
}

cl_int clRetainDevice(cl_device_id device) {
  return isRoot(device) ? CL_SUCCESS : retainHandle<Device>(__func__, device);
}

cl_int clReleaseDevice(cl_device_id device) {
  return isRoot(device) ? CL_SUCCESS : releaseHandle<Device>(__func__, device);
}

cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong *deviceTime, cl_ulong *hostTime) {
  return apiCall(__func__, device, [&] {
    unwrap<Device>(device);
    requirePointer(deviceTime, "device_timestamp");
    requirePointer(hostTime, "host_timestamp");
    *deviceTime = *hostTime = Device::time();
  });
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong *hostTime) {
  return apiCall(__func__, device, [&] {
    unwrap<Device>(device);
    requirePointer(hostTime, "host_timestamp");
    *hostTime = Device::time();
  });
}
