// cl_khr_command_buffer and cl_khr_command_buffer_mutable_dispatch. Applications look their
// functions up by name. They are declared in this namespace, apart from the system's prototypes,
// which are of an older revision.
#pragma once

#include "api/extension_functions.h"

#include <CL/cl_trefoil_command_buffer.h>

#include <span>

namespace trefoil {

std::span<const ExtensionFunction> commandBufferFunctions();

/// Fails with CL_INVALID_VALUE for unknown bits.
cl_mutable_dispatch_asserts_khr checkedAsserts(cl_properties value);

namespace khr {

// command_buffer_recording.cpp
clCommandBarrierWithWaitListKHR_t clCommandBarrierWithWaitListKHR;
clCommandCopyBufferKHR_t clCommandCopyBufferKHR;
clCommandCopyBufferRectKHR_t clCommandCopyBufferRectKHR;
clCommandCopyBufferToImageKHR_t clCommandCopyBufferToImageKHR;
clCommandCopyImageKHR_t clCommandCopyImageKHR;
clCommandCopyImageToBufferKHR_t clCommandCopyImageToBufferKHR;
clCommandFillBufferKHR_t clCommandFillBufferKHR;
clCommandFillImageKHR_t clCommandFillImageKHR;
clCommandNDRangeKernelKHR_t clCommandNDRangeKernelKHR;
clCommandSVMMemcpyKHR_t clCommandSVMMemcpyKHR;
clCommandSVMMemFillKHR_t clCommandSVMMemFillKHR;

// mutable_dispatch.cpp
clUpdateMutableCommandsKHR_t clUpdateMutableCommandsKHR;
clGetMutableCommandInfoKHR_t clGetMutableCommandInfoKHR;

} // namespace khr
} // namespace trefoil
