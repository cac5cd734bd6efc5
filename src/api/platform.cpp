#include "api/entry.h"
#include "api/icd_table.h"
#include "api/identity.h"

using namespace trefoil;

namespace {

void describePlatform(cl_platform_info param, Reply reply) {
  switch (param) {
  case CL_PLATFORM_PROFILE: return reply.withText(kProfile);
  case CL_PLATFORM_VERSION: return reply.withText(kVersionText);
  case CL_PLATFORM_NUMERIC_VERSION: return reply.with<cl_version>(kVersion);
  case CL_PLATFORM_NAME:
  case CL_PLATFORM_VENDOR: return reply.withText(kProductName);
  case CL_PLATFORM_EXTENSIONS: return replyWithNames(reply, allExtensions());
  case CL_PLATFORM_EXTENSIONS_WITH_VERSION: return replyWithVersions(reply, allExtensions());
  case CL_PLATFORM_HOST_TIMER_RESOLUTION: return reply.with<cl_ulong>(1);
  case CL_PLATFORM_ICD_SUFFIX_KHR: return reply.withText("TREFOIL");
  default: failUnknownQuery(param);
  }
}

/// Answers clGetPlatformIDs or clGetDeviceIDs, each of which finds one object.
template <typename Handle>
void replyWithOne(Handle found, cl_uint capacity, Handle *handles, cl_uint *count) {
  require(handles || count, CL_INVALID_VALUE, "both the list and the count to fill are null");
  require(!handles || capacity > 0, CL_INVALID_VALUE, "num_entries is 0, but a list is given");
  if (handles) *handles = found;
  if (count) *count = 1;
}

} // namespace

TREFOIL_EXPORT cl_int clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id *platforms,
                                             cl_uint *count) {
  return apiCall("clGetPlatformIDs", nullptr, [&] {
    Object::setDispatchTable(&dispatchTable());
    replyWithOne(Platform::instance().handle(), capacity, platforms, count);
  });
}

TREFOIL_EXPORT cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param,
                                        size_t capacity, void *value, size_t *size) {
  return apiCall(__func__, platform, [&] {
    if (platform) unwrap<Platform>(platform);
    describePlatform(param, {capacity, value, size});
  });
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                      cl_device_id *devices, cl_uint *count) {
  return apiCall(__func__, platform, [&] {
    if (platform) unwrap<Platform>(platform);
    if (count) *count = 0;
    replyWithOne(deviceOfType(type).handle(), capacity, devices, count);
  });
}

// Only hints. The compiler stays, since it also generates code at launches.
cl_int clUnloadCompiler() { return CL_SUCCESS; }

cl_int clUnloadPlatformCompiler(cl_platform_id platform) {
  return apiCall(__func__, platform, [&] { unwrap<Platform>(platform); });
}
