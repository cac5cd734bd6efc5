#include "api/unsupported.h"

#include "api/entry.h"
#include "core/memory/memory.h"
#include "core/queue/queue.h"

#include <tuple>

namespace trefoil {
namespace {

template <std::size_t Length> struct Literal {
  constexpr Literal(const char (&literal)[Length]) { std::copy_n(literal, Length, text); }
  char text[Length]{};
};

void requireValid(cl_context handle) { unwrap<Context>(handle); }
void requireValid(cl_command_queue handle) { unwrap<Queue>(handle); }
void requireValid(cl_mem handle) { unwrap<Memory>(handle); }
void requireValid(const void * /*notAHandle*/) {}

/// An entry point of any signature that checks its first parameter and then fails with `Code`.
template <Literal Name, cl_int Code, typename Result, typename First, typename... Rest>
Result refusal(First first, [[maybe_unused]] Rest... rest) {
  [[maybe_unused]] const cl_int status = apiCall(Name.text, first, [&] {
    requireValid(first);
    fail(Code, "the device does not have the optional feature that this function belongs to");
  });
  if constexpr (std::is_same_v<Result, cl_int>) {
    return status;
  } else if constexpr (!std::is_void_v<Result>) {
    auto last = std::get<sizeof...(Rest) - 1>(std::tuple(rest...));
    if constexpr (std::is_same_v<decltype(last), cl_int *>)
      if (last) *last = status;
    return nullptr;
  }
}

template <Literal Name, cl_int Code = CL_INVALID_OPERATION, typename Result, typename... Parameters>
void refuse(Result (*&slot)(Parameters...)) {
  slot = &refusal<Name, Code, Result, Parameters...>;
}

// The Direct3D slots have no types outside Windows, so these two stand in for them.
cl_int refuseDirect3d(const void *first) {
  return refusal<"Direct3D sharing", CL_INVALID_OPERATION, cl_int>(first);
}
cl_mem createNothing() { return nullptr; }

} // namespace

void refuseUnsupportedFeatures(cl_icd_dispatch &table) {
#define REFUSE(name) refuse<#name>(table.name)
  // cl_ext_device_fission, which clCreateSubDevices has replaced
  REFUSE(clCreateSubDevicesEXT);
  REFUSE(clRetainDeviceEXT);
  REFUSE(clReleaseDeviceEXT);

  // OpenGL and EGL
  REFUSE(clCreateFromGLBuffer);
  REFUSE(clCreateFromGLTexture);
  REFUSE(clCreateFromGLTexture2D);
  REFUSE(clCreateFromGLTexture3D);
  REFUSE(clCreateFromGLRenderbuffer);
  REFUSE(clGetGLObjectInfo);
  REFUSE(clGetGLTextureInfo);
  REFUSE(clEnqueueAcquireGLObjects);
  REFUSE(clEnqueueReleaseGLObjects);
  REFUSE(clGetGLContextInfoKHR);
  REFUSE(clCreateEventFromGLsyncKHR);
  REFUSE(clCreateFromEGLImageKHR);
  REFUSE(clEnqueueAcquireEGLObjectsKHR);
  REFUSE(clEnqueueReleaseEGLObjectsKHR);
  REFUSE(clCreateEventFromEGLSyncKHR);
#undef REFUSE

  for (void **slot :
       {&table.clGetDeviceIDsFromD3D10KHR, &table.clEnqueueAcquireD3D10ObjectsKHR,
        &table.clEnqueueReleaseD3D10ObjectsKHR, &table.clGetDeviceIDsFromD3D11KHR,
        &table.clEnqueueAcquireD3D11ObjectsKHR, &table.clEnqueueReleaseD3D11ObjectsKHR,
        &table.clGetDeviceIDsFromDX9MediaAdapterKHR, &table.clEnqueueAcquireDX9MediaSurfacesKHR,
        &table.clEnqueueReleaseDX9MediaSurfacesKHR})
    *slot = reinterpret_cast<void *>(&refuseDirect3d);
  for (void **slot : {&table.clCreateFromD3D10BufferKHR, &table.clCreateFromD3D10Texture2DKHR,
                      &table.clCreateFromD3D10Texture3DKHR, &table.clCreateFromD3D11BufferKHR,
                      &table.clCreateFromD3D11Texture2DKHR, &table.clCreateFromD3D11Texture3DKHR,
                      &table.clCreateFromDX9MediaSurfaceKHR})
    *slot = reinterpret_cast<void *>(&createNothing);
}

} // namespace trefoil
