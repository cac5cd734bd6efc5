#include "api/entry.h"
#include "api/reply.h"

using namespace trefoil;

namespace {

std::vector<cl_context_properties> readContextProperties(const cl_context_properties *list) {
  return readProperties(list, CL_INVALID_PROPERTY, [](auto name, auto value) {
    if (name == CL_CONTEXT_PLATFORM)
      unwrap<Platform>(reinterpret_cast<cl_platform_id>(value));
    else if (name == CL_CONTEXT_INTEROP_USER_SYNC)
      require(value == CL_TRUE || value == CL_FALSE, CL_INVALID_PROPERTY,
              "CL_CONTEXT_INTEROP_USER_SYNC is {}; pass CL_TRUE or CL_FALSE", value);
    else
      fail(CL_INVALID_PROPERTY, "{:#x} is not a supported property of a context", name);
  });
}

Devices withoutRepeats(const Devices &devices) {
  Devices distinct;
  for (const auto &device : devices)
    if (std::ranges::count(distinct, device) == 0) distinct.push_back(device);
  return distinct;
}

void describe(const Context &context, cl_context_info param, Reply reply) {
  switch (param) {
  case CL_CONTEXT_REFERENCE_COUNT: return reply.with<cl_uint>(context.referenceCount());
  case CL_CONTEXT_NUM_DEVICES: return reply.with<cl_uint>(context.devices().size());
  case CL_CONTEXT_DEVICES: return reply.withList<cl_device_id>(handlesOf(context.devices()));
  case CL_CONTEXT_PROPERTIES: return reply.withList<cl_context_properties>(context.properties());
  default: failUnknownQuery(param);
  }
}

} // namespace

cl_context clCreateContext(const cl_context_properties *properties, cl_uint deviceCount,
                           const cl_device_id *devices, ErrorListener::Callback onError,
                           void *userData, cl_int *status) {
  const ErrorListener listener{onError, userData};
  return apiCall(__func__, listener, status, [&] {
    auto copy = readContextProperties(properties);
    requireCallbackForUserData(onError, userData);
    const Devices listed = unwrapDevices(requiredList(devices, deviceCount, "devices"));
    return create<Context>(withoutRepeats(listed), std::move(copy), listener);
  });
}

cl_context clCreateContextFromType(const cl_context_properties *properties, cl_device_type type,
                                   ErrorListener::Callback onError, void *userData,
                                   cl_int *status) {
  const ErrorListener listener{onError, userData};
  return apiCall(__func__, listener, status, [&] {
    auto copy = readContextProperties(properties);
    requireCallbackForUserData(onError, userData);
    return create<Context>(Devices{share(deviceOfType(type))}, std::move(copy), listener);
  });
}

cl_int clRetainContext(cl_context context) { return retainHandle<Context>(__func__, context); }
cl_int clReleaseContext(cl_context context) { return releaseHandle<Context>(__func__, context); }

cl_int clGetContextInfo(cl_context context, cl_context_info param, size_t capacity, void *value,
                        size_t *size) {
  return apiCall(__func__, context,
                 [&] { describe(unwrap<Context>(context), param, {capacity, value, size}); });
}

cl_int clSetContextDestructorCallback(cl_context handle,
                                      void(CL_CALLBACK *callback)(cl_context, void *),
                                      void *userData) {
  return apiCall(__func__, handle, [&] {
    auto &context = unwrap<Context>(handle);
    require(callback != nullptr, CL_INVALID_VALUE, "pfn_notify is null");
    context.destructorCallbacks.add([=] { callback(handle, userData); });
  });
}
